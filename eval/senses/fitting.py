"""Fitting senses/induction/weights.py on the labelled words: python -m eval.senses.fitting

Each word is sampled and clustered as a build does it, at several sample sizes. Logistic regression then
learns which groups of clusters share a meaning, and which words have several.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from eval.senses.texts import Text, text
from eval.senses.words import GENRES, labels
from senseir.arrays import Bools, Doubles
from senseir.compiled.simd import LANES
from senseir.senses.induction import grouping
from senseir.senses.induction.ambiguity import ambiguity_log_odds
from senseir.senses.induction.cue_counts import count_cues, number_cues
from senseir.senses.induction.grouping import CONSTANT, MERGER_TRAITS, PAIR_TRAITS
from senseir.senses.induction.overlap import VIEWS, Groups, overlaps
from senseir.senses.induction.training import Induction, count_clusters
from senseir.senses.induction.uses import WordUses, sample_uses
from senseir.senses.induction.weights import TABLE, WEIGHTS, Weights
from senseir.senses.induction.word_senses import Grouping, SenseLearner
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.cues import KEYS, read_cues
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches

SETTINGS = SenseSettings()
FEWEST_OCCURRENCES = 20

_SAMPLES = {2_000: 1.0, 150: 0.3, 40: 0.1}  # sizes, and their weights; small ones stand for small collections
# A collection gathered around its ambiguous words shows that a very common word can be one. They are few.
_FOCUSED, _FOCUSED_WEIGHT = "homonyms", 2
_POOLED = 0.3  # the weight of a word that was labelled because a list showed it
_LAST_GROUPS = 14  # earlier mergers hardly matter
_ENOUGH_LABELS = 10
_PRICE_OF_HIDING = 1.5  # of hiding all ambiguous words, against dividing all others
_PENALTY = 3.0  # on the squared weights of standardised traits


class Clustering(NamedTuple):
    """One clustering of a word's sampled uses."""

    clusters: Groups
    meanings: Doubles  # (clusters, meanings): how many of each cluster's uses stand in a meaning's phrases

    def _copy(self) -> Groups:
        return Groups(*(array.copy() for array in self.clusters))

    def last_mergers(self, same_sense: Doubles) -> tuple[Doubles, Bools]:
        levels = grouping.MOST_SENSES
        traits, is_division = np.zeros((levels - 1, MERGER_TRAITS)), np.zeros(levels - 1, np.bool_)
        groups = np.zeros((len(self.meanings), levels), np.int64)
        grouping.keep_last_mergers(self._copy(), same_sense, groups, traits, is_division)
        return traits, is_division

    def labelled_pairs(self, same_sense: Doubles) -> Iterator[Doubles]:
        """Yield the traits of the pairs that the last mergers chose from, their agreement and a weight."""
        groups, meanings, traits = (
            self._copy(),
            self.meanings.copy(),
            np.zeros((PAIR_TRAITS, LANES), np.float32),
        )
        mergers, sizes = grouping.merge_all(self._copy(), same_sense)[0], groups.sizes[: len(meanings)]
        for left, (kept, merged, is_tiny) in zip(range(len(mergers) + 1, 1, -1), mergers, strict=True):
            known = np.flatnonzero(
                meanings.any(axis=1) & (sizes > 0) & (left <= _LAST_GROUPS) & (not is_tiny)
            )
            shares, counts = (
                unit_rows(meanings.astype(np.float32)),
                meanings.sum(axis=1).clip(0, _ENOUGH_LABELS),
            )
            for one, other in combinations(known.tolist(), 2):
                if {one, other} & {kept, merged}:
                    grouping.compare(groups, one, other - other % LANES, traits)
                    weight = min(counts[one], counts[other]) / _ENOUGH_LABELS / left
                    yield np.append(traits[:, other % LANES], [min(shares[one] @ shares[other], 1), weight])
            grouping.join(groups, kept, merged)
            meanings[kept] += meanings[merged]


