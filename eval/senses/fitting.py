"""Fitting the weights in senses/induction/weights.py on the tuning words: python -m eval.senses.fitting

Each tuning word is sampled and clustered as a build does it, several times and at several sample sizes.
Logistic regression then learns which groups of clusters share a meaning, and which words have several.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from eval.senses import words
from eval.senses.texts import OTHER, Labelled, Text, homonym_uses, text
from senseir.arrays import Doubles, Floats, Longs, UInt16s
from senseir.senses.induction import grouping, weights
from senseir.senses.induction.clustering import cluster_contexts, nearest_centroids, sum_contexts
from senseir.senses.induction.cue_counts import count_cues, number_cues
from senseir.senses.induction.overlap import VIEWS, overlaps
from senseir.senses.induction.sharpening import sharpen
from senseir.senses.induction.training import LEAST_EARLIER_ODDS, Induction, count_clusters
from senseir.senses.induction.uses import WordUses, sample_uses
from senseir.senses.induction.word_senses import SenseLearner, quick_settings, sharpened_clusters
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import contexts_at, unit_rows
from senseir.senses.tagging.cues import (
    CUE_BITS,
    CUE_WEIGHTS,
    KEYS,
    NO_CUE,
    SLOTS,
    TOPIC_WEIGHT,
    read_cues,
)
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches

SETTINGS = SenseSettings()
_SAMPLE_SIZES = (2_000, 1_500, 1_000, 150, 40)
_FULL_SIZE = 1_000  # smaller samples stand in for small collections
_FEWEST_OCCURRENCES = 20
_LAST_GROUPS = 14  # earlier mergers hardly matter
_ENOUGH_LABELS = 15
_ONE_SENSE_SHARE = 0.9  # of the words with one meaning, in large samples and in small ones
_SPLITTING = 0.5  # in log odds: a meaning shown twice is merged in one step, but a hidden one is not found
_SCRATCH = np.zeros(KEYS, np.int32)


class LabelledUses(NamedTuple):
    contexts: Floats
    cues: UInt16s
    meanings: Longs


class TuningWord(NamedTuple):
    collection: str
    word: str
    is_ambiguous: bool
    first_quota: int
    clusters: int
    uses: WordUses
    labelled: LabelledUses | None


@dataclass(frozen=True)
class Clustering:
    """One clustering of a word's sampled uses."""

    word: TuningWord
    is_full: bool
    overlap: Doubles
    sizes: Longs
    meanings: Doubles  # (clusters, meanings): how many labelled uses each cluster takes
    earlier_odds: float = 0.0

    @property
    def traits(self) -> Doubles:
        return grouping.word_traits(int(self.sizes.sum()), self.earlier_odds)

    def deciding_traits(self, same_sense: Doubles) -> Doubles:
        """Return the traits of the mergers by which the word is judged ambiguous."""
        mergers, traits = grouping.merge_all(self.overlap.copy(), self.sizes, self.traits, same_sense)
        is_late = np.arange(len(mergers), 0, -1) < grouping.MOST_SENSES
        return traits[np.flatnonzero(is_late & (mergers[:, 2] == 0))]

    def log_odds(self, same_sense: Doubles, ambiguous: Doubles) -> float:
        return float((self.deciding_traits(same_sense) @ ambiguous).max(initial=-np.inf))

    def labelled_pairs(self, same_sense: Doubles) -> list[Doubles]:
        """Return the traits of the pairs that the last mergers chose from, their agreement and a weight."""
        overlap, sizes, meanings = self.overlap.copy(), self.sizes.astype(np.float64), self.meanings.copy()
        mergers, _ = grouping.merge_all(overlap.copy(), self.sizes, traits := self.traits, same_sense)
        rows = []
        for left, (kept, merged, is_tiny) in zip(range(len(mergers) + 1, 1, -1), mergers, strict=True):
            known = np.flatnonzero(
                meanings.any(axis=1) & (sizes > 0) & (left <= _LAST_GROUPS) & (not is_tiny)
            )
            for one, other in ((a, b) for a in known for b in known if a < b and {a, b} & {kept, merged}):
                grouping.compare(overlap, sizes, int(one), int(other), traits)
                first, second = unit_rows(meanings[[one, other]].astype(np.float32))
                labels = min(meanings[one].sum(), meanings[other].sum(), _ENOUGH_LABELS)
                rows.append(np.append(traits, [min(first @ second, 1), labels / _ENOUGH_LABELS / left]))
            grouping.join(overlap, sizes, kept, merged)
            meanings[kept] += meanings[merged]
        return rows


