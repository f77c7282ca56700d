"""A segment's text, which is its forms with the gaps between them.

A gap is one space unless the passage's gap codes say otherwise. A code is a byte: its high half counts the
spaces that come first, and its low half is the number of the gap that follows. The two highest values say
that the number is in the next byte, or the next four. Gaps are numbered from the commonest.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Ints, Longs, UInts
from senseir.compiled import BLOCK_BYTES, copy_block, inner_kernel, kernel, prefetch, signed, unsigned
from senseir.storage.segment.tokens import (
    FIRST_GAP,
    FIRST_TOKEN,
    MAX_PASSAGE_TOKENS,
    PASSAGE_SIZE,
    Tokens,
    passage_cell,
    read_forms,
    tokens_of,
)
from senseir.text.forms import IS_PAIR

ONE_SPACE = -1

_IN_A_BYTE, _IN_FOUR_BYTES = 14, 15
_BLANK = ord(" ")
_USUAL_TOKEN_BYTES = 12


def encode_gaps(runs: Bytes, numbers: Ints) -> tuple[Bytes, Longs]:
    """Return the codes of the gaps that find_gaps listed, and where each gap's code starts."""
    is_short, is_long = (numbers >= _IN_A_BYTE) & (numbers < 256), numbers >= 256
    starts = np.zeros(len(numbers) + 1, np.int64)
    np.cumsum(is_short + 4 * is_long.view(np.uint8) + 1, out=starts[1:])
    codes = np.empty(starts[-1], np.uint8)
    codes[starts[:-1]] = runs << 4 | (np.minimum(numbers, _IN_A_BYTE) + is_long).astype(np.uint8)
    codes[starts[:-1][is_short] + 1] = numbers[is_short]
    codes[starts[:-1][is_long, None] + np.arange(1, 5)] = numbers[is_long].view(np.uint8).reshape(-1, 4)
    return codes, starts


@inner_kernel
def read_gaps(tokens: Tokens, passage: int, out: Ints) -> None:
    """Write the number of each of a passage's gaps, or ONE_SPACE. `out` has room for MAX_PASSAGE_TOKENS + 1.

    There is a gap before each token that is not a pair, and one at the end.
    """
    size = passage_cell(tokens, passage + 1, FIRST_TOKEN) - passage_cell(tokens, passage, FIRST_TOKEN) + 1
    for place in range(unsigned(size)):
        out[place] = ONE_SPACE
    at, end, gap = passage_cell(tokens, passage, FIRST_GAP), passage_cell(tokens, passage + 1, FIRST_GAP), 0
    while at < end:
        code = signed(tokens.gap_codes[unsigned(at)])
        gap, number, at = gap + (code >> 4), code & 15, at + 1
        if number >= _IN_A_BYTE:
            width, number = min(4 if number == _IN_FOUR_BYTES else 1, end - at), 0
            for byte in range(width):
                number |= signed(tokens.gap_codes[at + byte]) << 8 * byte
            at += width
        if gap < size and number < len(tokens.gap_offsets) - 1:
            out[unsigned(gap)] = number
        gap += 1


@inner_kernel
def gap_before(tokens: Tokens, passage: int, position: int, scratch: Ints) -> int:
    """Return the gap before a token of a passage, or before its end. `scratch` is like read_gaps' `out`."""
    read_forms(tokens, passage, scratch)
    gap = 0
    for token in range(position - passage_cell(tokens, passage, FIRST_TOKEN)):
        gap += tokens.form_flags[scratch[token]] & IS_PAIR == 0
    read_gaps(tokens, passage, scratch)
    return signed(scratch[gap])


@inner_kernel
def append_string(packed: Bytes, offsets: UInts, number: int, out: Bytes, at: int) -> int:
    """Write a packed string at out[at] if it fits, and return where it ends. Bytes after it may change."""
    start = signed(offsets[unsigned(number)])
    size = max(signed(offsets[unsigned(number + 1)]) - 1 - start, 0)
    if (size <= BLOCK_BYTES) & (start + BLOCK_BYTES <= len(packed)) & (at + BLOCK_BYTES <= len(out)):
        copy_block(packed, start, out, at)  # the end of a loop would be mispredicted for each word
        return at + size
    for step in range(unsigned(size if at + size <= len(out) else 0)):
        out[unsigned(at) + step] = packed[unsigned(start) + step]
    return at + size


