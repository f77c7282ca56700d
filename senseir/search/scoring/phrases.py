"""Finding phrases in the tokens.

Postings narrow the search to the documents that have the phrase's rarer words. A prefilter then compares
their token codes, with SIMD, against the ranges that hold the forms of two slots. Only the positions that
pass are checked one by one. A second search reads the parts of identifiers as tokens.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Hashes, Ints, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, trailing_zeros, unsigned
from senseir.search.scoring.flags import flags_of, holding_flag
from senseir.search.scoring.identifiers import NO_PARTS, Parts, accepted_parts
from senseir.search.scoring.list_items import item_starts
from senseir.search.scoring.matching import holding_forms
from senseir.search.scoring.proximity import Matching, add_token, new_matching, next_match
from senseir.search.scoring.slots import Phrase, Slot, accepted_forms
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
from senseir.text.forms import CASE, MIXED
from senseir.text.strings import as_array, eight_bytes

_BLOCK = 4_096
_NARROWING_SLOTS = 3
_FEW_DOCUMENTS = 16  # reading them is quicker than reading more postings
_BLANK = ord(" ")

_FIRST_FORM, _END_FORM, _PINS, _FIRST_BYTE, _END_BYTE = range(5)  # a slot's row; -1 where it asks nothing
_DOCUMENT, _PASSAGE, _START, _END = range(4)  # a match's row, as in SegmentMatches
_WHOLE, _ENDING, _BEGINNING = range(3)  # the part of a gap that a slot asks for


class SegmentMatches(NamedTuple):
    """A segment's matches, in reading order."""

    documents: UInts
    passages: UInts  # of the first token
    starts: UInts  # positions in the segment
    ends: UInts


_NO_MATCHES = SegmentMatches(*np.zeros((4, 0), np.uint32))


class _Slots(NamedTuple):
    """A phrase as the kernel reads it in one segment."""

    rows: Longs  # by slot, and one more for the gap that follows the phrase
    forms: UInts  # each slot's, rising
    pins: Bools  # by pinned slot and cluster
    gaps: Bytes  # empty if no slot asks for one
    slot_sets: Hashes  # by form: a bit for each slot that accepts it. The last entry serves all later forms
    twins: Longs  # by slot: the last equal slot before it, or -1
    slop: int


class _Prefilter(NamedTuple):
    """A quick test of one slot, the pivot, and of the slot at a distance after it."""

    pivot: int
    distance: int
    ranges: UInt16s
    margin: int  # how far a match may lie from where the pivot puts it. With 0, the match is exact


class _Plan(NamedTuple):
    """What a search for a phrase needs in one segment, whichever documents it reads."""

    fields: Bools
    narrowing: list[Longs]  # the forms that can fill each of the rarest slots
    most_matches: int  # the uses of the rarest slot, since no two matches share one
    slots: _Slots
    prefilter: _Prefilter
    parts: Parts


class _Scope(NamedTuple):
    runs: Longs  # the first and the end of each run of documents
    fields: Bools  # by a passage's FIELD
    item_starts: UInts  # the positions where list items start, which no match may cross
    longest: int  # the most tokens in one document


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
def _apply_prefilter(
    codes: UInt16s, start: int, size: int, distance: int, ranges: UInt16s, passed: Bytes
) -> None:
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
    low = max(low, passage_cell(tokens, first, FIRST_TOKEN))
    high = min(high, passage_cell(tokens, end, FIRST_TOKEN))
    return _Region(document, first, end, low, high)


@inner_kernel
def _has_gap(tokens: Tokens, gap: int, wanted: Bytes, first: int, end: int, part: int) -> bool:
    """Say whether a gap is, ends with or begins with wanted[first:end]. A negative gap is one space."""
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
def _has_gaps(tokens: Tokens, region: _Region, slots: _Slots, gap_buffer: Ints) -> bool:
    rows, start, last = slots.rows, region.start, len(slots.rows) - 2
    for slot in range(len(rows) if len(slots.gaps) else 0):
        if rows[slot, _FIRST_BYTE] >= 0:
            passage = passage_at(tokens, region.first_passage, region.end_passage, start + min(slot, last))
            gap = gap_before(tokens, passage, start + slot, gap_buffer)
            part = _BEGINNING if slot > last else _WHOLE if slot else _ENDING
            if not _has_gap(tokens, gap, slots.gaps, rows[slot, _FIRST_BYTE], rows[slot, _END_BYTE], part):
                return False
    return True


