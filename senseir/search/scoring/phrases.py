"""Finding phrases in the tokens.

Postings choose the documents that have the phrase's rarer words. Their codes are then compared, many at a
time, with the ranges that hold the forms of two slots, and only the places that pass are read one by one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, trailing_zeros, unsigned
from senseir.search.scoring.matching import holding_forms
from senseir.search.scoring.slots import Phrase as Phrase
from senseir.search.scoring.slots import Slot as Slot
from senseir.search.scoring.slots import accepted_forms
from senseir.storage.segment.lookup import cluster_of_token
from senseir.storage.segment.postings import TABLE_SIZE, Postings, postings_of, seek
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.text import gap_before
from senseir.storage.segment.tokens import (
    COMMON_FORMS,
    FIELD,
    FIRST_TOKEN,
    MAX_PASSAGE_TOKENS,
    RARE_BITS,
    Tokens,
    form_at,
    passage_at,
    passage_cell,
    tokens_of,
)
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import Analyzer, encode
from senseir.text.strings import as_array, eight_bytes

_BLOCK = 4_096
_NARROWING_SLOTS = 3
_BLANK = ord(" ")

_FIRST_FORM, _END_FORM, _PINS, _FIRST_BYTE, _END_BYTE = range(5)  # a slot's row; -1 where it asks nothing
_WHOLE, _ENDING, _BEGINNING = range(3)


class SegmentMatches(NamedTuple):
    """A segment's matches, in reading order."""

    documents: UInts
    passages: UInts  # of the first token
    starts: UInts  # positions in the segment
    ends: UInts


class _Region(NamedTuple):
    """The tokens of one field of one document, as far as a match could reach."""

    document: int
    first_passage: int
    end_passage: int
    start: int
    end: int


@inner_kernel
def in_ranges(code: np.uint16, ranges: tuple[np.uint16, ...]) -> bool:
    return bool((np.uint16(code - ranges[0]) < ranges[1]) | (np.uint16(code - ranges[2]) < ranges[3]))


@inner_kernel
def _sieve(codes: UInt16s, start: int, size: int, distance: int, ranges: UInt16s, passed: Bytes) -> None:
    one = ranges[0], ranges[1], ranges[2], ranges[3]
    other = ranges[4], ranges[5], ranges[6], ranges[7]
    here, there = unsigned(start), unsigned(start + distance)
    for step in range(unsigned(size)):
        passed[step] = in_ranges(codes[here + step], one) & in_ranges(codes[there + step], other)
    for padding in range(8):
        passed[unsigned(size + padding)] = 0


@inner_kernel
def _region(tokens: Tokens, document: int, passage: int, position: int, reach: int) -> _Region:
    first, end, field = passage, passage + 1, passage_cell(tokens, passage, FIELD)
    while (
        passage_cell(tokens, first, FIRST_TOKEN) > position - reach
        and first > tokens.first_passages[document]
        and passage_cell(tokens, first - 1, FIELD) == field
    ):
        first -= 1
    while (
        passage_cell(tokens, end, FIRST_TOKEN) <= position + reach
        and end < tokens.first_passages[document + 1]
        and passage_cell(tokens, end, FIELD) == field
    ):
        end += 1
    start = passage_cell(tokens, first, FIRST_TOKEN)
    return _Region(document, first, end, start, passage_cell(tokens, end, FIRST_TOKEN))


@inner_kernel
def _has_gap(tokens: Tokens, gap: int, wanted: Bytes, first: int, end: int, part: int) -> bool:
    if gap < 0:
        return (first == end and part != _WHOLE) or (end == first + 1 and wanted[first] == _BLANK)
    start, stop = signed(tokens.gap_offsets[gap]), signed(tokens.gap_offsets[gap + 1]) - 1
    if stop - start < end - first or (part == _WHOLE and stop - start > end - first):
        return False
    start, differences = stop - (end - first) if part == _ENDING else start, 0
    for step in range(end - first):
        differences += tokens.gaps[start + step] != wanted[first + step]
    return differences == 0


