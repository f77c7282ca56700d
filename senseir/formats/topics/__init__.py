"""Topics: the queries of a test collection."""

from senseir.formats.topics.reading import Topics, read_topics

__all__ = ["Topics", "read_topics"]
