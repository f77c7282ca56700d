import pytest

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Mills</title><author><persName><forename>Ann</forename><surname>Lee</surname></persName></author>
</titleStmt><publicationStmt><date>2020</date><idno type="DOI">10.1000/mill</idno></publicationStmt>
<sourceDesc><bibl><date when="1851-03-01"/></bibl></sourceDesc></fileDesc></teiHeader>
<text><body><p>{}</p></body></text></TEI>"""
REFERENCE = """<ref id="r"><mixed-citation>By <surname>Dam</surname><given-names>Bo</given-names>
in 1950</mixed-citation></ref>"""
JATS = f"""<article><front><journal-meta><journal-title>Mud</journal-title></journal-meta><article-meta>
<article-id pub-id-type="doi">10.1000/mill</article-id>
<title-group><article-title><italic>M</italic>ills</article-title></title-group><contrib-group>
<contrib contrib-type="author"><name><surname>Lee</surname><given-names>Ann</given-names></name></contrib>
<contrib contrib-type="editor"><name><surname>Fox</surname></name></contrib></contrib-group>
<aff><label>1</label>Cambridge</aff><aff><sup>2</sup>Leeds</aff><pub-date><year>1851</year></pub-date>
<abstract><p>They turn.</p></abstract></article-meta></front>
<body><sec id="s"><title>Use</title><p>CO<sub>2</sub></p></sec></body>
<back><ref-list>{REFERENCE * 20}</ref-list></back></article>"""
FIELDS = {"authors": ["Lee, Ann"], "year": 1851, "doi": "10.1000/mill"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('mill<lb break="no"/>stone', "millstone"),
        ('mill-\n  <pb break="no"/><fw>12</fw>\n <lb break="no"/>stone', "millstone"),
        ("mill<lb/>stone", "mill stone"),
        ("a <del>bad</del><add>poor</add> mill", "a poor mill"),
        ("m<subst>\n<del>a</del>\n<add>i</add>\n</subst>ll", "mill"),
        ("<choice><sic>teh</sic><corr>the</corr></choice> mill", "the mill"),
        ("<app><rdg>hill</rdg><lem>mill</lem></app>s", "mills"),
        ("the old<note>built 1800</note> mill", "the old mill built 1800"),
        ("<hi>M</hi><hi>ill</hi>", "Mill"),
        ("<w>the</w><w>mill</w>", "the mill"),
    ],
)
def test_tei_gives_the_words_that_a_reader_sees(read, written, expected):
    ((_, title, text, fields),) = read("a.xml", TEI.format(written))
    assert (title, text.split("\n\n")[1], fields) == ("Mills", expected, FIELDS)


def test_deleted_words_are_reported(read, report):
    read("a.xml", TEI.format("a <del>bad</del> mill"))
    assert "deleted words" in report.messages()[0]


def test_a_jats_article_is_one_document_with_its_fields(read_one):
    document = read_one("a.nxml", JATS)
    assert (document.id[-6:], document.title, document.fields) == (
        "a.nxml",
        "Mills",
        {"journal": "Mud", **FIELDS},
    )
    assert document.text.startswith("Mills\n\nThey turn.\n\nUse\n\nCO2\n\nBy Dam Bo in 1950")
    assert "1 Cambridge 2 Leeds" in document.text


@pytest.mark.parametrize(
    ("root", "work"), [("pmc-articleset", JATS), ("teiCorpus", TEI)], ids=["jats", "tei"]
)
def test_each_work_in_a_set_is_a_document_under_its_doi(read, root, work):
    found = read("a.xml", f"<{root}>{work}{work.replace('/mill', '/dam')}</{root}>")
    assert [one[:2] for one in found] == [("10.1000/mill", "Mills"), ("10.1000/dam", "Mills")]