@inner_kernel
def _accepts(
    postings: Postings, tokens: Tokens, region: _Region, position: int, slots: Longs, slot: int, forms: UInts,
    pins: Bools,
) -> bool:  # fmt: skip
    form = signed(tokens.codes[unsigned(position)])
    if form >= COMMON_FORMS:
        form = form_at(
            tokens, passage_at(tokens, region.first_passage, region.end_passage, position), position
        )
    place = seek(forms, slots[slot, _FIRST_FORM], slots[slot, _END_FORM], form)
    if place == slots[slot, _END_FORM] or forms[unsigned(place)] != form:
        return False
    if slots[slot, _PINS] < 0:
        return True
    return bool(pins[slots[slot, _PINS], cluster_of_token(postings, tokens, region.document, position, form)])


@inner_kernel
def _place_slots(
    postings: Postings, tokens: Tokens, region: _Region, base: int, slop: int, slots: Longs, forms: UInts,
    pins: Bools, places: Longs,
) -> bool:  # fmt: skip
    """Find a place of its own for each slot, all within the slop of a start between base - slop and base."""
    low, slot = base - slop, 0
    while slot < len(places):
        position, last = max(low + slot, region.start), min(base + slot + slop, region.end - 1)
        while position <= last:
            is_free = True
            for earlier in range(slot if slop else 0):
                is_free &= places[earlier] != position
            if is_free and _accepts(postings, tokens, region, position, slots, slot, forms, pins):
                break
            position += 1
        if position > last:
            return False
        places[slot] = position
        low, slot = (position - slot - slop, 0) if position > low + slot + slop else (low, slot + 1)
    return True


@inner_kernel
def _has_gaps(
    tokens: Tokens, region: _Region, places: Longs, slots: Longs, wanted: Bytes, room: Ints
) -> bool:
    """The row after the last slot's is for the gap that follows the phrase."""
    for slot in range(len(slots)):
        if slots[slot, _FIRST_BYTE] >= 0:
            is_after, position = slot == len(places), places[min(slot, len(places) - 1)]
            passage = passage_at(tokens, region.first_passage, region.end_passage, position)
            gap = gap_before(tokens, passage, position + is_after, room)
            part = _BEGINNING if is_after else _WHOLE if slot else _ENDING
            if not _has_gap(tokens, gap, wanted, slots[slot, _FIRST_BYTE], slots[slot, _END_BYTE], part):
                return False
    return True


@kernel
def _find(
    table: Longs, token_table: Longs, runs: Longs, fields: Bools, slots: Longs, forms: UInts, pins: Bools,
    gaps: Bytes, slop: int, anchor: int, distance: int, ranges: UInt16s, found: UInts,
) -> int:  # fmt: skip
    """Search runs of documents. The sieve tests the anchor's slot, and the one at a distance after it."""
    postings, tokens = postings_of(table, 0), tokens_of(token_table, 0)
    passed, places = np.empty(_BLOCK + 8, np.uint8), np.empty(len(slots) - 1, np.int64)
    room, reach = np.empty(MAX_PASSAGE_TOKENS + 1, np.int32), len(places) + 2 * slop
    count, latest = 0, -1
    for run in range(len(runs)):
        document, passage = runs[run, 0], signed(tokens.first_passages[runs[run, 0]])
        end = passage_cell(tokens, tokens.first_passages[runs[run, 1]], FIRST_TOKEN) - distance
        for block in range(passage_cell(tokens, passage, FIRST_TOKEN), end, _BLOCK):
            size = min(_BLOCK, end - block)
            _sieve(tokens.codes, block, size, distance, ranges, passed)
            for step in range(0, size, 8):
                bits = eight_bytes(passed, step)
                while bits:
                    position = block + step + (trailing_zeros(bits) >> 3)
                    bits &= bits - np.uint64(1)
                    while passage_cell(tokens, passage + 1, FIRST_TOKEN) <= position:
                        passage += 1
                    while tokens.first_passages[unsigned(document + 1)] <= passage:
                        document += 1
                    region = _region(tokens, document, passage, position, reach)
                    base = position - anchor
                    if (
                        fields[unsigned(passage_cell(tokens, passage, FIELD))]
                        and _place_slots(postings, tokens, region, base, slop, slots, forms, pins, places)
                        and (not len(gaps) or _has_gaps(tokens, region, places, slots, gaps, room))
                    ):
                        first = last = places[0]
                        for place in places:
                            first, last = min(first, place), max(last, place)
                        if first > latest and count < len(found):
                            opening = passage_at(tokens, region.first_passage, region.end_passage, first)
                            found[count, 0], found[count, 1] = document, opening
                            found[count, 2], found[count, 3] = first, last + 1
                            count, latest = count + 1, first
    return count


