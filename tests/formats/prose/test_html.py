import pytest


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<style>p {}</style><!-- no --><p>ri<b>ver</b><sup>1</sup></p>bank<br>mud", "river 1\n\nbank\nmud"),
        ("a<script>let a = '<p>'</script><br><br>b", "a\n\nb"),
        ("<a href=a>Install</a><a href=b><b>Pricing</b></a>, <a>re</a>read", "Install Pricing, reread"),
        ("<ruby>東<rp>(</rp><rt>とう</rt>京<rt>きょう</rt></ruby>都", "東京都 (とうきょう)"),
        ("<ul><li>one<li>two</ul>after", "one\ntwo\n\nafter"),
        (
            "x<table><tr><th>a<th>b<tbody><tr><td><p>c</p><p>d</p><td>e<br>f</table>y",
            "x\n\na | b\nc d | e f\n\ny",
        ),
        ("<pre>if a:\n    <span>b</span>()\n\n    c</pre>", "if a:\n    b()\n\n    c"),
        ("<pre><div>if a:</div><div>  b</div></pre>", "if a:\n  b"),
        ("<html><body>a < b</body></html>c &starf;", "a < b\n\nc ★"),
        ("banks<a epub:type=noteref>1</a>", "banks 1"),
        ("a<svg aria-hidden=true><title>icon</title></svg>b", "a b"),
        ("a<img alt='grey heron'>b", "a grey heron b"),
    ],
)
def test_html_gives_the_text_that_a_reader_sees(read_one, page, text):
    assert read_one("a.html", page).text == text


@pytest.mark.parametrize(
    "furniture",
    [
        *(f"<{tag}>Pricing</{tag}>" for tag in ("nav", "aside", "footer", "template", "noscript")),
        *(
            f"<div {mark}><p>Pricing</p></div>"
            for mark in ("role=navigation", "class='x sidebar'", "id=footer", "hidden", "aria-hidden=true")
        ),
        "<span style='color: red; display: none'>Pricing</span>",
    ],
)
def test_what_a_page_marks_as_no_part_of_its_content_is_left_out(read_one, furniture):
    assert read_one("a.html", f"{furniture}<p>river</p>{furniture}").text == "river"


@pytest.mark.parametrize(
    "page",
    [
        "<article><footer>mud</footer></article>",
        "<aside class=footnote>mud</aside>",
        "<div class=sidebar>Pricing<main>mud</main>Pricing</div>",
        "<div aria-hidden=true><main>mud</main></div>",
        "<main><div class=menu>mud</div></main>",
        "<div role=tabpanel hidden>mud</div>",
        "<body class=sidebar hidden>mud",
    ],
)
def test_content_that_looks_like_furniture_is_kept(read_one, page):
    assert read_one("a.html", f"{page}<p>bank").text == "mud\n\nbank"


def test_a_pages_description_is_searched(read_one):
    document = read_one("a.html", "<meta name=description content='On wombats'><p>Burrows")
    assert (document.fields, document.searched) == ({"description": "On wombats"}, ("description",))


def test_a_page_that_is_all_menu_keeps_its_text(read_one):
    assert read_one("a.html", "<nav>Site map</nav>").text == "Site map"


def test_headings_definitions_and_code_make_the_outline(read_one):
    document = read_one(
        "a.html",
        "<section id=rivers><span id=old></span><h1>Rivers<a href=#rivers>¶</a></h1><p id=p>flow</p>"
        "<h2>Plain</h2><h2><a name=mud></a>Mud <i>banks</i></h2><pre>a\n b</pre>"
        "<dl><dt id=river.Bank.erode>erode(x)</dt><dd>Wear away.</dl></section>",
    )
    sections, [(start, end)] = document.outline
    assert [section[1:] for section in sections] == [
        (1, "Rivers", "rivers"),
        (2, "Plain", ""),
        (2, "Mud banks", "mud"),
        (3, "erode(x)", "river.Bank.erode"),
    ]
    assert all(document.text.startswith(section.heading, section.start) for section in sections)
    assert document.text[start:end] == "a\n b"


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("<title>Caf&eacute;</title><h1>Mud</h1>", "Café"),
        (
            "<svg><title>icon</title></svg><h2>Mud</h2><h1>River <i>banks</i></h1><h1>Loans</h1>",
            "River banks",
        ),
        ("<h3>Mud</h3>", "Mud"),
    ],
)
def test_a_page_without_a_title_takes_a_heading(read_one, page, title):
    assert read_one("a.html", page).title == title


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("iso-8859-2", "iso8859-2", "Śląsk"),
        ("iso-8859-1", "cp1252", "It’s €5"),
        ("Shift_JIS", "cp932", "①東京"),
        ("iso-2022-jp", "iso2022-jp", "東京"),
        ("iso-8859-2", "utf-8", "Śląsk"),
        ("iso-8859-2", "utf-16", "Śląsk"),
        ("nonsense", "utf-8", "Śląsk"),
    ],
)
def test_a_declared_encoding_counts_unless_the_file_was_recoded(read_one, report, declared, encoding, text):
    assert read_one("a.html", f'<meta charset="{declared}"><p>{text}'.encode(encoding)).text == text
    assert not report.messages()


@pytest.mark.parametrize(
    "marks",
    ['class="navheader"', 'class="NAVFOOTER"', 'class="nav-panel"', 'id="navrow1"', 'class="bottomNav"'],
)
def test_a_generated_manual_loses_its_navigation_tables(read_one, marks):
    page = f'<div {marks}><table><tr><td><a href="a">Prev</a><td><a href="b">Next</a></table></div><p>Herons'
    assert read_one("a.html", page).text == "Herons"


@pytest.mark.parametrize("encoding", ["iso-8859-2", "cp1250"])
@pytest.mark.parametrize("is_declared", [True, False])
def test_central_european_code_pages_are_told_apart(read_one, encoding, is_declared):
    text = "Zażółć gęślą jaźń. Śląsk leży na południu, a książki są w świetlicy, więc proszę usiąść."
    page = f'<meta charset="{encoding}">' * is_declared + f"<p>{text}"
    assert read_one("a.html", page.encode(encoding)).text == text
