"""Experiment 1: five representations by 2 and 10 clusters, ten times each, with the analysis of variance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from scipy.sparse import csr_array, vstack

from eval.papers.schutze_data import Text, Word, text
from eval.papers.schutze_trials import (
    PAPER,
    REPEATS,
    Contexts,
    Repeats,
    accuracy,
    baseline,
    summary,
    word_summary,
)
from eval.papers.variance import analyse, tukey_w
from eval.tables import markdown_table
from senseir.arrays import Doubles, Longs
from senseir.senses.context_groups import WordSpace
from senseir.senses.corpus import Vocabulary
from senseir.senses.sampling import in_parallel
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space.cooccurrence import Cooccurrences
from senseir.senses.word_space.learning import place_words
from senseir.senses.word_space.local_features import RADIUS, local_features
from senseir.text.strings import frozen

REPRESENTATIONS = (
    "Local χ², terms",
    "Local χ², SVD",
    "Local frequency, terms",
    "Local frequency, SVD",
    "Global, SVD",
)
CLUSTERS = (2, 10)
_FACTORS = ("Word", "Representation", "Clustering")
_LOCAL_WINDOWS = 12_000_000  # three times the preset's: local features are often rare words
_ALPHA = 0.01

# The paper's Table 3, its text and its Table 4
_ITS_WORDS = {2: (72.1, 84.1, 77.8, 82.9, 89.7), 10: (77.9, 88.5, 81.8, 88.3, 90.6)}
_ITS_PSEUDOWORDS = {2: (None, None, None, 89.9, 98.6), 10: (None, None, None, 92.2, 98.0)}
_ITS_NATURAL_WORDS = {2: (None, None, None, 76.0, 80.8), 10: (None, None, None, 84.4, 83.1)}
_ITS_TRANSFORMED_MEANS = (2.11, 2.50, 2.24, 2.44, 2.66)

Results = dict[str, list[dict[int, Repeats]]]  # by word, representation and number of clusters


@dataclass(frozen=True)
class LocalCounts:
    """One word's matrix, cut from the matrix of all words' local features so that the text is read once."""

    matrix: csr_array

    def rows(self, places: Longs) -> csr_array:
        return self.matrix[places]

    def word_space(self, vocabulary: Vocabulary, features: Longs, settings: SenseSettings) -> WordSpace:
        """Place the features under the ids 0, 1, ...: rows for the whole vocabulary would be mostly zeros."""
        only_features = replace(
            vocabulary,
            frequencies=vocabulary.frequencies[features],
            document_frequencies=vocabulary.document_frequencies[features],
        )
        placed = place_words(cast("Cooccurrences", self), only_features, np.arange(len(features)), settings)
        vectors = np.zeros((features[-1] + 2, placed.shape[1]), np.int8)
        vectors[features] = placed[:-1]
        return WordSpace(vocabulary, frozen(vectors), settings)


def local_spaces(data: Text, words: list[Word]) -> Iterator[list[WordSpace]]:
    """Yield each word's four local spaces, in the order of REPRESENTATIONS."""
    vocabulary = data.vocabulary
    seen = replace(vocabulary, is_stop=vocabulary.is_stop | (vocabulary.frequencies == 0))
    chosen = [
        [
            np.sort(local_features(seen, word.training.windows(RADIUS), by))
            for by in ("chi-squared", "frequency")
        ]
        for word in words
    ]
    union = np.unique(np.concatenate([features for pair in chosen for features in pair]))
    counts = Cooccurrences.count(
        vocabulary, data.batches, union, union, replace(PAPER, space_sample=_LOCAL_WINDOWS), 0
    )
    matrix = csr_array(vstack(in_parallel(counts.rows, union, 1)))
    del counts
    for pair in chosen:
        spaces = []
        for features in pair:
            places = np.searchsorted(union, features)
            local = LocalCounts(matrix[places][:, places])
            spaces += [
                local.word_space(vocabulary, features, replace(PAPER, svd=svd)) for svd in (False, True)
            ]
        yield spaces


def run(data: Text, words: list[Word]) -> Results:
    global_space, results = data.word_space(PAPER), {}
    for word, spaces in zip(words, local_spaces(data, words), strict=True):
        represented = (Contexts.of(word, space) for space in (*spaces, global_space))
        results[word.name] = [
            {count: part.score(count, REPEATS) for count in CLUSTERS} for part in represented
        ]
    return results