def code_ranges(forms: Longs) -> list[int]:
    """Return the first code and the number of codes that cover the common forms, and then the others."""
    cut = forms.searchsorted(COMMON_FORMS)
    common, rare = forms[:cut], COMMON_FORMS + ((forms[cut:] - COMMON_FORMS) & (1 << RARE_BITS) - 1)
    return [
        int(n)
        for codes in (common, rare)
        for n in ((codes.min(), np.ptp(codes) + 1) if len(codes) else (0, 0))
    ]


def _slot_arrays(phrase: Phrase, accepted: dict[Slot, Longs]) -> tuple[Longs, UInts, Bools, Bytes]:
    ends = dict(zip(accepted, np.cumsum([len(forms) for forms in accepted.values()]).tolist(), strict=True))
    pinned = [slot for slot in accepted if slot.clusters is not None]
    pins, rows, gaps = np.zeros((len(pinned), TABLE_SIZE), np.bool_), [], b""
    for row, slot in enumerate(pinned):
        pins[row, list(slot.clusters or ())] = True
    for slot in (*phrase.slots, Slot(before=phrase.after or None)):
        gap = encode(slot.before or "")
        forms = (ends[slot] - len(accepted[slot]), ends[slot]) if slot in ends else (0, 0)
        span = (-1, -1) if slot.before is None else (len(gaps), len(gaps) + len(gap))
        rows.append((*forms, pinned.index(slot) if slot.clusters is not None else -1, *span))
        gaps += gap
    asks_gaps = any(row[_FIRST_BYTE] >= 0 for row in rows)
    all_forms = np.concatenate(list(accepted.values())).astype(np.uint32)
    return np.array(rows, np.int64), all_forms, pins, as_array(gaps + b"\0" * asks_gaps)


def find_in_segment(segment: Segment, analyzer: Analyzer, phrase: Phrase, among: Bools) -> SegmentMatches:
    nothing, accepted = SegmentMatches(*np.zeros((4, 0), np.uint32)), {}
    fields = segment.field_cells(phrase.field)
    if not (phrase.slots and fields.any() and among.any()):
        return nothing
    for slot in dict.fromkeys(phrase.slots):
        accepted[slot] = accepted_forms(segment.forms, analyzer, slot)
        if not len(accepted[slot]):
            return nothing
    uses = {slot: int(segment.forms.counts[forms].sum()) for slot, forms in accepted.items()}
    for slot in sorted(uses, key=uses.__getitem__)[:_NARROWING_SLOTS]:
        among = holding_forms(segment, accepted[slot], phrase.field, among)
    rarest = sorted(range(len(phrase.slots)), key=lambda place: uses[phrase.slots[place]])
    sieved = sorted(rarest[: 1 if phrase.slop else 2])
    ranges = [n for place in (sieved[0], sieved[-1]) for n in code_ranges(accepted[phrase.slots[place]])]
    runs = np.flatnonzero(np.diff(among, prepend=False, append=False)).reshape(-1, 2)
    tokens = len(segment.tokens.codes)
    found = np.empty((min(max(uses.values()), tokens), 4), np.uint32)  # unwritten pages cost nothing
    count = _find(
        segment.table, segment.token_table, runs, fields, *_slot_arrays(phrase, accepted),
        min(phrase.slop, tokens), sieved[0], sieved[-1] - sieved[0], np.array(ranges, np.uint16), found,
    )  # fmt: skip
    return SegmentMatches(*found[:count].T)


def find_phrase(
    snapshot: Snapshot, phrase: Phrase, among: Sequence[Bools] | None = None
) -> list[SegmentMatches]:
    """Return each segment's matches in the live documents, or in those that are marked."""
    marks = [live.live for live in snapshot.segments] if among is None else among
    return [
        find_in_segment(live.segment, snapshot.analyzer, phrase, marked)
        for live, marked in zip(snapshot.segments, marks, strict=True)
    ]
