"""Which of a document's passages match a query, and which is best."""

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.compiled import inner_kernel, kernel
from senseir.search.passages.targets import KEY, PASSAGE, POSITION_BITS, ROW, Targets, terms_in
from senseir.search.scoring.passages import score_passages
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import text_passages, tokens_of
from senseir.storage.snapshot import Snapshot


@inner_kernel
def first_match(matches: Longs, key: int) -> int:
    """Return the first of the matches whose key is at least this."""
    start, end = 0, len(matches)
    while start < end:
        middle = (start + end) >> 1
        start, end = (middle + 1, end) if matches[middle, KEY] < key else (start, middle)
    return start


@inner_kernel
def _add_phrases(
    address: int, first: int, size: int, targets: Targets, seen: Longs, scores: Floats, is_bound: Bools
) -> bool:
    """Add each phrase's weight once to each passage that has it. Say whether a binding phrase matched."""
    _, weights, is_binding, _, matches = targets
    for row in range(len(seen)):
        seen[row] = -1
    for passage in range(size):
        is_bound[passage] = False
    any_bound = False
    for match in range(
        first_match(matches, address << POSITION_BITS), first_match(matches, address + 1 << POSITION_BITS)
    ):
        passage, row = matches[match, PASSAGE] - first, matches[match, ROW]
        if 0 <= passage < size and seen[row] != passage:
            seen[row] = passage
            scores[passage] += weights[row]
            is_bound[passage] |= is_binding[row]
            any_bound |= is_binding[row]
    return any_bound


@kernel
def _choose(
    table: Longs, addresses: Longs, given: Longs, every: bool, targets: Targets
) -> tuple[Longs, Longs, Floats]:
    total = longest = 1
    for address in addresses:
        first, end = text_passages(tokens_of(table, segment_of(address)), document_of(address))
        total, longest = total + 1 + (end - first) * every, max(longest, end - first)
    hits, numbers, chosen = np.empty(total, np.int64), np.empty(total, np.int64), np.empty(total, np.float32)
    scores, is_bound = np.empty(longest, np.float32), np.empty(longest, np.bool_)
    terms, seen, count = np.empty(len(targets.spans), np.int64), np.empty(len(targets.weights), np.int64), 0
    for hit in range(len(addresses)):
        segment, document = segment_of(addresses[hit]), document_of(addresses[hit])
        tokens = tokens_of(table, segment)
        first, end = text_passages(tokens, document)
        if end - first < 2:
            hits[count], numbers[count], chosen[count] = hit, 0, -1
            count += 1
            continue
        terms_in(targets, segment, terms)
        size = score_passages(tokens, document, terms, targets.weights, scores)
        any_bound = _add_phrases(addresses[hit], first, size, targets, seen, scores, is_bound)
        best = 0
        for passage in range(size):
            scores[passage] *= is_bound[passage] or not any_bound
            best = passage if scores[passage] > scores[best] else best
        if 0 <= given[hit] < size and (scores[given[hit]] > 0 or scores[best] == 0):
            best = given[hit]
        for passage in range(size):
            if passage == best or (every and scores[passage] > 0):
                hits[count], numbers[count], chosen[count] = hit, passage, scores[passage]
                count += 1
    return hits[:count], numbers[:count], chosen[:count]


def best_passages(snapshot: Snapshot, addresses: Longs, given: Longs | None, targets: Targets) -> Longs:
    """Return the number of each document's best passage. A `given` passage is kept if it matches."""
    given = np.full(len(addresses), -1) if given is None else given
    return _choose(snapshot.token_table, addresses, given, False, targets)[1]


def matching_passages(snapshot: Snapshot, addresses: Longs, targets: Targets) -> tuple[Longs, Longs, Floats]:
    """Return each matching passage as its document's place, its number and its score.

    Each document has at least one. The score is -1 where the passage is the whole text.
    """
    return _choose(snapshot.token_table, addresses, np.full(len(addresses), -1), True, targets)
