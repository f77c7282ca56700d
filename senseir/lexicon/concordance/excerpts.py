"""Cutting the text either side of many matches at once, from the stored tokens."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs, UInts, kernel_input
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.lexicon.matches import Matches
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.text import write_passage
from senseir.storage.segment.tokens import (
    FIELD,
    FIRST_TOKEN,
    MAX_PASSAGE_TOKENS,
    START,
    Tokens,
    passage_at,
    passage_cell,
    passage_tokens,
    tokens_of,
)
from senseir.storage.snapshot import Snapshot
from senseir.text.characters import decode
from senseir.text.cutting import ELLIPSES, word_start, write_line

WIDTH = 80  # characters either side

_USUAL_TOKEN_BYTES = 12


class Excerpts(NamedTuple):
    lefts: list[str]
    words: list[str]
    rights: list[str]
    starts: Longs  # of each match, in characters of its title, text or field


@inner_kernel
def _passages_around(tokens: Tokens, document: int, start: int, end: int) -> tuple[int, int]:
    """Return the range of the passages of these tokens, with one more either side in the same field."""
    first, stop = signed(tokens.first_passages[document]), signed(tokens.first_passages[document + 1])
    low, high = passage_at(tokens, first, stop, start), passage_at(tokens, first, stop, end - 1)
    low -= low > first and passage_cell(tokens, low - 1, FIELD) == passage_cell(tokens, low, FIELD)
    high += high + 1 < stop and passage_cell(tokens, high + 1, FIELD) == passage_cell(tokens, high, FIELD)
    return low, high + 1


@kernel
def _read_text(table: Longs, segment: int, low: int, high: int) -> tuple[UInts, UInts]:
    """Return a range of passages as code points, and the span of each of their tokens there."""
    tokens = tokens_of(table, segment)
    base, end = passage_cell(tokens, low, FIRST_TOKEN), passage_cell(tokens, high, FIRST_TOKEN)
    forms, gaps = np.empty(MAX_PASSAGE_TOKENS, np.int32), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    spans, data = np.zeros((end - base + 1, 2), np.uint32), np.empty(0, np.uint8)
    size = _USUAL_TOKEN_BYTES * len(spans)
    while size > len(data):  # the second attempt knows the size
        data, size = np.empty(size, np.uint8), 0
        for passage in range(low, high):
            first, stop = passage_tokens(tokens, passage)
            own = spans[first - base : stop - base]
            written = write_passage(tokens, passage, forms, gaps, data[min(size, len(data)) :], own)
            for token in range(len(own)):
                own[token, 0], own[token, 1] = own[token, 0] + size, own[token, 1] + size
            size += written
    text, highest = np.empty(size, np.uint32), 0
    for byte in range(unsigned(size)):
        text[byte], highest = data[byte], max(highest, data[byte])
    if highest < 0x80:
        return text, spans
    characters, at, count = np.zeros(size + 1, np.uint32), signed(0), 0
    while at < size:
        text[unsigned(count)], at = decode(data, at)
        characters[unsigned(min(at, size))] = count = count + 1
    for token in range(len(spans)):
        spans[token, 0], spans[token, 1] = characters[spans[token, 0]], characters[spans[token, 1]]
    return text[:count], spans


@kernel
def _write_lines(table: Longs, matches: Matches) -> tuple[UInts, Longs, Longs]:
    """Return the lines as code points, the ends of each line's three parts, and each match's start."""
    (addresses, firsts, stops), size, loaded = matches, 0, (-1, -1, -1)
    cuts, starts = np.empty((len(firsts), 3), np.int64), np.empty(len(firsts), np.int64)
    out, offsets = np.empty(0, np.uint32), np.empty(0, np.int32)
    text, spans = out, np.empty((0, 2), np.uint32)
    for row, address in enumerate(addresses):
        segment, tokens = segment_of(address), tokens_of(table, segment_of(address))
        low, high = _passages_around(tokens, document_of(address), firsts[row], stops[row])
        if loaded != (segment, low, high):
            (text, spans), loaded = _read_text(table, segment, low, high), (segment, low, high)
        base, last = passage_cell(tokens, low, FIRST_TOKEN), len(spans) - 1
        start = signed(spans[min(unsigned(firsts[row] - base), unsigned(last)), 0])
        end = max(signed(spans[min(unsigned(stops[row] - 1 - base), unsigned(last)), 1]), start)
        left = word_start(text, start - WIDTH, start) if start > WIDTH else 0
        is_cut = end + WIDTH < len(text)
        right = min(word_start(text, end + WIDTH + 1, end), end + WIDTH) if is_cut else len(text)
        needed = size + right - left + ELLIPSES
        if needed > len(out):
            earlier, out, offsets = out, np.empty(2 * needed, np.uint32), np.zeros(2 * needed, np.int32)
            for at in range(unsigned(size)):
                out[at] = earlier[at]
        length = write_line(text[left:right], left > 0, right < len(text), out[size:], offsets)
        cuts[row, 0], cuts[row, 1] = size + offsets[start - left], size + offsets[end - 1 - left] + 1
        cuts[row, 2] = size = size + length
        starts[row] = passage_cell(tokens, low, START) + start
    return out[:size], cuts, starts


def cut_excerpts(snapshot: Snapshot, matches: Matches) -> Excerpts:
    """Cut a line around each match. Only the passages of the matches and their neighbours are read."""
    matches = Matches(*(kernel_input(column, np.int64) for column in matches))
    text, cuts, starts = _write_lines(snapshot.token_table, matches)
    lines, ends = str(text.data, "utf-32-le", "replace"), cuts.ravel().tolist()
    parts = list(map(lines.__getitem__, map(slice, [0, *ends], ends)))
    return Excerpts(parts[::3], parts[1::3], parts[2::3], starts)
