"""Where a segment writes a word with a dash before it, as manuals write `-i` and `-name`."""

import re
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Longs
from senseir.compiled import kernel, signed, unsigned
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.text import read_gaps
from senseir.storage.segment.tokens import (
    FIRST_TOKEN,
    MAX_PASSAGE_TOKENS,
    passage_tokens,
    read_forms,
    tokens_of,
)
from senseir.text.forms import IS_PAIR

# The end of a gap before a flag. There is none in "x-ray", "--all" or "'x'-like".
_BEFORE_FLAG = re.compile(rb"""(?:[\s(\[{|/]|\xc2\xa0|[\s(\[](?:["'`]|\xe2\x80[\x98\x9c]))-\0""")
_OPENING_FLAG = re.compile(rb"""(?<![^\0])["'`]?-\0""")  # which counts only where a passage starts
_NEVER, _AT_START, _ALWAYS = range(3)  # the kinds of gap: when the token after one is a flag


class Flags(NamedTuple):
    positions: Longs
    documents: dict[str, list[int]]  # by the flag's first word, in lower case


@kernel
def _positions_and_forms(table: Longs, gap_kinds: Bytes) -> Longs:
    """List each flag's position and form. Gap n has kind gap_kinds[n + 1], since one space is gap -1."""
    tokens, found = tokens_of(table, 0), [signed(0)][:0]
    forms, gaps = np.empty(MAX_PASSAGE_TOKENS, np.int32), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    for passage in range(tokens.first_passages[-1]):
        first, end = passage_tokens(tokens, passage)
        read_gaps(tokens, passage, gaps)
        has_flag = gap_kinds[gaps[0] + 1] == _AT_START
        for gap in range(unsigned(end - first)):
            has_flag |= gap_kinds[unsigned(gaps[gap] + 1)] == _ALWAYS
        place = 0
        for token in range(read_forms(tokens, passage, forms) if has_flag else 0):
            if not tokens.form_flags[forms[token]] & IS_PAIR:  # a pair has no gap of its own
                if gap_kinds[gaps[place] + 1] >= (_ALWAYS if place else _AT_START):
                    found += [first + token, signed(forms[token])]
                place += 1
    return np.array(found)


def _find_flags(segment: Segment, _: None) -> Flags:
    tokens = segment.tokens
    gaps, kinds = tokens.gaps.tobytes(), np.full(len(tokens.gap_offsets), _NEVER, np.uint8)
    for pattern, kind in ((_OPENING_FLAG, _AT_START), (_BEFORE_FLAG, _ALWAYS)):
        kinds[tokens.gap_offsets.searchsorted([found.end() for found in pattern.finditer(gaps)])] = kind
    positions, forms = _positions_and_forms(segment.token_table, kinds).reshape(-1, 2).T
    documents = segment.passages[tokens.first_passages, FIRST_TOKEN].searchsorted(positions, "right") - 1
    by_word: dict[str, list[int]] = {}
    for written, document in zip(segment.forms.strings(forms), documents.tolist(), strict=True):
        by_word.setdefault(written.lower(), []).append(document)
    return Flags(positions, by_word)


def flags_of(segment: Segment) -> Flags:
    """Return a segment's flags. The first call reads all its gaps, and the result is cached."""
    return segment.remember(_find_flags, None)


def holding_flag(segment: Segment, word: str) -> Bools:
    """Mark the documents that write a word as a flag, in any case."""
    marks = np.zeros(segment.ids.size, np.bool_)
    marks[flags_of(segment).documents.get(word.lower(), [])] = True
    return marks
