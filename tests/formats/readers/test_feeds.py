import pytest

RSS = """<rss version="2.0"><channel><title>News</title><item><title>Mud &amp; silt</title>
<link>http://a.example/?a=1&b=2</link><pubDate>Tue, 02 Jan 2024 03:04:05 -0500</pubDate>
<guid>http://a.example/?a=1&b=2</guid>
<category>soil</category><description><![CDATA[<p>River [...]</p>]]></description><dc:creator>Ann</dc:creator>
<content:encoded>&lt;p>River [...] &lt;b>bank&lt;/b>&lt;/p></content:encoded></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><id>feed</id><entry><id>http://a.example/?a=1&amp;b=2</id>
<title type="html">Mud &amp;amp; silt</title><link href="http://a.example/?a=1&amp;b=2"/>
<category term="soil"/>
<updated>2024-01-02T03:04:05-05:00</updated><author><name>Ann</name><uri>x</uri></author>
<content type="xhtml"><div>River [...] <b>bank</b></div></content></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS, ATOM])
def test_an_entry_of_a_feed_is_a_document(read, feed):
    url = "http://a.example/?a=1&b=2"
    fields = {"url": url, "date": "2024-01-02T03:04:05-05:00", "author": "Ann", "tags": ["soil"]}
    assert read("a.xml", feed) == [(url, "Mud & silt", "River [...] bank", fields)]


def rss(*items, namespaces=""):
    return f"<rss {namespaces}><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def atom(entry):
    return f'<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:id>1</a:id>{entry}</a:entry></a:feed>'


def test_elements_are_told_by_namespace_and_not_by_prefix(read):
    namespaces = 'xmlns:c="http://purl.org/rss/1.0/modules/content/" xmlns:content="http://other.example/"'
    item = "<content:title>No</content:title><title>Mud</title><c:encoded>&lt;p>wet</c:encoded>"
    assert read("a.rss", rss(item, namespaces=namespaces))[0][1:3] == ("Mud", "wet")


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ('<a:title type="text">The &lt;b&gt; tag&lt;/b&gt;</a:title>', "The <b> tag</b>"),
        ("<a:title>The &lt;b&gt; tag&lt;/b&gt;</a:title>", "The <b> tag</b>"),
        ('<a:title type="html">The &lt;b&gt;tag</a:title>', "The tag"),
        ('<a:title type="xhtml"><div><b>T</b>he<br/>&lt;tag><script>x</script></div></a:title>', "The <tag>"),
    ],
)
def test_an_atom_text_is_read_by_its_declared_type(read, title, expected):
    assert read("a.atom", atom(title))[0][1] == expected


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("&lt;img/> text", "text"),
        ('<![CDATA[<img src="a.png"> text]]>', "text"),
        ('<img src="a.png"/> text', "text"),
        ("a vector&lt;int> of x &lt; y", "a vector<int> of x < y"),
    ],
)
def test_the_markup_in_a_description_is_not_indexed_but_its_words_are(read, description, expected):
    assert read("a.rss", rss(f"<description>{description}</description>"))[0][2] == expected


def test_a_link_is_no_id(read):
    monday, tuesday = (
        read("a.rss", rss(f"<title>{day}</title><link>/today</link>")) for day in ("Mon", "Tue")
    )
    assert monday[0][0] != tuesday[0][0]


def test_what_an_entry_has_besides_is_reported(read, report):
    read("a.atom", atom('<a:content type="image/png">AAAA</a:content><reply>this is what we think</reply>'))
    assert [what for _, what in report.partly_read] == [
        "the entries' <reply>",
        "the entries' content in base64",
    ]
