"""Finding phrases in the tokens.

Postings choose the documents that have the phrase's rarer words. Their codes are then compared, many at a
time, with the ranges that hold the forms of two slots, and only the places that pass are read one by one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Hashes, Ints, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, trailing_zeros, unsigned
from senseir.search.scoring.flags import flags_of, holding_flag
from senseir.search.scoring.list_items import item_starts
from senseir.search.scoring.matching import holding_forms
from senseir.search.scoring.proximity import Window, add_token, new_window, next_match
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
    rare_before,
    rare_form,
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


class _Slots(NamedTuple):
    """A phrase as the kernel reads it in one segment."""

    rows: Longs  # by slot, and one more for the gap that follows the phrase
    forms: UInts  # each slot's, rising
    pins: Bools  # by pinned slot and cluster
    gaps: Bytes  # empty if no slot asks for one
    slot_sets: Hashes  # with a slop, by form: a bit for each slot that takes it. The last serves the rest
    twins: Longs  # by slot: the last one before it that is equal, or -1
    slop: int


class _Sieve(NamedTuple):
    """A quick test of the anchor's slot, and of the one at a distance after it."""

    anchor: int
    distance: int
    ranges: UInt16s


class _Scope(NamedTuple):
    runs: Longs  # the first and the end of each run of documents
    fields: Bools  # by a passage's FIELD
    item_starts: UInts  # the positions that no match runs into


class _Region(NamedTuple):
    """The tokens of one field or list item of one document, as far as a match could reach."""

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
def _region(
    tokens: Tokens, items: UInts, document: int, passage: int, position: int, low: int, high: int
) -> _Region:
    """Return the part of low:high that shares a position's field and list item."""
    item = seek(items, signed(0), len(items), position + 1)
    low = max(low, signed(items[item - 1])) if item else low
    high = min(high, signed(items[item])) if item < len(items) else high
    first, end, field = passage, passage + 1, passage_cell(tokens, passage, FIELD)
    while (
        passage_cell(tokens, first, FIRST_TOKEN) > low
        and first > tokens.first_passages[document]
        and passage_cell(tokens, first - 1, FIELD) == field
    ):
        first -= 1
    while (
        passage_cell(tokens, end, FIRST_TOKEN) < high
        and end < tokens.first_passages[document + 1]
        and passage_cell(tokens, end, FIELD) == field
    ):
        end += 1
    low, high = (
        max(low, passage_cell(tokens, first, FIRST_TOKEN)),
        min(high, passage_cell(tokens, end, FIRST_TOKEN)),
    )
    return _Region(document, first, end, low, high)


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
def _has_gaps(tokens: Tokens, region: _Region, slots: _Slots, room: Ints) -> bool:
    rows, start, last = slots.rows, region.start, len(slots.rows) - 2
    for slot in range(len(rows) if len(slots.gaps) else 0):
        if rows[slot, _FIRST_BYTE] >= 0:
            passage = passage_at(tokens, region.first_passage, region.end_passage, start + min(slot, last))
            gap = gap_before(tokens, passage, start + slot, room)
            part = _BEGINNING if slot > last else _WHOLE if slot else _ENDING
            if not _has_gap(tokens, gap, slots.gaps, rows[slot, _FIRST_BYTE], rows[slot, _END_BYTE], part):
                return False
    return True


@inner_kernel
def _form(tokens: Tokens, region: _Region, position: int) -> int:
    return form_at(tokens, passage_at(tokens, region.first_passage, region.end_passage, position), position)


@inner_kernel
def _is_exact_match(postings: Postings, tokens: Tokens, region: _Region, slots: _Slots) -> bool:
    rows, start = slots.rows, region.start
    if region.end - start < len(rows) - 1:
        return False
    for slot in range(len(rows) - 1):
        form, pin = _form(tokens, region, start + slot), rows[slot, _PINS]
        place = seek(slots.forms, rows[slot, _FIRST_FORM], rows[slot, _END_FORM], form)
        if place == rows[slot, _END_FORM] or slots.forms[unsigned(place)] != form:
            return False
        if (
            pin >= 0
            and not slots.pins[pin, cluster_of_token(postings, tokens, region.document, start + slot, form)]
        ):
            return False
    return True


