"""PyTerrier's indexer, retriever, reranker and text loader. None of them needs Java."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from senseir.errors import DataError, UsageError
from senseir.extras import requires_extra
from senseir.formats.document import Document
from senseir.formats.io.encodings import decode_markup
from senseir.formats.prose.html import page_text
from senseir.formats.readers.libraries import first_of_each_id
from senseir.formats.records.conversion import as_document
from senseir.formats.records.options import ReadOptions
from senseir.index import Index
from senseir.integrations import IndexLike, opened
from senseir.search.encoding.encoder import Encoder
from senseir.search.options import search_options
from senseir.search.request import Query
from senseir.search.results.results import Results

with requires_extra("pyterrier"):
    import pandas as pd
    import pyterrier as pt

_BY_DOCNO = ReadOptions(id_column="docno")
_SNIFFED = 4_096  # characters
_BINARY = re.compile(r"\A%PDF|[\x00-\x08]")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|title|p|div|table|br)[\s/>]", re.IGNORECASE)


def _stored(index: Index, docnos: Iterable[str]) -> list[Document]:
    snapshot, documents = index.snapshot, []
    for docno in docnos:
        if (address := snapshot.address_of(str(docno))) is None:
            raise DataError(
                f"The index in {index.path} has no document {docno!r}. Index the same collection."
            )
        documents.append(snapshot.document(address))
    return documents


def _docnos(results: Results) -> list[str]:
    """A passage is named as pt.text.max_passage() expects."""
    if results.options.unit == "passage":
        return ["%p".join(name.rsplit("#", 1)) for name in results.passage_ids]
    return results.ids


def _query_column(frame: pd.DataFrame) -> str:
    return "query_toks" if "query_toks" in frame else "query"


def _queries(frame: pd.DataFrame) -> list[Query]:
    """Weighted words take the place of the text, as in Terrier. A row that has none keeps its text."""
    texts = frame["query"] if "query" in frame else [""] * len(frame)
    pairs = zip(frame[_query_column(frame)], texts, strict=True)
    return [weights if isinstance(weights, Mapping) else text for weights, text in pairs]


def _rescored(frame: pd.DataFrame, encoder: Encoder, documents: Sequence[Any]) -> pd.DataFrame:
    scores, queries = np.zeros(len(frame)), _queries(frame)
    for rows in frame.groupby("qid", sort=False).indices.values():
        scores[rows] = encoder.rerank(queries[rows[0]], [documents[row] for row in rows], plain=True)
    ranked = pt.model.add_ranks(frame.reset_index(drop=True).assign(score=scores))
    order = np.lexsort([ranked["rank"], pd.factorize(ranked["qid"])[0]])
    result: pd.DataFrame = ranked.iloc[order].reset_index(drop=True)
    return result


def _decoded(record: Mapping[str, Any], source: str, notes: list[str]) -> Mapping[str, Any]:
    """Read the bytes that web collections hold, in any encoding. A page gives its text and its title."""
    if not isinstance(record, Mapping):
        return record  # for as_document to refuse
    decoded = dict(record)
    for name, value in record.items():
        if not isinstance(value, bytes):
            continue
        text = decode_markup(value)
        if _BINARY.search(text, 0, _SNIFFED):
            decoded[name] = None
            if (note := f"Values of {name!r} that are binary data were left out.") not in notes:
                notes.append(note)
        elif _HTML.search(text, 0, _SNIFFED):
            page, builder = page_text(text, source)
            decoded |= {name: builder.text(), "title": record.get("title") or page.title}
        else:
            decoded[name] = text
    return decoded


class Indexer(pt.Indexer):
    """Takes {"docno", "text", "title"?, other fields}. The options are those of Index.build."""

    def __init__(self, path: str | os.PathLike[str], **options: Any) -> None:
        self.path, self.options = path, options

    def index_inputs(self) -> list[list[str]]:
        return [["docno", "text"]]

    def index(self, iter: Iterable[Mapping[str, Any]], **options: Any) -> Index:
        notes: list[str] = []
        records = (
            as_document(_decoded(record, f"document {number}", notes), f"document {number}", 0, _BY_DOCNO)
            for number, record in enumerate(iter, start=1)
        )
        index = Index.build(
            first_of_each_id(records, "The corpus", notes), self.path, **self.options | options
        )
        index.notes += notes
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return index


class _Ranker(pt.Transformer):
    """Offers the ranking options to pt.GridSearch. Topics are read as plain words."""

    options: dict[str, Any]

    def get_parameter(self, name: str) -> Any:
        known = asdict(search_options(**self.options))
        return known[name] if name in known else super().get_parameter(name)

    def set_parameter(self, name: str, value: Any) -> None:
        if name in asdict(search_options()):
            self.options = self.options | {name: value}
        else:
            super().set_parameter(name, value)

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"senseir.{type(self).__name__}({options})"


class Retriever(_Ranker):
    """Retrieves for queries or, given rows with a docno, reranks them from their stored text."""

    def __init__(self, index: IndexLike, num_results: int = 1000, threads: int = 1, **options: Any) -> None:
        search_options(**options)
        self._index, self.num_results, self.threads = opened(index), num_results, threads  # .index is a verb
        self.options = options
        self._cutoff: int | None = None  # of a compiled `% k`. Unlike num_results, it also cuts a reranking

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        with pt.validate.any(inp, context=self) as valid:
            valid.query_frame(extra_columns=[_query_column(inp)], mode="retrieve")
            valid.result_frame(extra_columns=[_query_column(inp)], mode="rerank")
        if valid.mode == "rerank":
            ranked = _rescored(inp, self._index.encoder(**self.options), _stored(self._index, inp["docno"]))
            return ranked if self._cutoff is None else pt.RankCutoff(self._cutoff)(ranked)
        found = self._index.search_many(
            _queries(inp), self.num_results, threads=self.threads, plain=True, **self.options
        )
        rows = inp.iloc[np.repeat(np.arange(len(inp)), np.array([len(hits) for hits in found], np.int64))]
        return rows.reset_index(drop=True).assign(
            docno=pd.Series([docno for hits in found for docno in _docnos(hits)], dtype=str),
            score=np.array([score for hits in found for score in hits.scores], np.float64),
            rank=np.array([rank for hits in found for rank in range(len(hits))], np.int64),
        )

    def fuse_rank_cutoff(self, k: int) -> "Retriever":
        fused = Retriever(self._index, min(k, self.num_results), self.threads, **self.options)
        fused._cutoff = k if self._cutoff is None else min(k, self._cutoff)
        return fused

    def text_loader(self, fields: Sequence[str] | str = "*", *, verbose: bool = False) -> "TextLoader":
        """For pt.text.get_text."""
        return TextLoader(self._index, fields)


class Reranker(_Ranker):
    """Scores the column "text", with "title" if there is one. `index` may be a saved encoder's folder."""

    def __init__(self, index: IndexLike, text_column: str = "text", **options: Any) -> None:
        self._index, self.text_column, self.options = index, text_column, options
        self._encoder = (
            index.encoder(**options) if isinstance(index, Index) else Encoder.load(index, **options)
        )

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.result_frame(inp, extra_columns=[_query_column(inp), self.text_column], context=self)
        columns = zip(inp["docno"], inp.get("title", [""] * len(inp)), inp[self.text_column], strict=True)
        documents = [{"id": docno, "title": title, "text": text} for docno, title, text in columns]
        return _rescored(inp, self._encoder.with_options(**self.options), documents)


class TextLoader(pt.Transformer):
    """Adds stored columns: "title", "text", any field, or "*" for all."""

    def __init__(self, index: IndexLike, fields: Sequence[str] | str = "*") -> None:
        self._index = opened(index)
        segments = self._index.snapshot.segments
        stored = {name.partition(".")[0] for live in segments for name in live.segment.field_names}
        everything = ["title", "text", *sorted(stored - {"title", "docno", "qid", "query", "score", "rank"})]
        self.fields = everything if fields == "*" else [fields] if isinstance(fields, str) else list(fields)
        if unknown := [name for name in self.fields if name not in {"text", "title", *stored}]:
            raise UsageError(f"The index stores no field {unknown[0]!r}. It has: {', '.join(everything)}.")

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(inp, includes=["docno"], context=self)
        documents = [
            {**(one.fields or {}), "title": one.title, "text": one.text}
            for one in _stored(self._index, inp["docno"])
        ]
        return inp.assign(**{name: [document.get(name) for document in documents] for name in self.fields})
