"""Everything that a search reads from one snapshot."""

from typing import NoReturn

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.errors import UsageError
from senseir.filtering.fields import Fields
from senseir.lexicon.occurrences import marks_of
from senseir.lexicon.reader import Lexicon
from senseir.search.options import SearchOptions
from senseir.search.scoring.max_score import top_k
from senseir.search.scoring.similarity import similarity_numbers
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks, Snapshot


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
