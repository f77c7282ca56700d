"""Everything that a search reads from one snapshot."""

from functools import lru_cache
from typing import NoReturn

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.errors import UsageError
from senseir.filtering.conditions import Filter
from senseir.filtering.fields import Fields
from senseir.lexicon.occurrences import marks_of
from senseir.lexicon.reader import Lexicon
from senseir.search.options import SearchOptions
from senseir.search.scoring.max_score import top_k
from senseir.search.scoring.similarity import similarity_numbers
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.snapshot import Masks, Snapshot
from senseir.storage.visible import VisibleSnapshot

_KEPT_FILTERS = 16


def _visible_reader(fields: Fields) -> "Reader":
    return Reader(VisibleSnapshot(fields.snapshot, fields.visible), fields)


class Reader:
    """One immutable snapshot with its caches. It runs no query of its own. Thread-safe."""

    def __init__(self, snapshot: Snapshot, fields: Fields | None = None) -> None:
        self.snapshot = snapshot
        self.fields = fields or Fields(snapshot)
        self.lexicon = Lexicon(snapshot, self.fields)
        self.inventory, self.dictionary = self.lexicon.inventory, self.lexicon.dictionary
        self._last_similarity: tuple[SearchOptions | None, Floats] = (
            None,
            similarity_numbers(SearchOptions(), 1),
        )
        self.allowed: list[Bools] | None = None  # by segment, the live documents that pass the filter
        self._visible_reader = lru_cache(_KEPT_FILTERS)(_visible_reader)

    def under(self, filter: Filter | None) -> "Reader":
        """Return the reader of one filtered request. It shares this one's caches and statistics."""
        if filter is None or (fields := self.fields.under(filter)) is self.fields:
            return self
        reader = object.__new__(Reader)
        vars(reader).update(vars(self), fields=fields, allowed=fields.visible)
        return reader

    @property
    def visible(self) -> "Reader":
        """The reader in which documents outside the filter count as deleted.

        Scores use the whole snapshot's statistics, but notes, labels and counts come from this reader.
        """
        return self if self.allowed is None else self._visible_reader(self.fields)

    def address_of(self, document_id: str) -> int | None:
        """Return where a visible document is."""
        address = self.snapshot.address_of(document_id)
        is_visible = address is not None and self.fields.visible[segment_of(address)][document_of(address)]
        return address if is_visible else None

    def __reduce__(self) -> NoReturn:
        raise UsageError("Results read from an open index, and cannot be pickled. Send .ids or .to_json().")

    def similarity(self, options: SearchOptions) -> Floats:
        known, numbers = self._last_similarity
        if known is not options:
            numbers = similarity_numbers(
                options, self.snapshot.word_count / max(self.snapshot.document_count, 1)
            )
            self._last_similarity = (options, numbers)
        return numbers

    def top_k(
        self, terms: WeightedTerms, k: int, options: SearchOptions, masks: Masks
    ) -> tuple[Longs, Floats, Longs]:
        """Return the addresses and scores of each query's best documents, and each query's offset."""
        snapshot = self.snapshot
        return top_k(
            terms.table, masks.table, terms, self.similarity(options), min(k, snapshot.document_count)
        )

    def scores(self, terms: WeightedTerms, addresses: Longs, options: SearchOptions) -> Floats:
        """Return one query's score for each of these documents."""
        found, scores, _ = self.top_k(
            terms, len(addresses), options, Masks([*marks_of(self.snapshot, addresses)])
        )
        by_address = dict(zip(found.tolist(), scores.tolist(), strict=True))
        return np.array([by_address.get(address, 0) for address in addresses.tolist()], np.float32)

    def find_field(self, name: str) -> str | None:
        """Return the field that `name:` searches, in any case, or None if there is none."""
        named = [field for field in self.snapshot.text_fields if field.lower() == name.lower()]
        # An encoder's snapshot has the index's fields without its documents, and hides none.
        hides = self.fields.is_filtered or any(one.entry.deleted for one in self.snapshot.segments)
        visible = [
            one for one in named if not hides or one in ("title", "text") or self.fields.has_words(one)
        ]
        return name if name in visible else next(iter(visible), None)
