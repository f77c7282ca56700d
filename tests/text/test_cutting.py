import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.text.cutting import ELLIPSES, code_points, cut_place, first_words, last_words, write_line

TEXTS = st.text("ab é😀\n\u3000", max_size=80)


@pytest.mark.parametrize(
    ("width", "first", "last"),
    [
        (18, "grey heron at dawn", "grey heron at dawn"),
        (15, "grey heron at …", "… heron at dawn"),
        (14, "grey heron …", "… at dawn"),
        (5, "gre …", "… awn"),
    ],
)
def test_a_shortened_text_keeps_the_whole_words_that_fit(width, first, last):
    assert (first_words("grey heron at dawn", width), last_words("grey heron at dawn", width)) == (
        first,
        last,
    )


def test_text_without_spaces_is_cut_where_it_was_asked():
    assert cut_place("東" * 200, 100, 0) == cut_place("東" * 200, 100, 199) == 100


@given(TEXTS, st.integers(2, 60))
def test_a_shortened_text_fits_its_width(text, width):
    assert len(first_words(text, width)) <= width and len(last_words(text, width)) <= width


@given(TEXTS, st.booleans(), st.booleans())
def test_a_line_has_the_words_of_its_text_and_knows_where_each_character_went(text, before, after):
    text = "x\x1b" + text
    out, offsets = np.zeros(len(text) + ELLIPSES, np.uint32), np.zeros(len(text), np.int32)
    line = "".join(map(chr, out[: write_line(code_points(text), before, after, out, offsets)]))
    assert line == " ".join(["…"] * before + text.replace("\x1b", " ").split() + ["…"] * after)
    assert all(line[at] == own for at, own in zip(offsets, text, strict=True) if own in "abé😀")