def _labelled_uses(found: Text, word: int, labelled: Labelled) -> LabelledUses:
    is_known, is_stop = labelled.meanings != OTHER, found.vocabulary.is_stop
    batch, positions = found.batch.around(labelled.positions[is_known])
    stretches, wanted = cut_into_stretches(batch, is_stop, SETTINGS), np.arange(len(is_stop)) == word
    cues, places = read_cues(batch, stretches, choose_uses(stretches, wanted * 1.0, True), wanted)
    return LabelledUses(
        contexts_at(found.word_vectors, is_stop, SETTINGS, batch, positions),
        cues[np.searchsorted(stretches.positions[places], positions)],
        labelled.meanings[is_known],
    )


def tuning_words(collection: str) -> list[TuningWord]:
    found, labelled = text(collection), {}
    if collection == "passages":
        labelled = {word: found.phrase_uses(word, phrases) for word, phrases in words.TUNING_PHRASES.items()}
    elif collection == "homonyms":
        labelled = dict([*homonym_uses().items()][::2])
    several = [*labelled, *words.TUNING_SEVERAL_MEANINGS.get(collection, "").split()]
    ids = found.frequent(" ".join([*several, words.TUNING_ONE_MEANING[collection]]), _FEWEST_OCCURRENCES)
    vocabulary, quotas = found.vocabulary, np.zeros(len(found.vocabulary.terms), np.int64)
    quotas[[*ids.values()]] = 2 * _SAMPLE_SIZES[0]
    sample = sample_uses(vocabulary, found.batches, found.word_vectors, quotas, SETTINGS, 0)
    first_quotas = Induction(vocabulary, found.batches, found.word_vectors, SETTINGS).first_quotas()
    clusters = count_clusters(vocabulary, SETTINGS)
    return [
        TuningWord(
            collection, word, word in several, first_quotas[number], clusters[number],
            WordUses.of(sample, np.array([number])),
            _labelled_uses(found, number, labelled[word]) if word in labelled else None,
        )
        for word, number in ids.items()
    ]  # fmt: skip


