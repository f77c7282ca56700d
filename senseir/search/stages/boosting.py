"""Lifting the first hits by a field's number or date.

A hit gains by how many of the others its value exceeds. So the field needs no scale, and one huge count or
wrong date changes little.
"""

import numpy as np

from senseir.errors import UsageError
from senseir.filtering.sorting import sort_key, standings
from senseir.lexicon.occurrences import marks_of
from senseir.search.candidates import Candidates
from senseir.search.reader import Reader
from senseir.search.request import Request

BOOSTED = 1_000  # fixed, so that a short list is the start of a longer one


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    assert request.boost is not None
    remarks, orders, scores = [], [], []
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
        remarks.append(notes)
    lifted = candidates.reordered(orders, scores)
    return lifted.explained(f"lifted by its {request.boost.lstrip('+-')}", "boost").noted(remarks)