class Trial(NamedTuple):
    """A labelled word at one sample size. Each pair has the first sample's figure and then the second's."""

    genre: str
    word: str
    is_ambiguous: bool
    weight: float
    clusterings: tuple[Clustering, Clustering]
    word_traits: tuple[Doubles, Doubles]


def _meanings_by_cues(found: Text, word: str, phrases: list[list[str]]) -> dict[bytes, int]:
    """A sample does not say where its uses stand, but a row of cues identifies one well enough."""
    labelled, is_stop = found.phrase_uses(word, phrases, None), found.vocabulary.is_stop
    batch, positions = found.batch.around(labelled.positions)
    stretches, wanted = (
        cut_into_stretches(batch, is_stop, SETTINGS),
        np.arange(len(is_stop)) == found.word_id(word),
    )
    cues, places = read_cues(batch, stretches, choose_uses(stretches, wanted * 1.0, True), wanted)
    rows = cues[np.searchsorted(stretches.positions[places], positions)]
    return dict(zip(map(bytes, rows), labelled.meanings.tolist(), strict=True))


def _clustering(
    learner: SenseLearner, uses: WordUses, found: Grouping, known: dict[bytes, int]
) -> Clustering:
    count, recurring = len(found.owners), number_cues(uses.cues, np.zeros(KEYS, np.int32))
    counts = count_cues(recurring, found.clusters, count)
    meanings = np.zeros((count, max(known.values(), default=-1) + 2))
    np.add.at(meanings, (found.clusters, np.array([known.get(bytes(row), -1) for row in uses.cues])), 1)
    groups = overlaps(uses.contexts, uses.cues, recurring, found.clusters, counts, count, learner.views)
    return Clustering(groups, meanings[:, :-1])


def _subsample(uses: WordUses, size: int, seed: int) -> WordUses:
    rows = np.random.default_rng(seed).permutation(len(uses.owners))[:size]
    return WordUses(uses.words, uses.owners[rows], uses.contexts[rows], uses.cues[rows])


