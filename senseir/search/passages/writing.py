"""Decoding passages from their tokens, with highlights and a snippet, in one compiled call."""

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.search.passages.choosing import first_match
from senseir.search.passages.markup import without_heading_marks
from senseir.search.passages.snippets import MOST_POINTS, NO_ROW, choose_window
from senseir.search.passages.targets import END, KEY, POSITION_BITS, ROW, Targets, terms_in
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.forms import EXTRA_TERM
from senseir.storage.segment.postings import seek, view
from senseir.storage.segment.text import write_passage
from senseir.storage.segment.tokens import (
    MAX_PASSAGE_TOKENS,
    Tokens,
    passage_start,
    passage_tokens,
    text_passages,
    tokens_of,
)
from senseir.storage.snapshot import Snapshot
from senseir.text.characters import decode
from senseir.text.cutting import write_line
from senseir.text.forms import HAS_EXTRAS

Span = tuple[int, int]

TITLE = -1
"""In place of a passage's number, asks for the title."""

_USUAL_BYTES = 2_048
_POINTS, _MARKS, _SNIPPET_POINTS, _SNIPPET_MARKS, _START = range(5)  # a passage's bounds


class Written:
    """Decoded passages, by their index. Highlights are offsets into the Python strings.

    All are stored in one string, which is sliced on demand.
    """

    __slots__ = ("_bounds", "_marks", "_text")

    def __init__(self, points: UInts, marks: Ints, bounds: Longs) -> None:
        self._bounds: list[list[int]] = bounds.tolist()
        self._text = str(points[: self._bounds[-1][_POINTS]].data, "utf-32-le", "replace")
        self._marks: list[int] = marks[: self._bounds[-1][_MARKS]].ravel().tolist()

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def _spans(self, first: int, end: int) -> list[Span]:
        offsets = iter(self._marks[2 * first : 2 * end])
        return [*zip(offsets, offsets, strict=False)]

    def text(self, place: int) -> str:
        """Return a passage with the white space around it."""
        bounds = self._bounds[place]
        return self._text[bounds[_POINTS] : bounds[_SNIPPET_POINTS]]

    def start(self, place: int) -> int:
        """Return a passage's offset in its document's text."""
        return self._bounds[place][_START]

    def highlights(self, place: int) -> list[Span]:
        bounds = self._bounds[place]
        return self._spans(bounds[_MARKS], bounds[_SNIPPET_MARKS])

    def snippet(self, place: int) -> tuple[str, list[Span]]:
        """Return a passage's snippet, and the highlights in that."""
        own, following = self._bounds[place], self._bounds[place + 1]
        snippet = self._text[own[_SNIPPET_POINTS] : following[_POINTS]]
        highlights = self._spans(own[_SNIPPET_MARKS], following[_MARKS])
        if "# " in snippet:
            return without_heading_marks(snippet, highlights, self.text(place), not own[_START])
        return snippet, highlights

    def unmarked(self, size: int) -> list[int]:
        """Return the indices of the groups of `size` consecutive passages that have no highlight."""
        firsts = [bounds[_MARKS] for bounds in self._bounds[::size]]
        return [group for group in range(len(firsts) - 1) if firsts[group] == firsts[group + 1]]


@inner_kernel
def _row_of_term(terms: Longs, term: int) -> int:
    for row in range(len(terms)):
        if terms[row] == term:
            return row
    return NO_ROW


@inner_kernel
def _find_rows(tokens: Tokens, extras: UInts, forms: Ints, count: int, terms: Longs, rows: Ints) -> None:
    """Give each token the row of its own term, or of another that finds it, as "user" finds "getUser"."""
    size = len(extras) // 3
    for token in range(count):
        form = signed(forms[token])
        row = _row_of_term(terms, signed(tokens.form_terms[unsigned(form)]))
        if row == NO_ROW and tokens.form_flags[unsigned(form)] & HAS_EXTRAS:
            extra = seek(extras, signed(0), size, form)
            while row == NO_ROW and extra < size and extras[extra] == form:
                row, extra = _row_of_term(terms, signed(extras[EXTRA_TERM * size + extra])), extra + 1
        rows[token] = row


@inner_kernel
def _longest_match(matches: Longs) -> int:
    longest = 0
    for match in range(len(matches)):
        longest = max(longest, matches[match, END] - (matches[match, KEY] & (1 << POSITION_BITS) - 1))
    return longest


@inner_kernel
def _mark_phrases(
    address: int, first: int, longest: int, is_marked: Bools, matches: Longs, rows: Ints
) -> None:
    """Give the tokens of phrase matches their phrase's row. The passage starts at position `first`."""
    base, count = address << POSITION_BITS, len(rows)
    for match in range(
        first_match(matches, base + max(first - longest, 0)), first_match(matches, base + first + count)
    ):
        start, end, row = matches[match, KEY] - base - first, matches[match, END] - first, matches[match, ROW]
        for token in range(max(start, 0), min(end, count)):
            if is_marked[row] or rows[token] != NO_ROW or token == start or token == end - 1:
                rows[token] = row


