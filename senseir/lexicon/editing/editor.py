"""Naming, merging, splitting and correcting a word's senses. None of it needs a rebuild."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from senseir.arrays import Bytes, Floats, Longs
from senseir.errors import UsageError
from senseir.formats.records.columns import fold_name
from senseir.indexing.correction.anchoring import anchor, store_edits
from senseir.indexing.correction.reading import StoredUses
from senseir.indexing.correction.retagging import retag
from senseir.indexing.draft import Draft
from senseir.lexicon.editing.examples import find_examples
from senseir.lexicon.inventory import Inventory, pinned
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.correction.history import Edit, EditedSenses
from senseir.senses.correction.tagging import AddedCluster, Corrections
from senseir.senses.correction.teaching import bisect, collocations, group_examples, grown, mean_direction
from senseir.senses.correction.uses import WordUses
from senseir.senses.settings import MOST_CLUSTERS
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.sense_edits import (
    HIGHEST_NUMBER,
    HIGHEST_NUMBERS,
    EditedWord,
    read_edits,
    read_highest_numbers,
    term_key,
)

_LONGEST_NAME = 100


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class SenseEditor:
    """Edits one word; `save` stores the result. A sense is given by its number or its name."""

    def __init__(self, draft: Draft, word: str) -> None:
        self._draft, snapshot = draft, draft.snapshot
        inventory = Inventory(snapshot)
        self._snapshot, self._word, self._id = snapshot, word, inventory.word_id(word)
        if snapshot.model is None or self._id < 0 or snapshot.model.plain.tables["is_stop"][self._id]:
            raise UsageError(f"{word!r} has no senses in this index, and none can be made for it here.")
        self._model, self._term = snapshot.model.plain, snapshot.model.lookup.string(self._id)
        self._edits = read_edits(snapshot)
        self._edited = self._edits.setdefault(self._term, EditedWord())
        self._highest_number = max(
            read_highest_numbers(snapshot).get(term_key(self._term), 0), int(self._numbers().max(initial=0))
        )
        self.notes: list[str] = []  # what each edit did
        self._corrections_before, self._changes_tags = deepcopy(self._edited.corrections), False

    @cached_property
    def _stored(self) -> StoredUses:
        """Every use of the word. They are read only for an edit that changes how it is tagged."""
        return StoredUses(self._snapshot, self._term)

    # The word's clusters as they are now: the model's own, then the added ones.

    def _numbers(self) -> Longs:
        own = self._model.cluster_senses[self._model.clusters_of(self._id)]
        return np.array([*own, *(added.sense for added in self._edited.corrections.added)], np.int64)

    def _sizes(self) -> Floats:
        own = self._model.cluster_sizes[self._model.clusters_of(self._id)]
        return np.array([*own, *(added.size for added in self._edited.corrections.added)], np.float32)

    def _vectors(self) -> Floats:
        added = (added.centroid for added in self._edited.corrections.added)
        return np.vstack([self._model.sense_vectors(self._id), *added])

    def _tags(self) -> Bytes:
        """Return the cluster of each of the stored uses."""
        return self._compete(self._stored.uses)[0]

    def _senses(self) -> EditedSenses:
        return EditedSenses(self._numbers(), self._model.names.of(self._id), self._edited.history)

    def _number(self, sense: int | str) -> int:
        senses = self._senses()
        found = pinned(senses, str(sense).removeprefix("#"))
        if not len(senses.numbers):
            raise UsageError(f"{self._word!r} has no senses in this index. Make one from examples first.")
        if len(found) != 1:
            known = found or sorted(set(senses.numbers.tolist()))
            fault = f"several senses named {sense!r}" if found else f"no sense {sense!r}"
            raise UsageError(f"{self._word!r} has {fault}. Choose from: {', '.join(map(str, known))}.")
        return found[0]

    def _fresh_number(self) -> int:
        if self._highest_number == HIGHEST_NUMBER:
            raise UsageError(
                f"{self._word!r} has used all {HIGHEST_NUMBER:,} sense numbers. Build a new index."
            )
        self._highest_number += 1
        return self._highest_number

    def _checked_name(self, name: str, sense: int | None) -> str:
        if not isinstance(name, str):
            raise UsageError(f"A name must be a string, not {type(name).__name__}.")
        name = " ".join(name.split())
        key = fold_name(name)
        if name and (not key or key.isdecimal() or len(name) > _LONGEST_NAME or not name.isprintable()):
            raise UsageError(
                f"A sense's name needs a letter, and at most {_LONGEST_NAME} printable characters."
            )
        if name and (others := [other for other in pinned(self._senses(), name) if other != sense]):
            raise UsageError(
                f"{self._word}#{others[0]} is already named {name!r}. Merge the two, or use another name."
            )
        return name

    def _record(self, description: str, **change: Any) -> None:
        number = max((edit.number for edit in self._edited.history), default=0) + 1
        self._edited.history.append(Edit(number=number, description=description, **change))
        self.notes.append(description)

    def _record_move(self, what: str, sense: int | None, name: str, **change: Any) -> int:
        """Give some clusters to a sense, or to a new one for None. Return its number."""
        number = self._fresh_number() if sense is None else sense
        target = f"a new sense, #{number}{f' {name!r}' * bool(name)}" if sense is None else f"#{number}"
        self._record(
            f"Moved {what} to {target}.", sense=number, is_new=sense is None, name=name or None, **change
        )
        return number

    def _add(self, cluster: AddedCluster) -> int:
        self._changes_tags = True
        self._edited.corrections.added.append(cluster)
        return len(self._numbers()) - 1

    def _measure(self, clusters: Iterable[int], tags: Bytes) -> None:
        """Give added clusters their sizes, on the scale of the model's own."""
        added = self._edited.corrections.added
        scale = float(self._model.tables["frequencies"][self._id]) / max(len(tags), 1)
        for place in (cluster - len(self._numbers()) for cluster in clusters):
            count = int(np.count_nonzero(tags == len(self._numbers()) + place))
            added[place] = replace(added[place], size=max(count, 1) * scale)

    # Edits

    def rename(self, sense: int | str, name: str) -> None:
        """An empty name takes the name away."""
        number = self._number(sense)
        name = self._checked_name(name, number)
        self._record(
            f"Named #{number} {name!r}." if name else f"Took #{number}'s name away.", sense=number, name=name
        )

    def merge(self, kept: int | str, absorbed: int | str) -> None:
        """Afterwards both numbers and both names pin the merged sense."""
        first, second = self._number(kept), self._number(absorbed)
        if first == second:
            raise UsageError(f"{kept!r} and {absorbed!r} are the same sense of {self._word!r}. Give two.")
        self._record(f"Merged #{second} into #{first}.", sense=first, absorbed=second)

    def move_clusters(self, clusters: Iterable[int], sense: int | str | None, name: str = "") -> int:
        """Move fine clusters to a sense, or to a new one for None. Return its number."""
        numbers, listed = self._senses().numbers, list(clusters)
        if not listed or not all(isinstance(c, Integral) and 0 <= c < len(numbers) for c in listed):
            raise UsageError(
                f"{self._word!r} has {_counted(len(numbers), 'cluster')}, numbered from 0, so {listed!r:.60} "
                "cannot be moved. `senseir senses WORD --clusters` lists them."
            )
        number = None if sense is None else self._number(sense)
        if not (moved := tuple(sorted({int(c) for c in listed if numbers[c] != number}))):
            raise UsageError(f"That is in {self._word}#{number} already.")
        name = self._checked_name(name, number)
        return self._record_move(_counted(len(moved), "cluster"), number, name, clusters=moved)

    def split(self, sense: int | str, name: str = "") -> int:
        """Divide a sense where its uses differ most. The smaller part is a new sense: return its number."""
        number, name = self._number(sense), self._checked_name(name, None)
        own = np.flatnonzero((self._senses().numbers == number) & (self._sizes() > 0))
        part = own[bisect(self._vectors()[own], self._sizes()[own])].tolist() if len(own) > 1 else []
        if part:
            return self._record_move(f"part of #{number}", None, name, clusters=tuple(part))
        if not (len(own) and (division := self._divide(int(own[self._sizes()[own].argmax()])))):
            raise UsageError(f"{self._word}#{number} has too few different uses to be split.")
        return self._record_move(f"part of #{number}", None, name, **division)

    def _divide(self, cluster: int) -> dict[str, Any]:
        """Add a cluster that takes a part of this one, and return the edit's fields; none if it cannot."""
        uses = self._stored.uses.where(self._tags() == cluster)
        uses = uses.where(uses.keys.argsort())
        contexts, fixed = unit_rows(uses.contexts.astype(np.float32)), self._edited.corrections.fixed
        if len(contexts) < 2 or len(self._numbers()) == MOST_CLUSTERS:
            return {}
        if not (marked := bisect(contexts, np.ones(len(contexts), np.float32))).any():
            return {}
        part, rest = mean_direction(contexts[marked]), mean_direction(contexts[~marked])
        added = self._add(AddedCluster(part, int(self._numbers()[cluster]), (cluster,), rival=rest))
        moved = {key: added for key in uses.keys[marked].tolist() if key in fixed}
        fixed |= moved
        self._measure([added], self._tags())
        return {"clusters": (added,), "added": (added,), "uses": moved}

    def move_uses(
        self, uses: Iterable[Any], sense: int | str | None, name: str = "", texts: Iterable[str] = ()
    ) -> int:
        """Move uses to a sense, or to a new one for None, and return its number. Similar uses follow.

        `texts` are examples from outside the collection.
        """
        number = None if sense is None else self._number(sense)
        name = self._checked_name(name, number)
        examples, example_texts = find_examples(self._snapshot, self._word, self._term, uses, texts)
        if not len(self._numbers()):  # a word that was too rare for senses first gets one for all its uses
            whole = AddedCluster(
                mean_direction(self._stored.uses.contexts), self._fresh_number(), (NO_CLUSTER,)
            )
            self._measure([self._add(whole)], self._tags())
        before, senses_before = self._tags(), self._senses().numbers
        clusters = (
            self._new_sense_clusters(examples) if number is None else self._clusters_in(examples, number)
        )
        added = tuple(range(len(senses_before), len(self._numbers())))
        sources = list(zip(examples.keys.tolist(), example_texts, clusters, strict=True))
        moved = {key: cluster for key, text, cluster in sources if text is None}
        self._edited.texts += dict.fromkeys(
            (text, cluster) for _, text, cluster in sources if text is not None
        )
        self._edited.corrections.fixed |= moved
        self._changes_tags = True
        self._measure(added, after := self._tags())
        what = _counted(len(clusters), "use" if moved else "example")
        number = self._record_move(what, number, name, clusters=added, added=added, uses=moved)
        followed = (after != before) & ~np.isin(self._stored.uses.keys, np.array(list(moved), np.uint64))
        self.notes.append(f"{_counted(int(followed.sum()), 'similar use')} followed.")
        return number

    def _compete(self, uses: WordUses) -> tuple[Bytes, Floats]:
        return self._edited.corrections.compete(uses, self._model.sense_vectors(self._id))

    def _seed(self, examples: WordUses, sources: Iterable[int]) -> AddedCluster:
        """Until an edit moves it, the cluster is in the sense that most of the examples have."""
        hosts = self._compete(examples)[0]
        host = np.bincount(hosts[hosts != NO_CLUSTER], minlength=1).argmax()
        centroid, sense = mean_direction(examples.contexts), int(self._numbers()[host])
        rates = self._model.tables["frequencies"] / self._model.tables["totals"][1]
        neighbours = collocations(examples, self._stored.uses, rates)
        return AddedCluster(centroid, sense, tuple(sources), neighbours=neighbours)

    def _new_sense_clusters(self, examples: WordUses) -> list[int]:
        """Add a cluster for a new sense, and return it for each example."""
        if len(self._numbers()) == MOST_CLUSTERS:
            raise UsageError(f"{self._word!r} has no room for another sense. Undo some corrections first.")
        seed = self._seed(examples, range(len(self._numbers())))
        return [self._add(grown(seed, self._stored.uses, *self._compete(self._stored.uses)))] * len(
            examples.keys
        )

    def _clusters_in(self, examples: WordUses, sense: int) -> list[int]:
        """Add a cluster for each group of like examples, and return each one's.

        When the word has no room for more, a group joins the sense's nearest cluster, and nothing follows it.
        """
        numbers, groups, clusters = self._senses().numbers, group_examples(examples.contexts), []
        targets, hosts = np.flatnonzero(numbers == sense), self._compete(examples)[0]
        for group in range(groups.max() + 1):
            left = numbers[hosts[(groups == group) & (hosts != NO_CLUSTER)]]
            sources = np.flatnonzero(np.isin(numbers, left) & (numbers != sense)).tolist()
            seed = self._seed(examples.where(groups == group), sources)
            nearest = int(targets[(self._vectors()[targets] @ seed.centroid).argmax()])
            is_full = len(self._numbers()) == MOST_CLUSTERS
            clusters.append(
                nearest if is_full else self._add(replace(seed, support=self._vectors()[nearest]))
            )
        return [clusters[group] for group in groups.tolist()]

    def undo(self, number: int | None = None) -> None:
        """Take back the edit with this number, or the last one."""
        history = self._edited.history
        numbers = [edit.number for edit in history]
        if not history:
            raise UsageError(f"{self._word!r} has no edit to undo.")
        if number is not None and number not in numbers:
            raise UsageError(
                f"{self._word!r} has no edit {number!r}. Choose from: {', '.join(map(str, numbers))}."
            )
        place = len(history) - 1 if number is None else numbers.index(number)
        edit = history[place]
        for later in reversed(history[place + 1 :]):
            if self._builds_on(later, edit):
                raise UsageError(f"Edit {later.number} builds on edit {edit.number}, so undo it first.")
        del history[place]
        self._forget(edit)
        self.notes.append(f"Undid edit {edit.number}: {edit.description}")

    def _builds_on(self, later: Edit, edit: Edit) -> bool:
        added, first = self._edited.corrections.added, len(self._model.sense_vectors(self._id))
        divided = {added[c - first].sources[0] for c in later.added if added[c - first].rival is not None}
        is_used = bool((divided | set(later.uses.values())) & set(edit.added))
        return is_used or (edit.is_new and edit.sense in (later.sense, later.absorbed))

    def _forget(self, edit: Edit) -> None:
        """Empty the clusters that an edit added. Those after them keep their numbers."""
        edited, corrections = self._edited, self._edited.corrections
        self._changes_tags |= bool(edit.added or edit.uses)
        gone, first = set(edit.added), len(self._model.sense_vectors(self._id))
        for cluster in gone:
            added = corrections.added[cluster - first]
            corrections.added[cluster - first] = AddedCluster(np.zeros_like(added.centroid), added.sense)
        while corrections.added and not corrections.added[-1].size:
            corrections.added.pop()
        edited.history[:] = [
            replace(other, clusters=tuple(c for c in other.clusters if c not in gone))
            for other in edited.history
        ]
        fixed = {key: c for key, c in corrections.fixed.items() if c not in gone and key not in edit.uses}
        corrections.fixed = fixed | {key: c for other in edited.history for key, c in other.uses.items()}
        edited.texts = [(text, cluster) for text, cluster in edited.texts if cluster not in gone]
        edited.anchors = {key: anchor for key, anchor in edited.anchors.items() if anchor[0] not in gone}
        if not edited.history and corrections:  # what is left served only the edits
            edited.corrections, self._changes_tags = Corrections(), True

    def save(self) -> None:
        draft, anchors = self._draft, self._edited.anchors
        if not self.notes:
            return
        if self._changes_tags:
            tags = self._tags()
            now = dict(zip(self._stored.uses.keys.tolist(), tags.tolist(), strict=True))
            self._edited.anchors = {
                key: own for key, own in anchors.items() if now.get(key, own[0]) == own[0]
            }
        store_edits(draft, self._edits)
        if self._changes_tags:
            before = self._corrections_before.compete(self._stored.uses, self._model.sense_vectors(self._id))[
                0
            ]
            retag(draft, self._term, self._stored, before, tags)
        anchor(draft, [self._term])
        highest = read_highest_numbers(draft.snapshot) | {term_key(self._term): self._highest_number}
        draft.set_note(HIGHEST_NUMBERS, highest)