@inner_kernel
def _form(tokens: Tokens, region: _Region, position: int) -> int:
    return form_at(tokens, passage_at(tokens, region.first_passage, region.end_passage, position), position)


@inner_kernel
def _is_plain_word(tokens: Tokens, position: int) -> bool:
    """Say whether a token's code alone shows that it is no identifier."""
    code = tokens.codes[unsigned(position)]
    return bool(code < COMMON_FORMS and tokens.form_flags[code] & CASE != MIXED)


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
def _list_tokens(matching: Matching, tokens: Tokens, region: _Region, slot_sets: Hashes, parts: Parts) -> int:
    """List the region's tokens that some slot accepts. Return how many, or 0 if a slot has none.

    An identifier that no slot accepts whole is listed as its parts.
    """
    size, rare, served, shift = 0, -1, unsigned(0), 0
    for position in range(unsigned(region.start), unsigned(region.end)):
        form = signed(tokens.codes[position])
        if form >= COMMON_FORMS:
            if rare < 0:
                passage = passage_at(tokens, region.first_passage, region.end_passage, signed(position))
                rare = rare_before(tokens, passage, signed(position))
            form, rare = rare_form(tokens, form, rare), rare + 1
        slot_set = slot_sets[unsigned(min(form, len(slot_sets) - 1))]
        if len(parts.forms) and not slot_set and tokens.form_flags[unsigned(form)] & CASE == MIXED:
            part = seek(parts.forms, signed(0), len(parts.forms), form)
            while part < len(parts.forms) and parts.forms[part] == form:
                slot_set, part = parts.slot_sets[part], part + 1
                if part < len(parts.forms) and parts.forms[part] == form:  # the last is listed below
                    size = add_token(matching, size, signed(position) + shift, signed(position), slot_set)
                    served, shift = served | slot_set, shift + 1
        size = add_token(matching, size, signed(position) + shift, signed(position), slot_set)
        served |= slot_set
    return size if served == ~unsigned(0) >> unsigned(64 - len(matching.places)) else 0


@inner_kernel
def _apply_pins(
    matching: Matching, size: int, postings: Postings, tokens: Tokens, region: _Region, slots: _Slots
) -> None:
    for slot in range(len(matching.places) if len(slots.pins) else 0):
        pin, bit = slots.rows[slot, _PINS], unsigned(1) << unsigned(slot)
        for token in range(size if pin >= 0 else 0):
            if matching.slot_sets[token] & bit:
                position = matching.sources[token]
                form = _form(tokens, region, position)
                if not slots.pins[pin, cluster_of_token(postings, tokens, region.document, position, form)]:
                    matching.slot_sets[token] ^= bit


@inner_kernel
def _add_match(found: UInts, count: int, tokens: Tokens, region: _Region, start: int, end: int) -> int:
    if count == len(found):  # only a damaged file can have more matches than uses
        return count
    found[count, _DOCUMENT], found[count, _START], found[count, _END] = region.document, start, end
    found[count, _PASSAGE] = passage_at(tokens, region.first_passage, region.end_passage, start)
    return count + 1


@inner_kernel
def _add_near_matches(
    found: UInts, count: int, tokens: Tokens, region: _Region, matching: Matching, size: int, slop: int
) -> int:
    first, end = next_match(matching, 0, size, slop)
    while first < end:
        last = matching.sources[end - 1]
        count = _add_match(found, count, tokens, region, matching.sources[first], last + 1)
        while end < size and matching.sources[end] == last:
            end += 1
        first, end = next_match(matching, end, size, slop)
    return count


