import tracemalloc

import pytest

from senseir.errors import DataError
from senseir.formats.io import files
from senseir.formats.readers import xml_records
from senseir.formats.sources.reading import read_documents

PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">7</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec</MedlineDate></PubDate></JournalIssue>
<Title>Mud</Title></Journal>
<ArticleTitle>CO<sub>2</sub> in <i>rivers</i></ArticleTitle>
<Abstract><AbstractText Label="AIM">Look.</AbstractText><AbstractText>p &lt; 1</AbstractText></Abstract>
<AuthorList><Author><LastName>Lee</LastName><ForeName>Ann</ForeName></Author></AuthorList></Article>
<CommentsCorrections><PMID>9</PMID></CommentsCorrections></MedlineCitation></PubmedArticle></PubmedArticleSet>
"""
REUTERS = """<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" OLDID="5544" NEWID="1">
<DATE>26-FEB-1987 15:01:01.79</DATE><TOPICS><D>cocoa</D></TOPICS><PLACES><D>usa</D><D>peru</D></PLACES>
<TEXT>&#2;
<TITLE>COCOA &lt;CC></TITLE><DATELINE> LIMA - </DATELINE><BODY>Rain fell
on AT&T.&#3;</BODY></TEXT>
</REUTERS>
<REUTERS TOPICS="NO" OLDID="5545" NEWID="2"><TOPICS></TOPICS>
<TEXT TYPE="BRIEF">&#2;
******<TITLE>BRIEF</TITLE>Blah blah blah.&#3;</TEXT></REUTERS>
<REUTERS TOPICS="NO" OLDID="5546" NEWID="3"><TOPICS></TOPICS>
<TEXT TYPE="UNPROC">&#2;Café prices&#3;</TEXT></REUTERS>
"""


@pytest.mark.parametrize("name", ["a.xml", "efetch"])
def test_a_pubmed_article_is_a_document(read, name):
    fields = {"authors": ["Lee, Ann"], "journal": "Mud", "year": 1998}
    assert read(name, PUBMED) == [("7", "CO2 in rivers", "AIM: Look.\n\np < 1", fields)]


@pytest.mark.parametrize("size", [64, 2**18])
def test_reuters_21578_is_read_as_distributed(read, monkeypatch, size):
    monkeypatch.setattr(files, "CHUNK_BYTES", size)
    first, brief, unprocessed = read("reut2-000.sgm", REUTERS, format="xml")
    assert first[:3] == ("1", "COCOA <CC>", "Rain fell\non AT&T.")
    assert (first[3]["topics"], first[3]["places"]) == (["cocoa"], ["usa", "peru"])
    assert first[3]["date"] == "26-FEB-1987 15:01:01.79"
    assert (brief[:3], unprocessed[:3]) == (("2", "BRIEF", ""), ("3", "", "Café prices"))


@pytest.mark.parametrize(
    "record",
    [
        '<thing id="{}"><title>Mud</title><year>1998</year><body><p>wet</p></body></thing>',
        '<row Id="{}" Title="Mud" Body="wet" year="1998"/>',
        "<x:r><x:id>{}</x:id><x:about><x:title>Mud</x:title><x:year>1998</x:year></x:about><text>wet</text></x:r>",
        '<doc><field name="id">{}</field><field name="title">Mud</field><field name="text">wet</field>'
        '<field name="year">1998</field></doc>',
    ],
)
def test_any_repeated_element_is_a_record(read, record):
    content = f"<export><made>today</made><all>{record.format(1)}{record.format(2)}</all></export>"
    assert read("a.xml", content) == [(n, "Mud", "wet", {"year": "1998"}) for n in "12"]


def test_xml_without_records_is_one_document_unless_it_is_settings_in_a_folder(read_one, save, report):
    section = "<section id='{}'><title>Mud</title><para>It is <b>very</b> wet here</para></section>"
    document = read_one("a.xml", f"<book><title>Rivers</title>{section.format(1)}{section.format(2)}</book>")
    assert (document.title, document.text) == ("Rivers", "Rivers" + "\n\nMud\n\nIt is very wet here" * 2)
    assert [one[1:] for one in document.outline.sections] == [
        (1, "Rivers", ""),
        (2, "Mud", "1"),
        (2, "Mud", "2"),
    ]
    save("code/a.xml", "<settings><password>x</password></settings>")
    folder = save("code/pom.xml", "<all><use><group>a</group></use><use><group>b</group></use></all>").parent
    assert list(read_documents(folder, report=report)) == []
    assert len(report.not_indexed) == 2


def test_a_file_that_is_cut_short_is_an_error_after_its_whole_records(read, report):
    content = REUTERS[: REUTERS.index("prices")]
    with pytest.raises(DataError, match="line 11: this <reuters> is not closed"):
        read("a.sgm", content)
    assert len(read("a.sgm", content, skip_bad=True)) == 2


def test_a_piece_of_writing_keeps_its_code_rows_and_words(read_one):
    rows = "<row><entry>a</entry><entry>b</entry></row>" * 2
    content = (
        f"<para>banks<xref>1</xref></para><programlisting>if a:\n  b</programlisting><table>{rows}</table>"
    )
    document = read_one("a.xml", f"<chapter>{content}</chapter>")
    assert document.text == "banks 1\n\nif a:\n  b\n\na | b\na | b"


def test_a_pubmed_article_takes_its_doi_from_its_location_and_not_from_a_reference(read):
    cited = '<Reference><ArticleIdList><ArticleId IdType="doi">no</ArticleId></ArticleIdList></Reference>'
    located = '<ELocationID EIdType="pii">e1</ELocationID><ELocationID EIdType="doi">10.1/a</ELocationID>'
    content = PUBMED.replace("<Abstract>", f"{located}<Abstract>")
    content = content.replace("</MedlineCitation>", f"</MedlineCitation><PubmedData>{cited}</PubmedData>")
    assert read("a.xml", content)[0][3]["doi"] == "10.1/a"


def test_withdrawn_citations_are_named_and_are_no_document(read, report):
    content = (
        "<PubmedArticleSet><DeleteCitation><PMID>3</PMID><PMID>4</PMID></DeleteCitation></PubmedArticleSet>"
    )
    assert read("a.xml", content) == []
    assert "senseir delete 3 4" in report.messages()[0]


def books(count, start=0):
    return "".join(
        f"<book id='b{n}'><title>Book {n}</title><pages>9</pages></book>" for n in range(start, count)
    )


MAGAZINES = "".join(f"<magazine id='m{n}'><title>M</title><issue>{n}</issue></magazine>" for n in range(30))


@pytest.mark.parametrize(
    "content",
    [
        books(40) + MAGAZINES,
        books(20) + MAGAZINES + books(40, 20),
        f"<books>{books(40)}</books><magazines>{MAGAZINES}</magazines>",
        f"<books>{books(40)}</books>{MAGAZINES}",
        f"{books(40)}<magazines>{MAGAZINES}</magazines>",
    ],
    ids=range(5),
)
@pytest.mark.parametrize("is_sampled", [True, False])
def test_every_kind_of_record_is_kept(read, report, monkeypatch, content, is_sampled):
    if not is_sampled:
        monkeypatch.setattr(files, "CHUNK_BYTES", 500)
        monkeypatch.setattr(xml_records, "_SAMPLE_SIZE", 10)
    found = read("a.xml", f"<library>{content}</library>")
    assert sorted(one[0] for one in found) == sorted(
        [f"b{n}" for n in range(40)] + [f"m{n}" for n in range(30)]
    )
    assert not report.partly_read


def test_a_lone_record_like_the_others_is_kept_and_a_header_is_reported(read, report):
    header, lone = "<about><title>Ours</title><made>today</made></about>", books(1).replace("book", "map")
    assert len(read("a.xml", f"<all>{header}{books(4, 1)}{lone}</all>Stray words")) == 4
    assert report.partly_read[0][1] == "what lies outside the records (<about>, text)"


def test_two_kinds_of_record_may_share_their_numbers(read):
    content = (books(3) + books(2).replace("book", "map")).replace("'b", "'")
    assert [one[0] for one in read("a.xml", f"<all>{content}</all>")] == ["0", "1", "2", "map:0", "map:1"]


def test_the_attributes_of_a_records_elements_are_fields(read):
    record = """<book><title>Mud</title><author name="Ann Lee"/><price currency="EUR">5</price>
    <tags><tag key="a"/><tag key="b"/></tags></book>"""
    first, second = read("a.xml", f"<all>{record}{record.replace('Ann', 'Bo')}</all>")
    assert first[3] == {
        "author.name": "Ann Lee",
        "price": "5",
        "price.currency": "EUR",
        "tag.key": ["a", "b"],
    }
    assert first[0] != second[0]


def test_xml_may_call_its_records_doc(read):
    content = "<docs>" + '<doc id="{}"><text><![CDATA[a <b> c]]></text><year>1</year></doc>' * 2 + "</docs>"
    assert read("a.xml", content.format(1, 2))[0] == ("1", "", "a <b> c", {"year": "1"})


def test_memory_does_not_grow_with_the_file(save, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 2**14)
    monkeypatch.setattr(xml_records, "_SAMPLE_SIZE", 2**10)

    def peak(count):
        path = save("a.xml", "<all>" + f"<row><text>{'mud ' * 250}</text></row>\n" * count + "</all>")
        tracemalloc.start()
        assert sum(1 for _ in read_documents(path)) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(1200) + 500_000 > peak(3600)
