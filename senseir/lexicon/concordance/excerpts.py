"""Cutting the text either side of many matches at once, from a segment's stored tokens."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs, UInts
from senseir.compiled import kernel
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.segment.tokens import FIELD, FIRST_TOKEN, START
from senseir.text.characters import in_characters
from senseir.text.cutting import ELLIPSES, code_points, word_start, write_line

WIDTH = 80  # characters either side


class Excerpts(NamedTuple):
    lefts: list[str]
    words: list[str]
    rights: list[str]
    starts: Longs  # of each match, in characters of its title, text or field


@kernel
def _write_lines(text: UInts, bounds: Longs, out: UInts) -> Longs:
    """Write a line for each match, and return where its left side, its match and its right side end.

    A row of `bounds` has the start of the available text, the span of the match, and the end of the text.
    """
    ends, offsets, size = np.empty((len(bounds), 3), np.int64), np.empty(len(out), np.int32), 0
    for row in range(len(bounds)):
        low, start, end, high = bounds[row, 0], bounds[row, 1], bounds[row, 2], bounds[row, 3]
        left = word_start(text, start - WIDTH, start) if start - WIDTH > low else low
        right = min(word_start(text, end + WIDTH + 1, end), end + WIDTH) if end + WIDTH < high else high
        length = write_line(text[left:right], left > low, right < high, out[size:], offsets)
        ends[row, 0], ends[row, 1] = size + offsets[start - left], size + offsets[end - 1 - left] + 1
        ends[row, 2] = size = size + length
    return ends


def _beside(segment: Segment, documents: Longs, passages: Longs, step: int) -> Longs:
    """Return the passage before or after each, or itself at the edge of its title, text or field."""
    firsts, others = segment.tokens.first_passages, (passages + step).clip(0)
    is_inside = (others >= firsts[documents]) & (others < firsts[documents + 1])
    is_inside &= segment.passages[others, FIELD] == segment.passages[passages, FIELD]
    return np.where(is_inside, others, passages)


def cut_excerpts(segment: Segment, documents: Longs, passages: Longs, starts: Longs, ends: Longs) -> Excerpts:
    """Cut a line around each match. `passages` has the passage of each one's first token."""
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
    in_bytes = np.stack([offsets[low], start, end.clip(start), offsets[high + 1], offsets[first]], axis=1)
    bounds = in_characters(written.data, in_bytes)
    out = np.empty((bounds[:, 2] - bounds[:, 1] + 2 * WIDTH + ELLIPSES).sum(), np.uint32)
    with reading(segment.file):
        text = code_points(written.data.decode())
    cuts = _write_lines(text, bounds, out).ravel().tolist()
    lines = str(out[: cuts[-1]].data, "utf-32-le")
    parts = list(map(lines.__getitem__, map(slice, [0, *cuts], cuts)))
    in_passage = bounds[:, 1] - bounds[:, 4]
    return Excerpts(parts[::3], parts[1::3], parts[2::3], segment.passages[passages, START] + in_passage)
