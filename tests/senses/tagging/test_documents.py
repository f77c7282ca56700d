from collections import Counter
from math import log

import numpy as np
import pytest

from senseir.indexing.in_memory import tokenize
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.documents import NO_WORD, ZERO_LEVEL, describe_documents
from tests.corpora import TOPICS

TEXTS = ["The heron and the crane nest; the crane, the crane!", "steel tower", " ".join(TOPICS.values())]


@pytest.fixture
def model(crane_index):
    return crane_index.snapshot.model.senses


def describe(model, texts):
    return describe_documents(model, tokenize(texts, vocabulary=model.vocabulary)[1])


def spelled(model, row):
    return [model.vocabulary.words[word] for word in row if word != NO_WORD]


def test_a_document_takes_64_bytes(model):
    assert sum(rows.nbytes for rows in describe(model, ["crane"]).values()) == 64


@pytest.mark.parametrize("text", TEXTS)
def test_a_vector_points_along_the_weighted_sum_of_its_words(model, text):
    counts = Counter(tokenize([text], vocabulary=model.vocabulary)[1].words.tolist())
    total = sum(
        (1 + log(count)) * model.word_vectors[word].astype(np.float32)
        for word, count in counts.items()
        if word >= 0 and not model.vocabulary.is_stop[word]
    )
    [packed] = describe(model, [text])["vectors"]
    stored = np.concatenate([packed & 15, packed >> 4]).astype(np.float32) - ZERO_LEVEL
    assert unit_rows(stored) @ unit_rows(total) > 0.9


def test_opening_words_are_the_first_different_ones(model):
    short, _, long = describe(model, TEXTS)["opening_words"]
    assert spelled(model, short) == ["heron", "crane", "nest"]
    assert spelled(model, long) == TOPICS["bird"].split()[:8]


def test_key_words_put_a_repeated_word_first_and_hold_no_stop_word(model):
    [row] = describe(model, ["the the the the nest wing heron heron heron heron"])["key_words"]
    assert spelled(model, row)[0] == "heron"
    assert sorted(spelled(model, row)) == ["heron", "nest", "wing"]


@pytest.mark.parametrize("text", ["", "the of", "zzz qqq"])
def test_a_document_without_known_words_has_no_direction_and_lists_none(model, text):
    rows = describe(model, [text])
    assert (rows["vectors"] == ZERO_LEVEL * 0x11).all()
    assert (rows["key_words"] == NO_WORD).all()
    assert (rows["opening_words"] == NO_WORD).all()


def test_a_description_does_not_depend_on_the_other_documents(model):
    together = describe(model, TEXTS)
    for place, text in enumerate(TEXTS):
        for name, rows in describe(model, [text]).items():
            assert np.array_equal(rows[0], together[name][place])
