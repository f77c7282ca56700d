"""Scoring one window of a segment's documents: the inner loops of MaxScore.

The postings' upper bounds are summed first, and only the documents whose sum reaches the threshold are scored
exactly. Loops that choose among postings avoid a branch for each, since it would often be mispredicted.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, prefetch, signed, trailing_zeros, unsigned
from senseir.search.scoring.bounds import Bounds, posting_bound
from senseir.search.scoring.similarity import decode, document_weight, sum_parts
from senseir.storage.segment.postings import MAX_DOCUMENTS, SPLIT, Postings

ABOVE_ZERO = np.finfo(np.float32).tiny
"""Marks a candidate in `sums` before it is scored. It is too small to change any score."""

_WORD_BITS = 64
_POSTINGS_PER_SEEK = 16  # scanning this many costs as much as one of several simultaneous binary searches
_EARLY_SCAN = 4  # a term with up to this many times the essential postings is scanned before any are listed


class Query(NamedTuple):
    """One query's terms, in the order in which they are searched."""

    rows: Longs  # by term: its row in the batch
    weights: Floats  # by row
    tables: Floats  # by row
    products: Floats  # by term: its weight times its table, with a place for ANY_CLUSTER
    bounds: Bounds


class Window(NamedTuple):
    """The postings of a query's terms in one range of a segment's documents."""

    starts: Longs  # by term
    ends: Longs
    rest: Floats  # by term: the most that it and the later terms can add to a score. One zero follows
    mask: Bytes  # by document: whether it may match. If the mask is empty, all may


class Scratch(NamedTuple):
    """One thread's buffers. Between windows, the sums are zero."""

    sums: Floats  # by document
    candidates: UInt16s
    candidate_sums: Floats
    chosen: UInts  # postings
    parts: UInts  # by chosen posting: its place in the split table


def scratch_space() -> Scratch:
    return Scratch(*(np.zeros(MAX_DOCUMENTS + 1, dtype) for dtype in ("f4", "u2", "f4", "u4", "u4")))


@inner_kernel
def _scan(documents: UInt16s, start: int, end: int, least: np.float32, scratch: Scratch) -> int:
    """Choose the postings whose documents have a sum of at least `least`, and return how many.

    Matches gather in the bits of a word. Storing each at once is slower: on some processors, later loads wait
    until a store's address is known.
    """
    found = unsigned(0)
    for first in range(unsigned(start), unsigned(end), unsigned(_WORD_BITS)):
        reached = unsigned(0)
        for bit in range(min(unsigned(_WORD_BITS), unsigned(end) - first)):
            reached |= unsigned(scratch.sums[documents[first + bit]] >= least) << bit
        while reached:
            scratch.chosen[found] = first + unsigned(trailing_zeros(reached))
            found += unsigned(1)
            reached &= reached - unsigned(1)
    return signed(found)


@inner_kernel
def _seek_all(
    rising: UInt16s | UInts, start: int, end: int, targets: UInt16s | UInts, count: int, places: UInts
) -> None:
    """Write the index of each target's first occurrence in rising[start:end], or any there if it is absent.

    The binary searches advance together, so that their cache misses overlap.
    """
    size = unsigned(end - start)
    for target in range(unsigned(count)):
        places[target] = start
    while size > 1:
        half = size >> unsigned(1)
        for target in range(unsigned(count)):
            places[target] += half * unsigned(rising[places[target] + half - unsigned(1)] < targets[target])
        size -= half


@inner_kernel
def _choose_postings(documents: UInt16s, start: int, end: int, count: int, scratch: Scratch) -> int:
    """Choose the postings of the `count` candidates, and return how many."""
    if count * _POSTINGS_PER_SEEK >= end - start:
        return _scan(documents, start, end, ABOVE_ZERO, scratch)
    candidates, chosen, found = scratch.candidates, scratch.chosen, unsigned(0)
    _seek_all(documents, start, end, candidates, count, chosen)
    for place in range(unsigned(count)):
        chosen[found] = chosen[place]
        found += unsigned(documents[chosen[place]] == candidates[place])
    return signed(found)


@inner_kernel
def _add_chosen(postings: Postings, bounds: Bounds, products: Floats, found: int, scratch: Scratch) -> None:
    for place in range(unsigned(found)):
        posting = scratch.chosen[place]
        scratch.sums[postings.documents[posting]] += posting_bound(bounds, postings, posting, products)


