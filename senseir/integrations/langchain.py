"""A LangChain retriever."""

import asyncio
from typing import Any

from senseir.extras import requires_extra
from senseir.filtering.tree import restricted
from senseir.index import Index
from senseir.integrations import opened
from senseir.integrations.citations import citation
from senseir.search.results.hits import Hit

with requires_extra("langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from pydantic import Field, field_validator


def _metadata(hit: Hit) -> dict[str, Any]:
    """Return a hit's metadata. A document's field whose name is taken gets the prefix "field_"."""
    metadata: dict[str, Any] = {
        "score": hit.score,
        "confidence": hit.confidence,
        "title": hit.title,
        **citation(hit),
    }
    fields = {
        name: value for name, value in hit.fields.items() if (name, value) != ("source", metadata["source"])
    }
    for name, value in fields.items():
        key = name
        while key in metadata or (key != name and key in fields):
            key = f"field_{key}"
        metadata[key] = value
    return metadata


class SenseirRetriever(BaseRetriever):
    """Gives passages, or with unit="document" whole texts.

    `index` is an Index or its folder. The rest goes to Index.search, and invoke() may override it. Filters
    are not overridden: a hit passes the retriever's own and the one that invoke() gets.
    """

    index: Index
    k: int = 4
    filter: dict[str, Any] | None = None
    min_confidence: float = 0.0
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    _open = field_validator("index", mode="before")(opened)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        asked = restricted(self.search_kwargs.get("filter") or None, options.get("filter"))
        options["filter"] = restricted(self.filter, asked)
        # In a question, quotes and dashes are punctuation.
        defaults = {"k": self.k, "plain": True, "unit": "passage", "min_confidence": self.min_confidence}
        options = {**defaults, **self.search_kwargs, **options}
        hits, is_whole = self.index.search(query, **options), options["unit"] == "document"
        return [
            Document(hit.text if is_whole else hit.passage.text, id=hit.id, metadata=_metadata(hit))
            for hit in hits
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **options: Any
    ) -> list[Document]:
        return await asyncio.to_thread(
            self._get_relevant_documents, query, run_manager=run_manager, **options
        )
