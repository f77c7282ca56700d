"""Labels: a few whole words that say what a sense is, and that do not fit the word's other senses."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles, Longs
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

_LABEL_WORDS = 4
_COMMON_WORDS = 10_000  # the candidates, where no documents are at hand
_SHORTLIST = 24
_SAME_ROOT = 5  # letters
_LEAST_COSINE = 0.02  # labelled senses in a tiny collection have no vectors


class Mentions(NamedTuple):
    """Key words around a sample of a word's uses, each with the cluster of its use and what it counts for."""

    words: Longs
    clusters: Longs
    weights: Doubles


def _is_readable(spelling: str) -> bool:
    letters = sum(not (character.isdigit() or character in "._") for character in spelling)
    return letters >= (3 if spelling.isascii() else 2)


def _repeats(spelling: str, other: str) -> bool:
    """Stemmers leave "indonesia" and "indonesian" apart; in unspaced scripts, tokens overlap."""
    return spelling in other or other in spelling or spelling[:_SAME_ROOT] == other[:_SAME_ROOT]


def _spell(word: str, shortlist: list[str]) -> str:
    chosen = [word]
    for spelling in shortlist:
        if _is_readable(spelling) and not any(_repeats(spelling, other) for other in chosen):
            chosen.append(spelling)
            if len(chosen) > _LABEL_WORDS:
                break
    return ", ".join(chosen[1:] or [other for other in shortlist if other != word][:_LABEL_WORDS])


def _rates(mentions: Mentions, groups: Longs, count: int) -> tuple[Longs, Doubles]:
    """Return the distinct words, and their share of each group's mentions."""
    words, places = np.unique(mentions.words, return_inverse=True)
    cells = groups[mentions.clusters] * len(words) + places
    tally, weighed = (
        np.bincount(cells, weights, count * len(words)).reshape(count, len(words))
        for weights in (None, mentions.weights)
    )
    repeats = weighed * (1 - 0.9 / tally.clip(1))  # once may be chance
    return words, repeats / np.maximum(weighed.sum(axis=1, keepdims=True), 1)


def _label_groups(
    model: SenseModel, word: int, groups: Longs, mentions: Mentions | None = None
) -> dict[int, str]:
    """Return a label for each number in `groups`, which has one for each of the word's clusters.

    A label's words are often key words of the group's documents, seldom of its siblings', and lie close to
    its sense vector. Without mentions, only the vectors count.
    """
    numbers, groups = np.unique(groups, return_inverse=True)
    members = (groups == np.arange(len(numbers))[:, None]) * model.cluster_sizes[model.clusters_of(word)]
    if mentions is None:
        candidates, rates = np.arange(min(len(model.word_vectors) - 1, _COMMON_WORDS)), np.ones((1, 1))
    else:
        candidates, rates = _rates(mentions, groups, len(numbers))
    vectors = unit_rows(model.word_vectors.take(candidates, axis=0, mode="clip"))
    cosines = unit_rows(members @ model.sense_vectors(word)) @ vectors.T
    scores = rates * np.maximum(cosines, 0 if mentions is None else _LEAST_COSINE)
    scores *= scores / np.maximum(scores.sum(axis=0), 1e-30)
    scores *= np.log1p(model.tables["document_frequencies"][candidates])  # more people know a commoner word
    if len(numbers) <= _SHORTLIST // 3:  # among many fine clusters, some must share their words
        scores *= scores == scores.max(axis=0)
    spellings, labels = model.vocabulary.words, {}
    for number, row in zip(numbers.tolist(), scores, strict=True):
        best = np.flatnonzero(row)
        shortlist = [
            spellings[other]
            for other in candidates[best[(-row[best]).argsort(kind="stable")[:_SHORTLIST]]].tolist()
        ]
        labels[number] = _spell(spellings[word], shortlist)
    return labels


def label_groups(
    model: SenseModel, word: int, groups: Longs, mentions: Mentions | None = None
) -> dict[int, str]:
    """Return a label for each number in `groups`. The model alone labels a group that no document does."""
    labels = _label_groups(model, word, groups, mentions)
    if not all(labels.values()):
        by_vectors = _label_groups(model, word, groups)
        labels = {number: label or by_vectors[number] for number, label in labels.items()}
    for number in labels:
        if not labels[number] and word in model.labelled:  # too little text for a word space
            cues = model.labelled.discriminators[word].strongest_cues(int((groups == number).argmax()), 3)
            labels[number] = ", ".join(model.vocabulary.words[cue] for cue in cues)
    return labels
