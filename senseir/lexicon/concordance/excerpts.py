"""Cutting the text either side of many matches at once, from a segment's stored tokens."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Longs
from senseir.compiled import inner_kernel, kernel, unsigned
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD, FIRST_TOKEN, START
from senseir.text.strings import as_array

WIDTH = 80  # characters either side

_LONGEST_CUT_WORD = 20  # bytes; a longer one, as in unspaced scripts, is cut through
_BLANK = ord(" ")
_ELLIPSIS = tuple("…".encode())
_ROW_BYTES = 2 * (4 * WIDTH + 8)


class Excerpts(NamedTuple):
    lefts: list[str]
    words: list[str]
    rights: list[str]
    starts: Longs  # of each match, in characters of its title, text or field


@inner_kernel
def _reach(data: Bytes, start: int, limit: int, step: int) -> int:
    """Return the place WIDTH characters on toward a limit, less a word that it would cut."""
    at, count = start, 0
    while at != limit and count < WIDTH:
        at += step
        count += at == limit or data[unsigned(at)] & 0xC0 != 0x80
    if at != limit:
        for back in range(min(_LONGEST_CUT_WORD, abs(at - start) - 1)):
            if data[at - step * back] <= _BLANK:
                return at - step * back
    return at


@inner_kernel
def _copy(data: Bytes, start: int, end: int, out: Bytes, at: int, after_blank: bool) -> int:
    """Copy with each run of white space and control characters as one blank, and return the end."""
    for place in range(unsigned(start), unsigned(end)):
        is_blank = data[place] <= _BLANK
        out[unsigned(at)] = max(data[place], _BLANK)
        at += not (is_blank and after_blank)
        after_blank = is_blank
    return at


@inner_kernel
def _ellipsis(out: Bytes, at: int) -> int:
    out[at], out[at + 1], out[at + 2] = _ELLIPSIS
    return at + 3


@kernel
def _cut(data: Bytes, bounds: Longs, out: Bytes, offsets: Longs) -> int:
    """Write each row's left side, match and right side, each ended by a NUL. Return the size.

    A row of bounds has the start of the text at hand, of the passage and of the match, then the end of the
    match and of the text. `offsets` receives the characters from the passage's start to the match.
    """
    at = 0
    for row in range(len(bounds)):
        low, passage, start, end, high = (
            bounds[row, 0],
            bounds[row, 1],
            bounds[row, 2],
            bounds[row, 3],
            bounds[row, 4],
        )
        characters = 0
        for place in range(unsigned(passage), unsigned(start)):
            characters += data[place] & 0xC0 != 0x80
        offsets[row], left, right = characters, _reach(data, start, low, -1), _reach(data, end, high, 1)
        if left > low:
            at = _ellipsis(out, at) + 1
            out[at - 1] = _BLANK
        at = _copy(data, left, start, out, at, True) + 1
        out[at - 1] = 0
        at = _copy(data, start, end, out, at, False) + 1
        out[at - 1] = 0
        at = _copy(data, end, right, out, at, False)
        at -= out[at - 1] == _BLANK
        if right < high:
            out[at] = _BLANK
            at = _ellipsis(out, at + 1)
        out[at], at = 0, at + 1
    return at


def _beside(segment: Segment, documents: Longs, passages: Longs, step: int) -> Longs:
    """Return the passage before or after each, or itself at the edge of its title, text or field."""
    firsts, others = segment.tokens.first_passages, (passages + step).clip(0)
    is_inside = (others >= firsts[documents]) & (others < firsts[documents + 1])
    return np.where(
        is_inside & (segment.passages[others, FIELD] == segment.passages[passages, FIELD]), others, passages
    )


def cut_excerpts(segment: Segment, documents: Longs, passages: Longs, starts: Longs, ends: Longs) -> Excerpts:
    """`passages` holds each match's first token. Only those passages and their neighbours are read."""
    first_tokens = segment.passages[:, FIRST_TOKEN]
    lasts = passages.copy()
    while (is_short := first_tokens[lasts + 1] < ends).any():  # a phrase may run on into other passages
        lasts += is_short
    lows, highs = _beside(segment, documents, passages, -1), _beside(segment, documents, lasts, 1)
    wanted = np.unique([np.minimum(lows + step, highs) for step in range(int((highs - lows).max()) + 1)])
    written = segment.write_passages(wanted)
    low, first, last, high = (wanted.searchsorted(numbers) for numbers in (lows, passages, lasts, highs))
    offsets, firsts = written.offsets, written.firsts
    start = offsets[first] + written.spans[firsts[first] + starts - first_tokens[passages], 0]
    end = offsets[last] + written.spans[firsts[last] + ends - 1 - first_tokens[lasts], 1]
    bounds = np.stack(
        [offsets[low], offsets[first], start, np.maximum(start, end), offsets[high + 1]], axis=1
    )
    out = np.empty(_ROW_BYTES * len(starts) + int((end - start).clip(0).sum()), np.uint8)
    characters = np.empty(len(starts), np.int64)
    size = _cut(as_array(written.data), bounds, out, characters)
    parts = str(out[: size - 1].data, "utf-8", "replace").split("\0")
    return Excerpts(parts[::3], parts[1::3], parts[2::3], characters + segment.passages[passages, START])
