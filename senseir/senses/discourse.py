"""One sense per discourse (Gale, Church and Yarowsky 1992), as a statistic."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.model import SenseModel


class Agreement(NamedTuple):
    """Pairs of uses of one word in one document."""

    agreeing: int
    pairs: int

    @property
    def share(self) -> float | None:
        return self.agreeing / self.pairs if self.pairs else None


def _pairs_within(*columns: Longs) -> int:
    sizes = np.unique(np.stack(columns), axis=1, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def agreement(discourses: Longs, senses: Longs) -> Agreement:
    """Count the pairs of uses that share a discourse, and those of them that share a sense too."""
    return Agreement(_pairs_within(discourses, senses), _pairs_within(discourses))


def discourse_agreement(
    model: SenseModel, batch: TokenBatch, word: int, numbers: Longs | None = None
) -> Agreement:
    """Tag each use of a word by its own context, without the constraint, and count the pairs that agree.

    Uses that stand close together share context, which raises the figure above that of human judgments.
    `numbers` gives the sense of each of the word's clusters, where that is not the model's.
    """
    free = replace(model, settings=replace(model.settings, one_sense_per_discourse=False))
    # Zeroing the keys keeps the user's labels of whole documents from applying.
    clusters = free.tag(replace(batch, keys=np.zeros_like(batch.keys)))
    positions = np.flatnonzero((batch.words == word) & (clusters != NO_CLUSTER))
    numbers = model.cluster_senses[model.clusters_of(word)].astype(np.int64) if numbers is None else numbers
    return agreement(batch.documents_at(positions), numbers[clusters[positions]])
