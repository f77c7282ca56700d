"""Putting documents in the order of a field.

Each segment's documents are sorted once and kept. A search then only picks out its matches, and merges the
first few of each segment.
"""

from collections.abc import Callable
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import UsageError
from senseir.filtering.field import Field, Kind
from senseir.filtering.fields import Fields
from senseir.filtering.typed_column import NOTHING, TypedColumn, fold_value, instant_of
from senseir.formats.values import Spelling
from senseir.storage.segment.addresses import address_of


class _Order(NamedTuple):
    documents: Longs  # those with a value, in order
    ranks: Longs  # of their values
    key: Callable[[int], Any]  # takes a rank to something that compares across segments
    others: Bools  # by document: it has no value


def first_in_order(fields: Fields, sort: str, masks: list[Bools], k: int, notes: list[str]) -> Longs:
    """Return the addresses of the first k marked documents by a field, such as "year", or "-year" descending.

    Numbers and dates are compared as such, and text without its case and accents. A list counts as its first
    item in that order. Documents with no readable value come last, and ties keep the index's order.
    """
    if not isinstance(sort, str) or not sort.strip("+- "):
        raise UsageError(f"sort takes a field's name, with a - in front for descending order, not {sort!r}.")
    sort = sort.strip()
    has_sign = sort.startswith(("-", "+")) and sort not in fields.names
    field, descending = fields.field(sort[has_sign:]), has_sign and sort[0] == "-"
    field.note_unreadable(masks, "Such a value sorts last.", notes)
    fields.note_undated(field.name, masks, "Such a value sorts last.", notes)
    if field.kind == "text":
        return _first(field, Spelling(), descending, masks, k)
    found: list[Longs] = field.in_any_spelling(lambda s: [_first(field, s, descending, masks, k)], "sort by")
    return found[0]


def _first(field: Field, spelling: Spelling, descending: bool, masks: list[Bools], k: int) -> Longs:
    orders = [
        _order(column, len(mask), field.kind, spelling, descending)
        for column, mask in zip(field.columns, masks, strict=True)
    ]
    keyed: list[tuple[Any, int]] = []
    for segment, (order, mask) in enumerate(zip(orders, masks, strict=True)):
        places = np.flatnonzero(mask[order.documents])[:k]
        addresses = address_of(segment, order.documents[places])
        keyed += zip(map(order.key, order.ranks[places].tolist()), addresses.tolist(), strict=True)
    keyed.sort(key=itemgetter(0), reverse=descending)  # stable in both directions
    first = [address for _, address in keyed[:k]]
    for segment, (order, mask) in enumerate(zip(orders, masks, strict=True)):
        if len(first) < k:
            first += address_of(segment, np.flatnonzero(mask & order.others)[: k - len(first)]).tolist()
    return np.array(first, np.int64)


def _ranks(column: TypedColumn, kind: Kind, spelling: Spelling) -> tuple[Longs, Callable[[int], Any]]:
    """Return a rank for each distinct value, or NOTHING, and the key of a rank."""
    if kind == "text":
        folded = [fold_value(str(value)) for value in column.values]
        keys = sorted(set(folded) - {""})
        rank_of = dict(zip(keys, range(len(keys)), strict=True)) | {"": NOTHING}
        return np.fromiter(map(rank_of.__getitem__, folded), np.int64, len(folded)), keys.__getitem__
    readings = column.readings(spelling)
    if kind == "number":
        return readings.ranks, readings.numbers.__getitem__
    instants = readings.instants.copy()
    bare_years = (readings.days == NOTHING) & (readings.years != NOTHING)
    instants[bare_years] = [instant_of(datetime(year, 1, 1)) for year in readings.years[bare_years].tolist()]
    return instants, int


def _order(
    column: TypedColumn, document_count: int, kind: Kind, spelling: Spelling, descending: bool
) -> _Order:
    def sort() -> _Order:
        by_value, key = column.keep((kind, spelling), lambda: _ranks(column, kind, spelling))
        rows = np.flatnonzero(by_value[column.codes] != NOTHING)
        documents, ranks = column.documents[rows], by_value[column.codes[rows]]
        order = np.lexsort((documents, -ranks if descending else ranks))
        order = order[np.sort(np.unique(documents[order], return_index=True)[1])]  # each document once
        others = np.ones(document_count, np.bool_)
        others[documents] = False
        return _Order(documents[order], ranks[order], key, others)

    return column.keep((kind, spelling, descending), sort)
