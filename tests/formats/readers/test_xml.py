import pytest

from senseir.errors import DataError
from senseir.formats.io import files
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
RSS = """<rss version="2.0"><channel><title>News</title><item><title>Mud &amp; silt</title>
<link>http://a.example/?a=1&b=2</link><pubDate>Tue, 02 Jan 2024 03:04:05 -0500</pubDate>
<category>soil</category><description><![CDATA[<p>River [...]</p>]]></description><dc:creator>Ann</dc:creator>
<content:encoded>&lt;p>River [...] &lt;b>bank&lt;/b>&lt;/p></content:encoded></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><id>feed</id><entry><id>http://a.example/?a=1&amp;b=2</id>
<title type="html">Mud &amp;amp; silt</title><link href="http://a.example/?a=1&amp;b=2"/>
<category term="soil"/>
<updated>2024-01-02T03:04:05-05:00</updated><author><name>Ann</name><uri>x</uri></author>
<content type="xhtml"><div>River [...] <b>bank</b></div></content></entry></feed>"""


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


@pytest.mark.parametrize("feed", [RSS, ATOM])
def test_an_entry_of_a_feed_is_a_document(read, feed):
    url = "http://a.example/?a=1&b=2"
    fields = {"url": url, "date": "2024-01-02T03:04:05-05:00", "author": "Ann", "tags": ["soil"]}
    assert read("a.xml", feed) == [(url, "Mud & silt", "River [...] bank", fields)]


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


def test_no_entity_is_loaded_or_expanded(read, save):
    entity = f'<!DOCTYPE r [<!ENTITY other SYSTEM "{save("other.txt", "wombat").as_uri()}">]>'
    content = entity + "<r><row><id>1</id><text>a &other;</text></row><row><id>2</id></row></r>"
    assert read("a.xml", content)[0][2] == "a &other;"


def test_a_piece_of_writing_keeps_its_code_rows_and_words(read_one):
    rows = "<row><entry>a</entry><entry>b</entry></row>" * 2
    content = (
        f"<para>banks<xref>1</xref></para><programlisting>if a:\n  b</programlisting><table>{rows}</table>"
    )
    document = read_one("a.xml", f"<chapter>{content}</chapter>")
    assert document.text == "banks 1\n\nif a:\n  b\n\na | b\na | b"
