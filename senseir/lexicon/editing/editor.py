"""Naming, merging, splitting and correcting a word's senses. None of it needs a rebuild."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from senseir.errors import UsageError
from senseir.formats.records.columns import fold_name
from senseir.indexing.correction.anchoring import anchor, store_edits
from senseir.indexing.correction.retagging import retag
from senseir.indexing.draft import Draft
from senseir.lexicon.editing.clusters import WordClusters
from senseir.lexicon.editing.examples import find_examples
from senseir.lexicon.inventory import Inventory, pinned
from senseir.senses.correction.history import Edit, EditedSenses
from senseir.senses.correction.teaching import bisect
from senseir.storage.corrections import corrections_json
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
        self._draft, self._word, snapshot = draft, word, draft.snapshot
        word_id = Inventory(snapshot).word_id(word)
        if snapshot.model is None or word_id < 0 or snapshot.model.plain.tables["is_stop"][word_id]:
            raise UsageError(
                f"{word!r} has no senses in this index, and none can be made for a word that the sense model "
                "does not know. To give it some, build the index with --labelled."
            )
        self._term, self._given_names = (
            snapshot.model.lookup.string(word_id),
            snapshot.model.plain.names.of(word_id),
        )
        self._edits = read_edits(snapshot)
        self._edited = self._edits.setdefault(self._term, EditedWord())
        self._corrections_before = deepcopy(self._edited.corrections)
        self._clusters = WordClusters(snapshot, word_id, self._edited.corrections)
        retired = read_highest_numbers(snapshot).get(term_key(self._term), 0)
        self._highest_number = int(self._clusters.numbers().max(initial=retired))
        self.notes: list[str] = []  # what each edit did

    def _senses(self) -> EditedSenses:
        return EditedSenses(self._clusters.numbers(), self._given_names, self._edited.history)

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
        self._edited.history.append(edit := Edit(number=number, description=description, **change))
        self._edited.corrections.fixed |= edit.uses
        self.notes.append(description)

    def _record_move(self, what: str, sense: int | None, name: str, **change: Any) -> int:
        """Give some clusters to a sense, or to a new one for None. Return its number."""
        number = self._fresh_number() if sense is None else sense
        target = f"a new sense, #{number}{f' {name!r}' * bool(name)}" if sense is None else f"#{number}"
        self._record(
            f"Moved {what} to {target}.", sense=number, is_new=sense is None, name=name or None, **change
        )
        return number

    def rename(self, sense: int | str, name: str) -> None:
        """An empty name takes the name away."""
        number = self._number(sense)
        name = self._checked_name(name, number)
        description = f"Named #{number} {name!r}." if name else f"Took the name of #{number} away."
        self._record(description, sense=number, name=name)

    def merge(self, kept: int | str, absorbed: int | str) -> None:
        """Afterwards both numbers and both names pin the merged sense."""
        first, second = self._number(kept), self._number(absorbed)
        if first == second:
            raise UsageError(f"{kept!r} and {absorbed!r} are the same sense of {self._word!r}. Give two.")
        self._record(f"Merged #{second} into #{first}.", sense=first, absorbed=second)

    def move_clusters(self, clusters: Iterable[int] | int, sense: int | str | None, name: str = "") -> int:
        """Move fine clusters to a sense, or to a new one for None. Return its number."""
        numbers, listed = (
            self._senses().numbers,
            list(clusters) if isinstance(clusters, Iterable) else [clusters],
        )
        known = set(np.flatnonzero(self._clusters.sizes()).tolist())
        if not listed or not all(isinstance(cluster, Integral) and cluster in known for cluster in listed):
            raise UsageError(
                f"{self._word!r} has {_counted(len(known), 'cluster')}, numbered from 0, so {listed!r:.60} "
                "cannot be moved. `senseir senses WORD --clusters` lists them."
            )
        number = None if sense is None else self._number(sense)
        if not (moved := tuple(sorted({int(c) for c in listed if numbers[c] != number}))):
            raise UsageError(f"That is in {self._word}#{number} already.")
        name = self._checked_name(name, number)
        return self._record_move(_counted(len(moved), "cluster"), number, name, clusters=moved)

    def split(self, sense: int | str, name: str = "") -> int:
        """Divide a sense where its uses differ most. The smaller part is a new sense: return its number."""
        number, name, sizes = self._number(sense), self._checked_name(name, None), self._clusters.sizes()
        own, what = np.flatnonzero((self._senses().numbers == number) & (sizes > 0)), f"part of #{number}"
        if len(own) > 1 and (part := own[bisect(self._clusters.vectors()[own], sizes[own])].tolist()):
            return self._record_move(what, None, name, clusters=tuple(part))
        if not (len(own) and (division := self._clusters.divide(int(own[sizes[own].argmax()])))):
            raise UsageError(f"{self._word}#{number} has too few different uses to be split.")
        added, keys = division
        fixed = {key: added for key in keys if key in self._edited.corrections.fixed}
        return self._record_move(what, None, name, clusters=(added,), added=(added,), uses=fixed)

    def move_uses(
        self, uses: Iterable[Any], sense: int | str | None, name: str = "", texts: Iterable[str] = ()
    ) -> int:
        """Move uses to a sense, or to a new one for None, and return its number. Similar uses follow.

        `texts` are examples from outside the collection.
        """
        number, clusters = None if sense is None else self._number(sense), self._clusters
        name = self._checked_name(name, number)
        examples, sources = find_examples(self._draft.snapshot, self._word, self._term, uses, texts)
        if number is None and clusters.is_full:
            raise UsageError(f"{self._word!r} has no room for another sense. Undo some corrections first.")
        if not len(clusters):
            clusters.add_for_all(self._fresh_number())
        before, first = clusters.tags(), len(clusters)
        if number is None:
            taught = [clusters.add_for_new_sense(examples)] * len(sources)
        else:
            taught = clusters.add_for_move(examples, self._senses().numbers, number)
        rows, added = (
            list(zip(examples.keys.tolist(), sources, taught, strict=True)),
            tuple(range(first, len(clusters))),
        )
        moved = {key: cluster for key, text, cluster in rows if text is None}
        self._edited.texts += dict.fromkeys((text, cluster) for _, text, cluster in rows if text is not None)
        what = _counted(len(rows), "use" if moved else "example")
        number = self._record_move(what, number, name, clusters=added, added=added, uses=moved)
        is_other = ~np.isin(clusters.stored.uses.keys, np.array(list(moved), np.uint64))
        followed = int(np.count_nonzero(is_other & (clusters.tags() != before)))
        self.notes.append(f"{_counted(followed, 'similar use')} followed.")
        return number

    def undo(self, number: int | None = None) -> None:
        """Take back the edit with this number, or the last one."""
        history = self._edited.history
        if not (numbers := [edit.number for edit in history]):
            raise UsageError(f"{self._word!r} has no edit to undo.")
        if number is not None and number not in numbers:
            raise UsageError(
                f"{self._word!r} has no edit {number!r}. Choose from: {', '.join(map(str, numbers))}."
            )
        place = len(history) - 1 if number is None else numbers.index(number)
        edit = history[place]
        for later in reversed(history[place + 1 :]):
            needs = self._clusters.divided_by(later.added) | set(later.uses.values())
            if needs & set(edit.added) or (edit.is_new and edit.sense in (later.sense, later.absorbed)):
                raise UsageError(f"Edit {later.number} builds on edit {edit.number}, so undo it first.")
        del history[place]
        self._forget(edit)
        self.notes.append(f"Undid edit {edit.number}: {edit.description}")

    def _forget(self, edit: Edit) -> None:
        edited, corrections, gone = self._edited, self._edited.corrections, set(edit.added)
        self._clusters.remove(gone)
        edited.history[:] = [
            replace(
                other,
                clusters=tuple(cluster for cluster in other.clusters if cluster not in gone),
                uses={key: cluster for key, cluster in other.uses.items() if cluster not in gone},
            )
            for other in edited.history
        ]
        fixed = {key: c for key, c in corrections.fixed.items() if c not in gone and key not in edit.uses}
        corrections.fixed = fixed | {key: c for other in edited.history for key, c in other.uses.items()}
        edited.texts = [(text, cluster) for text, cluster in edited.texts if cluster not in gone]
        edited.anchors = {key: own for key, own in edited.anchors.items() if own[0] not in gone}
        if not edited.history:  # what is left served only the edits
            corrections.added, corrections.fixed, edited.texts, edited.anchors = [], {}, [], {}

    def save(self) -> None:
        if not self.notes:
            return
        draft, edited, clusters = self._draft, self._edited, self._clusters
        if corrections_json({0: edited.corrections}) != corrections_json({0: self._corrections_before}):
            tags = clusters.tags()
            retag(draft, self._term, clusters.stored, clusters.tags(self._corrections_before), tags)
            now = dict(zip(clusters.stored.uses.keys.tolist(), tags.tolist(), strict=True))
            edited.anchors = {
                key: own for key, own in edited.anchors.items() if now.get(key, own[0]) == own[0]
            }
        store_edits(draft, self._edits)
        anchor(draft, [self._term])
        highest = read_highest_numbers(draft.snapshot) | {term_key(self._term): self._highest_number}
        draft.set_metadata(HIGHEST_NUMBERS, highest)