@cache
def trials(genre: str) -> list[Trial]:
    found, listed, rows = text(genre), labels(genre), []
    vocabulary, verdicts = found.vocabulary, listed.is_ambiguous | listed.pooled
    ids, clusters = found.frequent(verdicts, FEWEST_OCCURRENCES), count_clusters(vocabulary, SETTINGS)
    quotas = np.isin(np.arange(len(clusters)), [*ids.values()]) * 2 * max(_SAMPLES)
    sample = sample_uses(vocabulary, found.batches, found.word_vectors, quotas, SETTINGS, 0)
    first_quotas = Induction(vocabulary, found.batches, found.word_vectors, SETTINGS).first_quotas()
    learner = SenseLearner(vocabulary, found.word_vectors, SETTINGS, 0, WEIGHTS)
    for word, number in ids.items():
        if not (clusters[number] and word.isalpha()):  # a rule gives a numeral one sense
            continue
        uses = WordUses.of(sample, np.array([number]))
        known = _meanings_by_cues(found, word, listed.phrases[word]) if word in listed.phrases else {}
        for size, weight in _SAMPLES.items():
            if size < max(_SAMPLES) and len(uses.owners) < 2 * size:
                continue
            first, second = _subsample(uses, min(size, first_quotas[number]), 0), _subsample(uses, size, 1)
            count = min(clusters[number], size // SETTINGS.occurrences_per_cluster)
            clusterings = (
                _clustering(learner, first, learner.group_by_topics(first, np.array([count]))[1], {}),
                _clustering(learner, second, learner.group_by_cues(second, False), known),
            )
            of_first, of_second = (learner.word_traits.of(part, np.zeros(1))[0] for part in (first, second))
            count_for = weight * (_POOLED if word in listed.pooled else 1)
            count_for *= _FOCUSED_WEIGHT if genre == _FOCUSED and verdicts[word] else 1
            rows.append(Trial(genre, word, verdicts[word], count_for, clusterings, (of_first, of_second)))
    return rows


def _regression(traits: Doubles, is_present: Bools, truths: Doubles, counts: Doubles, sign: int) -> Doubles:
    """Fit (rows, alternatives, traits), where a row's odds are the sum of those of its alternatives.

    A row is true for a share of its count. A likeness may count only in the direction of `sign`.
    """
    means, spreads = traits[is_present].mean(axis=0), traits[is_present].std(axis=0)
    means[CONSTANT], spreads[spreads == 0] = 0, 1
    scaled, penalties = (traits - means) / spreads, _PENALTY * (np.arange(len(means)) != CONSTANT)

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        scores = np.where(is_present, scaled @ weights, -np.inf)
        odds = np.logaddexp.reduce(scores, axis=1)
        errors = (counts * (expit(odds) - truths))[:, None] * softmax(scores, axis=1)
        value = counts @ (np.logaddexp(0, odds) - truths * odds) + penalties @ weights**2 / 2
        return value, np.tensordot(errors, scaled) + penalties * weights

    bounds = [(0, None) if sign > 0 else (None, 0)] * VIEWS + [(None, None)] * (len(means) - VIEWS)
    weights: Doubles = minimize(loss, np.zeros(len(means)), jac=True, bounds=bounds).x / spreads
    weights[CONSTANT] -= weights @ means
    return weights


def _fit_same_sense(chosen: list[Trial]) -> Doubles:
    """The weights decide which pairs arise, so each fit adds the pairs that the last one leads to."""
    fitted, rows = (np.arange(PAIR_TRAITS) < VIEWS).astype(np.float64), []
    clusterings = [trial.clusterings[1] for trial in chosen if trial.clusterings[1].meanings.any()]
    for _ in range(3):
        rows += [row for clustering in clusterings for row in clustering.labelled_pairs(fitted)]
        pairs = np.array(rows)
        fitted = _regression(
            pairs[:, None, :-2], np.ones((len(pairs), 1), np.bool_), pairs[:, -2], pairs[:, -1], 1
        )
    return fitted


def _fit_ambiguous(
    chosen: list[Trial], stage: int, same_sense: Doubles, earlier: Doubles
) -> tuple[Doubles, Doubles]:
    """Return the weights for the first or the second sample, and each trial's log odds under them."""
    traits, is_division = map(
        np.array, zip(*(t.clusterings[stage].last_mergers(same_sense) for t in chosen), strict=True)
    )
    of_words = np.array([trial.word_traits[stage] for trial in chosen])
    of_words[:, -1] = earlier
    truths, counts = np.array([(trial.is_ambiguous, trial.weight) for trial in chosen]).T
    counts *= np.where(truths, _PRICE_OF_HIDING / truths.mean(), 1 / (1 - truths.mean())) / 2
    both, rows = (
        np.dstack([traits, of_words[:, None].repeat(traits.shape[1], axis=1)]),
        is_division.any(axis=1),
    )
    weights = _regression(both[rows], is_division[rows], truths[rows], counts[rows], -1)
    return weights, ambiguity_log_odds(traits, is_division, of_words, weights)


def fit(is_wanted: Callable[[Trial], bool] = lambda _: True) -> Weights:
    chosen = [trial for genre in (*GENRES, _FOCUSED) for trial in trials(genre) if is_wanted(trial)]
    same_sense = _fit_same_sense(chosen)
    unsharpened, odds = _fit_ambiguous(chosen, 0, same_sense, np.zeros(len(chosen)))
    return Weights(same_sense, _fit_ambiguous(chosen, 1, same_sense, odds.clip(-4))[0], unsharpened)


def source(weights: Weights) -> str:
    columns = [np.pad(column, (0, len(TABLE) - len(column))) for column in weights]
    rows = zip(TABLE, (np.transpose(columns).round(2) + 0.0).tolist(), strict=True)
    return "TABLE = {\n" + "".join(f'    "{name}": {tuple(row)},\n' for name, row in rows) + "}"


if __name__ == "__main__":
    print(source(fit()))
