"""Carrying an edited word's senses, and all that its edits taught, over to a retrained model."""

from dataclasses import replace

import numpy as np

from senseir.arrays import Longs
from senseir.formats.document import Document
from senseir.indexing.correction.reading import documents_with_keys, tokenized_uses
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.correction.anchors import NO_PARENT, Anchors, find_parents, rebuilt_cluster
from senseir.senses.correction.history import EditedSenses
from senseir.senses.correction.tagging import AddedCluster, Corrections
from senseir.senses.correction.uses import UseTable
from senseir.senses.model import SenseModel
from senseir.senses.settings import MOST_CLUSTERS
from senseir.storage.sense_edits import EditedWord
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import StringTable, pack

_DOCUMENTS_AT_ONCE = 100


class CarriedWord:
    """One edited word, between the index that is being retrained and the new model."""

    def __init__(
        self, earlier: Snapshot, model: SenseModel, vocabulary: StringTable, term: str, edited: EditedWord
    ) -> None:
        assert earlier.model is not None
        self._earlier, self._old, self._edited = earlier, earlier.model, edited
        self._model, self._vocabulary, self._term = model, vocabulary, term
        self.word, old_word = (int(table.find(pack([term]))[0]) for table in (vocabulary, self._old.lookup))
        rows = self._old.senses.clusters_of(old_word)
        self._old_numbers, self._old_sizes = (
            self._old.senses.cluster_senses[rows],
            self._old.senses.cluster_sizes[rows],
        )
        self._senses = EditedSenses(self._old_numbers, {}, edited.history)
        # Clusters that every edit has treated alike can stand in for each other, whatever is undone later.
        treatment = [np.isin(np.arange(len(self._old_numbers)), edit.clusters) for edit in edited.history]
        self._lineages = np.unique([self._old_numbers, *treatment], axis=1, return_inverse=True)[1].ravel()
        self._anchors, self._new_keys = self._read_anchors()
        self._parents = np.zeros(0, np.int64)

    def _read_anchors(self) -> tuple[Anchors, dict[int, int]]:
        """Return the anchors that are still in the collection, and each one's row by its old key."""
        wanted = dict(self._edited.anchors)
        for edit in self._edited.history:
            wanted |= {key: (cluster, 0.0) for key, cluster in edit.uses.items()}
        addresses, analyzer = (
            documents_with_keys(self._earlier, list(wanted)),
            self._earlier.analyzer_for_reindexing,
        )
        parts: list[UseTable] = []
        found: list[int] = []
        for first in range(0, len(addresses), _DOCUMENTS_AT_ONCE):
            documents = list(map(self._earlier.document, addresses[first : first + _DOCUMENTS_AT_ONCE]))
            old = tokenized_uses(analyzer, documents, self._old.plain, self._old.lookup, self._term)
            new = tokenized_uses(analyzer, documents, self._model, self._vocabulary, self._term)
            rows = np.flatnonzero([key in wanted for key in old.keys.tolist()])
            parts.append(new.where(rows))
            found += old.keys[rows].tolist()
        labels = list(map(wanted.__getitem__, found))
        for text, cluster in [("", 0), *self._edited.texts]:  # the empty one gives the columns their shapes
            example = [Document("", "", text, {})]
            parts.append(tokenized_uses(analyzer, example, self._model, self._vocabulary, self._term))
            labels += [(cluster, 0.0)] * len(parts[-1].keys)
        clusters, weights = np.reshape(labels, (-1, 2)).T
        anchors = Anchors(UseTable.joined(parts), clusters.astype(np.int64), weights)
        return anchors, {key: row for row, key in enumerate(found)}

    def inherited_numbers(self, succession: Longs) -> Longs:
        """Return the number that each new cluster keeps, or 0.

        `succession` has the sense that comparing the two models suggests for each. It counts only for a
        sense that has lost most of its anchors, as happens where old documents are deleted and new ones come.
        """
        model, rows, shown = self._model, self._model.clusters_of(self.word), self._senses.numbers
        if self.word in model.labelled:  # its clusters are the senses of its labels, every time
            self._parents = np.arange(len(succession))
            return self._old_numbers[self._parents].astype(np.int64)
        self._parents = find_parents(
            self._anchors, shown, model.sense_vectors(self.word), model.cluster_sizes[rows],
            model.cluster_senses[rows].astype(np.int64),
        )  # fmt: skip
        sampled = shown[[cluster for cluster, _ in self._edited.anchors.values()]]
        for sense in set(succession.tolist()) - {0}:
            if 2 * np.sum(shown[self._anchors.old_clusters] == sense) <= np.sum(sampled == sense):
                orphans = (self._parents == NO_PARENT) & (succession == sense)
                self._parents[orphans] = np.where(shown == sense, self._old_sizes, -1).argmax()
        return np.where(self._parents == NO_PARENT, 0, self._old_numbers[self._parents]).astype(np.int64)

    def _lost_clusters(self) -> list[int]:
        """Return the old clusters that edits rely on, and most of whose anchors have gone to others."""
        history, anchors = self._edited.history, self._anchors
        touched = {edit.sense for edit in history}
        touched |= {int(self._old_numbers[cluster]) for edit in history for cluster in edit.clusters}
        is_relied_on = np.isin(self._senses.numbers, list(map(self._senses.current, touched)))
        lineage_now = np.full(256, -1)
        lineage_now[: len(self._parents)] = np.where(
            self._parents == NO_PARENT, -1, self._lineages[self._parents]
        )
        strayed = lineage_now[anchors.uses.clusters] != self._lineages[anchors.old_clusters]
        balance = np.bincount(anchors.old_clusters, strayed - 0.5, len(is_relied_on))
        lost: list[int] = np.flatnonzero(is_relied_on & (balance > 0)).tolist()
        return lost[: MOST_CLUSTERS - len(self._parents)]

    def _rebuilt(self, old: int, rebuilt_before: list[int]) -> AddedCluster:
        added = self._edited.corrections.added
        place = old - (len(self._old_numbers) - len(added))
        parents, shown = np.append(self._parents, np.array(rebuilt_before, np.int64)), self._senses.numbers
        is_target = (parents != NO_PARENT) & (shown[parents] == shown[old])
        was_cautious = place >= 0 and added[place].support is not None
        cluster = rebuilt_cluster(
            self._anchors, self._anchors.old_clusters == old, int(self._old_numbers[old]),
            (*np.flatnonzero(~is_target).tolist(), NO_CLUSTER),
            self._model.sense_vectors(self.word)[is_target[: len(self._parents)]] if was_cautious else None,
        )  # fmt: skip
        if place < 0:
            return cluster
        words = (
            self._vocabulary.find(pack(map(self._old.lookup.string, side)))
            for side in added[place].neighbours
        )
        neighbours = tuple(tuple(side[side >= 0].tolist()) for side in words)
        return replace(cluster, neighbours=neighbours, allowance=added[place].allowance)

    def edited(self) -> EditedWord:
        """Return the word's edits in the terms of the new model, after `inherited_numbers`."""
        anchors, lost, keys = self._anchors, self._lost_clusters(), self._anchors.uses.keys.tolist()
        added = [self._rebuilt(old, lost[:place]) for place, old in enumerate(lost)]
        rebuilt = {old: new for new, old in enumerate(lost, len(self._parents))}
        parents = np.append(self._parents, np.array(lost, np.int64))
        vectors = np.vstack([self._model.sense_vectors(self.word), *(cluster.centroid for cluster in added)])
        cosines = anchors.uses.cosines(vectors)

        def heir(old: int, row: int | None) -> int | None:
            """Return the new cluster for a use of an old one."""
            heirs = np.flatnonzero((parents != NO_PARENT) & (self._lineages[parents] == self._lineages[old]))
            if old in rebuilt or not len(heirs):
                return rebuilt.get(old)
            return int(heirs[0 if row is None else cosines[row, heirs].argmax()])

        fixed = {
            keys[row]: rebuilt[old]
            for row in self._new_keys.values()
            if (old := int(anchors.old_clusters[row])) in rebuilt
        }
        history = []
        for edit in self._edited.history:
            uses = {
                keys[row]: new
                for key, old in edit.uses.items()
                if (row := self._new_keys.get(key)) is not None and (new := heir(old, row)) is not None
            }
            fixed |= uses
            clusters = tuple(np.flatnonzero(np.isin(parents, edit.clusters)).tolist())
            own = tuple(rebuilt[old] for old in edit.added if old in rebuilt)
            history.append(replace(edit, clusters=clusters, added=own, uses=uses))
        texts = [(text, new) for text, old in self._edited.texts if (new := heir(old, None)) is not None]
        return EditedWord(history, Corrections(added, fixed), {}, texts)
