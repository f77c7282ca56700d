"""Everything that a search reads from one snapshot."""

from typing import NoReturn

from senseir.arrays import Floats, Longs
from senseir.errors import UsageError
from senseir.filtering.fields import Fields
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
