"""Scoring text that is not in the index, and handing the score to other engines as sparse vectors."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from senseir.arrays import Floats
from senseir.errors import DataError, UsageError
from senseir.formats.document import Document
from senseir.formats.records.conversion import as_document
from senseir.indexing.segments.staging import batches_of
from senseir.limits import MAX_QUERY_CHARACTERS
from senseir.search.encoding import features
from senseir.search.encoding.external import ExternalDocuments, score_external
from senseir.search.encoding.features import Vector
from senseir.search.encoding.saved import (
    SavedEncoder,
    mean_passage_length,
    open_encoder_or_index,
    save_encoder,
)
from senseir.search.encoding.tagging import indexed_in_memory
from senseir.search.options import search_options
from senseir.search.query.batch import QueryBatch
from senseir.search.query.interpretation import Interpretation
from senseir.search.query.parser import MAY_HAVE_SYNTAX, parse, weighted_words
from senseir.search.query.tree import QuotedPhrase, leaves
from senseir.search.query.weighting import field_weights, weigh_texts
from senseir.search.reader import Reader
from senseir.search.request import Query
from senseir.search.scoring.overlay import weighted_postings
from senseir.search.scoring.similarity import similarity_numbers
from senseir.storage.segment.reader import LiveSegment, Segment
from senseir.storage.snapshot import Snapshot

Text = str | Mapping[str, Any] | Document

_BATCH_BYTES = 8 << 20


def _as_documents(texts: Iterable[Text]) -> Iterator[Document]:
    if isinstance(texts, str | Mapping):
        raise UsageError("Give a list of texts or documents, even if there is only one.")
    for number, text in enumerate(texts, start=1):
        record = {"id": "?", "text": text} if isinstance(text, str) else text
        try:
            yield as_document(record, f"document {number}", 0)
        except DataError:
            if not isinstance(record, Mapping):
                raise
            yield as_document({**record, "id": "?"}, f"document {number}", 0)  # a candidate needs no id


class Encoder:
    """An index's senses and statistics, with ranking options. Threads may share one.

    With unit="passage", lengths are judged against the index's passages, and exports hold passages.
    """

    def __init__(self, reader: Reader, **options: Any) -> None:
        self._reader, self.options = reader, search_options(**{"mode": "combined"} | options)
        own = self.options
        if own.mode == "expanded" or own.diversify or own.sums_ranks or own.min_confidence:
            raise UsageError(
                "Expanded mode, rank-sum fusion, diversifying and min_confidence need the whole ranking of "
                "an index. Use the mode 'combined', 'context', 'sense' or 'word'."
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> "Encoder":
        """Open what save() wrote, or an index."""
        return cls(Reader(open_encoder_or_index(Path(path).absolute())), **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and the statistics, with no postings or documents, to a folder."""
        save_encoder(self.snapshot, Path(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.snapshot.folder, asdict(self.options))

    def __deepcopy__(self, memo: object) -> "Encoder":
        return self  # it is immutable

    @property
    def snapshot(self) -> Snapshot:
        return self._reader.snapshot

    @property
    def fingerprint(self) -> str:
        """Equal for encoders whose vectors are compatible. Retraining changes it, and adding does not."""
        manifest, options = self.snapshot.manifest, self.options
        checksum = self.snapshot.model.checksum if self.snapshot.model else ""
        return xxh3_64_hexdigest(
            orjson.dumps([checksum, manifest.analyzer, options.similarity, *options.all_field_weights])
        )

    @property
    def scores_whole_rankings(self) -> bool:
        """Whether the options rescore or leave out evidence, so that a score is not a dot product."""
        return self.options.rescores or bool(self.options.omitted)

    def with_options(self, **options: Any) -> "Encoder":
        return Encoder(self._reader, **asdict(self.options) | options)

    def encode_query(self, text: Query, *, plain: bool = False) -> Vector:
        """Return a vector whose dot product with a document's is its score in the encoder's mode.

        That is "combined" by default, and not the rescored "context" of Index.search. Pins and title: count
        as in a search. A vector cannot require or exclude a word or a phrase.
        """
        if self.scores_whole_rankings:
            raise UsageError(
                "Context mode and `without` look at a whole ranking, so they have no query vector. Retrieve "
                "with the mode 'combined', and then call rerank() with these options."
            )
        terms = self._read(self._reader, text, plain).terms
        return features.query_vector(self.snapshot.model, terms, self.options.mode == "word")

    def encode_document(self, text: str, title: str = "") -> Vector:
        [vector] = self.encode_documents([{"id": "?", "title": title, "text": text}])
        return vector

    def encode_documents(self, documents: Iterable[Text]) -> Iterator[Vector]:
        """Yield each document's vector. This is far faster than calling encode_document() for each."""
        for segment in self._index(documents):
            yield from self._vectors(segment)

    def indexed_segments(self) -> list[LiveSegment]:
        if isinstance(self.snapshot, SavedEncoder):
            raise UsageError("A saved encoder holds no documents. Open the index that it was saved from.")
        return self.snapshot.segments

    def indexed_vectors(self) -> Iterator[tuple[Document, Vector]]:
        """Yield each document of the index with its vector, which is read from the postings."""
        for live in self.indexed_segments():
            vectors = zip(self._vectors(live.segment), live.live.tolist(), strict=True)
            yield from zip(live.documents(), (vector for vector, kept in vectors if kept), strict=True)

    def numbered(self, vector: Vector) -> dict[int, float]:
        """Return the vector with 32-bit numbers for features, in rising order."""
        return features.numbered(self.snapshot.model, vector)

    def rerank(self, query: Query, documents: Iterable[Text], *, plain: bool = False) -> list[float]:
        """Return the score that a search would give each document, in the order given.

        In context mode, that is a search that found just these documents.
        """
        reader, counting = self._reader, not isinstance(self.snapshot, SavedEncoder)
        groups: Iterable[list[Segment]] = ([segment] for segment in self._index(documents))
        if self.scores_whole_rankings:
            groups = [segments := list(self._index(documents))]
            if segments and not (counting or self.options.all_field_weights):
                # A saved encoder has no tokens, so an identifier such as C++ is counted in the candidates.
                reader, counting = Reader(ExternalDocuments(self.snapshot, segments)), True
        read, scores = self._read(reader, query, plain, counting), list[float]()
        for group in filter(None, groups):
            scores += score_external(
                self.snapshot, group, read, self._similarity(self.options.mode), self.options
            )
        return scores

    def _read(self, reader: Reader, query: Query, plain: bool, counting: bool = False) -> QueryBatch:
        snapshot, options = reader.snapshot, self.options
        text, tree = weighted_words(query) if isinstance(query, Mapping) else (query, None)
        if not isinstance(text, str) or len(text) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"A query is a string of at most {MAX_QUERY_CHARACTERS:,} characters.")
        if tree is None:
            if plain or not MAY_HAVE_SYNTAX.search(text):
                return QueryBatch(
                    [0], [text], weigh_texts(snapshot, [text], options, counting), snapshot.live
                )
            tree = parse(text, reader.find_field)
        words = [
            word
            for leaf in leaves(tree)
            for word in (leaf.words if isinstance(leaf, QuotedPhrase) else [leaf])
        ]
        if isinstance(self.snapshot, SavedEncoder) and any(
            word.is_wildcard and not word.emphasis for word in words
        ):
            raise UsageError(
                "A saved encoder cannot expand a prefix or wildcard. Spell it out, or pass plain=True."
            )
        read = Interpretation(reader, tree, options, counting)
        return QueryBatch([0], [read.text], read.terms, snapshot.live, has_pins=read.has_pins)

    def _similarity(self, mode: str) -> Floats:
        return similarity_numbers(replace(self.options, mode=mode), self._mean_length)

    @cached_property
    def _mean_length(self) -> float:
        if self.options.unit == "passage":
            return mean_passage_length(self.snapshot)
        return self.snapshot.word_count / max(self.snapshot.document_count, 1)

    def _vectors(self, segment: Segment) -> Iterator[Vector]:
        postings = weighted_postings(segment, field_weights(self.snapshot, self.options))
        return features.document_vectors(postings, self._similarity("word"), self._similarity("combined"))

    def _index(self, documents: Iterable[Text]) -> Iterator[Segment]:
        """Index each batch in memory, as a build would on disk."""
        for batch in batches_of(_as_documents(documents), _BATCH_BYTES):
            yield indexed_in_memory(self.snapshot, batch)


def _load(folder: Path, options: dict[str, Any]) -> Encoder:
    return Encoder.load(folder, **options)
