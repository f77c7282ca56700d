"""The editor of one word's senses. No edit needs a rebuild."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from operator import index as as_integer
from typing import Any, NamedTuple

import numpy as np
import orjson

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.formats.records.columns import fold_name
from senseir.indexing.draft import Draft
from senseir.indexing.supervision.retagging import retaggings, store_edits
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.lexicon.concordance import Concordance
from senseir.lexicon.editing.descriptions import counted, describe_edits
from senseir.lexicon.editing.examples import checked_example, find_uses, listed
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.matches import Matches
from senseir.senses.labelled.edited_model import with_edits
from senseir.senses.labelled.edits import Edit, EditedSenses, EditedWord
from senseir.senses.labelled.following import bisect, context_vectors
from senseir.senses.labelled.lessons import Lesson
from senseir.senses.numbering import TOPIC_PIN, senses_named
from senseir.senses.settings import MOST_CLUSTERS
from senseir.storage.sense_edits import (
    HIGHEST_NUMBER,
    HIGHEST_NUMBERS,
    edit_key,
    read_highest_numbers,
    term_key,
)
from senseir.storage.snapshot import Snapshot

_LONGEST_NAME = 100

Sense = int | str
"""A sense's number or name."""


class Preview(NamedTuple):
    """The uses whose sense some edits would change, with the senses that they have now."""

    named: Concordance
    followers: Concordance
    notes: list[str]


def _shared_names(senses: EditedSenses) -> set[str]:
    """Return the names that would pin more than one sense."""
    names = filter(None, senses.names.values())
    pins = {(fold_name(name), sense) for name in names for sense in senses_named(senses, name)}
    return {name for name, count in Counter(name for name, _ in pins).items() if count > 1}


