"""Dividing texts into passages: at headings, then paragraphs, then sentences.

The passages of a text cover all of it. Each cut is the best in reach, judged by the strength of the break
there and by the sizes that it leaves. A part of more than 250 tokens is cut into passages of about 100 to
200, and a code block or table row of up to 400 is kept whole.
"""

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.text.gaps import PUNCTUATION, SENTENCE, break_in, is_pair

MAX_PASSAGE_TOKENS = 512

_SMALL, _LARGE, _LARGEST_UNCUT, _LARGEST_BLOCK = 100, 200, 250, 400  # in tokens

# The strength of a break. A cut loses a point for each token by which its passage is too small or large.
_PARAGRAPH, _LINE, _SENTENCE, _WRAPPED_LINE, _CLAUSE, _WORD, _INSIDE_WORD = 100, 80, 60, 25, 20, 0, -60
_PROTECTED, _IMPOSSIBLE = -1_000, -1_000_000

_NEWLINE, _TAB, _BAR, _BLANK = b"\n\t| "


@inner_kernel
def _strength(data: Bytes, start: int, end: int) -> tuple[int, int, bool]:
    """Return a gap's strength, its newlines, and whether a table's cell ends on its first line."""
    newlines, blanks, ends_cell = 0, 0, False
    for at in range(start, end):
        ends_cell |= newlines == 0 and (data[at] == _BAR or data[at] == _TAB)
        newlines += data[at] == _NEWLINE
        blanks += data[at] <= _BLANK
    kind = break_in(data, start, end)
    if newlines:
        of_line = _LINE if kind == SENTENCE else _WRAPPED_LINE
        return _PARAGRAPH if newlines > 1 else of_line, newlines, ends_cell
    if kind == SENTENCE:
        return _SENTENCE, 0, ends_cell
    if blanks or (end > start and data[start] > 0x7F):
        return _CLAUSE if kind == PUNCTUATION else _WORD, 0, ends_cell
    return _INSIDE_WORD, 0, ends_cell


@inner_kernel
def _protect(strengths: Floats, first: int, end: int) -> None:
    """Keep a run of tokens together if it fits in a passage, and make its edges good places to cut."""
    for token in range(first + 1, end if end - first <= _LARGEST_BLOCK else first):
        strengths[token] = min(strengths[token], _PROTECTED)
    for edge in (first, end):
        if strengths[edge] > _PROTECTED:
            strengths[edge] = max(strengths[edge], _LINE)


@inner_kernel
def _weigh_breaks(data: Bytes, spans: UInts, first: int, end: int, strengths: Floats) -> int:
    """Write the strength of the break before each token. Return how many of the tokens are pairs."""
    line, is_row, pairs = first, False, 0
    strengths[first] = strengths[end] = _PARAGRAPH
    for token in range(first + 1, end):
        if is_pair(spans, token):
            strengths[token], pairs = 2 * _INSIDE_WORD, pairs + 1
        elif is_pair(spans, token - 1):
            strengths[token] = _IMPOSSIBLE
        else:
            strengths[token], newlines, ends_cell = _strength(
                data, signed(spans[token - 1, 1]), signed(spans[token, 0])
            )
            is_row |= ends_cell
            if newlines:
                if is_row:
                    _protect(strengths, line, token)
                line, is_row = token, False
    if is_row:
        _protect(strengths, line, end)
    return pairs


@inner_kernel
def _best_cut(strengths: Floats, first: int, end: int, scale: float) -> int:
    """Return the token that starts the next passage, which is `end` if the rest is best left whole."""
    even = (end - first) / np.ceil((end - first) / scale / _LARGE) / scale
    best, best_score = end, -np.inf
    for token in range(first + 1, min(end, first + MAX_PASSAGE_TOKENS) + 1):
        size, rest = (token - first) / scale, (end - token) / scale
        score = strengths[token] - max(_SMALL - size, size - _LARGE, 0) - 0.1 * abs(size - even)
        score -= max(_SMALL - rest, 0) if rest else _PARAGRAPH - _WORD
        if score > best_score:
            best, best_score = token, score
    return best