@kernel
def _find(
    table: Longs,
    token_table: Longs,
    scope: _Scope,
    slots: _Slots,
    prefilter: _Prefilter,
    parts: Parts,
    found: UInts,
) -> int:
    """Write the matches, and return how many there are. Those that are found with a margin do not overlap.

    One region serves all the pivots within the margin of the first, so few tokens are read twice.
    """
    postings, tokens = postings_of(table, 0), tokens_of(token_table, 0)
    passed, gap_buffer = np.empty(_BLOCK + 8, np.uint8), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    length, margin, count, searched = len(slots.rows) - 1, prefilter.margin, 0, 0
    matching = new_matching(min(length + 3 * margin, scope.longest) * parts.most, slots.twins)
    for run in range(len(scope.runs)):
        document, passage = scope.runs[run, 0], signed(tokens.first_passages[scope.runs[run, 0]])
        end = (
            passage_cell(tokens, tokens.first_passages[scope.runs[run, 1]], FIRST_TOKEN) - prefilter.distance
        )
        for block in range(passage_cell(tokens, passage, FIRST_TOKEN), end, _BLOCK):
            size = min(_BLOCK, end - block)
            _apply_prefilter(tokens.codes, block, size, prefilter.distance, prefilter.ranges, passed)
            for step in range(0, size, 8):
                bits = eight_bytes(passed, step)
                while bits:
                    position = block + step + (trailing_zeros(bits) >> 3)
                    bits &= bits - np.uint64(1)
                    if position < searched or (len(parts.forms) and _is_plain_word(tokens, position)):
                        continue
                    while passage_cell(tokens, passage + 1, FIRST_TOKEN) <= position:
                        passage += 1
                    while tokens.first_passages[unsigned(document + 1)] <= passage:
                        document += 1
                    if not scope.fields[unsigned(passage_cell(tokens, passage, FIELD))]:
                        continue
                    start = position - prefilter.pivot
                    low, high = start - margin, start + length + 2 * margin
                    low = max(low, signed(found[count - 1, _END])) if margin and count else low
                    region = _region(tokens, scope.item_starts, document, passage, position, low, high)
                    if margin:
                        searched = region.end if region.end < high else position + margin + 1
                        listed = _list_tokens(matching, tokens, region, slots.slot_sets, parts)
                        _apply_pins(matching, listed, postings, tokens, region, slots)
                        count = _add_near_matches(found, count, tokens, region, matching, listed, slots.slop)
                    elif _is_exact_match(postings, tokens, region, slots) and _has_gaps(
                        tokens, region, slots, gap_buffer
                    ):
                        count = _add_match(found, count, tokens, region, start, start + length)
    return count


@kernel
def code_ranges(forms: Longs) -> UInt16s:
    """Return the first code and the number of codes that cover the common forms, and then the others."""
    ranges = np.zeros(4, np.uint16)
    for form in forms:
        at = 2 * (form >= COMMON_FORMS)
        code = COMMON_FORMS + ((form - COMMON_FORMS) & (1 << RARE_BITS) - 1) if at else form
        first = min(signed(ranges[at]), code) if ranges[at + 1] else code
        ranges[at], ranges[at + 1] = first, max(signed(ranges[at]) + signed(ranges[at + 1]), code + 1) - first
    return ranges


def _slots(phrase: Phrase, accepted: dict[Slot, Longs], is_near: bool) -> _Slots:
    ends = dict(zip(accepted, accumulate(map(len, accepted.values())), strict=True))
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
    slot_sets = np.zeros(int(all_forms.max(initial=0)) + 2 if is_near else 0, np.uint64)
    twins, latest = np.empty(len(phrase.slots), np.int64), dict[Slot, int]()
    for place, slot in enumerate(phrase.slots if is_near else ()):
        slot_sets[accepted[slot]] |= np.uint64(1 << place)
        twins[place], latest[slot] = latest.get(slot, -1), place
    gap_bytes = as_array(gaps + b"\0" * asks_gaps)
    return _Slots(np.array(rows, np.int64), all_forms, pins, gap_bytes, slot_sets, twins, phrase.slop)


def _first_passages(segment: Segment, _: None) -> tuple[UInts, UInt16s]:
    """Return the size and the first code of each document's first passage: its title, if it has one."""
    starts, firsts = segment.passages[:, FIRST_TOKEN], segment.tokens.first_passages[:-1]
    sizes = np.diff(starts, append=np.uint32(0))[firsts]
    return sizes, segment.tokens.codes.take(starts[firsts], mode="clip")


def _with_likely_title(segment: Segment, slots: _Slots) -> Bools:
    """Mark the documents whose title is as long as a phrase, and may start with its first word."""
    sizes, codes = segment.remember(_first_passages, None)
    ranges = code_ranges(slots.forms[: slots.rows[0, _END_FORM]].astype(np.int64))
    marks: Bools = (codes - ranges[0] < ranges[1]) | (codes - ranges[2] < ranges[3])
    marks &= sizes == len(slots.rows) - 1
    return marks


