"""Expanded mode: what do the first results say about the query?"""

from senseir.search.expansion.ranking import expand

__all__ = ["expand"]
