"""Everything about a search except its queries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from senseir.filtering.conditions import Filter
from senseir.search.options import SearchOptions
from senseir.search.query.synonyms import Synonyms
from senseir.search.rerankers import Reranker

Query = str | Mapping[str, float]
"""Text, or words with their weights."""

INDEX_ORDER = ""
"""In place of a field to sort by, lists the matches as the index holds them."""


class Request(NamedTuple):
    k: int
    options: SearchOptions
    plain: bool = False  # no query syntax
    filter: Filter | None = None
    relevant: Sequence[int] = ()  # addresses of documents that the user marked
    sort: str | None = None
    correct: bool = False  # typos
    as_you_type: bool = False
    synonyms: Synonyms | None = None
    reranker: Reranker | None = None
