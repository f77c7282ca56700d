"""Everything that a search reads from one snapshot."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NoReturn

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.errors import UsageError
from senseir.filtering.fields import Fields
from senseir.lexicon.occurrences import marks_of
from senseir.lexicon.reader import Lexicon
from senseir.search.options import SearchOptions
from senseir.search.scoring.max_score import top_k
from senseir.search.scoring.similarity import similarity_numbers
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks, Snapshot
from senseir.storage.visible import VisibleSnapshot

_KEPT_FILTERS = 16


def _visible_reader(whole: Snapshot, packed: tuple[bytes, ...]) -> "Reader":
    marks = [
        np.unpackbits(np.frombuffer(bits, np.uint8), count=len(segment.live)).view(np.bool_)
        for bits, segment in zip(packed, whole.segments, strict=True)
    ]
    return Reader(VisibleSnapshot(whole, marks))


class Reader:
    """One immutable snapshot with its caches. It runs no query of its own. Thread-safe."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.fields = Fields(snapshot)
        self.lexicon = Lexicon(snapshot, self.fields)
        self.inventory, self.dictionary = self.lexicon.inventory, self.lexicon.dictionary
        self._last_similarity: tuple[SearchOptions | None, Floats] = (
            None,
            similarity_numbers(SearchOptions(), 1),
        )
        self.allowed: list[Bools] | None = None  # by segment, the live documents that pass the filter
        self._visible: Reader | None = None
        self._visible_reader = lru_cache(_KEPT_FILTERS)(partial(_visible_reader, snapshot))

    def within(self, allowed: Sequence[Bools]) -> "Reader":
        """Return the reader of one filtered request. It shares this one's caches and statistics."""
        reader = object.__new__(Reader)
        vars(reader).update(vars(self), allowed=[*allowed], _visible=None)
        return reader

    @property
    def visible(self) -> "Reader":
        """The reader in which documents outside the filter count as deleted.

        Scores come from the whole snapshot, but all that is worded or counted for people comes from this.
        """
        if self.allowed is not None and self._visible is None:
            self._visible = self._visible_reader(tuple(np.packbits(one).tobytes() for one in self.allowed))
        return self._visible or self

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
        """Return the addresses and scores of each query's best documents, and where each query's start."""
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
        fields = self.snapshot.text_fields
        return (
            name
            if name in fields
            else next((field for field in fields if field.lower() == name.lower()), None)
        )
