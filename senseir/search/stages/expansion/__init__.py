"""Expanded mode: what do the first results say about the query?"""

from senseir.search.stages.expansion.ranking import apply, depth

__all__ = ["apply", "depth"]
