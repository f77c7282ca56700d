"""How a word's senses are spread over the values of a field."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtri

from senseir.arrays import Doubles, Longs
from senseir.filtering.fields import Fields
from senseir.formats.values import AmbiguousValueError, comparable, spelling_of
from senseir.lexicon.occurrences import Occurrences
from senseir.storage.segment.addresses import address_of
from senseir.storage.segment.columns import Value
from senseir.storage.segment.tokens import FIELD, FIRST_TOKEN, TEXT_FIELD
from senseir.storage.snapshot import Snapshot

_FALSE_ALARMS = 2e-5  # for one word, as thousands are tried
_PERIODS = 8  # into which numbers and dates are grouped, to measure a shift


@dataclass(frozen=True)
class Breakdown:
    """The documents with one value of a field. The mappings are by sense number."""

    value: Value
    counts: dict[int, int]  # documents; one with two senses counts for each
    shares: dict[int, float]  # of those counts
    documents: int  # that have the word
    uses: dict[int, int]
    words: int  # in all the documents with this value
    per_million: dict[int, float]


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
    """Which documents have each value of a field. A list gives a document several."""

    def __init__(self, snapshot: Snapshot, fields: Fields, name: str) -> None:
        columns = fields.columns(name)
        self.values = _in_order(list(dict.fromkeys(value for column in columns for value in column.values)))
        numbers = {value: number for number, value in enumerate(self.values)}
        pairs = [np.zeros((2, 0), np.int64)]
        for place, (values, documents, codes) in enumerate(columns):
            pairs.append(
                np.array(
                    [address_of(place, documents), np.array([numbers[v] for v in values], np.int64)[codes]]
                )
            )
        rows, words = np.hstack(pairs), _word_counts(snapshot)
        self._has = csr_array(
            (np.ones(rows.shape[1], np.bool_), tuple(rows)), (len(words), len(self.values))
        ).astype(float)
        self._words: Doubles = self._has.T @ words
        self._groups = np.arange(len(self.values))
        if fields.kind(name) != "text" and len(self.values) > _PERIODS:  # each has about as many words
            before = self._words.cumsum() - self._words
            self._groups = (_PERIODS * before / (self._words.sum() + 1)).astype(np.int64)

    def _sums(self, addresses: Longs, table: Doubles) -> Doubles:
        """Sum the rows of a table, which has one for each of these documents, by value."""
        sums: Doubles = self._has[addresses].T @ table
        return sums

    def breakdown(self, occurrences: Occurrences, numbers: Longs, senses: list[int]) -> list[Breakdown]:
        """Return a row for each value that has the word. `numbers` has the sense of each cluster."""
        addresses, table = _uses_by_sense(occurrences, numbers, senses)
        uses, counts = (self._sums(addresses, own).astype(np.int64) for own in (table, np.sign(table)))
        documents, words = self._sums(addresses, np.ones(len(addresses))), self._words
        return [
            Breakdown(
                self.values[row],
                dict(zip(senses, counts[row].tolist(), strict=True)),
                dict(zip(senses, (counts[row] / counts[row].sum()).tolist(), strict=True)),
                int(documents[row]),
                dict(zip(senses, uses[row].tolist(), strict=True)),
                int(words[row]),
                dict(zip(senses, (uses[row] * 1e6 / words[row]).tolist(), strict=True)),
            )
            for row in np.flatnonzero(documents).tolist()
        ]

    def shift(self, occurrences: Occurrences, numbers: Longs) -> float:
        """Return what a use's value says about its sense: mutual information in bits, less what chance gives.

        Uses in one document are not independent, so n of them count as the square root of n.
        """
        addresses, table = _uses_by_sense(occurrences, numbers, sorted(set(numbers.tolist())))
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


def _uses_by_sense(occurrences: Occurrences, numbers: Longs, senses: list[int]) -> tuple[Longs, Doubles]:
    """Return the documents, and how often each uses each of these senses, which rise."""
    addresses, rows = np.unique(occurrences.addresses, return_inverse=True)
    cells = rows * len(senses) + np.searchsorted(senses, numbers[occurrences.clusters])
    table = np.bincount(cells, occurrences.counts, len(addresses) * len(senses)).astype(np.float64)
    return addresses, table.reshape(len(addresses), len(senses))
