from hypothesis import example, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from senseir.lexicon.near_spellings import LONGEST_WORD, near, spelling_index
from senseir.text.folding import fold
from senseir.text.strings import offsets_of, pack

word = st.text("abcAéЖж東", min_size=1, max_size=6)


@given(st.lists(word, max_size=200), word, st.integers(0, 2))
@example(["a" * size for size in range(1, 300)], "a" * LONGEST_WORD, 2)
@example(["cafe\u0301", "CAFÉS"], "cafe", 0)
@settings(max_examples=200, derandomize=True, deadline=None)
def test_near_words_are_those_that_an_independent_distance_finds(words, typed, edits):
    [found] = near([spelling_index(pack(words), offsets_of(pack(words)))], typed, edits)
    distances = [OSA.distance(fold(one.lower()), fold(typed.lower())) for one in words]
    assert sorted(found) == [place for place, distance in enumerate(distances) if distance <= edits]
