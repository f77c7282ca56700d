"""Gaps: what stands between tokens. A text is its tokens and its gaps in turn."""

import numpy as np

from senseir.arrays import Bytes, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.text.characters import decode

SPACE, HYPHEN, PUNCTUATION, SENTENCE, PASSAGE, FIELD = range(6)
"""The breaks that can stand before a token, weakest first."""

LONGEST_RUN = 15

_BLANK, _NEWLINE, _DASH, _A, _Z = b" \n-az"
_SENTENCE_ENDS = tuple(map(ord, ".!?…"))
_UNSPACED_SENTENCE_ENDS = tuple(map(ord, "。！？؟।۔։።"))
_LONGEST_READ = 64


@inner_kernel
def break_in(data: Bytes, start: int, end: int) -> int:
    """Return the kind of break that a gap makes. A clitic makes none, and nor does the dot of "3.5"."""
    if end == start + 1 and data[start] == _DASH:
        return HYPHEN
    kind, newlines, has_stop, at = SPACE, 0, False, start
    while at < min(end, start + _LONGEST_READ):
        point, at = decode(data, at)
        newlines += point == _NEWLINE
        if point in _UNSPACED_SENTENCE_ENDS or newlines > 1 or (has_stop and point <= _BLANK):
            return SENTENCE
        has_stop |= point in _SENTENCE_ENDS
        if _A <= point | 0x20 <= _Z:
            kind = SPACE
        elif point > _BLANK and point != 0xA0:
            kind = PUNCTUATION
    return kind


@inner_kernel
def is_pair(spans: UInts, token: int) -> bool:
    """Say whether a token is two neighbouring characters, each of which is a token too."""
    return token > 0 and spans[unsigned(token), 0] == spans[unsigned(token - 1), 0]


@kernel
def find_gaps(data: Bytes, spans: UInts, firsts: Longs, bounds: Longs) -> tuple[UInts, Bytes, Longs]:
    """List the gaps that are not one space, for passages with these first tokens and byte bounds.

    A passage has a gap before each token that is not a pair, and one at its end. Return each listed gap's
    span, the number of spaces that were passed over before it, and each passage's first listed gap.
    """
    size = len(spans) + len(firsts)
    gaps, runs = np.empty((size, 2), np.uint32), np.empty(size, np.uint8)
    first_gaps, count = np.zeros(len(firsts), np.int64), 0
    for passage in range(len(firsts) - 1):
        start, run, last = bounds[passage], 0, firsts[passage + 1]
        for token in range(firsts[passage], last + 1):
            if token < last and is_pair(spans, token):
                continue
            end = signed(spans[unsigned(token), 0]) if token < last else bounds[passage + 1]
            gaps[unsigned(count), 0], gaps[unsigned(count), 1], runs[unsigned(count)] = start, end, run
            is_listed = end != start + 1 or data[unsigned(start)] != _BLANK or run == LONGEST_RUN
            count += is_listed
            run = 0 if is_listed else run + 1
            start = signed(spans[unsigned(token), 1]) if token < last else end
        first_gaps[passage + 1] = count
    return gaps[:count], runs[:count], first_gaps