@inner_kernel
def _append_gap(tokens: Tokens, gap: int, out: Bytes, at: int) -> int:
    if gap != ONE_SPACE:
        return append_string(tokens.gaps, tokens.gap_offsets, gap, out, at)
    if at < len(out):
        out[unsigned(at)] = _BLANK
    return at + 1


@inner_kernel
def write_passage(tokens: Tokens, passage: int, forms: Ints, gaps: Ints, out: Bytes, spans: UInts) -> int:
    """Write a passage in UTF-8, with each token's form and span in bytes, and return its size.

    If that is more than len(out), the end is missing. `gaps` is a scratch buffer for read_gaps.
    """
    prefetch(tokens.gap_codes, passage_cell(tokens, passage, FIRST_GAP))
    count = read_forms(tokens, passage, forms)
    for token in range(unsigned(count)):  # cache misses overlap in this loop, which has no branch
        prefetch(tokens.forms, signed(tokens.form_offsets[unsigned(forms[token])]))
        prefetch(tokens.form_flags, signed(forms[token]))
    read_gaps(tokens, passage, gaps)
    at = gap = 0
    follows_pair = False
    for token in range(count):
        if tokens.form_flags[unsigned(forms[token])] & IS_PAIR:
            spans[token, 0], spans[token, 1], follows_pair = spans[token - 1, 0] if token else 0, at, True
            continue
        spans[token, 0] = at = _append_gap(tokens, gaps[gap], out, at)
        spans[token, 1] = at = append_string(tokens.forms, tokens.form_offsets, forms[token], out, at)
        if follows_pair:
            spans[token - 1, 1] = at
        gap, follows_pair = gap + 1, False
    return _append_gap(tokens, gaps[gap], out, at)


@kernel
def _write_passages(
    table: Longs, passages: Longs, firsts: Longs, out: Bytes, forms: Ints, spans: UInts
) -> Longs:
    tokens, gaps = tokens_of(table, 0), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    offsets = np.zeros(len(passages) + 1, np.int64)
    for place, passage in enumerate(passages):
        first, at = firsts[place], offsets[place]
        size = write_passage(tokens, passage, forms[first:], gaps, out[min(at, len(out)) :], spans[first:])
        offsets[place + 1] = at + size
    return offsets


class WrittenPassages(NamedTuple):
    """Some passages, one after another."""

    data: bytes  # UTF-8
    offsets: Longs  # passage i is data[offsets[i]:offsets[i + 1]]
    firsts: Longs  # and has the tokens firsts[i]:firsts[i + 1]
    forms: Ints
    spans: UInts  # in bytes from the start of the token's passage


def write_passages(tokens: Tokens, table: Longs, passages: Longs, with_tokens: bool) -> WrittenPassages:
    """`table` has these tokens in its first row. Without tokens, only `data` and `offsets` mean anything."""
    if len(passages) and not 0 <= passages.min() <= passages.max() < len(tokens.passages) // PASSAGE_SIZE - 1:
        raise IndexError("there is no such passage")
    starts = tokens.passages[FIRST_TOKEN::PASSAGE_SIZE]
    firsts = np.zeros(len(passages) + 1, np.int64)
    (starts[passages + 1] - starts[passages]).cumsum(out=firsts[1:])
    size, count = int(firsts[-1]) * _USUAL_TOKEN_BYTES, int(firsts[-1]) if with_tokens else MAX_PASSAGE_TOKENS
    forms, spans = np.empty(count, np.int32), np.empty((count, 2), np.uint32)
    while True:
        out = np.empty(size, np.uint8)
        offsets = _write_passages(table, passages, firsts * with_tokens, out, forms, spans)
        if offsets[-1] <= size:
            return WrittenPassages(out[: offsets[-1]].tobytes(), offsets, firsts, forms, spans)
        size = offsets[-1]
        if size >= 2**32:
            raise ValueError("its passages are larger than a segment can be")
