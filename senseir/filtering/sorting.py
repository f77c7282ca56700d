"""Putting documents in the order of one or more fields.

Each segment's order by a field is cached. A search picks its matches out of that order, and merges the first
few of each segment. Only the documents that tie for the last place go on to the next key.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Longs
from senseir.errors import UsageError
from senseir.filtering.field import Field, Kind
from senseir.filtering.fields import Fields
from senseir.filtering.typed_column import NOTHING, TypedColumn, fold_value, instant_of
from senseir.formats.values import Spelling
from senseir.limits import MAX_SORT_KEYS
from senseir.storage.segment.addresses import address_of, document_of, segment_of

Ranker = Callable[[list[Bools], int], Longs]
"""Returns the addresses of the first k marked documents."""

_DIGITS = re.compile(r"0*([0-9]{1,1000})")
_FIRST_LOOK = 4_096  # documents of a segment's order; the rest is read only if these have too few matches


class _Order(NamedTuple):
    documents: Longs  # those with a value, in order
    ranks: Longs  # by document; NOTHING without a value
    values: Sequence[Any]  # by rank; unlike ranks, these compare across segments


class SortKey(NamedTuple):
    field: Field
    descending: bool
    spelling: Spelling = Spelling()

    @property
    def kind(self) -> Kind:
        return "text" if self.field.kind == "number" and self.field.holds_versions else self.field.kind

    def order(self, segment: int) -> _Order:
        size = len(self.field.visible[segment])
        return self.field.columns[segment].cached(_order, size, self.kind, self.descending, self.spelling)


def sort_key(fields: Fields, text: str, masks: list[Bools], consequence: str, notes: list[str]) -> SortKey:
    """Read a key such as "year", or "-year" to descend. `consequence` ends the note on unreadable values."""
    if not isinstance(text, str) or not text.strip("+- "):
        raise UsageError(f"Give a field's name, with a - in front for the opposite order, not {text!r}.")
    text = text.strip()
    has_sign = text.startswith(("-", "+")) and not fields.has(text)
    key = SortKey(fields.field(text[has_sign:], notes), has_sign and text[0] == "-")
    if key.kind != "text":
        key.field.note_unreadable(masks, consequence, notes)
    fields.note_undated(key.field.name, masks, consequence, notes)
    return key


def in_index_order(masks: list[Bools], k: int) -> Longs:
    first = np.zeros(0, np.int64)
    for segment, marked in enumerate(masks):
        if len(first) < k:
            first = np.append(first, address_of(segment, np.flatnonzero(marked)[: k - len(first)]))
    return first


def first_in_order(
    fields: Fields, sort: str | Sequence[str], masks: list[Bools], k: int, notes: list[str],
    break_ties: Ranker = in_index_order,
) -> Longs:  # fmt: skip
    """Return the addresses of the first k marked documents by keys such as "-year,title", or a list.

    Numbers and dates are compared as such, and text in natural order, without its case and accents. A list
    counts as its first item in that order. Documents with no readable value come last.
    """
    texts = [
        text
        for given in (sort if isinstance(sort, list | tuple) else [sort])
        for text in _split(fields, given)
    ]
    if len(texts) > MAX_SORT_KEYS:
        raise UsageError(f"sort takes at most {MAX_SORT_KEYS} fields, not {len(texts)}.")
    keys = [sort_key(fields, text, masks, "Such a value sorts last.", notes) for text in texts]
    return _unambiguous(keys, lambda chosen: _first(chosen, masks, k, break_ties), "sort by")


def standings(key: SortKey, addresses: Longs) -> Doubles:
    """Return, for each document, the share of the others that come before it; 0 if it has no value."""

    def count_earlier(keys: list[SortKey]) -> Longs:
        places = _places(keys[0], distinct)
        return np.sort(places[places != NOTHING]).searchsorted(places)

    distinct, rows = np.unique(addresses, return_inverse=True)
    earlier = _unambiguous([key], count_earlier, "boost by")
    shares: Doubles = earlier[rows] / max(earlier.max(initial=0), 1)
    return shares


def _split(fields: Fields, given: Any) -> list[Any]:
    is_several = isinstance(given, str) and "," in given and not fields.has(given.lstrip("+-"))
    return given.split(",") if is_several else [given]


def _unambiguous(keys: list[SortKey], compute: Callable[[list[SortKey]], Longs], action: str) -> Longs:
    """Return the result, or raise if it depends on the unknown format of a field's dates or numbers."""
    keys = [key if key.kind == "text" else key._replace(spelling=key.field.spellings[0]) for key in keys]
    for key in keys:
        if key.kind != "text" and len(key.field.spellings) > 1:
            key.field.unambiguous(
                lambda spelling: [compute([k._replace(spelling=spelling) if k is key else k for k in keys])],  # noqa: B023
                action,
            )
    return compute(keys)


