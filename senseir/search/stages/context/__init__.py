"""Context mode: rescore the first results from their tokens."""

from senseir.search.stages.context.ranking import apply, depth

__all__ = ["apply", "depth"]
