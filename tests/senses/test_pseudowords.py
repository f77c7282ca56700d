from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import DataError
from senseir.indexing.in_memory import tokenize
from senseir.senses.pseudowords import conflate, draw_pairs

WORDS = ["red", "wine", "cold", "war", "the"]


def drawn(texts, count, **options):
    vocabulary, batch = tokenize(texts)
    couples = draw_pairs(vocabulary, batch, count, **options)
    return [" ".join(vocabulary.words[word] for word in pair) for couple in couples for pair in couple]


def test_only_adjacent_content_words_within_the_frequency_bounds_are_drawn():
    fitting = ["red wine"] * 2 + ["cold war"] * 3
    others = ["rare pair", *["common couple"] * 4, *["the moon", "route 66", "ends", "begins", "bye bye"] * 2]
    assert sorted(drawn(fitting + others, 1, lowest=2, highest=3)) == ["cold war", "red wine"]
    with pytest.raises(DataError, match="Only 2 separate word pairs occur 2 to 3 times"):
        drawn(fitting + others, 2, lowest=2, highest=3)


def test_the_draw_follows_the_seed_and_uses_no_word_twice():
    texts = [f"{first}x {second}y" for first in "bcdfghjk" for second in "bcdfghjk"]
    pairs = drawn(texts, 3, seed=1, lowest=1)
    assert pairs == drawn(texts, 3, seed=1, lowest=1) != drawn(texts, 3, seed=2, lowest=1)
    assert len(set(" ".join(pairs).split())) == 12


@given(st.lists(st.lists(st.sampled_from([*WORDS, "red wine", "cold war"])).map(" ".join), max_size=6))
def test_conflating_is_replacing_both_pairs_in_the_text(texts):
    texts = [" ".join(WORDS), *texts]
    vocabulary, batch = tokenize(texts)
    red, wine, cold, war, _ = map(vocabulary.words.index, WORDS)
    vocabulary, batch, [pseudoword] = conflate(vocabulary, batch, [((red, wine), (cold, war))])
    marked = [text.replace("red wine", "0").replace("cold war", "1").split() for text in texts]
    expected = [["red wine/cold war" if word.isdigit() else word for word in text] for text in marked]

    documents = np.split(batch.words, batch.starts[1:-1])
    assert [[vocabulary.words[word] for word in document] for document in documents] == expected
    tokens = [word for text in marked for word in text]
    senses = {place: int(word) for place, word in enumerate(tokens) if word.isdigit()}
    assert dict(zip(pseudoword.positions.tolist(), pseudoword.labels.tolist(), strict=True)) == senses
    for counts, kept in ((vocabulary.frequencies, list), (vocabulary.document_frequencies, set)):
        counted = Counter(word for text in expected for word in kept(text))
        assert counts.tolist() == [counted[word] for word in vocabulary.words]
