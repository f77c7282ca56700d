"""Choosing the part of a passage that shows a query best. Text is an array of code points here."""

from senseir.arrays import Floats, Ints, UInts
from senseir.compiled import inner_kernel, signed
from senseir.text.cutting import ELLIPSES, LONGEST_WORD, word_start

NO_ROW = -1
WIDTH = 240  # characters
MOST_POINTS = WIDTH + 2 * LONGEST_WORD + ELLIPSES  # of a snippet, with its ellipses

_LEAD = 50  # shown before the first match
_LONGEST_GAP = 10  # characters between a phrase's words, as in " of the "
_PAIR_WEIGHT = 1e-3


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
    """Return a snippet's offsets, given `count` matching tokens. `inside` is a zeroed buffer, by row."""
    start = 0
    if len(text) > WIDTH:
        first = max(min(_best_start(spans, rows, count, weights, inside) - _LEAD, len(text) - WIDTH), 0)
        start = word_start(text, first, 0)
    end = start + WIDTH + LONGEST_WORD
    return start, word_start(text, end, start) if end < len(text) else len(text)
