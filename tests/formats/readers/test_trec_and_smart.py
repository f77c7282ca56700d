import pytest

from senseir.errors import DataError
from senseir.formats.io import files
from senseir.formats.sources.reading import ReadOptions, read_documents

TREC = """<DOC>
<DOCNO> AP-1 </DOCNO>
<FILEID>bookkeeping</FILEID>
<HEAD>River
banks</HEAD><DATE>1988-02-12</DATE>
<TEXT><P>AT&T &amp; x <y and z> 0</P><F P=105>mud&hyph;flat</F></TEXT>
</DOC>
<!-- between documents -->
<doc id="d2">loan</doc>
"""


@pytest.mark.parametrize("name", ["ap880212", "a.txt", "a.xml", "a.trec"])
def test_trec_documents_are_recognised_under_any_name(read, name):
    assert read(name, TREC) == [
        ("AP-1", "River banks", "AT&T & x <y and z> 0  mud-flat", {"date": "1988-02-12"}),
        ("d2", "", "loan", None),
    ]


@pytest.mark.parametrize("size", [2, 5, 1000])
def test_trec_documents_know_their_lines_in_any_chunks(save, monkeypatch, size):
    monkeypatch.setattr(files, "CHUNK_BYTES", size)
    found = read_documents(save("a.trec", TREC))
    assert [(document.id, document.line) for document in found] == [("AP-1", 1), ("d2", 9)]


@pytest.mark.parametrize(
    ("bad", "fault"),
    [("<DOC>a</DOC>", "no <DOCNO>"), ("<DOC><DOCNO>x</DOCNO>", "no </DOC>"), ("words</DOC>", "outside any")],
)
def test_a_broken_trec_document_stops_the_read_or_is_listed(read, report, bad, fault):
    content = f"<DOC><DOCNO>1</DOCNO></DOC>\n{bad}\n<DOC><DOCNO>2</DOCNO></DOC>"
    with pytest.raises(DataError, match=f"line 2: .*{fault}"):
        read("a.trec", content)
    assert [found[0] for found in read("a.trec", content, skip_bad=True)] == ["1", "2"]
    assert len(report.skipped) == 1


def test_each_page_of_a_crawl_has_its_own_encoding(read):
    page = (
        "<DOC>\n<DOCNO>{}</DOCNO>\n<DOCHDR>\nhttp://a.example/ 200\nServer: x\n</DOCHDR>\n"
        "<html><title>Mud</title><script>var x</script><p>un café crème</p></html>\n</DOC>\n"
    )
    content = page.format(1).encode() + page.format(2).encode("cp1252")
    assert read("00", content) == [(n, "Mud", "un café crème", {"url": "http://a.example/"}) for n in "12"]


def test_smart_sections_become_title_text_and_fields(read):
    content = (
        ".I 1\r\n.T \r\nRiver\r\nbanks\r\n.A\r\nX\r\n.A\r\nY\r\n.W\r\nmud\r\n.X\r\n1\t5\t1\r\n.I 2\r\n.W\r\n"
    )
    assert read("CISI.ALL", content) == [
        ("1", "River banks", "mud", {"authors": "X; Y"}),
        ("2", "", "", None),
    ]


def test_a_line_in_lower_case_is_no_marker(read):
    assert read("cran.all", ".I 1\n.W\nriver\n.x\nbank\n") == [("1", "", "river\n.x\nbank", None)]


def test_a_stray_marker_does_not_cut_an_abstract_short(read):
    assert read("cran.all", ".I 1\n.A\nX\n.W\nriver\n.A\nbank\n") == [
        ("1", "", "river\nbank", {"authors": "X"})
    ]


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("smart/CISI.ALL", 1460),
        ("smart/cran.all.1400", 1400),
        ("trec-npl/doc-text.trec", 11429),
        ("docs/shakespeare-merchant.trec.1", 14),
        ("docs/anserini-trec-collection1-segment1.txt", 2),
        ("docs/anserini-trec-collection2-trec2", 1),
    ],
)
def test_collections_as_distributed_are_read_whole(data_dir, name, count):
    assert len({document.id for document in read_documents(data_dir / "formats" / name)}) == count


@pytest.mark.data
def test_a_real_web_segment_loses_only_its_broken_page(data_dir, report):
    path = data_dir / "formats/docs/anserini-trecweb-collection1-segment1.txt"
    found = read_documents(path, ReadOptions(skip_bad=True), report)
    assert [document.id for document in found] == ["WEB-0001", "WEB-0003"]
    assert len(report.skipped) == 1
