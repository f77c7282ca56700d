"""Scoring text that is not in the index, and handing the score to other engines as sparse vectors."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from xxhash import xxh3_64_hexdigest

from senseir.errors import DataError, UsageError
from senseir.formats.document import Document
from senseir.formats.records.conversion import as_document
from senseir.indexing.segments.staging import batches_of
from senseir.indexing.segments.writing import segment_in_memory
from senseir.limits import MAX_QUERY_CHARACTERS
from senseir.search.encoding import features
from senseir.search.encoding.detached import Detached, open_with_or_without_postings, save_detached
from senseir.search.encoding.features import Vector
from senseir.search.options import search_options
from senseir.search.query.interpretation import Interpretation
from senseir.search.query.parser import MAY_HAVE_SYNTAX, parse
from senseir.search.query.tree import Phrase, leaves
from senseir.search.query.weighting import field_weights, overlay_of, weigh_texts
from senseir.search.reader import Reader
from senseir.search.scoring.max_score import top_k
from senseir.search.scoring.overlay import weighted_postings
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.reader import Segment
from senseir.storage.snapshot import Masks, Snapshot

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
    """An index's senses and statistics, with ranking options. Threads may share one."""

    def __init__(self, reader: Reader, **options: Any) -> None:
        self._reader, self.options = reader, search_options(**{"mode": "combined"} | options)
        if self.options.rescores or self.options.diversify or self.options.sums_ranks or self.options.omitted:
            raise UsageError(
                "Context and expanded mode, rank-sum fusion, diversifying and `without` look at a whole "
                "ranking, so they cannot score a document alone. Use the mode 'combined', 'sense' or 'word'."
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> "Encoder":
        """Open what save() wrote, or an index."""
        return cls(Reader(open_with_or_without_postings(Path(path).absolute())), **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model and the statistics, with no postings or documents, to a folder."""
        save_detached(self.snapshot, Path(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.snapshot.folder, asdict(self.options))

    def __deepcopy__(self, memo: object) -> "Encoder":
        return self  # it never changes

    @property
    def snapshot(self) -> Snapshot:
        return self._reader.snapshot

    @property
    def fingerprint(self) -> str:
        """Equal where queries fit the other's documents. An addition keeps it, and new tags do not."""
        manifest, options = self.snapshot.manifest, self.options
        checksum = self.snapshot.model.checksum if self.snapshot.model else ""
        return xxh3_64_hexdigest(
            orjson.dumps([checksum, manifest.analyzer, options.similarity, *options.all_field_weights])
        )

    def with_options(self, **options: Any) -> "Encoder":
        return Encoder(self._reader, **asdict(self.options) | options)

    def encode_query(self, text: str, *, plain: bool = False) -> Vector:
        """Pins and title: count as in a search. A vector cannot require or exclude a word or a phrase."""
        return features.query_vector(self.snapshot.model, self._weigh(text, plain))

    def encode_document(self, text: str, title: str = "") -> Vector:
        [vector] = self.encode_documents([{"id": "?", "title": title, "text": text}])
        return vector

    def encode_documents(self, documents: Iterable[Text]) -> Iterator[Vector]:
        """Far faster than one at a time."""
        for segment in self._index(documents):
            yield from self._vectors(segment)

    def indexed_vectors(self) -> Iterator[tuple[Document, Vector]]:
        """Yield each document of the index with its vector, which is read from the postings."""
        if isinstance(self.snapshot, Detached):
            raise UsageError("A saved encoder holds no documents. Open the index that it was saved from.")
        for live in self.snapshot.segments:
            vectors = zip(self._vectors(live.segment), live.live.tolist(), strict=True)
            yield from zip(live.documents(), (vector for vector, kept in vectors if kept), strict=True)

    def numbered(self, vector: Vector) -> dict[int, float]:
        """Return the vector with 32-bit numbers for features, in rising order."""
        return features.numbered(self.snapshot.model, vector)

    def rerank(self, query: str, documents: Iterable[Text], *, plain: bool = False) -> list[float]:
        """Return the score that a search would give each document, in the order given."""
        terms, scores = self._weigh(query, plain, not isinstance(self.snapshot, Detached)), []
        everything, similarity = Masks([None]).table, self._reader.similarity(self.options)
        for segment in self._index(documents):
            overlay = overlay_of(self.snapshot, terms).over(segment)
            table, terms.spans, _ = overlay.locate(terms.terms)
            found, best, firsts = top_k(table, everything, terms, similarity, segment.ids.size)
            batch = np.zeros(segment.ids.size, np.float32)
            batch[found[: firsts[1]]] = best[: firsts[1]]
            scores += batch.tolist()
        return scores

    def _weigh(self, query: str, plain: bool, counting: bool = False) -> WeightedTerms:
        if not isinstance(query, str) or len(query) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"A query is a string of at most {MAX_QUERY_CHARACTERS:,} characters.")
        reader, snapshot, options = self._reader, self.snapshot, self.options
        if plain or not MAY_HAVE_SYNTAX.search(query):
            return weigh_texts(snapshot, [query], options, counting)
        tree = parse(query, reader.find_field)
        words = [
            word for leaf in leaves(tree) for word in (leaf.words if isinstance(leaf, Phrase) else [leaf])
        ]
        if isinstance(snapshot, Detached) and any(word.is_prefix for word in words):
            raise UsageError("A saved encoder cannot complete a prefix*. Spell the word, or pass plain=True.")
        return Interpretation(reader, tree, options, counting).terms

    def _vectors(self, segment: Segment) -> Iterator[Vector]:
        postings = weighted_postings(segment, field_weights(self.snapshot, self.options))
        return features.document_vectors(self.snapshot.model, postings, self._reader.similarity(self.options))

    def _index(self, documents: Iterable[Text]) -> Iterator[Segment]:
        """Index each batch in memory, as a build would on disk."""
        for batch in batches_of(_as_documents(documents), _BATCH_BYTES):
            yield segment_in_memory(self.snapshot.analyzer, self.snapshot.model, batch)


def _load(folder: Path, options: dict[str, Any]) -> Encoder:
    return Encoder.load(folder, **options)
