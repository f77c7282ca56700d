"""Everything about a search except its queries."""

from collections.abc import Sequence
from typing import NamedTuple

from senseir.filtering.conditions import Filter
from senseir.search.options import SearchOptions


class Request(NamedTuple):
    k: int
    options: SearchOptions
    plain: bool = False  # no query syntax
    filter: Filter | None = None
    relevant: Sequence[int] = ()  # addresses of documents that the user marked
