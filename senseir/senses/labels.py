"""A few whole words that say what a sense is about."""

from typing import TYPE_CHECKING

import numpy as np

from senseir.senses.contexts import unit_rows

if TYPE_CHECKING:
    from senseir.senses.model import SenseModel

_CANDIDATES = 10_000
_FEWEST_DOCUMENTS = 3


def label_sense(model: "SenseModel", word: int, sense: int, size: int = 3) -> str:
    """Name the common words whose vectors lie closest to the sense's."""
    rows = model.clusters_of(word)
    weights = (model.cluster_senses[rows] == sense) * model.cluster_sizes[rows]
    candidates = unit_rows(model.word_vectors[:-1][:_CANDIDATES])
    scores = candidates @ (weights @ model.sense_vectors(word))
    scores *= model.vocabulary.document_frequencies[: len(scores)] >= _FEWEST_DOCUMENTS
    best = [other for other in np.argsort(-scores, kind="stable")[: size + 1] if other != word]
    return ", ".join(model.vocabulary.words[other] for other in best[:size] if scores[other] > 0)


def label_groups(model: "SenseModel", word: int, groups: "np.ndarray") -> dict[int, str]:
    return {
        g: model.label(word, int(model.cluster_senses[model.clusters_of(word)][groups == g][0]))
        for g in set(groups.tolist())
    }
