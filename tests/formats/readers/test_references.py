import pytest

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
