"""A word's edits in the order that they were made. Replaying them gives its senses, so any can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from senseir.arrays import Longs, UInt16s


@dataclass(frozen=True, kw_only=True)
class Edit:
    """One change to a word's senses. It gives `sense` a name, another sense, or some clusters."""

    number: int
    description: str
    sense: int
    name: str | None = None  # "" takes a name away
    absorbed: int | None = None
    is_new: bool = False  # the sense did not exist before
    clusters: tuple[int, ...] = ()
    added: tuple[int, ...] = ()  # the clusters that were made for it
    uses: dict[int, int] = field(default_factory=dict)  # the cluster of each use that was moved, by key


class EditedSenses:
    """A word's senses after its edits, given each cluster's own number and the names from the build."""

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
        return [sense, *(number for number, kept in self._merged.items() if kept == sense)]

    def current(self, number: int) -> int:
        """Return the sense that a number stands for after merges."""
        return self._merged.get(number, number)

    def name(self, sense: int) -> str | None:
        return next(filter(None, map(self.names.get, self._parts(sense))), None)
