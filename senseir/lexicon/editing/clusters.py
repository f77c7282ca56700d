"""A word's clusters while it is being edited: the model's own, then those that corrections add."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs
from senseir.indexing.correction.reading import StoredUses
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.correction import teaching
from senseir.senses.correction.tagging import AddedCluster, Corrections
from senseir.senses.correction.uses import UseTable
from senseir.senses.settings import MOST_CLUSTERS
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.snapshot import Snapshot


class WordClusters:
    """Changes `corrections` in place."""

    def __init__(self, snapshot: Snapshot, word: int, corrections: Corrections) -> None:
        assert snapshot.model is not None
        self._snapshot, self._term = snapshot, snapshot.model.lookup.string(word)
        self._model, self._word, self._corrections = snapshot.model.plain, word, corrections
        self._rows, self._own_vectors = self._model.clusters_of(word), self._model.sense_vectors(word)

    def __len__(self) -> int:
        return len(self._own_vectors) + len(self._corrections.added)

    @property
    def is_full(self) -> bool:
        return len(self) == MOST_CLUSTERS

    @cached_property
    def stored(self) -> StoredUses:
        """Every use of the word. They are read only for an edit that changes how it is tagged."""
        return StoredUses(self._snapshot, self._term)

    def numbers(self) -> Longs:
        """Return each cluster's sense before the word's edits are applied."""
        added = (cluster.sense for cluster in self._corrections.added)
        return np.array([*self._model.cluster_senses[self._rows], *added], np.int64)

    def sizes(self) -> Floats:
        added = (cluster.size for cluster in self._corrections.added)
        return np.array([*self._model.cluster_sizes[self._rows], *added], np.float32)

    def vectors(self) -> Floats:
        return np.vstack([self._own_vectors, *(cluster.centroid for cluster in self._corrections.added)])

    def tags(self, corrections: Corrections | None = None) -> Bytes:
        """Return the cluster of each stored use, now or under other corrections."""
        own = self._corrections if corrections is None else corrections
        return own.compete(self.stored.uses, self._own_vectors)[0]

    def _compete(self, uses: UseTable) -> tuple[Bytes, Floats]:
        return self._corrections.compete(uses, self._own_vectors)

    def _add(self, cluster: AddedCluster) -> int:
        """Add a cluster, with its size on the scale of the model's own, and return its number."""
        self._corrections.added.append(cluster)
        share = int(np.sum(self.tags() == len(self) - 1)) / max(len(self.stored.offsets), 1)
        size = max(share * float(self._model.tables["frequencies"][self._word]), 1.0)
        self._corrections.added[-1] = replace(cluster, size=size)
        return len(self) - 1

    def _seed(
        self, examples: UseTable, sources: Iterable[int], in_target: Bools | None = None
    ) -> AddedCluster:
        """Until an edit moves it, the cluster is in the sense that most of the examples have."""
        hosts = self._compete(examples)[0]
        sense = int(self.numbers()[np.bincount(hosts[hosts != NO_CLUSTER], minlength=1).argmax()])
        rates = self._model.tables["frequencies"] / self._model.tables["totals"][1]
        neighbours = teaching.collocations(examples, self.stored.uses, rates, in_target)
        return AddedCluster(
            teaching.mean_direction(examples.contexts), sense, tuple(sources), neighbours=neighbours
        )

    def add_for_all(self, sense: int) -> None:
        """Give a word that was too rare for senses one cluster of all its uses."""
        self._add(AddedCluster(teaching.mean_direction(self.stored.uses.contexts), sense, (NO_CLUSTER,)))

    def add_for_new_sense(self, examples: UseTable) -> int:
        seed = self._seed(examples, range(len(self)))
        seed = replace(seed, allowance=teaching.allowance(examples, self._compete(examples)[1]))
        return self._add(teaching.grown(seed, self.stored.uses, *self._compete(self.stored.uses)))

    def add_for_move(self, examples: UseTable, senses: Longs, target: int) -> list[int]:
        """Add a cluster for each group of like examples, and return each example's. `senses` is by cluster.

        If the word has no room for more, a group joins the target's nearest cluster, and nothing follows.
        """
        groups, hosts, clusters = teaching.group_examples(examples.contexts), self._compete(examples)[0], []
        targets = np.flatnonzero(senses == target)
        in_target, vectors = np.isin(self.tags(), targets), self.vectors()
        for group in range(groups.max() + 1):
            left = senses[hosts[(groups == group) & (hosts != NO_CLUSTER)]]
            sources = np.flatnonzero(np.isin(senses, left) & (senses != target)).tolist()
            seed = self._seed(examples.where(groups == group), sources, in_target)
            nearest = int(targets[(vectors[targets] @ seed.centroid).argmax()])
            clusters.append(nearest if self.is_full else self._add(replace(seed, support=vectors[nearest])))
        return [clusters[group] for group in groups.tolist()]

    def divide(self, cluster: int) -> tuple[int, list[int]] | None:
        """Add a cluster that takes a part of this one, if it can. Return it, and the keys of that part."""
        uses = self.stored.uses.where(self.tags() == cluster)
        uses = uses.where(uses.keys.argsort())
        contexts = unit_rows(uses.contexts.astype(np.float32))
        if len(contexts) < 2 or self.is_full:
            return None
        if not (marked := teaching.bisect(contexts, np.ones(len(contexts), np.float32))).any():
            return None
        part, rest = teaching.mean_direction(contexts[marked]), teaching.mean_direction(contexts[~marked])
        added = self._add(AddedCluster(part, int(self.numbers()[cluster]), (cluster,), rival=rest))
        return added, uses.keys[marked].tolist()

    def divided_by(self, clusters: Iterable[int]) -> set[int]:
        """Return the clusters that these added ones were split from."""
        added = (self._corrections.added[cluster - len(self._own_vectors)] for cluster in clusters)
        return {cluster.sources[0] for cluster in added if cluster.rival is not None}

    def remove(self, clusters: Iterable[int]) -> None:
        """Empty some added clusters. Those after them keep their numbers."""
        added = self._corrections.added
        for place in (cluster - len(self._own_vectors) for cluster in clusters):
            added[place] = AddedCluster(np.zeros_like(added[place].centroid), added[place].sense)
        while added and not added[-1].size:
            added.pop()
