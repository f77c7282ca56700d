"""A word's edits in the order that they were made.

Its senses and its tags come from replaying them over the trained model, so undoing an edit is removing it.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInt16s
from senseir.senses.labelled.lessons import UNLABELLED, Lesson, UseTable, apply_lessons, look_up
from senseir.senses.model import SenseModel


class AddedCluster(NamedTuple):
    """A cluster that an edit adds for the uses that it moves. It is numbered after the trained ones."""

    sense: int
    vector: Floats  # the direction of those uses' contexts
    size: float  # how many there were


@dataclass(frozen=True, eq=False, kw_only=True)
class Edit:
    """One change to a word's senses. It gives `sense` a name, another sense, some clusters or some uses."""

    number: int = 0
    sense: int = 0
    is_new: bool = False  # the sense did not exist before
    is_rename: bool = False  # it only sets a name
    name: str | None = None  # "" takes a name away
    absorbed: int | None = None  # the sense that was merged into it
    divided: int | None = None  # the sense that it was split from
    clusters: tuple[int, ...] = ()
    lesson: Lesson = field(default_factory=Lesson)
    added: Mapping[int, AddedCluster] = field(default_factory=dict)  # by number; edits may share one
    named: int = 0  # how many uses it labelled when it was made
    texts: tuple[str, ...] = ()  # examples from outside the collection
    query: str | None = None  # its matches are labelled, also in documents that are added later
    filter: Any = None  # of the query
    stamp: int = 0  # a hash of what the lesson teaches, for the model's checksum

    def without_clusters(self, gone: Container[int]) -> "Edit":
        """Return the edit without these clusters, whose numbers a later edit may use for others."""
        lesson, sources = self.lesson, self.lesson.sources or ()
        if any(cluster in gone for cluster in sources):
            lesson = replace(lesson, sources=tuple(cluster for cluster in sources if cluster not in gone))
        return replace(self, clusters=tuple(n for n in self.clusters if n not in gone), lesson=lesson)


@dataclass(frozen=True)
class EditedWord:
    """One word's edits. If the model has no clusters for it, all its uses start in the added cluster 0."""

    history: tuple[Edit, ...] = ()
    # Retraining sets these two, so that earlier edits still apply to the senses that they were made for.
    numbers: tuple[int, ...] = ()  # the senses of the trained clusters, overriding the model's
    kept: Edit = field(default_factory=Edit)  # the old clusters that the model lacks, and their uses

    def followed_by(self, edit: Edit) -> "EditedWord":
        return replace(self, history=(*self.history, edit))

    def without(self, undone: Edit) -> "EditedWord":
        """Return the word as if an edit had never been made. With none left, it is as it was trained."""
        rest = replace(self, history=tuple(edit for edit in self.history if edit is not undone))
        gone = undone.added.keys() - rest.added().keys()
        history = [edit.without_clusters(gone) for edit in rest.history]
        return replace(rest, history=tuple(history)) if history else EditedWord()

    def lessons(self) -> list[Lesson]:
        """Return the lessons that change how the word is tagged. Most kinds of edit have none."""
        return [edit.lesson for edit in (self.kept, *self.history) if edit.added or edit.lesson.clusters()]

    def added(self) -> dict[int, list[AddedCluster]]:
        """Return, by added cluster, what each edit put in it. Undo can leave gaps among the numbers."""
        parts: dict[int, list[AddedCluster]] = {}
        for edit in (self.kept, *self.history):
            for number, cluster in edit.added.items():
                parts.setdefault(number, []).append(cluster)
        return parts

    def first_numbers(self, model: SenseModel, word: int) -> Longs:
        """Return each cluster's sense before any edit. An unused cluster number gets that of cluster 0."""
        own, added = self.numbers or model.cluster_senses[model.clusters_of(word)].tolist(), self.added()
        known = dict(enumerate(own)) | {number: parts[0].sense for number, parts in added.items()}
        return np.array([known.get(n, known[0]) for n in range(max(known, default=-1) + 1)], np.int64)

    def senses(self, model: SenseModel, word: int) -> "EditedSenses":
        """Return the senses after all edits. `model` is the model as it was trained."""
        numbers, given = self.first_numbers(model, word), model.names.of(word)
        # A thesaurus names the model's senses, which retraining may have numbered otherwise.
        pairs = zip(self.numbers, model.cluster_senses[model.clusters_of(word)].tolist(), strict=False)
        carried = {number: given[own] for number, own in reversed(list(pairs)) if own in given}
        return EditedSenses(numbers, carried | given, self.history)

    def tags(self, model: SenseModel, word: int, uses: UseTable, trained: Bytes) -> Bytes:
        """Return the cluster of each use, given the one that the trained model gives it."""
        rows = model.clusters_of(word)
        clusters = np.zeros_like(trained) if rows.start == rows.stop and self.kept.added else trained
        settled = look_up(model.labelled.lessons.get(word, Lesson()).labels, uses) != UNLABELLED
        clusters = apply_lessons([self.kept.lesson], uses, clusters, settled)
        # The kept uses were not labelled by a person, so they may still follow an edit.
        lessons = [own for own in self.lessons() if own is not self.kept.lesson]
        return apply_lessons(lessons, uses, clusters, settled)


class EditedSenses:
    """A word's senses after its edits. `numbers` has each cluster's sense before any edit."""

    def __init__(self, numbers: UInt16s | Longs, names: Mapping[int, str], history: Iterable[Edit]) -> None:
        self.numbers: Longs = numbers.astype(np.int64)  # by cluster
        self.names = dict(names)  # also of senses that were merged into another
        self._merged: dict[int, int] = {}
        for edit in history:
            self._apply(edit)

    def _apply(self, edit: Edit) -> None:
        sense = self.current(edit.sense)
        if edit.absorbed is not None and (absorbed := self.current(edit.absorbed)) != sense:
            self.numbers[self.numbers == absorbed] = sense
            self._merged |= dict.fromkeys(self._parts(absorbed), sense)
        self.numbers[list(edit.clusters)] = sense
        if edit.name is not None:
            self.names |= dict.fromkeys([sense] if edit.name else self._parts(sense), edit.name)

    def _parts(self, sense: int) -> list[int]:
        """Return a sense's number, and those of the senses that were merged into it."""
        return [sense, *(number for number, kept in self._merged.items() if kept == sense)]

    def current(self, number: int) -> int:
        """Return the sense that a number stands for after merges."""
        return self._merged.get(number, number)

    def name(self, sense: int) -> str | None:
        return next(filter(None, map(self.names.get, self._parts(sense))), None)
