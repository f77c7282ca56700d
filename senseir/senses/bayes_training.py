"""Estimating a Bayesian discriminator from windows whose senses are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles, Int8s, Ints, Longs
from senseir.errors import UsageError
from senseir.senses.bayes import BayesSettings, Discriminator, WindowReader
from senseir.senses.corpus import Vocabulary
from senseir.senses.tagging.contexts import unit_rows

_HANSARD_SHARE, _HANSARD_WEIGHT = 0.2, 50  # the paper's share of differing words, as a prior
_LOWEST_RATIO = 1e-3  # no single word rules a sense out
_FEWEST_TOKENS = 100_000
_PRIOR_EXAMPLES = 3  # a pseudocount for the priors of the senses
_GUESS_WEIGHT = 0.3  # of an unlabelled window in self-training
_ENOUGH_EXAMPLES = 20  # for each sense; with more, self-training does more harm than good


class Examples(NamedTuple):
    windows: Ints
    senses: Longs  # from 0
    weights: Doubles | None = None

    @classmethod
    def in_groups(cls, groups: Sequence[tuple[int, Ints]]) -> "Examples":
        """Join (sense, windows) groups, such as the uses in one text. A group's k windows weigh 1/k."""
        sizes = np.array([len(windows) for _, windows in groups])
        senses = np.repeat([sense for sense, _ in groups], sizes)
        return cls(np.concatenate([windows for _, windows in groups]), senses, 1 / np.repeat(sizes, sizes))


def corpus_rates(vocabulary: Vocabulary) -> Doubles:
    """Return each word's global probability.

    In a few sentences every word looks common, so content words are rated as if in a longer text.
    """
    totals = np.where(vocabulary.is_stop, 1, _FEWEST_TOKENS).clip(min=vocabulary.token_count)
    rates: Doubles = np.maximum(vocabulary.frequencies, 1) / totals
    return rates


def differing_share(counts: Doubles, expected: Doubles) -> float:
    """Estimate the share of words whose rate near a sense differs from their global rate, at the 5% level.

    Only words that are expected at least once can be tested.
    """
    testable = expected >= 1
    differing = testable & (np.abs(counts - expected) > 1.96 * np.sqrt(expected))
    return float((differing.sum() + _HANSARD_SHARE * _HANSARD_WEIGHT) / (testable.sum() + _HANSARD_WEIGHT))


def interpolated_ratios(counts: Doubles, expected: Doubles, share: float) -> Doubles:
    """Return Pr(word | sense) / Pr(word), from a word's count near a sense and what its global rate predicts.

    The local rate is weighted by the posterior probability that it differs from the global one. Counts are
    Poisson; a priori `share` of the words differ, with a rate that is exponential around the global rate.
    """
    from scipy.special import expit, gammaln, logit  # every build imports this module, and few call it

    log_bayes_factor = gammaln(counts + 1) - (counts + 1) * np.log1p(expected) + expected
    differs = expit(log_bayes_factor + logit(share))
    ratios: Doubles = differs * counts / np.maximum(expected, 1e-30) + 1 - differs
    return np.where(expected > 0, np.maximum(ratios, _LOWEST_RATIO), 1)


def train_discriminator(
    examples: Examples,
    vocabulary: Vocabulary,
    word_vectors: Int8s | None = None,
    settings: BayesSettings | None = None,
    *,
    unlabelled: Ints | None = None,
) -> Discriminator:
    """Learn to tell senses apart. `word_vectors`, a SenseModel's, lets words outside the examples count.

    With few examples, it then trains again with the more confident half of its guesses for `unlabelled`.
    """
    windows, senses, weights = examples
    weights = np.ones(len(senses)) if weights is None else weights
    if not 0 < len(windows) == len(senses) == len(weights) or senses.min() < 0:
        raise UsageError("Training needs at least one window, and for each a sense numbered from 0.")
    vectors = np.zeros((1, 1), np.int8) if word_vectors is None else word_vectors
    reader = WindowReader(settings or BayesSettings(), vocabulary.is_stop, vectors)
    rates, sizes = corpus_rates(vocabulary), np.bincount(senses, weights).astype(np.float64)
    first = _estimate(reader, rates, sizes, windows, senses, weights)
    if unlabelled is None or weights.sum() >= _ENOUGH_EXAMPLES * len(sizes) or len(sizes) < 2:
        return first
    chosen, guesses = _clearer_half(first, unlabelled)
    windows, senses = np.concatenate([windows, unlabelled[chosen]]), np.append(senses, guesses)
    weights = np.append(weights, np.full(len(guesses), _GUESS_WEIGHT))
    return _estimate(reader, rates, sizes, windows, senses, weights)


def _clearer_half(discriminator: Discriminator, windows: Ints) -> tuple[Longs, Longs]:
    """Return the rows of the windows whose margin is above their guessed sense's median, and the guesses."""
    likelihoods = discriminator.log_likelihoods(windows)
    scores = likelihoods + discriminator.log_priors
    guesses, margins = scores.argmax(axis=1), np.diff(np.sort(scores, axis=1))[:, -1]
    clear = np.count_nonzero(likelihoods, axis=1) > 0
    for sense in np.unique(guesses):
        clear[guesses == sense] &= margins[guesses == sense] > np.median(margins[guesses == sense])
    return np.flatnonzero(clear), guesses[clear]


def _estimate(
    reader: WindowReader, rates: Doubles, sizes: Doubles, windows: Ints, senses: Longs, weights: Doubles
) -> Discriminator:
    cues, sense_count = reader.cues(windows), len(sizes)
    rows, columns = np.nonzero(cues.present)
    features, seen = np.unique(reader.features(cues)[rows, columns], return_inverse=True)
    amounts = weights[rows] * cues.closeness[columns]
    counts, totals = np.zeros((len(features), sense_count)), np.zeros((reader.slot_count, sense_count))
    np.add.at(counts.ravel(), seen * sense_count + senses[rows], amounts)  # flat indexes are far faster
    np.add.at(totals.ravel(), cues.slots[columns] * sense_count + senses[rows], amounts)
    words, slots = np.divmod(features, reader.slot_count)
    expected = totals[slots] * rates[words, None]
    share = reader.settings.differing_share or differing_share(counts[slots == 0], expected[slots == 0])
    log_ratios = np.log(interpolated_ratios(counts, expected, share)) * reader.emphasis(features)[:, None]
    vectors = np.zeros((sense_count, reader.word_vectors.shape[1]), np.float32)
    if reader.settings.vector_weight:
        contexts = reader.context_vectors(windows) * weights[:, None]
        vectors[:] = [contexts[senses == sense].sum(axis=0) for sense in range(sense_count)]
    priors = (sizes + _PRIOR_EXAMPLES) / (sizes + _PRIOR_EXAMPLES).sum()
    log_priors = np.log(priors, dtype=np.float32)
    return Discriminator(reader, features, log_ratios.astype(np.float32), log_priors, unit_rows(vectors))