@inner_kernel
def _cut_in_gap(data: Bytes, spans: UInts, token: int) -> int:
    """Return the byte at which a passage starts: an indent or an opening quote goes with its line or word."""
    start, end = signed(spans[token - 1, 1]), signed(spans[token, 0])
    cut = max(start, end)
    for at in range(end - 1, start - 1, -1):
        if data[at] == _NEWLINE:
            return at + 1
        if data[at] <= _BLANK and (cut == end and data[end - 1] > _BLANK):
            cut = at + 1
    return cut


@inner_kernel
def _token_from(spans: UInts, first: int, end: int, byte: int) -> int:
    """Return the first token that starts at this byte or after it."""
    while first < end:
        middle = (first + end) // 2
        first, end = (middle + 1, end) if spans[middle, 0] < byte else (first, middle)
    return first


@kernel
def divide(
    data: Bytes, spans: UInts, firsts: Longs, bounds: Longs, headings: Longs, blocks: Longs
) -> tuple[Longs, Longs]:
    """Return a row for each passage, and each text's first passage. An empty text has none.

    `headings` and `blocks` hold rising (start, end) in bytes. A row is the passage's first token, its first
    byte, the number of tokens in the heading that opens it, and its first character's place in its text.
    """
    rows = np.empty((len(spans) + len(firsts), 4), np.int64)  # pages that are never written cost nothing
    strengths = np.empty(len(spans) + 1, np.float32)
    first_passages = np.zeros(len(firsts), np.int64)
    count = heading = block = 0
    for text in range(len(firsts) - 1):
        first, byte, heading_end = firsts[text], bounds[text], 0
        counted, characters = byte, 0
        while byte < bounds[text + 1]:
            end, next_byte = firsts[text + 1], bounds[text + 1]
            while heading < len(headings) and headings[heading, 0] < bounds[text + 1]:
                token = _token_from(spans, first, end, headings[heading, 0])
                if first < token < end and not is_pair(spans, token - 1):
                    end, next_byte = token, max(headings[heading, 0], signed(spans[token - 1, 1]))
                    break
                heading_end = headings[heading, 1] if token == first else heading_end
                heading += 1
            scale = 1.0  # tokens for each word: 2 in scripts without spaces, where pairs are tokens too
            if end - first > _LARGEST_UNCUT:
                scale += 3 * _weigh_breaks(data, spans, first, end, strengths) > end - first
                while block < len(blocks) and blocks[block, 0] < next_byte:
                    inside = _token_from(spans, first, end, blocks[block, 0])
                    _protect(strengths, inside, _token_from(spans, inside, end, blocks[block, 1]))
                    block += 1
            while True:
                cut = _best_cut(strengths, first, end, scale) if end - first > _LARGEST_UNCUT * scale else end
                for at in range(unsigned(counted), unsigned(byte)):
                    characters += data[at] & 0xC0 != 0x80
                rows[count, 0], rows[count, 1], rows[count, 3], counted = first, byte, characters, byte
                rows[count, 2] = _token_from(spans, first, cut, heading_end) - first if heading_end else 0
                count, first, heading_end = count + 1, cut, 0
                if cut == end:
                    break
                byte = _cut_in_gap(data, spans, cut)
            byte = next_byte
        first_passages[text + 1] = count
    return rows[:count], first_passages


def trimmed(passage: str, start: int) -> tuple[str, int, int]:
    """Return a passage without the white space around it, and where that starts and ends."""
    text = passage.rstrip()
    end, blank = start + len(text), len(text) - len(text.lstrip())
    indent = blank - text.rfind("\n", 0, blank) - 1  # code keeps the indent of its first line
    text = text[blank - indent * (indent > 1) :]
    return text, end - len(text), end
