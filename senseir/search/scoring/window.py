"""Scoring one window of a segment's documents: the inner loops of MaxScore.

Scoring and choosing are separate loops, and choosing has no branches. One loop that did both took twice as
long, because the address of each store waited for a division.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, signed, unsigned
from senseir.search.scoring.similarity import Similarity, posting_score, score_postings
from senseir.storage.segment.postings import MAX_DOCUMENTS, POSTINGS_PER_SEEK, Postings

ROW, START, END = range(3)  # the columns of `lists`: a term's row, and its postings in the window

_ABOVE_ZERO = np.finfo(np.float32).tiny


class Scratch(NamedTuple):
    """One thread's working arrays. Between windows, the sums and marks are zero."""

    sums: Floats  # by document
    marks: Bytes  # by document
    candidates: UInt16s
    scores: Floats
    chosen: UInts


def scratch_space() -> Scratch:
    return Scratch(*(np.zeros(MAX_DOCUMENTS + 1, dtype) for dtype in ("f4", "u1", "u2", "f4", "u4")))


@inner_kernel
def _take(scratch: Scratch, document: int, least: np.float32, count: int) -> int:
    """Move a document's sum to the candidates if it is high enough. A second visit finds zero."""
    score, scratch.sums[document] = scratch.sums[document], 0
    scratch.candidates[count], scratch.scores[count] = document, score
    return count + unsigned(score >= least)


@inner_kernel
def _add_where_enough(
    documents: UInt16s, start: int, size: int, is_alone: bool, least: np.float32, scratch: Scratch
) -> int:
    """Add the last essential term, usually the longest, to the few sums that it lifts to `least`."""
    sums, scores, chosen, count = scratch.sums, scratch.scores, scratch.chosen, unsigned(0)
    for step in range(unsigned(0) if is_alone else size):
        scores[step] += sums[documents[start + step]]
    for step in range(size):
        chosen[count] = step
        count += unsigned(scores[step] >= least)
    for place in range(count):
        sums[documents[start + chosen[place]]] = scores[chosen[place]]
    return count


@inner_kernel
def _find_candidates(
    postings: Postings, lists: Longs, essential: int, weights: Floats, tables: Floats, similarity: Similarity,
    least: np.float32, scratch: Scratch,
) -> int:  # fmt: skip
    """Score the essential terms. List the documents whose sum reaches `least`, and clear the other sums."""
    documents, sums, scores = postings.documents, scratch.sums, scratch.scores
    start = size = count = unsigned(0)
    for place in range(essential):
        for step in range(size):
            sums[documents[start + step]] += scores[step]
        row, start = lists[place, ROW], unsigned(lists[place, START])
        size = unsigned(lists[place, END]) - start
        score_postings(postings, start, size, similarity, weights[row], tables[row], scores)
    lifted = _add_where_enough(documents, start, size, essential == 1, least, scratch)
    for place in range(essential - 1):
        for posting in range(unsigned(lists[place, START]), unsigned(lists[place, END])):
            count = _take(scratch, documents[posting], least, count)
    for place in range(lifted):
        count = _take(scratch, documents[start + scratch.chosen[place]], least, count)
    for place in range(count):
        sums[scratch.candidates[place]] = scores[place]
    return signed(count)


@inner_kernel
def _seek_candidates(documents: UInt16s, start: int, end: int, count: int, scratch: Scratch) -> None:
    """Choose each candidate's posting, if it has one. The binary searches go in step, so none waits."""
    candidates, chosen, size = scratch.candidates, scratch.chosen, unsigned(end - start)
    for place in range(unsigned(count)):
        chosen[place] = start
    while size > 1:
        half = size >> unsigned(1)
        for place in range(unsigned(count)):
            chosen[place] += half * unsigned(documents[chosen[place] + half] <= candidates[place])
        size -= half


@inner_kernel
def _choose_postings(documents: UInt16s, start: int, end: int, count: int, scratch: Scratch) -> int:
    """List a term's postings whose documents are candidates, and return how many there are."""
    candidates, marks, chosen, found = scratch.candidates, scratch.marks, scratch.chosen, unsigned(0)
    if count * POSTINGS_PER_SEEK < end - start:
        _seek_candidates(documents, start, end, count, scratch)
        for place in range(unsigned(count)):
            chosen[found] = chosen[place]
            found += unsigned(documents[chosen[place]] == candidates[place])
        return found
    for place in range(unsigned(count)):
        marks[candidates[place]] = 1
    for posting in range(unsigned(start), unsigned(end)):
        chosen[found] = posting
        found += unsigned(marks[documents[posting]])
    for place in range(unsigned(count)):
        marks[candidates[place]] = 0
    return found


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
def _count_essential(lists: Longs, rest: Floats, threshold: np.float32) -> int:
    """Where the terms that must be scored would leave too many candidates, a short list joins them."""
    essential = size = 0
    while essential < len(lists) and rest[essential] >= threshold:
        size += lists[essential, END] - lists[essential, START]
        essential += 1
    if 0 < essential < len(lists) and lists[essential, END] - lists[essential, START] < size:
        essential += 2 * (threshold - rest[essential]) < rest[essential - 1] - rest[essential]
    return essential


@inner_kernel
def score_window(
    postings: Postings, lists: Longs, rest: Floats, weights: Floats, tables: Floats, similarity: Similarity,
    threshold: np.float32, scratch: Scratch,
) -> int:  # fmt: skip
    """Return how many documents may reach the threshold. They are the candidates, and the sums their scores.

    rest[place] limits what the terms from that place on can add.
    """
    essential = _count_essential(lists, rest, threshold)
    least = max(threshold - rest[essential], _ABOVE_ZERO)
    count = _find_candidates(postings, lists, signed(essential), weights, tables, similarity, least, scratch)
    for place in range(essential, len(lists)):
        row, start, end = lists[place, ROW], lists[place, START], lists[place, END]
        if count and start < end:
            for step in range(_choose_postings(postings.documents, start, end, count, scratch)):
                posting = signed(scratch.chosen[step])
                score = posting_score(postings, posting, similarity, weights[row], tables[row])
                scratch.sums[postings.documents[unsigned(posting)]] += score
            count = _drop_below(threshold - rest[place + 1], count, scratch)
    return count