def _means(
    results: Results, groups: dict[str, tuple[list[Word], dict[int, tuple[float | None, ...]]]]
) -> str:
    rows: list[list[object]] = []
    for name, (words, reported) in groups.items():
        for count in CLUSTERS:
            columns = zip(*([cell[count] for cell in results[word.name]] for word in words), strict=True)
            rows.append(
                [f"{name} ({len(words)})", count, summary(map(baseline, words)), *map(summary, columns)]
            )
            if reported:
                rows.append(
                    ["*The paper*", count, None, *(figure and f"*{figure}*" for figure in reported[count])]
                )
    return markdown_table(["Words", "Clusters", "Majority", *REPRESENTATIONS], rows)


def _by_word(results: Results, words: list[Word], count: int) -> str:
    rows = [
        [word.name, accuracy(baseline(word)), *(word_summary(cell[count]) for cell in results[word.name])]
        for word in words
    ]
    return markdown_table(["Word", "Majority", *REPRESENTATIONS], rows, digits=0)


def _transformed(results: Results) -> Doubles:
    """Return 2 arcsin √accuracy, as in the paper, by word, representation, clustering and repeat."""
    accuracies = [
        [[[score.accuracy for score in cell[count]] for count in CLUSTERS] for cell in cells]
        for cells in results.values()
    ]
    return np.asarray(2 * np.arcsin(np.sqrt(np.array(accuracies) / 100)), np.float64)


def _f_test(ratio: float, p_value: float) -> str:
    return f"{ratio:.1f} (p {'< 0.001' if p_value < 0.001 else f'= {p_value:.3f}'})"


def _anova(values: Doubles) -> str:
    effects, error = analyse(values)
    rows: list[list[object]] = [
        [
            " × ".join(_FACTORS[factor] for factor in factors),
            *effect,
            _f_test(*effect.test_against(error)),
            None if 0 in factors else _f_test(*effect.test_against(effects[0, *factors])),
        ]
        for factors, effect in effects.items()
    ]
    header = ["Effect", "Degrees of freedom", "Sum of squares", "F, as in the paper", "F, words as a sample"]
    return markdown_table(header, [*rows, ["Repeats", *error, None, None]], digits=1)


def _tukey(values: Doubles) -> str:
    means = values.mean(axis=(0, 2, 3))
    least = tukey_w(len(means), values.size // len(means), analyse(values)[1], _ALPHA)
    rows: list[list[object]] = []
    for level in means.argsort().tolist():
        alike = [
            REPRESENTATIONS[other]
            for other in np.flatnonzero(abs(means - means[level]) < least)
            if other != level
        ]
        corresponding = f"{100 * np.sin(means[level] / 2) ** 2:.0f}"
        reported = _ITS_TRANSFORMED_MEANS[level]
        rows.append(
            [REPRESENTATIONS[level], means[level], corresponding, "; ".join(alike) or "none", reported]
        )
    header = [
        "Representation",
        "Mean",
        "As accuracy",
        f"Others within W = {least:.3f}",
        "The paper (W = 0.034)",
    ]
    return markdown_table(header, rows, digits=2)


def tables() -> dict[str, str]:
    data = text()
    pseudowords = data.pseudowords[:10]
    two_senses = [word for word in data.coarse if word.has_two_frequent_senses]
    others = [word for word in data.coarse if not word.has_two_frequent_senses]
    words = [*pseudowords, *two_senses, *others, *data.classic]
    results = run(data, words)
    groups: dict[str, tuple[list[Word], dict[int, tuple[float | None, ...]]]] = {
        "Pseudowords": (pseudowords, {**_ITS_PSEUDOWORDS}),
        "CoarseWSD-20, two frequent senses": (two_senses, {**_ITS_NATURAL_WORDS}),
        "Both of these": (pseudowords + two_senses, {**_ITS_WORDS}),
        "CoarseWSD-20, the others": (others, {}),
        "line, hard, serve, interest": (data.classic, {}),
    }
    values = _transformed(results)
    return {
        "representations": _means(results, groups),
        "anova": _anova(values),
        "tukey": _tukey(values),
        **{f"words-{count}-clusters": _by_word(results, words, count) for count in CLUSTERS},
    }
