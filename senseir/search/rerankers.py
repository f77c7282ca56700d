"""What can reorder the first hits: any function, or a pretrained model through sentence-transformers."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from senseir.errors import DataError, UsageError
from senseir.extras import requires_extra

Reranker = Callable[[str, list[str]], Iterable[float]]
"""Takes a query and passages' texts, and returns a score for each. Higher is better."""


_BATCH = 8  # passages; they are sorted by length, so small batches need little padding

# These families were trained with a prefix on queries and passages, which their settings do not record.
_PREFIXES = {
    r"(?<![a-z0-9])e5-(?:small|base|large)(?!-instruct)": {"query": "query: ", "document": "passage: "},
    r"(?<![a-z0-9])bge-(?:small|base|large)-en": {
        "query": "Represent this sentence for searching relevant passages: "
    },
}


class PassageText(str):
    """A passage's text that also knows where it stands: the document's title, and then its headings."""

    headings: tuple[str, ...] = ()

    @classmethod
    def under(cls, headings: Iterable[str], text: str) -> "PassageText":
        passage = cls(text)
        passage.headings = tuple(dict.fromkeys(filter(None, headings)))  # a page's title is often its <h1>
        return passage


def with_headings(text: str) -> str:
    """Return a passage as a model should read it. "It was built in 1889" says little without its title."""
    headings = text.headings if isinstance(text, PassageText) else ()
    return "\n".join([*(heading for heading in headings if not text.startswith(heading)), text])


class _Model:
    def __init__(self, name: str, model: Any) -> None:
        self.name, self._model = name, model

    def __repr__(self) -> str:
        return self.name


class CrossEncoder(_Model):
    """Reads the query together with each passage."""

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        pairs = [(query, with_headings(passage)) for passage in passages]
        return [*map(float, self._model.predict(pairs, batch_size=_BATCH, show_progress_bar=False))]


class EmbeddingModel(_Model):
    """Compares the query's vector with each passage's."""

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        model, texts = self._model, [*map(with_headings, passages)]
        vectors = model.encode_document(texts, batch_size=_BATCH, show_progress_bar=False)
        return [
            *map(float, model.similarity(model.encode_query([query], show_progress_bar=False), vectors)[0])
        ]


def reranker_name(reranker: Reranker | None) -> str:
    """Return the name by which an index remembers the reranker that it was fitted with."""
    if isinstance(reranker, _Model):
        return Path(reranker.name).name
    return str(getattr(reranker, "__name__", type(reranker).__name__))


def checked_reranker(reranker: Reranker | None) -> Reranker | None:
    if not (reranker is None or callable(reranker)):
        raise UsageError(
            f"A reranker is a function, not {type(reranker).__name__}. For a model, pass "
            "senseir.load_reranker(MODEL)."
        )
    return reranker


def _usual_prefixes(name: str) -> dict[str, str]:
    return next((prefixes for family, prefixes in _PREFIXES.items() if re.search(family, name, re.I)), {})


def load_reranker(
    model: str | os.PathLike[str], *, query_prefix: str | None = None, passage_prefix: str | None = None
) -> CrossEncoder | EmbeddingModel:
    """Load a cross-encoder or an embedding model, by its name on the Hugging Face Hub or from a folder.

    An embedding model reads each text after a prefix: the one given here, or else the one in its settings,
    or else the usual one of the family that its name shows.
    """
    if not model:
        raise UsageError("Name the reranker's model, or its folder.")
    with requires_extra("reranker"):
        import sentence_transformers as library
        from transformers.utils import logging

    name = os.path.expanduser(model)  # noqa: PTH111, as a Path would rewrite a hub name on Windows
    logging.disable_progress_bar()

    def settings(file: str) -> Any:
        path = library.util.load_file_path(name, file)
        return json.loads(Path(path).read_bytes()) if path else {}

    try:
        kind = settings("config_sentence_transformers.json").get("model_type")
        if kind is None:  # saved by an older library, or by transformers alone
            heads = ("ForSequenceClassification", "ForCausalLM")
            has_head = any(one.endswith(heads) for one in settings("config.json").get("architectures") or ())
            kind = "CrossEncoder" if has_head and not settings("modules.json") else "SentenceTransformer"
        if kind != "CrossEncoder":
            embedder = library.SentenceTransformer(name)
            if not any(embedder.prompts.values()):
                embedder.prompts |= _usual_prefixes(name)
            given = {"query": query_prefix, "document": passage_prefix}
            embedder.prompts |= {role: prefix for role, prefix in given.items() if prefix is not None}
            return EmbeddingModel(name, embedder)
        loaded = library.CrossEncoder(name)
    except Exception as error:  # the hub, the weights and the tokeniser each have their own
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        remedy = "Give a name such as cross-encoder/ms-marco-MiniLM-L6-v2, or a model's folder."
        raise DataError.at(name, None, f"no model could be loaded ({reason})", remedy) from error
    if loaded.num_labels != 1:
        fault = f"this model sorts texts into {loaded.num_labels} classes"
        raise DataError.at(name, None, fault, "Choose one that gives a single score of relevance.")
    return CrossEncoder(name, loaded)
