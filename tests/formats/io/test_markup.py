import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from senseir.errors import DataError
from senseir.formats.io.markup import MarkupParser


def rows(*texts, doctype=""):
    records = "\n".join(f"<row><_id>{n}</_id><text>{text}</text></row>" for n, text in enumerate(texts))
    return f'<?xml version="1.0"?>{doctype}<all>{records}</all>'


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("<![CDATA[a[b[0]] > c &amp; <!-- <d>]]>", "a[b[0]] > c &amp; <!-- <d>"),
        (f"<![CDATA[{'a < b ' * 100_000}c]]>", "a < b " * 100_000 + "c"),
        ("a<!-- <![CDATA[ & -->b", "ab"),
        ("AT&T caf&eacute;&#2; p < 1 ]]>", "AT&T café p < 1 ]]>"),
    ],
    ids=["cdata", "long cdata", "comment", "slips"],
)
def test_text_is_read_as_it_was_meant(read, written, expected):
    assert read("a.xml", rows(written, "x")) == [("0", "", expected, None), ("1", "", "x", None)]


def test_a_name_may_be_in_any_script(read):
    record = "<книга><Überschrift>Mud</Überschrift><год>1998</год><text>{}</text></книга>"
    content = f"<все>{record.format('a')}{record.format('b')}</все>"
    assert read("a.xml", content)[0][2:] == ("a", {"überschrift": "Mud", "год": "1998"})


def test_an_internal_dtd_defines_entities_and_defaults(read):
    doctype = """<!DOCTYPE all [<!-- it's ] --><!ENTITY % p "<!ENTITY copy 'ours'>"> %p;
    <!ENTITY firm "<b>A</b>cme &amp; &copy;&hellip;"><!ATTLIST row shelf CDATA "top">]>"""
    found = read("a.xml", rows("&firm;", "&firm;", doctype=doctype))
    assert [one[2:] for one in found] == [("Acme & ours…", {"shelf": "top"})] * 2


def test_no_other_file_is_read_and_the_entity_is_reported(read, save, report):
    text, dtd = save("other.txt", "wombat").as_uri(), save("a.dtd", '<!ENTITY b "wombat">').as_uri()
    doctype = f"""<!DOCTYPE all SYSTEM "{dtd}" [<!ENTITY a SYSTEM "{text}"><!ENTITY c "&#38;a;&#38;b;">
    <!ENTITY % p SYSTEM "{dtd}"> %p;]>"""
    assert [one[2] for one in read("a.xml", rows("&a; &b;", "&c;", doctype=doctype))] == ["&a; &b;", ""]
    assert "(&a;, &b;)" in report.partly_read[0][1]


def test_entities_that_multiply_are_refused(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(DataError, match="amplification"):
        read("a.xml", rows("&e9;", "x", doctype=f'<!DOCTYPE all [<!ENTITY e0 "{"mud " * 99}">{entities}]>'))


def test_joined_files_are_read_through(read):
    assert len(read("a.xml", '<?xml version="1.0"?>\n<!DOCTYPE row>\n<row><text>a</text></row>\n' * 3)) == 3


def test_malformed_xml_names_its_line_and_ends_the_file(read, report):
    content = rows("a", "b", "<i>c", "d")
    with pytest.raises(DataError, match="line 3: this is not well-formed XML"):
        read("a.xml", content)
    assert [one[2] for one in read("a.xml", content, skip_bad=True)] == ["a", "b"]
    assert report.faults[0].ends_file


def test_undecodable_bytes_spoil_only_their_record(read, report):
    content = rows("été", "@", "été").encode().replace(b"@", b"\xff")
    assert [one[0] for one in read("a.xml", content, skip_bad=True)] == ["0", "2"]
    assert "line 2" in report.skipped[0]


def test_xml_that_is_cut_anywhere_never_passes_as_whole(read):
    content = rows("a &amp; b", "<![CDATA[<c>]]><!-- <d> -->", "e")
    for end in range(1, len(content)):
        with pytest.raises(DataError):
            read("a.xml", content[:end])


def test_sgml_may_omit_end_tags_and_quotes(read):
    content = (
        "<ALL><REC id=1><TEXT>a <3 b</REC><rec id='2'><text>c & d<REC id=3><TEXT>e" + "<BR>" * 200 + "</all>"
    )
    assert [one[::2] for one in read("a.sgml", content)] == [("1", "a <3 b"), ("2", "c & d"), ("3", "e")]


PIECES = [
    "a",
    "é",
    "\n",
    "&lt;",
    "&#233;",
    "<![CDATA[<a>&]]>",
    "<!--<b>&-->",
    "<?c &?>",
    "<d e='>'/>",
    "<f>g</f>",
]


@pytest.mark.parametrize("is_sgml", [False, True])
@settings(derandomize=True, deadline=None)
@given(pieces=st.lists(st.sampled_from(PIECES)), size=st.integers(1, 9))
def test_the_text_is_that_of_a_plain_parse_however_it_is_chunked(pieces, size, is_sgml):
    content = f"<r>{''.join(pieces)}</r>".encode()
    parser = MarkupParser("a", is_sgml)
    list(parser.parse(content[n : n + size] for n in range(0, len(content), size)))
    expected = etree.fromstring(content).xpath("string()")
    assert parser.root.text().replace(" ", "") == expected.strip()
