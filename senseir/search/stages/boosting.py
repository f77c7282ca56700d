"""Lifting the first hits by a field's number or date.

A hit gains by how many of the others its value exceeds. So the field needs no scale, and one huge count or
wrong date changes little.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.errors import UsageError
from senseir.filtering.sorting import sort_key, standings
from senseir.lexicon.occurrences import marks_of
from senseir.search.candidates import Candidates, Trace
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part

BOOSTED = 1_000  # fixed, so that a short list is the start of a longer one


class _Gains(NamedTuple):
    """One query's first hits, as they came."""

    addresses: Longs
    passages: Longs | None  # if the hits are passages
    gains: Floats
    notes: list[str]


@dataclass(frozen=True)
class _Boosted(Trace):
    field: str
    gains: list[_Gains]

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        addresses, passages, gains, _ = self.gains[query]
        gain = float(gains[(addresses == address) & (passages is None or passages == passage)].sum())
        return [*earlier, Part(f"lifted by its {self.field}", gain, kind="boost")] if gain else earlier

    def notes(self, query: int) -> list[str]:
        return self.gains[query].notes


def depth(request: Request) -> int:
    return max(request.k, BOOSTED) if request.k else 0


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    assert request.boost is not None
    gains, orders, scores = [], [], []
    for query in range(len(candidates)):
        rows, notes = candidates.rows(query), list[str]()
        addresses, own = candidates.addresses[rows], candidates.scores[rows].copy()
        first = addresses[:BOOSTED]
        marks = marks_of(reader.snapshot, first)
        key = sort_key(reader.fields, request.boost, marks, "Such a value lifts nothing.", notes)
        if key.field.kind == "text" and reader.fields.resolve(key.field.name):
            fault = f"boost takes a field of numbers or dates, and {key.field.name} holds text."
            if not reader.fields.is_filtered:
                raise UsageError(fault)
            notes.append(fault)  # the filter may have left out every number
        strength = request.boost_weight * (key.field.kind != "text")
        gained = (strength * standings(key, first) * np.abs(own[:BOOSTED])).astype(np.float32)
        own[:BOOSTED] += gained
        orders.append(np.append((-own[:BOOSTED]).argsort(kind="stable"), np.arange(len(first), len(own))))
        scores.append(own[orders[-1]])
        passages = candidates.passages if request.options.unit == "passage" else None
        gains.append(_Gains(first, None if passages is None else passages[rows][:BOOSTED], gained, notes))
    return candidates.reordered(orders, scores, _Boosted(request.boost.lstrip("+-"), gains))
