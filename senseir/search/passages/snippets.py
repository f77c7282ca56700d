"""The stretch of a passage that shows a query best. Text is an array of code points here."""

from senseir.arrays import Floats, Ints, UInts
from senseir.compiled import inner_kernel, signed

NO_ROW = -1
WIDTH = 240  # characters
LONGEST_WORD = 30
MOST_POINTS = WIDTH + 2 * LONGEST_WORD + 4  # of a snippet, with its ellipses

_LEAD = 50  # shown before the first match
_LONGEST_GAP = 10  # characters between a phrase's words, as in " of the "
_PAIR_WEIGHT = 1e-3
_BLANK, _ELLIPSIS = ord(" "), ord("…")


@inner_kernel
def _is_space(point: int) -> bool:
    if point < 0x85:
        return point == _BLANK or 0x09 <= point <= 0x0D or 0x1C <= point <= 0x1F
    return point in (0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000) or 0x2000 <= point <= 0x200A


@inner_kernel
def _word_start(text: UInts, at: int) -> int:
    """Move back to the start of the word, where there are spaces to tell."""
    for place in range(at, max(at - LONGEST_WORD, 0), -1):
        if _is_space(signed(text[place - 1])):
            return place
    return at if at > LONGEST_WORD else 0


@inner_kernel
def _best_start(spans: Ints, rows: Ints, count: int, weights: Floats, inside: Ints) -> int:
    """Return the first match of the window whose distinct rows weigh most.

    Among equals, the best has the most neighbours in the query's order, so that a phrase is shown.
    """
    best, highest = 0, 0.0
    for first in range(count):
        weight, last = 0.0, first
        while last < count and (
            last == first or spans[last, 1] - spans[first, 0] <= WIDTH - _LEAD - LONGEST_WORD
        ):
            weight += weights[rows[last]] * (inside[rows[last]] == 0)
            inside[rows[last]] = 1
            if last > first and rows[last] == rows[last - 1] + 1:
                weight += _PAIR_WEIGHT * (spans[last, 0] - spans[last - 1, 1] <= _LONGEST_GAP)
            last += 1
        for match in range(first, last):
            inside[rows[match]] = 0
        if weight > highest + 1e-6:
            best, highest = signed(spans[first, 0]), weight
    return best


@inner_kernel
def choose_window(
    text: UInts, spans: Ints, rows: Ints, count: int, weights: Floats, inside: Ints
) -> tuple[int, int]:
    """`spans` and `rows` describe `count` matching tokens. `inside` is a zero for each row."""
    start = 0
    if len(text) > WIDTH:
        start = _word_start(
            text, max(min(_best_start(spans, rows, count, weights, inside) - _LEAD, len(text) - WIDTH), 0)
        )
    is_cut = start + WIDTH + LONGEST_WORD < len(text)
    return start, _word_start(text, start + WIDTH + LONGEST_WORD) if is_cut else len(text)


@inner_kernel
def write_snippet(
    text: UInts, start: int, end: int, follows: bool, goes_on: bool, out: UInts, offsets: Ints
) -> int:
    """Write text[start:end] on one line, with an ellipsis where it is cut, and return its length.

    offsets[i] receives the place in the snippet of text[start + i].
    """
    size, needs_space = 0, follows or start > 0
    if needs_space:
        out[0], size = _ELLIPSIS, 1
    for place in range(start, end):
        if _is_space(signed(text[place])):
            offsets[place - start], needs_space = size, size > 0
            continue
        out[size] = _BLANK
        size += needs_space
        out[size], offsets[place - start], needs_space = text[place], size, False
        size += 1
    if goes_on or end < len(text):
        out[size], out[size + 1] = _BLANK, _ELLIPSIS
        size += 2
    return size
