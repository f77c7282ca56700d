"""Making sure that a document whose title is the query is among those that are rescored.

Hundreds of articles say "World War II" more densely than the long one of that name does.
"""

from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles, Floats, Longs, UInts
from senseir.compiled import inner_kernel, leaf_kernel, signed
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.matches import Terms, kernel_terms
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.scoring.similarity import as_similarity, posting_score
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.addresses import address_of
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import Postings, find_posting, postings_of, view
from senseir.storage.segment.tokens import passage_length, tokens_of
from senseir.storage.snapshot import Masks
from senseir.text.terms import TITLE

MOST_WORDS = 4  # a longer query is seldom a name
PROMOTED = 16
_BY_LENGTH, _BY_ID = 2.0**16, 2.0**-88  # an exact title comes first, and a hash of the id breaks ties


class _Titles(NamedTuple):
    """The spans of the title postings of each query's words."""

    table: Longs
    token_table: Longs
    spans: UInts
    starts: Longs


class _Named(NamedTuple):
    """For each query, the first `counts` documents whose titles match it, best first."""

    addresses: Longs
    scores: Floats
    priorities: Doubles
    counts: Longs


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    batch = candidates.queries
    if "title" in request.options.omitted:
        return candidates
    named = _named(reader, batch.terms, batch.terms, batch.masks, request.options)
    if not named:
        return candidates
    rows = [slice(first, end) for first, end in pairwise(candidates.starts.tolist())]
    addresses, scores = (
        [candidates.addresses[some] for some in rows],
        [candidates.scores[some] for some in rows],
    )
    for query, found in named.items():
        addresses[query], scores[query] = _promoted(addresses[query], scores[query], *found)
    return candidates.replaced(addresses, scores)


def with_named(
    reader: Reader, own: WeightedTerms, terms: WeightedTerms, masks: Masks, options: SearchOptions,
    addresses: Longs, scores: Floats,
) -> tuple[Longs, Floats]:  # fmt: skip
    """Promote the documents whose titles match one query's `own` terms, and score them by all `terms`."""
    named = {} if "title" in options.omitted else _named(reader, own, terms, masks, options)
    return _promoted(addresses, scores, *named[0]) if named else (addresses, scores)


def _promoted(addresses: Longs, scores: Floats, named: Longs, named_scores: Floats) -> tuple[Longs, Floats]:
    """Move the title matches up to follow the first LEADERS - PROMOTED hits, unless they are among those."""
    kept = LEADERS - PROMOTED
    is_new = (named[:, None] != addresses[:kept]).all(axis=1)
    later = kept + np.flatnonzero((addresses[kept:, None] != named).all(axis=1))
    return (
        np.concatenate([addresses[:kept], named[is_new], addresses[later]]),
        np.concatenate([scores[:kept], named_scores[is_new], scores[later]]),
    )


def _named(
    reader: Reader, own: WeightedTerms, terms: WeightedTerms, masks: Masks, options: SearchOptions
) -> dict[int, tuple[Longs, Floats]]:
    """Return by query the best documents whose title has all of its words and at most one more."""
    words, starts = [], [0]
    for first, end in pairwise(own.starts.tolist()):
        plain = own.terms[first:end]
        if own.variants is not None:
            plain = [*compress(plain, ~own.variants[first:end])]
        if len(plain) <= MOST_WORDS:
            words += [TITLE + term for term in plain]
        starts.append(len(words))
    if not words:
        return {}
    snapshot, shape = reader.snapshot, (len(starts) - 1, PROMOTED)
    titles = _Titles(snapshot.table, snapshot.token_table, snapshot.locate(words)[0], np.array(starts))
    named = _Named(
        np.empty(shape, np.int64), np.empty(shape, np.float32), np.empty(shape), np.zeros(shape[0], np.int64)
    )
    _find_named(titles, masks.table, kernel_terms(terms, reader.similarity(options)), named)
    counts = enumerate(named.counts.tolist())
    return {
        query: (named.addresses[query, :count], named.scores[query, :count])
        for query, count in counts
        if count
    }


@inner_kernel
def _posting_in(postings: Postings, spans: UInts, row: int, segment: int, document: int) -> int:
    return find_posting(postings, spans[row, segment, SPAN_START], spans[row, segment, SPAN_END], document)


@inner_kernel
def _shortest_list(spans: UInts, first: int, end: int, segment: int) -> tuple[int, int]:
    start, stop = 0, 1 << 32
    for row in range(first, end):
        low, high = signed(spans[row, segment, SPAN_START]), signed(spans[row, segment, SPAN_END])
        if high - low < stop - start:
            start, stop = low, high
    return start, stop


@inner_kernel
def _score(terms: Terms, query: int, segment: int, document: int) -> np.float32:
    postings, similarity = postings_of(terms.table, segment), as_similarity(terms.similarity)
    score = np.float32(0)
    for row in range(terms.starts[query], terms.starts[query + 1]):
        posting = _posting_in(postings, terms.spans, row, segment, document)
        if posting >= 0:
            score += posting_score(postings, posting, similarity, terms.weights[row], terms.tables[row])
    return score


@inner_kernel
def _insert(named: _Named, query: int, address: int, score: np.float32, priority: float) -> None:
    addresses, scores, priorities = named.addresses[query], named.scores[query], named.priorities[query]
    place = named.counts[query]
    named.counts[query] = min(place + 1, PROMOTED)
    while place and priorities[place - 1] < priority:
        if place < PROMOTED:
            addresses[place], scores[place] = addresses[place - 1], scores[place - 1]
            priorities[place] = priorities[place - 1]
        place -= 1
    if place < PROMOTED:
        addresses[place], scores[place], priorities[place] = address, score, priority


@leaf_kernel
def _find_named(titles: _Titles, mask_table: Longs, terms: Terms, named: _Named) -> None:
    for query in range(len(titles.starts) - 1):
        first, end = titles.starts[query], titles.starts[query + 1]
        for segment in range(len(titles.table) if end > first else 0):
            postings, tokens = postings_of(titles.table, segment), tokens_of(titles.token_table, segment)
            mask, (start, stop) = (
                view(mask_table, segment, 0, np.uint8),
                _shortest_list(titles.spans, first, end, segment),
            )
            for posting in range(start, stop):
                document = signed(postings.documents[posting])
                is_named = len(mask) == 0 or mask[document] != 0
                for row in range(first, end):
                    is_named = is_named and _posting_in(postings, titles.spans, row, segment, document) >= 0
                if not is_named:
                    continue
                extra = passage_length(tokens, signed(tokens.first_passages[document])) - (end - first)
                score = _score(terms, query, segment, document) if extra <= 1 else np.float32(0)
                if score:
                    priority = score - _BY_LENGTH * extra + _BY_ID * postings.keys[document]
                    _insert(named, query, address_of(segment, document), score, priority)
