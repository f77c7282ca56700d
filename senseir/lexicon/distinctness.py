"""How clearly each word's senses differ."""

from collections.abc import Iterable

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.senses.burstiness import burstiness
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

_FAMILIAR = 1 / 1_000  # the share of the documents at which a word's score is halved for being rare


def distinctness(model: SenseModel, edited: Iterable[tuple[int, Longs]]) -> Floats:
    """Return a score by word id, which is 0 for a word with one sense. `edited` renumbers some words.

    It grows with the distance between the senses of two random uses, and with the word's burstiness, since
    a word that names a subject makes a better study than one that goes with any.
    """
    counts, numbers = np.diff(model.cluster_starts), model.cluster_senses.astype(np.int64)
    for word, own in edited:
        numbers[model.clusters_of(word)] = own
    pairs = np.repeat(np.arange(len(counts)) << 16, counts) | numbers
    is_ambiguous = np.bincount(np.unique(pairs[model.cluster_sizes > 0]) >> 16, minlength=len(counts)) > 1
    rows = np.flatnonzero(is_ambiguous[pairs >> 16])
    rows = rows[pairs[rows].argsort(kind="stable")]
    senses, first_clusters = np.unique(pairs[rows], return_index=True)
    words, first_senses = np.unique(senses >> 16, return_index=True)
    sizes = model.cluster_sizes[rows]
    centres = unit_rows(np.add.reduceat(unit_rows(model.centroids[rows]) * sizes[:, None], first_clusters))
    sizes = np.add.reduceat(sizes, first_clusters)
    means = (
        np.add.reduceat(centres * sizes[:, None], first_senses)
        / np.add.reduceat(sizes, first_senses)[:, None]
    )
    frequencies, documents = (model.tables[name][words] for name in ("frequencies", "document_frequencies"))
    repeats = 1 - 1 / burstiness(frequencies, documents)
    familiarity = documents / (documents + max(_FAMILIAR * model.tables["totals"][0], 10))
    scores = np.zeros(len(counts), np.float32)
    scores[words] = ((1 - (means**2).sum(axis=1)) ** 2 * repeats * familiarity).clip(1e-4)
    return scores
