import pytest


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
