"""Cutting text at word boundaries, for snippets, concordances and excerpts. Kernels read code points."""

from collections.abc import Sequence

import numpy as np
from numba.extending import register_jitable

from senseir.arrays import Ints, UInts
from senseir.compiled import inner_kernel, signed

LONGEST_WORD = 30
"""Characters. A longer word, as in scripts without spaces, is cut through."""

ELLIPSES = 4
"""The most characters that `write_line` adds to its text."""

_BLANK, _ELLIPSIS = ord(" "), ord("…")


def code_points(text: str) -> UInts:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@register_jitable
def _is_blank(point: int) -> bool:
    """Control characters count as white space, so that none reaches a line."""
    if point < 0x85:
        return point <= _BLANK
    return point in (0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000) or 0x2000 <= point <= 0x200A


@register_jitable
def word_start(text: UInts | Sequence[int], at: int, limit: int) -> int:
    """Return the first start of a word on the way from `at` to `limit`, or `at` if none is close."""
    step = 1 if limit > at else -1
    for distance in range(min(abs(limit - at) + 1, LONGEST_WORD)):
        place = at + step * distance
        if place == 0 or _is_blank(int(text[place - 1])):
            return place
    return at


@inner_kernel
def write_line(text: UInts, cut_before: bool, cut_after: bool, out: UInts, offsets: Ints) -> int:
    """Write a text on one line, with an ellipsis on each side that was cut, and return its length.

    A run of white space becomes one space, or none at either end. offsets[i] receives the place of text[i].
    """
    size, needs_space = 0, cut_before
    if cut_before:
        out[0], size = _ELLIPSIS, 1
    for place in range(len(text)):
        if _is_blank(signed(text[place])):
            offsets[place], needs_space = size, size > 0
            continue
        out[size] = _BLANK
        size += needs_space
        out[size], offsets[place], needs_space = text[place], size, False
        size += 1
    if cut_after:
        out[size], out[size + 1] = _BLANK, _ELLIPSIS
        size += 2
    return size


def cut_place(text: str, at: int, limit: int) -> int:
    """Return `word_start` for a string. Its end is a place to cut too."""
    if at >= len(text):
        return len(text)
    first = max(at - LONGEST_WORD, 0)
    nearby = code_points(text[first : at + LONGEST_WORD]).tolist()
    return first + int(word_start(nearby, at - first, limit - first))


def first_words(text: str, width: int) -> str:
    """Return the text if it fits in so many characters, or else its first words and an ellipsis."""
    if len(text) <= width:
        return text
    room = max(width - len(" …"), 0)
    return text[: min(cut_place(text, room + 1, 2), room)].rstrip() + " …"


def last_words(text: str, width: int) -> str:
    """Return the text if it fits in so many characters, or else an ellipsis and its last words."""
    if len(text) <= width:
        return text
    return "… " + text[cut_place(text, len(text) - width + len("… "), len(text) - 1) :]
