from dataclasses import replace

import numpy as np
import pytest

from senseir.errors import UsageError
from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import InMemory
from senseir.senses.settings import PRESETS, SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.word_space.cooccurrence import Cooccurrences
from senseir.senses.word_space.learning import learn_word_space, word_weights
from senseir.senses.word_space.refinement import StretchSample
from tests.corpora import TOPICS
from tests.senses.texts import cranes, documents_of

VOCABULARY, BATCH, _ = cranes(30)
BATCHES = InMemory([BATCH])
CONTENT = np.flatnonzero(~VOCABULARY.is_stop)
SIZE = len(VOCABULARY.terms)
DOCUMENTS = [words[~VOCABULARY.is_stop[words]] for words in documents_of(BATCH)]
PLAIN = SenseSettings(association="count", centre=False, whiten=False, refinements=0, weighting="idf")


def plain_counts(radius):
    counts = np.zeros((SIZE, SIZE))
    for words in DOCUMENTS:
        for place, word in enumerate(words):
            for other in words[max(place - radius, 0) : place + radius + 1]:
                counts[word, other] += other != word
    return counts[CONTENT]


def cosines(rows):
    return unit_rows(rows) @ unit_rows(rows).T


@pytest.mark.parametrize("association", ["count", "ppmi"])
def test_rows_are_neighbour_counts_or_their_positive_mutual_information(association):
    settings, features = SenseSettings(association=association, space_window=3), CONTENT[:20]
    expected = plain_counts(3)[:, features]
    if association == "ppmi":
        shares = VOCABULARY.frequencies[features] / VOCABULARY.frequencies[features].sum()
        expected = np.log(np.maximum(expected / expected.sum(axis=1, keepdims=True).clip(1) / shares, 1))
    rows = Cooccurrences.count(VOCABULARY, BATCHES, CONTENT, features, settings, 0).rows(CONTENT)
    np.testing.assert_allclose(rows.toarray(), expected, atol=1e-4)


@pytest.mark.parametrize("power", [0, 1])
def test_the_space_is_that_of_an_exact_svd(power):
    settings = replace(PLAIN, dimensions=4, singular_value_power=power)
    left, values, _ = np.linalg.svd(plain_counts(settings.space_window))
    found = learn_word_space(VOCABULARY, BATCHES, settings)[CONTENT]
    np.testing.assert_allclose(cosines(found), cosines(left[:, :4] * values[:4] ** power), atol=0.03)


def test_refinement_moves_a_word_to_the_mean_of_its_stretches():
    random = np.random.default_rng(0)
    vectors, weights = random.standard_normal((SIZE, 5), np.float32), random.random(SIZE, np.float32)
    expected = np.zeros((SIZE, 5))
    for words in DOCUMENTS:
        for word in words:
            expected[word] += unit_rows(weights[words] @ vectors[words]) / VOCABULARY.frequencies[word]
    found = StretchSample(VOCABULARY, BATCHES, SenseSettings(), 0).refine(vectors, weights, 2)
    np.testing.assert_allclose(found[CONTENT], expected[CONTENT], atol=1e-5)


def test_a_word_that_the_sample_misses_keeps_its_direction():
    vectors = np.random.default_rng(0).standard_normal((SIZE, 5), np.float32)
    sample = StretchSample(VOCABULARY, BATCHES, SenseSettings(refinement_sample=1), 0)
    found = sample.refine(vectors, np.ones(SIZE, np.float32), 1)
    assert np.isclose(unit_rows(found), unit_rows(vectors), atol=1e-5).all(axis=1).mean() > 0.5


def test_whitening_evens_out_the_axes():
    def variances(whiten):
        settings = SenseSettings(dimensions=8, refinements=0, whiten=whiten)
        vectors = learn_word_space(VOCABULARY, BATCHES, settings)[CONTENT].astype(float)
        return np.linalg.eigvalsh(vectors.T @ vectors)

    raw, whitened = variances(False), variances(True)
    assert whitened[-4] / whitened[-1] > 3 * raw[-4] / raw[-1]  # four topics fill three axes


@pytest.mark.parametrize("settings", [SenseSettings(), replace(PRESETS["schutze1998"], dimensions=4)])
def test_words_of_one_topic_are_closer_than_words_of_two(settings):
    topic_of = {word: topic for topic, words in TOPICS.items() for word in words.split()}
    words = [word for word in CONTENT if VOCABULARY.words[word] in topic_of]
    topics = np.array([topic_of[VOCABULARY.words[word]] for word in words])
    found, same = cosines(learn_word_space(VOCABULARY, BATCHES, settings)[words]), topics[:, None] == topics
    assert found[same].min() > found[~same].max()


def test_stop_words_and_words_past_the_limit_have_no_vector():
    vectors = learn_word_space(VOCABULARY, BATCHES, SenseSettings(space_words=10))
    assert np.flatnonzero(vectors.any(axis=1)).tolist() == CONTENT[:10].tolist()
    assert len(vectors) == CONTENT[9] + 2


def test_topical_weights_favour_a_repeated_word_and_doubt_a_rare_one():
    vocabulary, _ = tokenize(["burst burst burst even"] * 5 + ["rare"] + ["filler"] * 20)
    burst, even, rare = map(vocabulary.words.index, ["burst", "even", "rare"])
    idf, topical = (word_weights(vocabulary, SenseSettings(weighting=name)) for name in ("idf", "topical"))
    assert idf[[burst, even, rare]] == pytest.approx(np.log([27 / 5, 27 / 5, 27]))
    assert topical[burst] > topical[even] > topical[rare]


def test_a_space_too_large_to_keep_without_the_svd_is_refused():
    vocabulary, batch = tokenize([" ".join(f"w{number}" for number in range(9_000))])
    with pytest.raises(UsageError, match="Lower space_words and features"):
        learn_word_space(vocabulary, InMemory([batch]), SenseSettings(svd=False))