class SenseEditor:
    """Edits one word in memory; `save` stores the result. `find_matches` takes a query and its filter."""

    def __init__(self, snapshot: Snapshot, word: str, find_matches: Callable[[str, Any], Matches]) -> None:
        self._snapshot, self._word, self._find_matches = snapshot, word, find_matches
        self._inventory = Inventory(snapshot)
        self._id = self._inventory.word_id(word)
        if snapshot.model is None or self._id < 0 or snapshot.model.plain.tables["is_stop"][self._id]:
            raise UsageError(
                f"{word!r} has no senses in this index, and none can be made for a word that the sense model "
                "does not know. To give it some, build the index with --labelled."
            )
        self._model, self._term = snapshot.model, snapshot.model.lookup.string(self._id)
        self._edited = self._original = snapshot.model.edited.get(self._id, EditedWord())
        highest = read_highest_numbers(snapshot)
        self._trained = self._model.plain.cluster_senses[self._model.plain.clusters_of(self._id)].tolist()
        self._highest_sense: int = max([highest.get(term_key(self._term), 0), *self._trained])
        self.highest_edit = highest.get(edit_key(self._term), 0)  # undone edits count too
        self.generation = snapshot.manifest.generation
        self.notes: list[str] = []  # what each edit did

    @property
    def last_edit(self) -> int:
        """The number of the latest edit that has not been undone, or 0."""
        return max((edit.number for edit in self._edited.history), default=0)

    @cached_property
    def _stored(self) -> StoredUses:
        """Every use of the word. They are read only for an edit that changes how it is tagged."""
        return StoredUses(self._snapshot, self._id)

    def _senses(self) -> EditedSenses:
        return self._edited.senses(self._model.plain, self._id)

    def _number(self, sense: Sense) -> int:
        senses = self._senses()
        found = senses_named(senses, str(sense).removeprefix("#"))
        if not len(senses.numbers):
            raise UsageError(f"{self._word!r} has no senses in this index. Make one from examples first.")
        if len(found) != 1:
            choices = found or np.unique(senses.numbers)
            known = [f"{n} ({name})" if (name := senses.name(n)) else str(n) for n in choices]
            fault = f"several senses named {sense!r}" if found else f"no sense {sense!r}"
            raise UsageError(f"{self._word!r} has {fault}. Choose from: {', '.join(known)}.")
        return found[0]

    def _fresh_number(self) -> int:
        if self._highest_sense == HIGHEST_NUMBER:
            raise UsageError(
                f"{self._word!r} has used all {HIGHEST_NUMBER:,} sense numbers. Build a new index."
            )
        self._highest_sense += 1
        return self._highest_sense

    def _checked_name(self, name: str, sense: int | None) -> str:
        if not isinstance(name, str):
            raise UsageError(f"A name must be a string, not {type(name).__name__}.")
        name = " ".join(name.split())
        key = fold_name(name)
        if name and (not key or key.isdecimal() or len(name) > _LONGEST_NAME or not name.isprintable()):
            raise UsageError(
                f"A sense's name needs a letter, and at most {_LONGEST_NAME} printable characters."
            )
        if name and (others := [other for other in senses_named(self._senses(), name) if other != sense]):
            raise UsageError(
                f"{self._word}#{others[0]} is already named {name!r}. Merge the two, or use another name."
            )
        return name

    def _target(self, sense: Sense | None, name: str) -> Edit:
        """Return an edit that moves nothing yet, with this sense as its target, or a new sense for None."""
        number = None if sense is None else self._number(sense)
        name = self._checked_name(name, number)
        if not len(self._senses().numbers):  # the word had no senses, so its other uses become the first
            rest = self._stored.cluster_of(self._stored.offsets >= 0, self._fresh_number())
            self._edited = EditedWord(kept=Edit(added={0: rest}))
        return Edit(sense=number or self._fresh_number(), is_new=number is None, name=name or None)

    def _describe(self, edit: Edit) -> str:
        return describe_edits(self._snapshot, self._inventory, self._id, [edit])[0].description

    def _record(self, edit: Edit) -> int:
        self.highest_edit += 1
        edit = replace(edit, number=self.highest_edit)
        self._edited = self._edited.followed_by(edit)
        self.notes.append(self._describe(edit))
        return edit.sense

    def rename(self, sense: Sense, name: str) -> None:
        """Name a sense. An empty name removes its name."""
        number = self._number(sense)
        self._record(Edit(sense=number, name=self._checked_name(name, number), is_rename=True))

    def merge(self, kept: Sense, absorbed: Sense) -> None:
        """Merge two senses. Afterwards both numbers and both names pin the merged sense."""
        first, second = self._number(kept), self._number(absorbed)
        if first == second:
            raise UsageError(f"{kept!r} and {absorbed!r} are the same sense of {self._word!r}. Give two.")
        self._record(Edit(sense=first, absorbed=second))

    def move_clusters(self, clusters: Iterable[int] | int, sense: Sense | None, name: str = "") -> int:
        """Move fine clusters to a sense, or to a new one for None. Return its number."""
        numbers, given = self._senses().numbers, listed(clusters)
        known = {*range(len(self._trained)), *self._edited.added()}
        wanted = {as_integer(cluster) if hasattr(cluster, "__index__") else -1 for cluster in given}
        if not (wanted and wanted <= known):
            raise UsageError(
                f"{self._word!r} has {counted(len(known), 'cluster')}, numbered from 0, so {given!r:.60} "
                "cannot be moved. `senseir senses WORD --clusters` lists them."
            )
        edit = self._target(sense, name)
        if not (moved := tuple(cluster for cluster in sorted(wanted) if numbers[cluster] != edit.sense)):
            raise UsageError(f"That is in {self._word}#{edit.sense} already.")
        return self._record(replace(edit, clusters=moved))

    def promote(self, topic: str, name: str = "") -> int:
        """Make a topic, such as "1.2", a sense of its own. Return its number."""
        pin, numbers = str(topic).rpartition("#")[2], self._inventory.sense_numbers(self._id)
        marked = self._inventory.pinned_clusters(self._id, pin)
        if not (TOPIC_PIN.fullmatch(pin) and marked.any()):
            raise UsageError(f"{self._word!r} has no topic {topic!r}. {self._inventory.choices(self._id)}")
        if marked[numbers == numbers[marked][0]].all():
            raise UsageError(f"{self._word}#{pin} is all of sense {numbers[marked][0]} already. Rename that.")
        return self.move_clusters(np.flatnonzero(marked).tolist(), None, name)

    def split(self, sense: Sense, name: str = "") -> int:
        """Divide a sense where its uses differ most. The smaller part is a new sense: return its number."""
        number, model = self._number(sense), with_edits(self._model.plain, {self._id: self._edited})
        sizes, vectors = model.cluster_sizes[model.clusters_of(self._id)], model.sense_vectors(self._id)
        own = np.flatnonzero((self._senses().numbers == number) & (sizes > 0))
        if len(own) > 1 and (part := own[bisect(vectors[own], sizes[own])].tolist()):
            return self._record(replace(self._target(None, name), divided=number, clusters=tuple(part)))
        stored = self._stored
        rows, marked = np.flatnonzero(stored.senses(self._edited) == number), stored.offsets < 0
        if len(rows := rows[stored.uses.keys[rows].argsort()]) > 1:
            contexts = context_vectors(model, stored.uses.windows[rows])
            marked[rows] = bisect(contexts, np.ones(len(rows), np.float32))
        if not marked.any():
            raise UsageError(f"{self._word}#{number} has too few different uses to be split.")
        edit = replace(self._target(None, name), divided=number)
        return self._teach(edit, marked, follow=True)

    def move_uses(
        self,
        uses: Iterable[Any],
        sense: Sense | None,
        name: str = "",
        texts: Iterable[str] = (),
        *,
        follow: bool = False,
    ) -> int:
        """Move uses to a sense, or to a new one for None, and return its number.

        If `uses` is a whole concordance, its query is stored and also applies to later documents. `texts` are
        example sentences. With those, or with `follow`, similar uses move too.
        """
        texts = tuple(checked_example(self._stored, self._word, text) for text in listed(texts))
        if isinstance(uses, Concordance) and uses.query is not None:
            query, conditions = _storable(uses)
            marked = self._stored.inside(*self._find_matches(query, conditions))
            if not marked.any():
                raise UsageError(
                    f"No match of {query!r:.100} holds {self._word!r}. Put the word in the query, in a "
                    f"phrase in double quotes or as +{self._word}. Join several phrases with OR."
                )
        else:
            query, conditions, marked = None, None, find_uses(self._stored, self._word, uses)
        if not (marked.any() or texts):
            raise UsageError(f"Give at least one use of {self._word!r}, or a sentence with it.")
        edit = replace(self._target(sense, name), texts=texts, query=query, filter=conditions)
        return self._teach(edit, marked, follow or bool(texts))

    def create(self, name: str, uses: Iterable[Any], texts: Iterable[str], follow: bool | None = None) -> int:
        """Make a sense. By default similar uses move with given examples, but not with a query's matches."""
        follow = not isinstance(uses, Concordance) if follow is None else follow
        return self.move_uses(uses, None, name, texts, follow=follow)

    def _cluster_for(self, sense: int, follow: bool) -> int:
        """Return the number of the added cluster for a move. Plain moves to one sense share a cluster."""
        history, added = self._edited.history, self._edited.added()
        taken = {n for edit in history for n in (*edit.clusters, *edit.lesson.targets)}
        moves = (edit.added for edit in history)
        shared = [n for own in moves for n in own.keys() - taken if own[n].sense == sense]
        free = sorted(set(range(len(self._trained), MOST_CLUSTERS)) - added.keys())
        if not (choices := free if follow else shared + free):
            raise UsageError(f"{self._word!r} has no room for another cluster. Undo some edits first.")
        return choices[0]

    def _teach(self, edit: Edit, marked: Bools, follow: bool) -> int:
        """Record an edit that labels the marked uses, and with `follow` trains a discriminator on them."""
        stored, cluster = self._stored, self._cluster_for(edit.sense, follow)
        # Only uses of the divided sense may follow a split, and only uses of other senses may follow a move.
        numbers = self._senses().numbers
        offered = numbers == edit.divided if edit.divided else numbers != edit.sense
        is_limited = follow and (edit.divided or not edit.is_new)
        sources = tuple(np.flatnonzero(offered).tolist()) if is_limited else None
        lesson = Lesson(stored.labels(marked, cluster), sources=sources)
        added = {cluster: stored.cluster_of(marked, edit.sense)}
        edit = replace(edit, lesson=lesson, named=int(marked.sum()), added=added)
        before = stored.senses(self._edited)
        self._record(stored.learn(self._edited, edit, follow))
        changed = stored.senses(self._edited) != before
        if edit.query is not None:
            moved = changed[marked].sum()
            self.notes.append(f"They hold {counted(edit.named, 'use')}, of which {moved:,} moved.")
        if follow:
            self.notes.append(f"{counted(int(changed[~marked].sum()), 'similar use')} followed.")
        return edit.sense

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
        edit, rest = history[place], self._edited.without(history[place])
        gone = edit.added.keys() - rest.added().keys()
        for later in reversed(history[place + 1 :]):
            needs_sense = edit.is_new and edit.sense in (later.sense, later.absorbed, later.divided)
            if needs_sense or gone & later.lesson.clusters():
                raise UsageError(f"Edit {later.number} builds on edit {edit.number}, so undo it first.")
        if shared := _shared_names(rest.senses(self._model.plain, self._id)) - _shared_names(self._senses()):
            blamed = [later for later in rest.history if fold_name(later.name or "") in shared][-1:]
            remedy = "".join(f" Undo edit {later.number} first, or rename that sense." for later in blamed)
            raise UsageError(
                f"Undoing edit {edit.number} would leave two senses named {min(shared)!r}.{remedy}"
            )
        self._edited = rest
        self.notes.append(f"Undid edit {edit.number}: {self._describe(edit)}")

    def preview(self) -> Preview:
        """Return what the edits so far would change."""
        stored, history = self._stored, self._edited.history
        changed = stored.senses(self._edited) != stored.senses(self._original)
        if not len(self._original.senses(self._model.plain, self._id).numbers):
            changed &= stored.tags(self._edited) != 0  # a rare word's other uses only get their first sense
        stored_edits = {edit.number for edit in self._original.history}
        unguided = (
            e if e.number in stored_edits else replace(e, lesson=Lesson(e.lesson.labels)) for e in history
        )
        follows = stored.senses(self._edited) != stored.senses(replace(self._edited, history=tuple(unguided)))
        matches = Matches(stored.addresses, stored.positions, stored.positions + 1)
        named, followers = (
            Concordance(self._snapshot, self._inventory, matches.where(changed & marks), [], [])
            for marks in (~follows, follows)
        )
        return Preview(named, followers, self.notes)

    def save(self, draft: Draft) -> None:
        """Write the edits into a draft, which must still have the snapshot that the editor began with."""
        if not self.notes:
            return
        if self._edited.lessons() != self._original.lessons():
            stored = self._stored
            draft.retag(retaggings(stored, stored.tags(self._original), stored.tags(self._edited)))
        store_edits(draft, self._model.edited | {self._id: self._edited})
        highest = {term_key(self._term): self._highest_sense, edit_key(self._term): self.highest_edit}
        draft.set_metadata(HIGHEST_NUMBERS, read_highest_numbers(self._snapshot) | highest)


def _storable(concordance: Concordance) -> tuple[str, Any]:
    """Return its query and filter as they are stored: with lists for collections, and text for dates."""

    def plain(value: Any) -> Any:
        if isinstance(value, Iterable):
            return dict(value) if isinstance(value, Mapping) else list(value)
        return value.item() if isinstance(value, np.number | np.bool_) else str(value)

    try:
        query, conditions = orjson.loads(orjson.dumps([concordance.query, concordance.filter], default=plain))
    except TypeError as error:
        raise UsageError(f"That query or its filter cannot be stored with the index: {error}.") from error
    return query, conditions or None
