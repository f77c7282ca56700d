"""The Concordance class: paging through matches, and writing them as CSV."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from numbers import Integral
from typing import Any

from senseir.errors import UsageError
from senseir.filtering.conditions import Filter
from senseir.formats.io.csv_output import csv_columns
from senseir.lexicon.concordance.lines import Columns, Line, LineReader
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.matches import Matches
from senseir.lexicon.tables import field_column, field_header
from senseir.storage.snapshot import Snapshot

_CSV_HEADER = "left word right sense name label cluster id title start source topic".split()  # noqa: SIM905


def page_slice(offset: int, limit: int | None) -> slice:
    are_whole = isinstance(offset, Integral) and isinstance(limit, Integral | None)
    if not are_whole or min(offset, limit or 0) < 0:
        raise UsageError("A concordance's offset and limit are whole numbers, and cannot be negative.")
    return slice(offset, None if limit is None else offset + limit)


def _read_ahead(batches: Iterator[Columns]) -> Iterator[Columns]:
    """Read the next batch in a thread while this one is formatted. Reading mostly releases the GIL."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while batch := coming.result():
            coming = pool.submit(next, batches, None)
            yield batch


class Concordance:
    """Matches in their contexts. It holds only their positions, and reads text as lines are asked for."""

    def __init__(
        self,
        snapshot: Snapshot,
        inventory: Inventory,
        matches: Matches,
        field_names: list[str],
        notes: list[str],
        query: str | None = None,
        filter: Filter | None = None,
    ) -> None:
        self.query, self.filter = query, filter  # stored by an edit that moves these matches
        self._reader, self._inventory, self._matches = LineReader(snapshot, inventory), inventory, matches
        self._field_names, self.notes = [name for name in field_names if name != "title"], notes

    def __len__(self) -> int:
        return len(self._matches.starts)

    def __repr__(self) -> str:
        return f"Concordance(matches={len(self)})"

    def __iter__(self) -> Iterator[Line]:
        return self.lines()

    def __getitem__(self, place: int | slice) -> Any:
        if isinstance(place, slice):
            return list(self._reader.lines(self._matches.where(place)))
        return self.page(range(len(self))[place], 1)[0]

    def lines(self, offset: int = 0, limit: int | None = None) -> Iterator[Line]:
        return self._reader.lines(self._matches.where(page_slice(offset, limit)))

    def page(self, offset: int = 0, limit: int = 20) -> list[Line]:
        return list(self.lines(offset, limit))

    def csv(self, offset: int = 0, limit: int | None = None) -> Iterator[bytes]:
        """Yield a row for each match, with its sense and its document's fields, some thousands at a time."""
        name = cache(lambda word, sense: sense and self._inventory.name(word, sense))
        label = cache(lambda word, sense: sense and self._inventory.label(word, sense))

        def cells(columns: Columns) -> list[list[Any]]:
            senses = columns["word_id"], columns["sense"]
            columns |= {"name": list(map(name, *senses)), "label": list(map(label, *senses))}
            fields = (field_column(columns["fields"], field) for field in self._field_names)
            return [*map(columns.__getitem__, _CSV_HEADER), *fields]

        batches = self._reader.columns(self._matches.where(page_slice(offset, limit)))
        return csv_columns(field_header(_CSV_HEADER, self._field_names), map(cells, _read_ahead(batches)))
