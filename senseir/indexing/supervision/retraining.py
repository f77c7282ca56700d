"""Restating a word's edits for a retrained model.

Each new cluster inherits the edits of its parent: the old cluster that most of its uses had. If the edits
rely on an old cluster that has no successor, its uses are labelled one by one. The discriminators are then
trained again for later documents, while the stored uses keep the tags that the old ones gave them.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import StorageError
from senseir.indexing.draft import Draft
from senseir.indexing.supervision.retagging import retaggings, store_edits
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.labelled.edits import Edit, EditedWord
from senseir.senses.labelled.lessons import Lesson
from senseir.senses.settings import MOST_CLUSTERS
from senseir.storage.snapshot import Snapshot

_NO_PARENT = NO_CLUSTER


def _same_uses(old: StoredUses, new: StoredUses) -> Longs:
    """Return the old row of each new use, or -1. Only a change of stemmer leaves any without one."""

    def places(stored: StoredUses) -> Iterator[tuple[int, int]]:
        return zip(stored.uses.document_keys.tolist(), stored.offsets.tolist(), strict=True)

    rows = {place: row for row, place in enumerate(places(old))}
    return np.array([rows.get(place, -1) for place in places(new)], np.int64)


def _lineages(edited: EditedWord, numbers: Longs) -> Longs:
    """Group the clusters that began in one sense and that every edit treats alike. Return their groups."""
    sets = [own for e in edited.history for own in (e.clusters, e.lesson.sources or (), e.lesson.targets)]
    treatment = [numbers, *(np.isin(np.arange(len(numbers)), own) for own in sets)]
    lineages = np.unique(treatment, axis=1, return_inverse=True)[1].ravel()
    return np.pad(lineages, (0, NO_CLUSTER + 1 - len(lineages)), constant_values=-1)


class _Carrier:
    """Translates one word's edits to the new model. Each new or added cluster has an old one as parent."""

    def __init__(self, edited: EditedWord, old: StoredUses, new: StoredUses, is_novel: Bools) -> None:
        self._edited, self._old, self._new, rows = edited, old, new, _same_uses(old, new)
        keys = old.uses.keys[rows[rows >= 0]].tolist(), new.uses.keys[rows >= 0].tolist()
        self._new_keys = dict(zip(*keys, strict=True))
        # These two have the old cluster of each new use: before the edits' lessons, and after them.
        self._before = np.append(old.tags(replace(edited, history=())), NO_CLUSTER)[rows]
        self._after = np.append(old.tags(edited), NO_CLUSTER)[rows]
        self._numbers = edited.first_numbers(old.model, old.word)
        self._senses, self._lineages = edited.senses(old.model, old.word), _lineages(edited, self._numbers)
        # A word that is now too rare for senses has all its uses in one added cluster.
        self._own_count, self._is_novel = len(is_novel), is_novel
        self._tags = new.trained if self._own_count else np.zeros_like(new.trained)
        self._parents = [self._parent(cluster) for cluster in range(max(self._own_count, 1))]

    def _parent(self, cluster: int) -> int:
        """Return the old cluster whose place a new one takes, or _NO_PARENT for a meaning that is new."""
        if self._new.word in self._new.model.labelled:
            return cluster  # its clusters are the senses of its labels, every time
        inside = self._tags == cluster
        if self._own_count and self._is_novel[cluster]:
            # The old model did not know this meaning, but an edit may have taught it.
            taught = {*self._edited.kept.added, *(n for e in self._edited.history for n in e.lesson.targets)}
            commonest = int(np.bincount(self._after[inside], minlength=1).argmax())
            return commonest if commonest in taught and inside.any() else _NO_PARENT
        counts = np.bincount(self._before[inside], minlength=NO_CLUSTER + 1)[: len(self._numbers)]
        for groups in (self._senses.numbers, self._lineages[: len(counts)]):
            counts = counts * (groups == np.bincount(groups, counts).argmax())
        return int(counts.argmax()) if counts.any() or not self._own_count else _NO_PARENT

    def _added(self, old: int) -> int:
        """Return the added cluster for an old one's labelled uses. There is one for each lineage."""
        for cluster in range(self._own_count, len(self._parents)):
            if self._lineages[self._parents[cluster]] == self._lineages[old]:
                return cluster
        if len(self._parents) == MOST_CLUSTERS:
            raise StorageError(f"{self._new.term!r} has too many edits to be retrained. Undo some of them.")
        self._parents.append(old)
        return len(self._parents) - 1

    def _kept(self) -> Edit:
        """Return an edit that labels the uses of each edited old cluster that has no successor."""
        new, parents = self._new, np.append(self._parents, [_NO_PARENT] * NO_CLUSTER)[self._tags]
        is_known = (parents != _NO_PARENT) | (self._tags == NO_CLUSTER)
        strayed = self._lineages[parents] != self._lineages[self._before]
        is_lost = np.bincount(self._before[is_known], strayed[is_known] - 0.5, NO_CLUSTER + 1) > 0
        senses = [self._senses.current(n) for e in self._edited.history for n in (e.sense, e.divided or 0)]
        tags = self._tags.copy()
        for old, sense in enumerate(self._senses.numbers.tolist()):
            if is_lost[old] and (sense in senses or not self._own_count):
                tags[is_known & (self._before == old)] = self._added(old)
        added = {
            cluster: new.cluster_of(tags == cluster, int(self._numbers[self._parents[cluster]]))
            for cluster in range(self._own_count, len(self._parents))
        }
        moved = tags != self._tags
        return Edit(
            lesson=Lesson(dict(zip(new.uses.keys[moved].tolist(), tags[moved].tolist(), strict=True))),
            added=added,
        )

    def _restated(self, place: int) -> Edit:
        """Translate an edit's use keys and added clusters. `carried` translates the clusters it moves."""
        old, edit = self._old, self._edited.history[place]
        before, after = (
            old.tags(replace(self._edited, history=self._edited.history[:end])) for end in (place, place + 1)
        )
        followers = dict(
            zip(old.uses.keys[before != after].tolist(), after[before != after].tolist(), strict=True)
        )
        labels, kept = (
            {self._new_keys[key]: self._added(own[key]) for key in sorted(own.keys() & self._new_keys.keys())}
            for own in (edit.lesson.labels, followers)
        )
        lesson = replace(
            edit.lesson, labels=labels, kept_guesses={key: kept[key] for key in kept.keys() - labels.keys()}
        )
        added = {self._added(cluster): own for cluster, own in edit.added.items()}
        for cluster in {*labels.values(), *kept.values()} - added.keys():  # some edits of format 2 have none
            added[cluster] = self._new.cluster_of(self._tags < 0, int(self._numbers[self._parents[cluster]]))
        return replace(edit, lesson=lesson, added=added)

    def carried(self) -> EditedWord:
        """Return the word's edits for the new model."""
        new, kept = self._new, self._kept()
        history = list(map(self._restated, range(len(self._edited.history))))
        parents, own = np.array(self._parents), new.model.cluster_senses[new.model.clusters_of(new.word)]
        # A meaning that an edit taught has the model's number again once that edit is undone.
        untaught = [_NO_PARENT, *(n for edit in self._edited.history for n in edit.added)]
        numbers = [int(n if p in untaught else self._numbers[p]) for p, n in zip(parents, own, strict=False)]
        carried = EditedWord((), tuple(numbers), kept)
        for edit, old in zip(history, self._edited.history, strict=True):
            heirs = np.isin(parents, old.clusters)
            heirs[: len(own)] |= np.isin(parents[: len(own)], list(old.added))
            edit = replace(edit, clusters=tuple(np.flatnonzero(heirs).tolist()))
            if old.lesson.sources is not None:
                sources = tuple(np.flatnonzero(old.lesson.draws_from(parents)).tolist())
                edit = replace(edit, lesson=replace(edit.lesson, sources=sources))
            edit = new.learn(carried, edit, follow=bool(old.lesson.targets))
            carried = carried.followed_by(new.without_new_followers(carried, edit))
        return carried


