"""Scores as sparse vectors, for text outside the index and for other engines."""

from senseir.search.encoding.encoder import Encoder

__all__ = ["Encoder"]
