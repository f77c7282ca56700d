"""Large input works up to the limits; past them, and for any bytes at all, the error is our own."""

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from senseir.errors import DataError

SHAPES = {
    "a.txt": "{}",
    "a.jsonl": '{{"id": "1", "text": "{}"}}',
    "a.json": '[{{"id": "1", "text": "{}"}}]',
    "a.csv": 'id,text\n1,"{}"',
    "a.trec": "<DOC><DOCNO>1</DOCNO>{}</DOC>",
    "a.all": ".I 1\n.W\n{}",
    "a.html": "<p>{}</p>",
    "a.xml": '<all><row id="1"><text>{}</text></row><row id="2"/></all>',
    "a.ris": "TY  - JOUR\nAB  - {}\nER  -",
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_document_of_fifty_megabytes_is_read_whole(read, tmp_path, name):
    text = ("riverbank" * 11 + " ") * 500_000 + "mud"
    is_whole = read(name, SHAPES[name].format(text))[0][2] == text
    (tmp_path / name).unlink()
    assert is_whole


@pytest.mark.parametrize("name", SHAPES)
def test_a_record_past_the_limit_is_refused(read, monkeypatch, name):
    for module in ("io.files", "io.json_values", "io.tables", "readers.smart", "io.markup"):
        monkeypatch.setattr(f"senseir.formats.{module}.MAX_RECORD_BYTES", 2**20)
    with pytest.raises(DataError, match="larger than the limit of 1 MiB"):
        read(name, SHAPES[name].format("a" * 2**21))


@pytest.mark.parametrize("name", SHAPES)
def test_a_document_past_the_limit_is_refused(read, monkeypatch, name):
    for module in ("records.conversion", "readers.jsonl"):
        monkeypatch.setattr(f"senseir.formats.{module}.MAX_DOCUMENT_CHARACTERS", 100)
    with pytest.raises(DataError, match="longer than the limit"):
        read(name, SHAPES[name].format("a" * 101))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_nesting_is_accepted_up_to_the_limit_and_refused_past_it(read, name):
    def nested(depth):
        return '{"id": 1, "text": "a", "x": ' + "[" * depth + "]" * depth + "}"

    assert orjson.dumps(read(name, nested(100))[0][3]).count(b"[") == 100
    for depth in (101, 100_000):
        with pytest.raises(DataError, match="nested deeper"):
            read(name, nested(depth))


def test_html_nested_past_the_limit_is_refused(read):
    with pytest.raises(DataError, match="nested deeper"):
        read("a.html", "<b>" * 100_000)


@pytest.mark.parametrize("text", ["", "  ", "!!!"])
def test_an_empty_document_is_kept(read, text):
    assert read("a.jsonl", SHAPES["a.jsonl"].format(text)) == [("1", "", text, None)]


JSON = [
    "{",
    "}",
    "[",
    "]",
    ":",
    ",",
    '"id":',
    '"text":',
    '"a"',
    '"\\ud800"',
    "1e999",
    '{"id":1,"text":"a"',
    "null",
]
TABLE = [
    "id,text,x\n",
    "id\ttext\n",
    "id",
    "text",
    ",",
    ";",
    "\t",
    '"',
    "sep=",
    "1,a,",
    "1.234",
    "01/02/2024",
]
TAGS = [
    "<DOC>",
    "</DOC>",
    "<DOCNO>1</DOCNO>",
    "<DOCHDR>a</DOCHDR>",
    "<doc id=",
    "<title>",
    "&#xD800;",
    "<",
    ">",
]
PIECES = {
    "a.jsonl": JSON,
    "a.json": JSON,
    "a.csv": TABLE,
    "a.trec": TAGS,
    "a.html": [*TAGS, "<h1>", "<svg>", "</p>", "<meta charset=", "utf-16"],
    "a.md": ["---\n", "a: ", "title: ", "[", "&a ", "*a", '"\\ud800"', "# ", "? ", "`"],
    "a.all": [".I 1\n.W\n", ".I\n", ".I 2\n", ".A\n", ".X\n"],
    "a.xml": [
        *TAGS,
        "<r>",
        "<row id='1' text='a'/>",
        "<item>",
        "</item>",
        "<rss>",
        "<PubmedArticle>",
        "<![",
        "<!--",
    ],
    "a.ris": ["TY  - JOUR\n", "ER  -\n", "TI  - ", "ID  - ", "PY  - 1998", "PMID- "],
    "a.mbox": [
        *(
            "From a 1:11\n",
            "Subject: ",
            "Message-ID: ",
            "Date: ",
            "From: ",
            "=?",
            "utf-8?b?",
            "x?q?",
            "?=",
            "\n\n",
        ),
        *(
            "Content-Type: multipart/mixed; boundary=b\n",
            "--b\n",
            "Content-Type: text/html; charset=",
            "; name*=",
        ),
        *(
            "Content-Type: message/rfc822\n",
            "Content-Transfer-Encoding: quoted-printable\n",
            "<",
            '"',
            "idna",
        ),
    ],
    "a.rst": ["===\n", "::\n", "  ", ":a:`", ".. "],
    "a.ipynb": [*JSON, '{"cells":[', '{"cell_type":"markdown","source":', "]}"],
    "a": [*JSON, *TABLE, *TAGS],
}
NOISE = [b"\n", b"\r", b" ", b"a", b"1", b"\0", b"\xff\xfe", b"\xc3\xa9", b"\xe9", b"\x1f\x8b", b"\x1f\x9d"]


@pytest.mark.parametrize("name", PIECES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(data=st.data(), skip_bad=st.booleans())
def test_any_bytes_give_storable_documents_or_a_data_error(read, name, data, skip_bad):
    pieces = st.sampled_from([piece.encode() for piece in PIECES[name]] * 3 + NOISE)
    content = b"".join(data.draw(st.lists(pieces, max_size=25)))
    try:
        found = read(name, content, skip_bad=skip_bad)
    except DataError as error:
        assert name in str(error)
    else:
        assert all(identifier.strip() and "\0" not in identifier for identifier, *_ in found)
        assert orjson.loads(orjson.dumps(found)) == [list(document) for document in found]
