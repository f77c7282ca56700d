"""Putting first the documents that have a corrected query exactly as it was typed."""

import numpy as np

from senseir.search.candidates import NO_PASSAGE, Candidates
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.storage.segment.addresses import document_of, segment_of


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    batch = candidates.queries
    if not (batch.parsed and batch.parsed.as_typed is not None and len(candidates.addresses)):
        return candidates
    masks = [batch.masks.masks[segment] for segment in segment_of(batch.parsed.as_typed).tolist()]
    documents = document_of(batch.parsed.as_typed).tolist()
    exact = batch.parsed.as_typed[
        np.array([mask is None or mask[d] for mask, d in zip(masks, documents, strict=True)], np.bool_)
    ]
    if not len(exact):
        return candidates
    scores, lift = reader.scores(batch.terms, exact, request.options), float(candidates.scores[0])
    order, others = (-scores).argsort(kind="stable"), ~np.isin(candidates.addresses, exact)
    passages = candidates.passages
    return candidates.replaced(
        [np.append(exact[order], candidates.addresses[others])],
        [np.append(scores[order] + np.float32(lift), candidates.scores[others])],
        None if passages is None else [np.append(np.full(len(exact), NO_PASSAGE), passages[others])],
    ).explained("has the query as it was typed", "typed")