def _names(snapshot: Snapshot, word: int) -> dict[int, str]:
    if snapshot.model is None or word < 0:
        return {}
    senses = snapshot.model.edited_senses(word)
    return {number: name for number in sorted(set(senses.numbers.tolist())) if (name := senses.name(number))}


def carry_edits(draft: Draft, earlier: Snapshot, is_novel: Bools) -> list[str]:
    """Give a retrained draft the edits of the earlier index, and return notes on what was lost.

    `is_novel` marks the new model's clusters whose meaning the old model did not know.
    """
    if earlier.model is None or not earlier.model.edited:
        return []
    model, old, carried = draft.snapshot.model, earlier.model, {}
    words = model.lookup.find(old.lookup.packed) if model else np.full(old.lookup.size, -1)
    for old_word, edited in old.edited.items():
        if model and (word := int(words[old_word])) >= 0:
            new = StoredUses(draft.snapshot, word)
            novel = is_novel[new.model.clusters_of(word)]
            carried[word] = _Carrier(edited, StoredUses(earlier, old_word), new, novel).carried()
            draft.retag(retaggings(new, new.trained, new.tags(carried[word])))
    store_edits(draft, carried)
    notes = []
    for old_word in old.edited:
        spelling, left = old.plain.vocabulary.words[old_word], _names(draft.snapshot, int(words[old_word]))
        if words[old_word] < 0:
            notes.append(f"{spelling!r} is no longer among the sense model's words, so its edits are gone.")
        notes += [
            f"The sense {spelling}#{number}, named {name!r}, has no uses left, so its name matches nothing."
            for number, name in _names(earlier, old_word).items()
            if number not in left
        ]
    return notes
