import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.text.strings import StringTable, number_spans, offsets_of, pack, spans_of

strings = st.lists(st.text(st.sampled_from("abé東"), max_size=4), max_size=200)


@given(strings, strings)
def test_a_table_finds_what_a_dict_does(stored, wanted):
    numbers = {string: number for number, string in enumerate(dict.fromkeys(stored))}
    assert StringTable.of(pack(numbers)).find(pack(wanted)).tolist() == [numbers.get(s, -1) for s in wanted]


@given(
    strings
    | st.lists(st.builds(lambda size, end: "a" * size + end, st.integers(0, 26), st.sampled_from("abé")))
)
def test_strings_are_numbered_in_order_of_first_sight(items):
    packed, distinct = pack(items), list(dict.fromkeys(items))
    assert number_spans(packed, spans_of(offsets_of(packed)))[0].tolist() == list(map(distinct.index, items))


def test_numbers_hold_while_the_table_grows():
    packed = pack(f"{number % 150_000:020}" for number in range(300_000))
    assert number_spans(packed, spans_of(offsets_of(packed)))[0].tolist() == 2 * list(range(150_000))


@pytest.mark.parametrize(
    ("part", "values"), [("slots", [1, 2, 1, 2]), ("slots", [0, 9, 0, 0]), ("offsets", [0, 9, 4])]
)
def test_a_table_that_would_loop_or_overrun_is_refused(part, values):
    arrays = StringTable.of(pack("ab")).to_arrays("t") | {f"t.{part}": np.array(values, np.uint32)}
    with pytest.raises(ValueError, match="inconsistent"):
        StringTable.from_arrays(arrays, "t")
