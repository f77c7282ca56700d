"""Everything about a search except its queries, and its filter, which the reader carries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from senseir.search.options import BOOST_WEIGHT, SearchOptions
from senseir.search.query.synonyms import Synonyms
from senseir.search.rerankers import Reranker

Query = str | Mapping[str, float]
"""Text, or words with their weights."""

INDEX_ORDER = ()
"""In place of fields to sort by, lists the matches as the index holds them."""


class Request(NamedTuple):
    k: int
    options: SearchOptions
    plain: bool = False  # no query syntax
    relevant: Sequence[int] = ()  # addresses of documents that the user marked
    sort: Sequence[str] | None = None
    correct: bool = False  # typos
    as_you_type: bool = False
    synonyms: Synonyms | None = None
    reranker: Reranker | None = None
    collapse: str | None = None  # a field
    per_group: int = 1
    boost: str | None = None  # a field
    boost_weight: float = BOOST_WEIGHT

    def browsing(self, is_filtered: bool) -> "Request":
        """Return the request for a query with no words, which lists all that pass the filter."""
        if self.sort is not None or self.relevant or not (is_filtered or self.boost):
            return self
        if self.boost is None:
            return self._replace(sort=INDEX_ORDER)
        best_first = self.boost[1:] if self.boost.startswith("-") else f"-{self.boost.removeprefix('+')}"
        return self._replace(sort=(best_first,), boost=None)
