"""What a language model needs to cite a passage."""

from typing import Any

from senseir.search.results.hits import Hit


def citation(hit: Hit) -> dict[str, Any]:
    """Return where a hit's passage stands. Its source is the document's own field "source", or its id."""
    passage, source = hit.passage, hit.fields.get("source")
    return {
        "source": source if isinstance(source, str) and source else hit.id,
        "heading": " > ".join(passage.heading),
        "anchor": passage.anchor,
        "start": passage.start,
        "end": passage.end,
    }
