"""Which documents a filter deletes. A search tolerates a misspelt name or value, but a deletion must not."""

import numpy as np

from senseir.errors import UsageError
from senseir.filtering.advice import filter_notes
from senseir.filtering.conditions import Filter
from senseir.filtering.field import PERIODS
from senseir.filtering.fields import Fields
from senseir.filtering.tree import Node, conditions_in, negates, steps_of
from senseir.indexing.arguments import Ids, as_ids
from senseir.storage.snapshot import Snapshot


def ids_to_delete(snapshot: Snapshot, ids: Ids | None, filter: Filter | None, notes: list[str]) -> list[str]:
    """Return the ids that pass, among those given if any are. A filter that looks mistaken is refused."""
    if filter is None:
        if ids is None:
            raise UsageError("Give the ids of the documents to delete, or a filter.")
        return as_ids(ids)
    if not (steps := steps_of(filter)):
        raise UsageError("The filter is empty, so every document passes it. Nothing was deleted.")
    fields = Fields(snapshot)
    passing = fields.under(filter if ids is None else {"$and": [filter, {"id": as_ids(ids)}]})
    found = [
        name
        for live, marked in zip(snapshot.segments, passing.visible, strict=True)
        for name in live.segment.ids.strings(np.flatnonzero(marked))
    ]
    if not found:
        notes += filter_notes(passing)
    elif reason := _refusal(fields, passing, steps, len(found)):
        raise UsageError(f"{reason} Nothing was deleted.")
    return found


def _refusal(fields: Fields, passing: Fields, steps: tuple[Node, ...], count: int) -> str | None:
    for name, condition in conditions_in(steps):
        dated, _, period = name.rpartition(".")
        if not (name == "id" or fields.has(name) or (period in PERIODS and fields.has(dated))):
            return fields.unknown(name)
        if negates(steps) and any(not (part.values or part.others) for part in condition.parts()):
            return f"The filter on {name} has an empty list, which spares no document."
    if passing.inexact:
        name, text = passing.inexact[0]
        return f"No document has exactly {text!r} as its {name}. Give the value as it is stored, or a range."
    if count == fields.snapshot.document_count and negates(steps):
        return (
            "Every document passes the filter, so what it excludes may be misspelt. To delete all, give ids."
        )
    return None
