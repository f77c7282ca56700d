"""Making sure that a document whose title is the query is among those that are rescored.

Hundreds of articles say "World War II" more densely than the long one of that name does.
"""

from itertools import pairwise

import numpy as np

from senseir.arrays import Doubles, Floats, Longs, UInts
from senseir.compiled import inner_kernel, leaf_kernel, signed
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.reader import Reader
from senseir.search.request import Request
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
    """Do the same for one query whose hits were scored by more `terms` than its `own`."""
    named = {} if "title" in options.omitted else _named(reader, own, terms, masks, options)
    return _promoted(addresses, scores, *named[0]) if named else (addresses, scores)


def _promoted(addresses: Longs, scores: Floats, named: Longs, named_scores: Floats) -> tuple[Longs, Floats]:
    """Put the named documents last among the leaders, unless they stand higher."""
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
    words, starts, is_variant = [], [0], own.is_variant.tolist()
    for first, end in pairwise(own.starts.tolist()):
        plain = [own.terms[row] for row in range(first, end) if not is_variant[row]]
        if len(plain) <= MOST_WORDS:
            words += [TITLE + term for term in plain]
        starts.append(len(words))
    if not words:
        return {}
    snapshot, shape = reader.snapshot, (len(starts) - 1, PROMOTED)
    addresses, scores, priorities = (
        np.empty(shape, np.int64),
        np.zeros(shape, np.float32),
        np.full(shape, -np.inf),
    )
    _find_named(
        snapshot.table, snapshot.token_table, masks.table, snapshot.locate(words)[0], np.array(starts),
        terms.table, terms.spans, terms.starts, terms.weights, terms.tables, reader.similarity(options),
        addresses, scores, priorities,
    )  # fmt: skip
    found = np.flatnonzero(scores[:, 0]).tolist()
    return {query: (addresses[query, scores[query] > 0], scores[query, scores[query] > 0]) for query in found}


@inner_kernel
def _posting_in(postings: Postings, spans: UInts, row: int, segment: int, document: int) -> int:
    return find_posting(postings, spans[row, segment, SPAN_START], spans[row, segment, SPAN_END], document)


@leaf_kernel
def _find_named(
    table: Longs, token_table: Longs, mask_table: Longs, title_spans: UInts, title_starts: Longs,
    term_table: Longs, spans: UInts, starts: Longs, weights: Floats, tables: Floats, numbers: Floats,
    addresses: Longs, scores: Floats, priorities: Doubles,
) -> None:  # fmt: skip
    for query in range(len(starts) - 1):
        first, end = title_starts[query], title_starts[query + 1]
        for segment in range(len(table) if end > first else 0):
            start, stop = 0, 1 << 32
            for row in range(first, end):  # the shortest list leads
                span_start, span_end = (
                    signed(title_spans[row, segment, SPAN_START]),
                    signed(title_spans[row, segment, SPAN_END]),
                )
                if span_end - span_start < stop - start:
                    start, stop = span_start, span_end
            titles, postings = postings_of(table, segment), postings_of(term_table, segment)
            tokens, mask = tokens_of(token_table, segment), view(mask_table, segment, 0, np.uint8)
            for posting in range(start, stop):
                document = signed(titles.documents[posting])
                extra = passage_length(tokens, signed(tokens.first_passages[document])) - (end - first)
                is_named = extra <= 1 and (len(mask) == 0 or mask[document] != 0)
                for row in range(first, end):
                    is_named = is_named and _posting_in(titles, title_spans, row, segment, document) >= 0
                score = np.float32(0)
                for row in range(starts[query], starts[query + 1] if is_named else 0):
                    found = _posting_in(postings, spans, row, segment, document)
                    if found >= 0:
                        score += posting_score(
                            postings, found, as_similarity(numbers), weights[row], tables[row]
                        )
                if not score:
                    continue
                priority, place = score - _BY_LENGTH * extra + _BY_ID * titles.keys[document], PROMOTED
                while place and priorities[query, place - 1] < priority:
                    place -= 1
                    if place + 1 < PROMOTED:
                        addresses[query, place + 1] = addresses[query, place]
                        scores[query, place + 1], priorities[query, place + 1] = (
                            scores[query, place],
                            priorities[query, place],
                        )
                    addresses[query, place] = address_of(segment, document)
                    scores[query, place], priorities[query, place] = score, priority