@inner_kernel
def _list_tokens(window: Window, tokens: Tokens, region: _Region, slot_sets: Hashes) -> int:
    """List the region's tokens that some slot accepts. Return how many, or 0 if a slot has none."""
    size, rare, served = 0, -1, unsigned(0)
    for position in range(unsigned(region.start), unsigned(region.end)):
        form = signed(tokens.codes[position])
        if form >= COMMON_FORMS:
            if rare < 0:
                passage = passage_at(tokens, region.first_passage, region.end_passage, signed(position))
                rare = rare_before(tokens, passage, signed(position))
            form, rare = rare_form(tokens, form, rare), rare + 1
        slot_set = slot_sets[unsigned(min(form, len(slot_sets) - 1))]
        size, served = add_token(window, size, signed(position), slot_set), served | slot_set
    return size if served == ~unsigned(0) >> unsigned(64 - len(window.places)) else 0


@inner_kernel
def _apply_pins(
    window: Window, size: int, postings: Postings, tokens: Tokens, region: _Region, slots: _Slots
) -> None:
    for slot in range(len(window.places) if len(slots.pins) else 0):
        pin, bit = slots.rows[slot, _PINS], unsigned(1) << unsigned(slot)
        for token in range(size if pin >= 0 else 0):
            if window.slot_sets[token] & bit:
                position = window.positions[token]
                form = _form(tokens, region, position)
                if not slots.pins[pin, cluster_of_token(postings, tokens, region.document, position, form)]:
                    window.slot_sets[token] ^= bit


@inner_kernel
def _add_match(found: UInts, count: int, tokens: Tokens, region: _Region, start: int, end: int) -> int:
    if count == len(found):  # only a damaged file can have more matches than uses
        return count
    found[count, 0], found[count, 2], found[count, 3] = region.document, start, end
    found[count, 1] = passage_at(tokens, region.first_passage, region.end_passage, start)
    return count + 1


@inner_kernel
def _add_near_matches(
    found: UInts, count: int, tokens: Tokens, region: _Region, window: Window, size: int, slop: int
) -> int:
    first, end = next_match(window, 0, size, slop)
    while first < end:
        count = _add_match(
            found, count, tokens, region, window.positions[first], window.positions[end - 1] + 1
        )
        first, end = next_match(window, end, size, slop)
    return count


@kernel
def _find(table: Longs, token_table: Longs, scope: _Scope, slots: _Slots, sieve: _Sieve, found: UInts) -> int:
    """Write the matches, and return how many there are. Those of a phrase with a slop do not overlap.

    With a slop, one window serves all the anchors within the slop of the first, so few tokens are read twice.
    """
    postings, tokens = postings_of(table, 0), tokens_of(token_table, 0)
    passed, room = np.empty(_BLOCK + 8, np.uint8), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    length, slop, count, searched = len(slots.rows) - 1, slots.slop, 0, 0
    window = new_window(min(length + 3 * slop, len(tokens.codes)), slots.twins)
    for run in range(len(scope.runs)):
        document, passage = scope.runs[run, 0], signed(tokens.first_passages[scope.runs[run, 0]])
        end = passage_cell(tokens, tokens.first_passages[scope.runs[run, 1]], FIRST_TOKEN) - sieve.distance
        for block in range(passage_cell(tokens, passage, FIRST_TOKEN), end, _BLOCK):
            size = min(_BLOCK, end - block)
            _sieve(tokens.codes, block, size, sieve.distance, sieve.ranges, passed)
            for step in range(0, size, 8):
                bits = eight_bytes(passed, step)
                while bits:
                    position = block + step + (trailing_zeros(bits) >> 3)
                    bits &= bits - np.uint64(1)
                    if position < searched:
                        continue
                    while passage_cell(tokens, passage + 1, FIRST_TOKEN) <= position:
                        passage += 1
                    while tokens.first_passages[unsigned(document + 1)] <= passage:
                        document += 1
                    if not scope.fields[unsigned(passage_cell(tokens, passage, FIELD))]:
                        continue
                    start = position - sieve.anchor
                    low, high = start - slop, start + length + 2 * slop
                    low = max(low, signed(found[count - 1, 3])) if slop and count else low
                    region = _region(tokens, scope.item_starts, document, passage, position, low, high)
                    if slop:
                        searched = region.end if region.end < high else position + slop + 1
                        listed = _list_tokens(window, tokens, region, slots.slot_sets)
                        _apply_pins(window, listed, postings, tokens, region, slots)
                        count = _add_near_matches(found, count, tokens, region, window, listed, slop)
                    elif _is_exact_match(postings, tokens, region, slots) and _has_gaps(
                        tokens, region, slots, room
                    ):
                        count = _add_match(found, count, tokens, region, start, start + length)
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


