from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.formats.values import AmbiguousValueError, Spelling, comparable, spelling_of


@pytest.mark.parametrize(
    "text",
    [
        "1234.5",
        "1,234.50",
        "1.234,5",
        "1\xa0234,5",
        "1'234.5",
        "$1,234.5",
        "1234,5 €",
        "1.2345e3",
        "１２３４．５",
    ],
)
def test_spellings_of_a_number_agree(text):
    assert comparable(text) == 1234.5


@pytest.mark.parametrize("text", ["-5", "−5", "(5)", "-$5", "$-5"])
def test_spellings_of_a_negative_agree(text):
    assert comparable(text) == -5


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024", "31-Jan-24"),
        *("January 31st, 2024", "2024-01-31T01:00:00+01:00", "Wed, 31 Jan 2024 00:00:00 GMT"),
        "1/31/2024 12:00 AM",
    ],
)
def test_spellings_of_a_date_agree(text):
    assert comparable(text) == datetime(2024, 1, 31)


@pytest.mark.parametrize("text", ["007", "1.2.10", "May", "nan", "1e999", "31/31/2024", "1,2,3", "1_000", ""])
def test_what_only_resembles_a_value_stays_text(text):
    assert comparable(text) == text


def test_a_range_may_read_padded_digits_as_a_number():
    assert comparable("07", codes=False) == 7


@pytest.mark.parametrize(
    ("text", "both"), [("01/02/2024", "2024-01-02 or 2024-02-01"), ("1,234", "1234 or 1.234")]
)
def test_an_ambiguous_value_is_never_guessed(text, both):
    with pytest.raises(AmbiguousValueError, match=both):
        comparable(text)


def test_a_column_settles_its_ambiguous_values():
    assert comparable("01/02/2024", spelling_of(["25/12/2024", None])) == datetime(2024, 2, 1)
    assert comparable("01/02/2024", spelling_of(["12/25/2024"])) == datetime(2024, 1, 2)
    assert comparable("1.234", spelling_of(["0,5"])) == 1234


def test_a_column_that_contradicts_itself_settles_nothing():
    assert spelling_of(["25/12/2024", "12/25/2024", "0,5", "0.5"]) == Spelling()


@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**30), 10**30) | st.datetimes())
def test_what_python_prints_reads_back(value):
    assert comparable(str(value)) == value


@given(st.lists(st.sampled_from([*"0129٣²/.,-:+eTZ ()$", "2024", "12", "Jan", "pm", "1/2/2024 ", "1:00"])))
def test_any_text_gives_a_value_or_the_ambiguity_error(parts):
    try:
        assert isinstance(comparable("".join(parts)), int | float | datetime | str)
    except AmbiguousValueError as error:
        assert "could be" in str(error)
