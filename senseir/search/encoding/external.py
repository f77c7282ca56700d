"""Ranking documents that are not in the index, with the index's statistics."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from senseir.arrays import Floats, Longs, UInts
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.query.batch import QueryBatch
from senseir.search.query.weighting import overlay_of
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.scoring.max_score import top_k
from senseir.search.scoring.overlay import Overlay
from senseir.search.stages.sequence import run_stages
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.reader import LiveSegment, Segment
from senseir.storage.snapshot import Snapshot


class ExternalDocuments(Snapshot):
    """A snapshot whose segments are in memory, and whose statistics are those of an index."""

    def __init__(self, index: Snapshot, segments: list[Segment]) -> None:
        super().__init__(index.folder, replace(index.manifest, segments=()), index)
        self.segments = [
            LiveSegment(SegmentEntry(""), one, np.ones(one.ids.size, np.bool_)) for one in segments
        ]
        self.analyzer, self._index = index.analyzer, index
        self.document_count, self.word_count = index.document_count, index.word_count
        self.text_fields = index.text_fields

    @property
    def collection(self) -> Snapshot:
        return self._index

    def locate(self, terms: Sequence[str]) -> tuple[UInts, Longs]:
        return super().locate(terms)[0], self._index.locate(terms)[1]


def score_external(
    index: Snapshot, segments: list[Segment], query: QueryBatch, similarity: Floats, options: SearchOptions
) -> list[float]:
    """Return a score for each document of these segments. In context mode, they are scored as one ranking."""
    external, terms = ExternalDocuments(index, segments), copy(query.terms)
    firsts = np.cumsum([0, *(segment.ids.size for segment in segments)])
    own = overlay_of(index, terms)
    terms.overlay = Overlay(
        [(one.segment, one.live) for one in external.segments], own.analyzer, own.fields, own.phrases
    )
    terms.table, terms.spans, _ = terms.overlay.locate(terms.terms)
    addresses, scores, starts = top_k(terms.table, external.live.table, terms, similarity, int(firsts[-1]))
    query = replace(query, terms=terms, masks=external.live)
    candidates = Candidates(query, addresses[: starts[1]], scores[: starts[1]], starts)
    request = Request(int(starts[1]), replace(options, unit="document"))
    candidates = run_stages(Reader(external), candidates, request)
    in_order = np.zeros(firsts[-1], np.float32)
    in_order[firsts[segment_of(candidates.addresses)] + document_of(candidates.addresses)] = candidates.scores
    return [*in_order.tolist()]