def _slots(segment: Segment, phrase: Phrase, accepted: dict[Slot, Longs]) -> _Slots:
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
    slot_sets = np.zeros(int(all_forms.max()) + 2 if phrase.slop else 0, np.uint64)
    twins, latest = np.empty(len(phrase.slots), np.int64), dict[Slot, int]()
    for place, slot in enumerate(phrase.slots if phrase.slop else ()):
        slot_sets[accepted[slot]] |= np.uint64(1 << place)
        twins[place], latest[slot] = latest.get(slot, -1), place
    return _Slots(
        np.array(rows, np.int64),
        all_forms,
        pins,
        as_array(gaps + b"\0" * asks_gaps),
        slot_sets,
        twins,
        phrase.slop,
    )


def _first_passage_sizes(segment: Segment, _: None) -> UInts:
    """Return the number of tokens in each document's first passage, which is its title if it has one."""
    return np.diff(segment.passages[:, FIRST_TOKEN], append=np.uint32(0))[segment.tokens.first_passages[:-1]]


def find_in_segment(segment: Segment, analyzer: Analyzer, phrase: Phrase, among: Bools) -> SegmentMatches:
    nothing, accepted = SegmentMatches(*np.zeros((4, 0), np.uint32)), {}
    fields = segment.field_cells(phrase.field)
    if phrase.is_flag and phrase.slots:
        among = among & holding_flag(segment, phrase.slots[0].words[0])
    if phrase.is_whole_title:
        among = among & (segment.remember(_first_passage_sizes, None) == len(phrase.slots))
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
    sieve = _Sieve(sieved[0], sieved[-1] - sieved[0], np.array(ranges, np.uint16))
    runs = np.flatnonzero(np.diff(among, prepend=False, append=False)).reshape(-1, 2)
    slots = _slots(segment, phrase, accepted)

    def find(starts: UInts) -> UInts:
        # No two matches have the same token in the rarest slot. Unwritten pages cost nothing.
        found = np.empty((min(*uses.values(), len(segment.tokens.codes)), 4), np.uint32)
        return found[
            : _find(segment.table, segment.token_table, _Scope(runs, fields, starts), slots, sieve, found)
        ]

    matches = find(np.zeros(0, np.uint32))
    if len(starts := item_starts(segment, analyzer, matches)):
        matches = find(starts)
    if phrase.is_flag:
        matches = matches[np.isin(matches[:, 2], flags_of(segment).positions)]
    return SegmentMatches(*matches.T)


def find_phrase(
    snapshot: Snapshot, phrase: Phrase, among: Sequence[Bools] | None = None
) -> list[SegmentMatches]:
    """Return each segment's matches in the live documents, or in those that are marked."""
    marks = [live.live for live in snapshot.segments] if among is None else among
    return [
        find_in_segment(live.segment, snapshot.analyzer, phrase, marked)
        for live, marked in zip(snapshot.segments, marks, strict=True)
    ]
