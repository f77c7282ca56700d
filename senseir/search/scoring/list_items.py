"""Where the items of a list start in a field's tokens, since a phrase may not run from one into the next.

The items are indexed as the lines of one text, but an item may have lines of its own. So a match that holds
a line break is checked against its document's stored fields.
"""

import numpy as np

from senseir.arrays import Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed
from senseir.storage.segment.columns import leaves
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.text import ONE_SPACE, gap_before
from senseir.storage.segment.tokens import (
    MAX_PASSAGE_TOKENS,
    TEXT_FIELD,
    Tokens,
    passage_field,
    passage_tokens,
    tokens_of,
)
from senseir.text.analyzer import Analyzer, encode

_NEWLINE = ord("\n")


@inner_kernel
def _has_line_break(tokens: Tokens, gap: int) -> bool:
    found = False
    if gap != ONE_SPACE:
        for at in range(tokens.gap_offsets[gap], tokens.gap_offsets[gap + 1]):
            found |= tokens.gaps[at] == _NEWLINE
    return found


@kernel
def _fields_to_check(table: Longs, matches: UInts) -> Longs:
    """Return the document, number and first position of each field in which a match may cross lines."""
    tokens, gaps = tokens_of(table, 0), np.empty(MAX_PASSAGE_TOKENS + 1, np.int32)
    found, count, checked_until = np.empty((len(matches), 3), np.int64), 0, 0
    for match in range(len(matches)):
        document, passage = signed(matches[match, 0]), signed(matches[match, 1])
        start, end = signed(matches[match, 2]), signed(matches[match, 3])
        field = passage_field(tokens, passage)
        if field <= TEXT_FIELD or passage < checked_until:
            continue
        may_cross = end > passage_tokens(tokens, passage)[1]
        for position in range(start + 1, start if may_cross else end):
            may_cross |= _has_line_break(tokens, gap_before(tokens, passage, position, gaps))
        if may_cross:
            checked_until = passage
            while (
                checked_until < tokens.first_passages[document + 1]
                and passage_field(tokens, checked_until) == field
            ):
                checked_until += 1
            while passage > tokens.first_passages[document] and passage_field(tokens, passage - 1) == field:
                passage -= 1
            found[count, 0], found[count, 1] = document, field
            found[count, 2] = passage_tokens(tokens, passage)[0]
            count += 1
    return found[:count]


def item_starts(segment: Segment, analyzer: Analyzer, matches: UInts) -> UInts:
    """Return the rising positions at which items start, in each list that one of these matches may cross.

    A match is a row of its document, its first passage, its start and its end.
    """
    if len(segment.text_fields) <= TEXT_FIELD + 1:
        return np.zeros(0, np.uint32)
    unchecked, items, rows = _fields_to_check(segment.token_table, matches), list[bytes](), []
    stored = segment.fields_of(unchecked[:, 0].copy()) if len(unchecked) else []
    for (_, field, position), fields in zip(unchecked.tolist(), stored, strict=True):
        wanted = segment.text_fields[field]
        own = [encode(value) for name, value in leaves("", fields) if name == wanted and type(value) is str]
        rows += [(position, len(items), item) for item in range(len(items) + 1, len(items) + len(own))]
        items += own
    if not rows:
        return np.zeros(0, np.uint32)
    (positions, first_items, later_items), first_tokens = np.array(rows).T, analyzer.scan(items)[2]
    return np.asarray(positions + first_tokens[later_items] - first_tokens[first_items], np.uint32)
