import pytest

from senseir.formats.sources import ReadOptions, ReadReport, read_documents

RIS = """\
Provider: A library

TY  - JOUR
TI  - River banks
AU  - Lee, Ann
AU  - Dam, Bo
AB  - Mud is
wet.
KW  - silt
clay
PY  - 1998/03//
DO  - https://doi.org/10.1000/mud
ER  -

TY  - BOOK
T1  - Loans
ER  -
"""
FIELDS = {
    "authors": ["Lee, Ann", "Dam, Bo"],
    "keywords": ["silt", "clay"],
    "year": 1998,
    "doi": "10.1000/mud",
}


@pytest.mark.parametrize("name", ["a.ris", "a.txt", "export"])
@pytest.mark.parametrize(
    "content",
    [RIS, "\ufeff" + RIS.replace("\n", "\r\n"), RIS.replace("ER  -\n", ""), RIS.replace("  -", " -")],
)
def test_a_reference_is_a_document(read, name, content):
    first, second = read(name, content)
    assert first == ("10.1000/mud", "River banks", "Mud is wet.", {"type": "JOUR", **FIELDS})
    assert second[1:] == ("Loans", "", {"type": "BOOK"})


def test_two_references_with_one_doi_are_both_kept(read):
    first, _, third, _ = read("a.ris", RIS + RIS.replace("wet", "dry").replace("Provider: A library", ""))
    assert third[0].startswith(f"{first[0]}#")


def test_pubmeds_own_format_is_read_too(read):
    content = "PMID- 7\nTI  - On\n      HIV- and mud\nFAU - Lee, Ann\nAU  - Lee A\n\nPMID- 8\nAB  - Wet.\n"
    assert read("pubmed.txt", content) == [
        ("7", "On HIV- and mud", "", {"authors": ["Lee, Ann"]}),
        ("8", "", "Wet.", None),
    ]


@pytest.mark.parametrize("line", ["HIV - positive", "TB - free", "ER - positive", "CD4  - low"])
def test_a_wrapped_line_that_looks_like_a_tag_is_text(read, line):
    assert read("a.ris", RIS.replace("wet.", line))[0][2] == f"Mud is {line}"


def test_the_number_of_a_reference_within_its_export_is_no_id(read):
    found = read("a.ris", RIS.replace("ER  -", "ID  - 1\nER  -"))
    assert found == read("a.ris", RIS)


WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Lee, Ann
   Dam, Bo
TI River
   banks
DE silt;
   clay
AB Mud is
   ER wet.
PY 1998
DI 10.1000/mud
ER

PT J
TI Loans
TC 3
UT WOS:1
ER

EF
"""
COCHRANE = """Record #1 of 2
ID: CN-0
AU: Lee, Ann
AU: Dam, Bo
TI: River banks
YR: 1998
KY: silt; clay
DOI: 10.1000/mud
AB: Mud is
ER wet.

Record #2 of 2
ID: CN-1
TI: Loans
"""


@pytest.mark.parametrize(
    ("content", "key"), [(WEB_OF_SCIENCE, "WOS:1"), (COCHRANE, "CN-1")], ids=["wos", "cochrane"]
)
def test_the_plain_text_exports_of_databases_are_read(read, report, content, key):
    first = ("10.1000/mud", "River banks", "Mud is ER wet.", FIELDS)
    assert read("export.txt", content) == [first, (key, "Loans", "", None)]
    assert not report.faults


@pytest.mark.parametrize(
    "content",
    [
        RIS.removesuffix("ER  -\n"),
        RIS[:60],
        WEB_OF_SCIENCE.removesuffix("EF\n"),
        COCHRANE.partition("Record #2")[0],
    ],
    ids=range(4),
)
def test_an_export_that_is_cut_short_has_a_fault(read, report, content):
    assert read("a.ris", content, skip_bad=True)
    assert "cut short" in report.skipped[0]


def test_tags_that_are_not_read_are_reported(read, report):
    read("a.ris", RIS.replace("T1", "SN  - 1234\nT1") + "AB  - Stray\n")
    assert report.partly_read[0][1] == "the references' tags SN"
    assert "line 19: this tag stands outside" in report.skipped[0]


MEDLINE = "".join(
    f"PMID- {n}\nOWN - NLM\nTI  - Herons\nAB  - They nest.\nSO  - Ibis. 1998.\n\n" for n in (1, 2)
)


@pytest.mark.parametrize("end", ["They ne", "They nest.\n", "Ibis. 19", "1998.", "1998.\n\n"])
@pytest.mark.parametrize("find", [str.index, str.rindex])
def test_a_medline_export_that_is_cut_inside_a_reference_has_a_fault(tmp_path, end, find):
    (tmp_path / "a.nbib").write_text(MEDLINE[: find(MEDLINE, end) + len(end)])
    list(read_documents(tmp_path / "a.nbib", ReadOptions(skip_bad=True), report := ReadReport()))
    assert bool(report.faults) == (not end.startswith("1998"))
