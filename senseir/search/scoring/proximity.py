"""Proximity: matching the slots of a phrase that has a slop to tokens.

A match gives each slot a token of its own. For some origin, slot s takes a position from origin + s to
origin + s + slop. Slots may accept the same tokens, as in "bank =bank"~5, so this is a bipartite matching.
It is maintained by augmenting paths while the origin moves forward.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Hashes, Longs
from senseir.compiled import inner_kernel, signed, unsigned, view_kernel

_NONE = -1
_NO_ORIGIN = 1 << 62
_PLACED = _NO_ORIGIN + 1


class Matching(NamedTuple):
    """The tokens of a region that some slot accepts, and which slot has which."""

    positions: Longs  # by token, rising. Each part of an identifier is listed as a token, and takes a place
    sources: Longs  # by token: its position in the segment
    slot_sets: Hashes  # by token: a bit for each slot that accepts it
    owners: Longs  # by token: the slot that has it, or _NONE
    places: Longs  # by slot: its token, or _NONE
    cursors: Longs  # by slot: its first token that is not before the origin
    queue: Longs  # the slots that a search for an augmenting path has reached
    parents: Longs  # by slot: the slot that wants its token
    twins: Longs  # by slot: the last equal slot before it, or _NONE


@view_kernel
def new_matching(tokens: int, twins: Longs) -> Matching:
    slots = len(twins)
    return Matching(
        np.empty(tokens, np.int64), np.empty(tokens, np.int64), np.empty(tokens, np.uint64),
        np.empty(tokens, np.int64), np.empty(slots, np.int64), np.empty(slots, np.int64),
        np.empty(slots, np.int64), np.empty(slots, np.int64), twins,
    )  # fmt: skip


@inner_kernel
def _has(slot_set: int, slot: int) -> bool:
    return bool(unsigned(slot_set) >> unsigned(slot) & unsigned(1))


@inner_kernel
def _first_origin(matching: Matching, size: int, slop: int, origin: int) -> int:
    """Move the origin forward until every slot has a token within reach, taken or not.

    Equal slots can always take their tokens in order, so each starts after the token of the one before.
    """
    slot = settled = 0
    while settled < len(matching.places):
        token, twin = matching.cursors[slot], matching.twins[slot]
        token = token if twin == _NONE else max(token, matching.cursors[twin] + 1)
        while token < size and (
            matching.positions[token] < origin + slot or not _has(matching.slot_sets[token], slot)
        ):
            token += 1
        if token >= size:
            return _NO_ORIGIN
        matching.cursors[slot], needed = token, matching.positions[token] - slot - slop
        origin, settled = (needed, 1) if needed > origin else (origin, settled + 1)
        slot = slot + 1 if slot + 1 < len(matching.places) else 0
    return origin


@inner_kernel
def _place(matching: Matching, size: int, slop: int, origin: int, slot: int) -> int:
    """Give a slot a token, moving others if need be, and return _PLACED.

    If that fails, the slots that were reached have too few tokens between them. Return the first origin
    that brings them another.
    """
    matching.queue[0], matching.parents[slot] = slot, _NONE
    reached, head, tail, later = unsigned(1) << unsigned(slot), 0, 1, _NO_ORIGIN
    while head < tail:
        slot, head = matching.queue[head], head + 1
        for token in range(matching.cursors[slot], size):
            owner, needed = matching.owners[token], matching.positions[token] - slot - slop
            if not _has(matching.slot_sets[token], slot) or (owner != _NONE and _has(reached, owner)):
                continue
            if needed > origin:
                later = min(later, needed)
                break
            if owner == _NONE:
                while slot != _NONE:
                    matching.owners[token] = slot
                    token, matching.places[slot] = matching.places[slot], token
                    slot = matching.parents[slot]
                return _PLACED
            reached |= unsigned(1) << unsigned(owner)
            matching.queue[tail], matching.parents[owner], tail = owner, slot, tail + 1
    return later


@inner_kernel
def next_match(matching: Matching, first: int, size: int, slop: int) -> tuple[int, int]:
    """Return the range of tokens of the earliest match among tokens first:size. It is empty if none."""
    slots = len(matching.places)
    if size - first < slots:
        return size, size
    for slot in range(slots):
        matching.cursors[slot], matching.places[slot] = first, _NONE
    origin, outcome = matching.positions[first] - slots - slop, 0
    while outcome != _PLACED:
        origin = _first_origin(matching, size, slop, origin)
        if origin == _NO_ORIGIN:
            return size, size
        for slot in range(slots):
            if _NONE < matching.places[slot] < matching.cursors[slot]:
                matching.owners[matching.places[slot]], matching.places[slot] = _NONE, _NONE
        outcome = _PLACED
        for slot in range(slots):
            if outcome == _PLACED and matching.places[slot] == _NONE:
                outcome = _place(matching, size, slop, origin, slot)
        origin = outcome
    start, end = size, signed(0)
    for token in matching.places:
        start, end = min(start, token), max(end, token + 1)
    return start, end


@inner_kernel
def add_token(matching: Matching, size: int, position: int, source: int, slot_set: int) -> int:
    """List a token if some slot accepts it, and return the new size."""
    at = unsigned(size)
    matching.positions[at], matching.sources[at] = position, source
    matching.slot_sets[at], matching.owners[at] = slot_set, _NONE
    return size + (slot_set != 0)
