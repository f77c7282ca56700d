import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from senseir.lexicon.spellings.near_spellings import LONGEST_WORD, NearSpellings, spelling_index
from senseir.text.folding import fold
from senseir.text.strings import offsets_of, pack

word = st.text("abcAéЖж東", min_size=1, max_size=6)


@given(st.lists(word, max_size=200), word, st.integers(0, 2), st.booleans())
@example(["a" * size for size in range(1, 300)], "a" * LONGEST_WORD, 2, False)
@example(["abcdefghijklmnopq"[:size] for size in range(1, 18)], "bacdefghijklmno", 2, False)
@example(["abc", "Abd"] * 1_500, "abc", 1, False)
@example(["cafe\u0301", "CAFÉS"], "cafe", 0, False)
@settings(max_examples=400, derandomize=True, deadline=None)
def test_near_words_are_those_that_an_independent_distance_finds(words, typed, edits, same_ends):
    counts = np.arange(len(words), dtype=np.int32) + 7
    index = spelling_index(pack(words), offsets_of(pack(words)), counts)
    found = NearSpellings([index, index]).find(typed, edits, same_ends)

    def is_near(one, other):
        ends = [one[0] == other[0], one[-1] == other[-1]]
        return OSA.distance(one, other) <= edits and (all(ends) if same_ends else any(ends))

    assert sorted(zip(found.segments, found.forms, found.counts, found.strings, strict=True)) == [
        (segment, form, form + 7, one)
        for segment in range(2)
        for form, one in enumerate(words)
        if is_near(fold(one.lower()), fold(typed.lower()))
    ]
