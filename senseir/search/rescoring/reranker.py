"""Asking a user's reranker about the best passages of some candidates."""

import numpy as np

from senseir.arrays import Doubles, Longs
from senseir.errors import UsageError
from senseir.search.candidates import Candidates, with_added_terms
from senseir.search.passages.choosing import best_passages
from senseir.search.passages.targets import targets_of
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rerankers import PassageText
from senseir.search.results.stored_passages import stored_passages
from senseir.storage.segment.addresses import document_of, segment_of


def reranker_scores(
    reader: Reader, candidates: Candidates, query: int, passages: Longs, request: Request
) -> Doubles:
    """Score one query's first len(passages) candidates. `passages` is updated to those that were read."""
    assert request.reranker is not None
    batch, addresses = candidates.queries, candidates.addresses[candidates.rows(query)][: len(passages)]
    if request.options.unit != "passage":
        terms = with_added_terms(batch.terms.query(query), candidates.traces, query)
        targets = targets_of(reader.snapshot, terms, batch.parsed.binding if batch.parsed else (), addresses)
        passages[:] = best_passages(reader.snapshot, addresses, passages, targets)
    texts = [_text(reader, *hit) for hit in zip(addresses.tolist(), passages.tolist(), strict=True)]
    answer = request.reranker(batch.texts[query], [*texts])
    try:
        scores = np.array([float(score) for score in answer])
    except (TypeError, ValueError):
        scores = np.zeros(0)
    if len(scores) != len(texts) or not (abs(scores) < np.finfo(np.float32).max).all():
        raise UsageError(
            f"The reranker got {len(texts)} passages, and must return a finite number for each, in the same "
            f"order. It returned {answer!r:.100}."
        )
    return scores


def _text(reader: Reader, address: int, number: int) -> PassageText:
    segment, document = reader.snapshot.segments[segment_of(address)].segment, document_of(address)
    [passage] = stored_passages(segment, document, slice(number, number + 1))
    return PassageText.under([segment.title(document), *passage.heading], passage.text)