def cluster(word: TuningWord, learner: SenseLearner, size: int, seed: int, *, sharpened: bool) -> Clustering:
    is_full = size >= _FULL_SIZE
    size = min(size, len(word.uses.cues), size if sharpened else word.first_quota)
    rows = np.random.default_rng(seed).permutation(len(word.uses.cues))[:size]
    contexts, cues = word.uses.contexts[rows], word.uses.cues[rows]
    count = word.clusters if is_full else min(size // SETTINGS.occurrences_per_cluster, SETTINGS.max_clusters)
    if sharpened:
        count = int(sharpened_clusters(np.array(size)))
    centroids, _ = cluster_contexts(
        contexts, count, quick_settings(SETTINGS) if sharpened else SETTINGS, seed
    )
    clusters, recurring = nearest_centroids(contexts, centroids), number_cues(cues, _SCRATCH)
    counts = count_cues(recurring, clusters, len(centroids))
    sharpen(contexts, recurring, learner.smoothing, SETTINGS.sharpening_rounds * sharpened, clusters, counts)
    sums, sizes = sum_contexts(contexts, clusters, len(centroids))
    meanings = np.zeros((len(sizes), word.labelled.meanings.max() + 1 if word.labelled else 0))
    if word.labelled:
        odds = np.log1p(counts * size / (sizes + 2) / learner.smoothing[recurring.keys & NO_CUE, None])
        row_of_key = np.full(KEYS, -1)
        row_of_key[recurring.keys] = np.arange(len(odds))
        found = row_of_key[np.array(SLOTS) << CUE_BITS | word.labelled.cues]
        scores = TOPIC_WEIGHT * word.labelled.contexts @ unit_rows(sums).T
        scores += np.array(CUE_WEIGHTS) @ np.pad(odds, ((0, 1), (0, 0)))[found]
        np.add.at(meanings, (scores.argmax(axis=1), word.labelled.meanings), 1)
    overlap = overlaps(sums, sizes, clusters, cues, recurring, counts, learner.views)
    return Clustering(word, is_full, overlap, sizes, meanings)


def cluster_all(tuning: list[TuningWord], seed: int = 0) -> tuple[list[Clustering], list[Clustering]]:
    """Return each word's clusterings before sharpening, and after it."""
    names = {word.collection for word in tuning}
    learners = {
        name: SenseLearner(text(name).vocabulary, text(name).word_vectors, SETTINGS, 0) for name in names
    }
    trials = [
        (word, learners[word.collection], size, seed + size)
        for word in tuning
        for size in _SAMPLE_SIZES
        if size >= _FULL_SIZE or len(word.uses.cues) > 2 * size
    ]
    first, second = (
        [cluster(*trial, sharpened=sharpened) for trial in trials] for sharpened in (False, True)
    )
    return first, second


def _regression(traits: Doubles, shares: Doubles, counts: Doubles, strength: float, sign: int) -> Doubles:
    """Fit log odds to rows that are each true for a share of their count. The constant is the last weight.

    A likeness may count only in the direction of `sign`. One that would not is left out.
    """
    rows, truths = np.vstack([traits[:, :-1]] * 2), np.repeat([1, 0], len(traits))
    model = LogisticRegression(C=strength, max_iter=1_000)
    while True:
        model.fit(rows, truths, np.concatenate([counts * shares, counts * (1 - shares)]))
        if not len(wrong := np.flatnonzero(sign * model.coef_[0, :VIEWS] < 0)):
            return np.array([*model.coef_[0], *model.intercept_])
        rows[:, wrong] = 0


def fit_same_sense(clusterings: list[Clustering]) -> Doubles:
    """The weights decide which pairs arise, so a second fit adds the pairs that the first leads to."""
    fitted, rows = weights.SAME_SENSE, []
    for _ in range(2):
        rows += [row for one in clusterings for row in one.labelled_pairs(fitted)]
        pairs = np.array(rows)
        fitted = _regression(pairs[:, :-2], pairs[:, -2], pairs[:, -1], 0.5, 1)
    return np.asarray(fitted)


def fit_ambiguous(clusterings: list[Clustering], same_sense: Doubles, fitted: Doubles) -> Doubles:
    """A word is as ambiguous as its most distinct merger, so choosing those and fitting take turns."""
    judged = [(one, traits) for one in clusterings if len(traits := one.deciding_traits(same_sense))]
    kinds = [(one.word.collection, one.is_full, one.word.is_ambiguous) for one, _ in judged]
    tally = Counter(kinds)  # a kind with many words counts for more, but not in proportion
    counts = np.array([(1 if kind[1] else 0.5) * 10 / np.sqrt(max(tally[kind], 100)) for kind in kinds])
    # A collection without ambiguous words can teach only to say no.
    counts *= [1 if (*kind[:2], True) in tally else 0.25 for kind in kinds]
    truths = np.array([kind[2] for kind in kinds], np.float64)
    for _ in range(8):
        best = np.array([traits[(traits @ fitted).argmax()] for _, traits in judged])
        fitted = (fitted + _regression(best, truths, counts, 3, -1)) / 2
    odds = np.array([(traits @ fitted).max() for _, traits in judged])
    uses = np.array([traits[0, grouping.SAMPLE_SIZE] for _, traits in judged])
    large, small = (side & (truths == 0) for side in (uses > np.log(0.5), uses < np.log(0.25)))
    slope, constant = np.polyfit(
        [uses[large].mean(), uses[small].mean()],
        [np.quantile(odds[side], _ONE_SENSE_SHARE) for side in (large, small)],
        1,
    )
    fitted[[grouping.SAMPLE_SIZE, grouping.CONSTANT]] -= slope, constant
    return np.asarray(fitted)


def with_earlier_odds(
    first: list[Clustering], second: list[Clustering], same_sense: Doubles, unsharpened: Doubles
) -> list[Clustering]:
    odds = (max(one.log_odds(same_sense, unsharpened), LEAST_EARLIER_ODDS) for one in first)
    return [replace(one, earlier_odds=earlier) for one, earlier in zip(second, odds, strict=True)]


def fit(first: list[Clustering], second: list[Clustering]) -> tuple[Doubles, Doubles, Doubles]:
    """Return the three columns of the weights."""
    same_sense = fit_same_sense([one for one in second if one.word.labelled])
    same_sense[-1] -= _SPLITTING
    unsharpened = fit_ambiguous(first, same_sense, weights.AMBIGUOUS_UNSHARPENED)
    second = with_earlier_odds(first, second, same_sense, unsharpened)
    return same_sense, fit_ambiguous(second, same_sense, weights.AMBIGUOUS), unsharpened


def source(columns: tuple[Doubles, Doubles, Doubles]) -> str:
    rows = zip(weights.WEIGHTS, (np.transpose(columns).round(2) + 0.0).tolist(), strict=True)
    return "WEIGHTS = {\n" + "".join(f'    "{name}": {tuple(row)},\n' for name, row in rows) + "}\n"


if __name__ == "__main__":
    print(
        source(fit(*cluster_all([word for name in words.TUNING_ONE_MEANING for word in tuning_words(name)])))
    )
