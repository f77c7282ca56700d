import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from senseir.lexicon.word_list import WordList
from senseir.text.folding import fold
from senseir.text.strings import pack

word = st.text("abcdéЖ", min_size=1, max_size=6)


@given(st.lists(word, max_size=40), word, st.integers(0, 2))
@settings(max_examples=200)
def test_words_are_found_as_a_scan_of_the_list_finds_them(words, typed, edits):
    listed, folded = WordList(pack(words), np.ones(len(words), np.int64)), fold(typed)
    near = listed.near(typed, edits)
    found = dict(
        zip(listed.strings(np.array([n for n, _ in near], np.int64)), (d for _, d in near), strict=True)
    )
    assert found == {w: d for w in words if (d := OSA.distance(fold(w), folded)) <= edits}
    starting = listed.strings(listed.starting_with(typed))
    assert sorted(starting) == sorted({w for w in words if fold(w).startswith(folded)})
    assert list(map(words.count, starting)) == sorted(map(words.count, starting), reverse=True)
