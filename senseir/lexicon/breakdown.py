"""How a word's senses are spread over the values of a field."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtri

from senseir.arrays import Bools, Doubles, Longs
from senseir.filtering.fields import Fields
from senseir.formats.values import AmbiguousValueError, comparable, spelling_of
from senseir.lexicon.occurrences import Occurrences
from senseir.storage.segment.addresses import address_of
from senseir.storage.segment.columns import Value
from senseir.storage.segment.tokens import FIELD, FIRST_TOKEN, TEXT_FIELD
from senseir.storage.snapshot import Snapshot

_FALSE_ALARMS = 2e-5  # the significance level for one word; it is low because thousands are tested
_PERIODS = 8  # into which numbers and dates are grouped, to measure a shift


@dataclass(frozen=True)
class Breakdown:
    """The documents with one value of a field. The mappings are by sense number, or by topic as "1.2"."""

    value: Value
    uses: dict[int | str, int]
    shares: dict[int | str, float]  # of the word's uses
    documents: int  # that have the word
    counts: dict[int | str, int]  # documents; one with two senses counts for each
    document_shares: dict[int | str, float]  # of `documents`
    words: int  # in all the documents with this value
    per_million: dict[int | str, float]


def _in_order(values: list[Value]) -> list[Value]:
    """Sort numbers and dates as such, however they are written."""
    ordered = sorted(values, key=str)
    try:
        spelling = spelling_of(ordered)
        keys = {value: comparable(value, spelling, codes=False) for value in ordered}
    except AmbiguousValueError:
        return ordered
    kinds = {value: "" if isinstance(key, int | float) else type(key).__name__ for value, key in keys.items()}
    return sorted(ordered, key=lambda value: (kinds[value], keys[value]))


def _word_counts(snapshot: Snapshot) -> Doubles:
    """Return the tokens of each live document's title and text, by address."""
    counts = np.zeros(address_of(len(snapshot.segments), 0))
    for place, live in enumerate(snapshot.segments):
        rows = live.segment.passages
        sizes = np.diff(rows[:, FIRST_TOKEN]) * (rows[:-1, FIELD] >> 1 <= TEXT_FIELD)
        totals = np.append(0, sizes.cumsum(dtype=np.int64))[live.segment.tokens.first_passages]
        counts[address_of(place, np.arange(len(live.live)))] = np.diff(totals) * live.live
    return counts


class FieldValues:
    """Which live documents have each value of a field. A list gives a document several."""

    def __init__(self, snapshot: Snapshot, fields: Fields, name: str) -> None:
        held = []
        for live, column in zip(snapshot.segments, fields.countable(name).columns, strict=True):
            is_live = live.live[column.documents]
            used, codes = np.unique(column.codes[is_live], return_inverse=True)
            held.append(([column.values[code] for code in used.tolist()], column.documents[is_live], codes))
        self.values = _in_order(list(dict.fromkeys(value for values, _, _ in held for value in values)))
        numbers = {value: number for number, value in enumerate(self.values)}
        pairs = [np.zeros((2, 0), np.int64)]
        for place, (values, documents, codes) in enumerate(held):
            own = np.array([numbers[value] for value in values], np.int64)
            pairs.append(np.array([address_of(place, documents), own[codes]]))
        rows, words = np.hstack(pairs), _word_counts(snapshot)
        shape = len(words), len(self.values)
        self._has = csr_array((np.ones(rows.shape[1], np.bool_), tuple(rows)), shape).astype(float)
        self._words: Doubles = self._has.T @ words
        self._groups = np.arange(len(self.values))
        if fields.field(name).kind != "text" and len(self.values) > _PERIODS:  # periods of equal word counts
            before = self._words.cumsum() - self._words
            self._groups = (_PERIODS * before / (self._words.sum() + 1)).astype(np.int64)

    def _sums(self, addresses: Longs, table: Doubles) -> Doubles:
        """Sum a table that has a row for each of these documents into one with a row for each value."""
        sums: Doubles = self._has[addresses].T @ table
        return sums

    def breakdown(self, occurrences: Occurrences, groups: Mapping[int | str, Bools]) -> list[Breakdown]:
        """Return a row for each value that has the word. Each group marks some of the word's clusters."""
        addresses, by_cluster = _uses_by_group(occurrences, np.arange(len(next(iter(groups.values())))))
        table = by_cluster @ np.array(list(groups.values())).T
        uses, counts, totals, documents = (
            self._sums(addresses, own).astype(np.int64)
            for own in (table, np.sign(table), by_cluster.sum(axis=1), np.ones(len(addresses)))
        )

        def by_group(row: Doubles | Longs) -> dict[int | str, Any]:
            return dict(zip(groups, row.tolist(), strict=True))

        return [
            Breakdown(
                self.values[row],
                uses=by_group(uses[row]),
                shares=by_group(uses[row] / totals[row]),
                documents=int(documents[row]),
                counts=by_group(counts[row]),
                document_shares=by_group(counts[row] / documents[row]),
                words=int(self._words[row]),
                per_million=by_group(uses[row] * 1e6 / self._words[row]),
            )
            for row in np.flatnonzero(documents).tolist()
        ]

    def shift(self, occurrences: Occurrences, numbers: Longs) -> float:
        """Return the mutual information of value and sense in bits, less the part that chance could explain.

        Uses in one document are not independent, so n of them count as the square root of n.
        """
        addresses, table = _uses_by_group(occurrences, np.unique(numbers, return_inverse=True)[1])
        by_value = self._sums(addresses, table / np.sqrt(table.sum(axis=1, keepdims=True)))
        seen = np.array([np.bincount(self._groups, column) for column in by_value.T])
        seen = seen[seen.any(axis=1)][:, seen.any(axis=0)]
        if min(seen.shape) < 2:
            return 0.0
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
        statistic = 2 * np.sum(seen[seen > 0] * np.log(seen[seen > 0] / expected[seen > 0]))
        freedom = (seen.shape[0] - 1) * (seen.shape[1] - 1)
        by_chance = chdtri(freedom, _FALSE_ALARMS)
        return float(max(statistic - by_chance, 0) / (2 * seen.sum() * np.log(2)))


def _uses_by_group(occurrences: Occurrences, groups: Longs) -> tuple[Longs, Doubles]:
    """Return the documents, and a (documents, groups) table of uses. `groups` has each cluster's, from 0."""
    addresses, rows = np.unique(occurrences.addresses, return_inverse=True)
    table = np.zeros((len(addresses), groups.max() + 1))
    np.add.at(table, (rows, groups[occurrences.clusters]), occurrences.counts.astype(np.float64))
    return addresses, table
