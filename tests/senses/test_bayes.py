import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from senseir.errors import UsageError
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes import GALE_1992, BayesSettings
from senseir.senses.bayes_training import (
    Examples,
    corpus_rates,
    differing_share,
    interpolated_ratios,
    train_discriminator,
)
from senseir.senses.bayes_windows import sample_windows, windows_at
from senseir.senses.corpus import UNKNOWN, InMemory


def uses_of(word, texts):
    vocabulary, batch = tokenize(texts)
    return vocabulary, windows_at(batch, np.flatnonzero(batch.words == vocabulary.terms.index(word)))


def guess(training, tests, settings=None, word="crane"):
    """Train on (text, sense) pairs and return the sense of each test text."""
    vocabulary, windows = uses_of(word, [text for text, _ in training] + tests)
    examples = Examples(windows[: len(training)], np.array([sense for _, sense in training]))
    return (
        train_discriminator(examples, vocabulary, None, settings).classify(windows[len(training) :]).tolist()
    )


def test_a_window_stops_at_the_ends_of_its_document():
    vocabulary, batch = tokenize(["steel beam", "", "tall crane nest", "marsh"])
    window = windows_at(batch, np.array([3]), 2)[0]
    assert [None if word == UNKNOWN else vocabulary.words[word] for word in window] == [
        None, "tall", "crane", "nest", None,
    ]  # fmt: skip


@pytest.mark.parametrize(("count", "expected"), [(0, 0.01), (1, 0.01), (3, 0.5), (0, 4), (9, 10), (25, 10)])
def test_the_local_rate_is_weighted_by_the_posterior_that_it_differs(count, expected):
    same = stats.poisson.pmf(count, expected)
    differs = integrate.quad(
        lambda ratio: math.exp(-ratio) * stats.poisson.pmf(count, ratio * expected), 0, 60
    )[0]
    weight = 0.2 * differs / (0.2 * differs + 0.8 * same)
    found = interpolated_ratios(np.array([float(count)]), np.array([float(expected)]), 0.2)[0]
    assert found == pytest.approx(weight * count / expected + 1 - weight, rel=1e-5)


def test_the_prior_is_the_share_of_words_that_differ_significantly():
    expected = np.full(10_000, 100.0)
    counts = np.where(np.arange(10_000) < 4_000, 150.0, 105.0)
    assert differing_share(counts, expected) == pytest.approx(0.4, abs=0.002)
    assert differing_share(np.ones(5), np.full(5, 0.01)) == pytest.approx(0.2)  # nothing can be tested


@given(
    st.lists(
        st.lists(st.sampled_from(["the", "of", "nest", "egg", "steel", "beam", "marsh"]), max_size=8),
        min_size=3,
    )
)
def test_the_papers_model_scores_like_a_plain_sum_of_log_ratios(contexts):
    vocabulary, windows = uses_of(
        "crane", [" ".join([*words[:3], "crane", *words[3:]]) for words in contexts]
    )
    senses = np.arange(len(contexts)) % 2
    settings = BayesSettings(**vars(GALE_1992) | {"differing_share": 0.2})
    scores = train_discriminator(Examples(windows, senses), vocabulary, None, settings).log_likelihoods(
        windows
    )
    rates = dict(zip(vocabulary.words, corpus_rates(vocabulary), strict=True))
    for sense in (0, 1):
        counts = Counter(word for words in contexts[sense::2] for word in words)
        for words, score in zip(contexts, scores[:, sense], strict=True):
            local = np.array([counts[word] for word in words], float)
            expected = np.array([counts.total() * rates[word] for word in words])
            assert score == pytest.approx(np.log(interpolated_ratios(local, expected, 0.2)).sum(), abs=1e-4)


def test_a_near_word_outweighs_a_far_one():
    training = [("nest tall grey crane", 0), ("steel tall grey crane", 1)]
    filler = "word " * 20
    assert guess(training, [f"steel {filler} nest big old crane", f"nest {filler} steel big old crane"]) == [
        0,
        1,
    ]


def test_a_neighbouring_function_word_tells_senses_apart_that_the_bag_of_words_cannot():
    training = [("on interest in", 0), ("in interest on", 1)] * 10
    tests = ["her interest in art", "his interest on loans"]
    assert guess(training, tests, word="interest") == [0, 1]
    assert len(set(guess(training, tests, GALE_1992, word="interest"))) == 1


def test_one_content_word_outweighs_shared_stop_words_in_a_tiny_text():
    training = [("a crane in the marsh", 0), ("steel crane", 1)]
    assert guess(training, ["a crane in the yard, with steel"]) == [1]


def test_a_word_outside_the_examples_counts_through_the_word_space():
    vocabulary, windows = uses_of("crane", ["crane heron", "crane steel", "crane stork", "crane iron"])
    vectors = np.zeros((len(vocabulary.terms) + 1, 2), np.int8)
    for word, vector in {"heron": (90, 0), "stork": (80, 10), "steel": (0, 90), "iron": (10, 80)}.items():
        vectors[vocabulary.terms.index(word)] = vector
    examples = Examples(windows[:2], np.array([0, 1]))
    assert train_discriminator(examples, vocabulary, vectors).classify(windows[2:]).tolist() == [0, 1]
    assert not train_discriminator(examples, vocabulary).log_likelihoods(windows[2:]).any()


def test_unlabelled_uses_teach_new_cues_when_examples_are_few():
    unlabelled = ["crane heron stork", "crane steel iron", "heron x y z crane", "steel x y z crane"]
    vocabulary, windows = uses_of(
        "crane", ["crane heron", "crane steel", *unlabelled, "crane stork", "crane iron"]
    )
    found = train_discriminator(Examples(windows[:2], np.array([0, 1])), vocabulary, unlabelled=windows[2:6])
    assert found.classify(windows[6:]).tolist() == [0, 1]


def test_uses_in_one_discourse_share_the_sense_with_most_evidence():
    texts = ["crane heron nest", "crane steel", "crane heron nest", "steel crane", "steel crane"]
    vocabulary, windows = uses_of("crane", texts)
    found = train_discriminator(Examples(windows[:2], np.array([0, 1])), vocabulary)
    assert found.classify(windows[2:]).tolist() == [0, 1, 1]
    assert found.classify(windows[2:], discourses=np.array([7, 7, 3])).tolist() == [0, 0, 1]


def test_a_sample_of_windows_does_not_depend_on_order_or_batches():
    texts = {f"d{number}": f"word{number} crane and crane" for number in range(60)}
    vocabulary, whole = tokenize(list(texts.values()), list(texts))
    ids = list(texts)[::-1]
    parts = [
        tokenize([texts[i] for i in part], part, vocabulary=vocabulary)[1] for part in (ids[:7], ids[7:])
    ]
    crane = vocabulary.terms.index("crane")
    one, two = (
        sample_windows(vocabulary, InMemory(b), np.array([crane]), 30)[crane] for b in ([whole], parts)
    )
    assert 15 <= len(one) <= 30
    assert np.array_equal(one, two)


@pytest.mark.parametrize(
    "wrong", [{"radius": 0}, {"decay": -1}, {"neighbours": [math.nan]}, {"differing_share": 1}]
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(UsageError):
        BayesSettings(**wrong)


def test_training_without_examples_is_refused():
    vocabulary, windows = uses_of("crane", ["crane"])
    with pytest.raises(UsageError, match="at least one window"):
        train_discriminator(Examples(windows[:0], np.zeros(0, np.int64)), vocabulary)