def _first(keys: list[SortKey], masks: list[Bools], k: int, break_ties: Ranker) -> Longs:
    """Select the first k documents key by key, and then sort those."""
    chosen, wanted = list(map(np.zeros_like, masks)), k
    for key in keys if k else ():
        ahead, masks = _ahead_and_tied(key, masks, wanted)
        for marked, documents in zip(chosen, ahead, strict=True):
            marked[documents] = True
            wanted -= len(documents)
    addresses = np.append(break_ties(chosen, k - wanted), break_ties(masks, wanted))
    columns = [_places(key, addresses) for key in reversed(keys)]
    return addresses[np.lexsort([np.where(c == NOTHING, len(c), c) for c in columns])] if keys else addresses


def _ahead_and_tied(key: SortKey, masks: list[Bools], k: int) -> tuple[list[Longs], list[Bools]]:
    """Return, by segment, the documents that come before the k-th by this key, and mark its equals."""
    orders = list(map(key.order, range(len(masks))))
    heads = [_head(order, marked, k) for order, marked in zip(orders, masks, strict=True)]
    places = _places(key, np.concatenate([np.zeros(0, np.int64), *map(address_of, range(len(heads)), heads)]))
    if len(places) < k:
        return heads, [marked & (order.ranks == NOTHING) for order, marked in zip(orders, masks, strict=True)]
    last, ahead, tied = np.partition(places, k - 1)[k - 1], [], []
    by_segment = np.split(places, np.cumsum(list(map(len, heads)))[:-1])
    for order, marked, head, own in zip(orders, masks, heads, by_segment, strict=True):
        ahead.append(head[own < last])
        equal = head[own == last]
        tied.append(marked & (order.ranks == order.ranks[equal[0]]) if len(equal) else np.zeros_like(marked))
    return ahead, tied


def _head(order: _Order, marked: Bools, k: int) -> Longs:
    """Return a segment's first k marked documents that have a value."""
    for documents in (order.documents[:_FIRST_LOOK], order.documents) if marked.any() else ():
        if len(found := documents[marked.take(documents)]) >= k or len(documents) == len(order.documents):
            return found[:k]
    return order.documents[:0]


def _places(key: SortKey, addresses: Longs) -> Longs:
    """Number these documents' distinct values in the key's order. One without a value gets NOTHING."""
    segments, documents, ranks = segment_of(addresses), document_of(addresses), np.empty_like(addresses)
    orders = {segment: key.order(segment) for segment in np.flatnonzero(np.bincount(segments)).tolist()}
    for segment, order in orders.items():
        rows = segments == segment
        ranks[rows] = order.ranks[documents[rows]]
    has_value, places = ranks != NOTHING, np.full(len(addresses), NOTHING)
    distinct, inverse = np.unique((segments << 32 | ranks)[has_value], return_inverse=True)
    values = [orders[code >> 32].values[code & 0xFFFFFFFF] for code in distinct.tolist()]
    place_of = {value: place for place, value in enumerate(sorted(set(values), reverse=key.descending))}
    places[has_value] = np.array([place_of[value] for value in values], np.int64)[inverse]
    return places


def _natural(text: str) -> str:
    """Prefix each run of digits with its length, so that "box 2" comes before "box 10"."""
    return _DIGITS.sub(lambda digits: f"0{chr(len(digits[1]))}{digits[1]}", fold_value(text))


def _ranks(column: TypedColumn, kind: Kind, spelling: Spelling) -> tuple[Longs, Sequence[Any]]:
    """Return the rank of each distinct value, or NOTHING, and the sort key of each rank."""
    if kind == "number":
        return column.readings(spelling).ranks, column.readings(spelling).numbers
    if kind == "text":
        keys: list[Any] = [_natural(str(value)) or None for value in column.values]
    else:
        readings = column.readings(spelling)
        keys = [
            instant if instant != NOTHING else instant_of(datetime(year, 1, 1)) if year != NOTHING else None
            for instant, year in zip(readings.instants.tolist(), readings.years.tolist(), strict=True)
        ]
    distinct = sorted(set(keys) - {None})
    rank_of = {key: rank for rank, key in enumerate(distinct)} | {None: NOTHING}
    return np.fromiter(map(rank_of.__getitem__, keys), np.int64, len(keys)), distinct


def _order(column: TypedColumn, size: int, kind: Kind, descending: bool, spelling: Spelling) -> _Order:
    by_value, values = column.cached(_ranks, kind, spelling)
    rows = np.flatnonzero(by_value[column.codes] != NOTHING)
    documents, ranks = column.documents[rows], by_value[column.codes[rows]]
    order = np.lexsort((documents, -ranks if descending else ranks))
    order = order[np.sort(np.unique(documents[order], return_index=True)[1])]  # each document once
    by_document = np.full(size, NOTHING)
    by_document[documents[order]] = ranks[order]
    return _Order(documents[order], by_document, values)