def _longest_document(segment: Segment, _: None) -> int:
    return int(np.diff(segment.passages[segment.tokens.first_passages, FIRST_TOKEN]).max(initial=0))


def _runs(marks: Bools) -> Longs:
    """Return the start and the end of each run of marked documents."""
    padded = np.zeros(len(marks) + 2, np.bool_)
    padded[1:-1] = marks
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def _merged(whole: UInts, split: UInts) -> UInts:
    """Add the matches in identifiers to those in whole tokens, except where they overlap one."""
    ended = whole[:, _END].searchsorted(split[:, _START], "right")
    is_apart = ended >= whole[:, _START].searchsorted(split[:, _END])
    return np.insert(whole, ended[is_apart], split[is_apart], axis=0)


def _plan(segment: Segment, asked: tuple[Analyzer, Phrase]) -> _Plan | None:
    """Plan the search for a phrase. Return None if the segment lacks its field, or any form for some slot."""
    analyzer, phrase = asked
    if not (fields := segment.field_cells(phrase.field)).any():
        return None
    parts, accepted, possible = accepted_parts(segment, analyzer, phrase), dict[Slot, Longs](), []
    for place, slot in enumerate(phrase.slots):
        if slot not in accepted:
            accepted[slot] = accepted_forms(segment.forms, analyzer, slot)
            forms = np.concatenate([accepted[slot], parts.forms_of(place)])
            if not len(forms):
                return None
            possible.append((int(segment.forms.counts[forms].sum()), place, forms))
    possible.sort()
    uses = {phrase.slots[place]: count for count, place, _ in possible}
    rarest = sorted(range(len(phrase.slots)), key=lambda place: uses[phrase.slots[place]])
    first, last = (rarest[0],) * 2 if phrase.slop else (min(rarest[:2]), max(rarest[:2]))
    ranges = np.concatenate([code_ranges(accepted[phrase.slots[place]]) for place in (first, last)])
    return _Plan(
        fields,
        [forms for _, _, forms in possible[:_NARROWING_SLOTS]],
        min(possible[0][0], len(segment.tokens.codes)),
        _slots(phrase, accepted, phrase.slop > 0 or len(parts.forms) > 0),
        _Prefilter(first, last - first, ranges, phrase.slop),
        parts,
    )


def _search(segment: Segment, phrase: Phrase, plan: _Plan, among: Bools, item_starts: UInts) -> UInts:
    def find(marks: Bools, prefilter: _Prefilter, parts: Parts) -> UInts:
        scope = _Scope(_runs(marks), plan.fields, item_starts, segment.remember(_longest_document, None))
        found = np.empty((plan.most_matches, 4), np.uint32)  # memory is committed only when written
        return found[: _find(segment.table, segment.token_table, scope, plan.slots, prefilter, parts, found)]

    whole, identifiers = find(among, plan.prefilter, NO_PARTS), plan.parts.forms.astype(np.int64)
    if not (len(identifiers) and (among := holding_forms(segment, identifiers, phrase.field, among)).any()):
        return whole
    ranges = np.concatenate([code_ranges(identifiers)] * 2)
    split = find(among, _Prefilter(0, 0, ranges, len(phrase.slots) + phrase.slop), plan.parts)
    return _merged(whole, split) if len(split) else whole


def find_in_segment(segment: Segment, analyzer: Analyzer, phrase: Phrase, among: Bools) -> SegmentMatches:
    """Return a phrase's matches in the marked documents of one segment."""
    if phrase.is_flag and phrase.slots:
        among = among & holding_flag(segment, phrase.slots[0].words[0])
    if not (phrase.slots and among.any()):
        return _NO_MATCHES
    if not (plan := segment.remember(_plan, (analyzer, phrase))):  # cached, since highlighting needs it too
        return _NO_MATCHES
    if phrase.is_whole_title:
        among = among & _with_likely_title(segment, plan.slots)
    for forms in plan.narrowing:
        if np.count_nonzero(among) > _FEW_DOCUMENTS:
            among = holding_forms(segment, forms, phrase.field, among)
    matches = _search(segment, phrase, plan, among, np.zeros(0, np.uint32))
    if len(starts := item_starts(segment, analyzer, matches)):
        matches = _search(segment, phrase, plan, among, starts)
    if phrase.is_flag:
        matches = matches[np.isin(matches[:, _START], flags_of(segment).positions)]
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