@inner_kernel
def _decode(data: Bytes, size: int, points: UInts, characters: Ints) -> int:
    """Write the code points, and the place among them of each byte that starts one. Return how many."""
    at = count = highest = 0
    for place in range(unsigned(size)):  # this is all that ASCII needs, and it uses SIMD
        points[place], characters[place], highest = data[place], place, highest | data[place]
    if highest < 0x80:
        at = count = size
    while at < size:
        characters[unsigned(at)] = count
        points[unsigned(count)], at = decode(data, at)
        count += 1
    characters[size] = count
    return count


@inner_kernel
def _add_mark(marks: Ints, first: int, count: int, start: int, end: int) -> int:
    """Append a highlight and return the new count. Overlapping ones, as in Chinese, are merged."""
    if count > first and start <= marks[count - 1, 1]:
        marks[count - 1, 1] = max(end, marks[count - 1, 1])
        return count
    marks[count, 0], marks[count, 1] = start, end
    return count + 1


@kernel
def _write(
    table: Longs, extras_table: Longs, addresses: Longs, numbers: Longs, targets: Targets, points: UInts,
    marks: Ints, bounds: Longs,
) -> bool:  # fmt: skip
    """Fill in the code points, highlights and each passage's offsets. Return False if a buffer is full."""
    _, weights, _, is_marked, matches = targets
    terms = np.empty(len(targets.spans), np.int64)
    data, characters = np.empty(len(points), np.uint8), np.empty(len(points) + 1, np.int32)
    forms, gaps = np.empty(MAX_PASSAGE_TOKENS, np.int32), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    rows, offsets = np.empty(MAX_PASSAGE_TOKENS, np.int32), np.empty(MOST_POINTS, np.int32)
    byte_spans, spans = (
        np.empty((MAX_PASSAGE_TOKENS, 2), np.uint32),
        np.empty((MAX_PASSAGE_TOKENS, 2), np.int32),
    )
    inside, longest, size, marked = np.zeros(len(weights), np.int32), _longest_match(matches), 0, 0
    for hit in range(len(addresses)):
        segment, document = segment_of(addresses[hit]), document_of(addresses[hit])
        tokens, extras = tokens_of(table, segment), view(extras_table, segment, 0, np.uint32)
        first, end = text_passages(tokens, document)
        low, high = first + numbers[hit], min(first + numbers[hit] + 1, end)
        if numbers[hit] == TITLE:
            low, high = signed(tokens.first_passages[document]), first
        bounds[hit, _POINTS], bounds[hit, _MARKS], found = size, marked, 0
        bounds[hit, _START] = passage_start(tokens, low) if low < high else 0
        terms_in(targets, segment, terms)
        for passage in range(low, high):
            length = write_passage(tokens, passage, forms, gaps, data, byte_spans)
            if size + length + MOST_POINTS > len(points) or marked + 2 * MAX_PASSAGE_TOKENS > len(marks):
                return False
            position, after = passage_tokens(tokens, passage)
            _find_rows(tokens, extras, forms, after - position, terms, rows)
            _mark_phrases(addresses[hit], position, longest, is_marked, matches, rows[: after - position])
            before, found = size - bounds[hit, _POINTS], 0
            size += _decode(data, length, points[size:], characters)
            for token in range(after - position):
                if rows[token] != NO_ROW and (rows[token] >= len(terms) or is_marked[rows[token]]):
                    start, stop = (
                        before + characters[byte_spans[token, 0]],
                        before + characters[byte_spans[token, 1]],
                    )
                    spans[found, 0], spans[found, 1], rows[found] = start, stop, rows[token]
                    marked, found = _add_mark(marks, bounds[hit, _MARKS], marked, start, stop), found + 1
        bounds[hit, _SNIPPET_POINTS], bounds[hit, _SNIPPET_MARKS] = size, marked
        if numbers[hit] != TITLE and low < high:
            text = points[bounds[hit, _POINTS] : size]
            start, stop = choose_window(text, spans, rows, found, weights, inside)
            cut_before, cut_after = low > first or start > 0, high < end or stop < len(text)
            size += write_line(text[start:stop], cut_before, cut_after, points[size:], offsets)
            for mark in range(bounds[hit, _MARKS], bounds[hit, _SNIPPET_MARKS]):
                left, right = max(marks[mark, 0], start) - start, min(marks[mark, 1], stop) - start
                if left < right:
                    marks[marked, 0], marks[marked, 1] = offsets[left], offsets[right - 1] + 1
                    marked += 1
    bounds[-1, _POINTS], bounds[-1, _MARKS] = size, marked
    return True


def write(snapshot: Snapshot, addresses: Longs, numbers: Longs, targets: Targets) -> Written:
    """Return one passage of each document, by its number in the text, or TITLE."""
    room, bounds = _USUAL_BYTES * (len(addresses) + 1), np.empty((len(addresses) + 1, 5), np.int64)
    while True:
        points, marks = np.empty(room, np.uint32), np.empty((room // 2, 2), np.int32)
        if _write(
            snapshot.token_table, snapshot.extras_table, addresses, numbers, targets, points, marks, bounds
        ):
            return Written(points, marks, bounds)
        room *= 4
