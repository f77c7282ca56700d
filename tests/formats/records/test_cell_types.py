import pytest

from senseir.formats.sources.reading import read_documents


def dates(read, cells):
    content = "text,day\n" + "".join(f"mud {number},{cell}\n" for number, cell in enumerate(cells))
    return [fields["day"] for *_, fields in read("a.csv", content)]


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["25/12/55"], [1955]),
        (["25/12/24", "25/12/99", "25/12/49"], [2024, 1999, 2049]),
        (["25/12/55", "25/12/49", "25/12/03"], [1955, 1949, 2003]),
        (["25/12/55", "25/12/2051"], [2055, 2051]),
        (["25/12/55", "25/12/20", "1 March 1861"], [1855, 1820, 1861]),
    ],
)
def test_a_two_digit_year_is_read_as_its_column_shows_and_is_reported(read, report, cells, years):
    assert [int(day[:4]) for day in dates(read, cells)] == years
    assert "two-digit years" in report.notes[0]


def test_full_years_need_no_note(read, report):
    assert (dates(read, ["25/12/1955", "2024-01-02"]), report.notes) == (["1955-12-25", "2024-01-02"], [])


@pytest.mark.parametrize(("cell", "value"), [("25 Dec 2024", "2024-12-25"), ("1234.5", 1234.5)])
@pytest.mark.parametrize("other", ["name", "label"])
def test_one_remark_does_not_make_a_column_text(save, cell, value, other):
    remark = f"{cell} but we are not sure of that"
    rows = "".join(f"Mill {number},{cell if number else remark}\n" for number in range(1000))
    odd, usual, *_ = read_documents(save("a.csv", f"{other},when\n{rows}"))
    assert (usual.fields["when"], usual.searched, cell in usual.text) == (value, (), False)
    assert (odd.fields["when"], odd.searched) == (remark, ("when",))