@inner_kernel
def _list_candidates(
    documents: UInt16s, window: Window, essential: int, least: np.float32, scratch: Scratch
) -> int:
    """List the allowed documents whose sum reaches `least`, clear the other sums, and return how many."""
    sums, candidates, candidate_sums = scratch.sums, scratch.candidates, scratch.candidate_sums
    count = kept = unsigned(0)
    for term in range(essential):
        start, end = window.starts[term], window.ends[term]
        for place in range(unsigned(_scan(documents, start, end, least, scratch))):
            document = documents[scratch.chosen[place]]
            candidates[count], candidate_sums[count] = document, sums[document]
            count += unsigned(1)
        for posting in range(unsigned(start), unsigned(end)):
            sums[documents[posting]] = 0  # so that no later term lists the document again
    for place in range(count):
        document = candidates[place]
        is_allowed = len(window.mask) == 0 or window.mask[document] != 0
        sums[document], candidates[kept] = candidate_sums[place] if is_allowed else np.float32(0), document
        kept += unsigned(is_allowed)
    return signed(kept)


@inner_kernel
def _drop_below(least: np.float32, count: int, scratch: Scratch) -> int:
    kept = unsigned(0)
    for place in range(unsigned(count)):
        document = scratch.candidates[place]
        stays = scratch.sums[document] >= least
        scratch.sums[document] *= np.float32(stays)
        scratch.candidates[kept] = document
        kept += unsigned(stays)
    return signed(kept)


@inner_kernel
def find_candidates(
    postings: Postings, query: Query, window: Window, threshold: np.float32, scratch: Scratch
) -> int:
    """List the documents whose bounds add up to a positive threshold, and return how many there are."""
    documents, starts, ends, rest = postings.documents, window.starts, window.ends, window.rest
    essential = size = 0
    while rest[essential] >= threshold:
        products = query.products[essential]
        for posting in range(unsigned(starts[essential]), unsigned(ends[essential])):
            scratch.sums[documents[posting]] += posting_bound(query.bounds, postings, posting, products)
        size += ends[essential] - starts[essential]
        essential += 1

    added = essential
    while added < len(query.rows) and ends[added] - starts[added] < size * _EARLY_SCAN:
        found = _scan(documents, starts[added], ends[added], threshold - rest[added], scratch)
        _add_chosen(postings, query.bounds, query.products[added], found, scratch)
        added += 1

    count = _list_candidates(documents, window, essential, threshold - rest[added], scratch)
    while count and added < len(query.rows):
        found = _choose_postings(documents, starts[added], ends[added], count, scratch)
        _add_chosen(postings, query.bounds, query.products[added], found, scratch)
        added += 1
        count = _drop_below(threshold - rest[added], count, scratch)
    return count


@inner_kernel
def _add_scores(postings: Postings, query: Query, row: int, found: int, scratch: Scratch) -> None:
    """Add posting_score() of each chosen posting. Split postings are deferred and looked up together."""
    similarity, weight, table = query.bounds.similarity, query.weights[row], query.tables[row]
    chosen, split = scratch.chosen, unsigned(0)
    for place in range(unsigned(found)):
        posting = chosen[place]
        if postings.codes[posting] == SPLIT:
            chosen[split], split = posting, split + unsigned(1)
            continue
        count, sense_weight = decode(postings, posting, table)
        score = weight * sense_weight * document_weight(similarity, count, postings, posting)
        scratch.sums[postings.documents[posting]] += score
    if split:
        _seek_all(postings.split_postings, 0, len(postings.split_postings), chosen, split, scratch.parts)
    for place in range(split):
        posting = chosen[place]
        count, sense_weight = sum_parts(postings, posting, signed(scratch.parts[place]), table)
        score = weight * sense_weight * document_weight(similarity, count, postings, posting)
        scratch.sums[postings.documents[posting]] += score


@inner_kernel
def score_candidates(postings: Postings, query: Query, window: Window, count: int, scratch: Scratch) -> None:
    """Replace the candidates' sums with their exact scores."""
    for place in range(unsigned(count)):
        scratch.sums[scratch.candidates[place]] = ABOVE_ZERO
        prefetch(postings.lengths, scratch.candidates[place])
    for term, row in enumerate(query.rows):
        found = _choose_postings(postings.documents, window.starts[term], window.ends[term], count, scratch)
        _add_scores(postings, query, row, found, scratch)
