from hypothesis import given, settings
from hypothesis import strategies as st

from senseir.lexicon.spellings.word_list import WordList
from senseir.text.folding import fold
from senseir.text.strings import pack

word = st.text("abcdéЖ", min_size=1, max_size=6)


@given(st.lists(st.lists(word, max_size=20), max_size=3), word)
@settings(max_examples=200, derandomize=True)
def test_words_are_found_as_a_scan_of_the_lists_finds_them(parts, typed):
    listed = WordList(list(map(pack, parts)))
    assert list(map(listed.strings, listed.numbers)) == parts
    starting = listed.strings(listed.starting_with(typed))
    assert sorted(starting) == sorted({w for part in parts for w in part if fold(w).startswith(fold(typed))})
