"""Finding the token that a label's `start` points to, in documents that are being indexed."""

from collections.abc import Iterable, Sequence

import numpy as np

from senseir.indexing.segments.staging import Staged
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.postings import addresses
from senseir.storage.segment.text import write_passages
from senseir.storage.segment.tokens import (
    FIELD,
    FIRST_TOKEN,
    PASSAGE_SIZE,
    START,
    TEXT_FIELD,
    Tokens,
    unchecked_tokens,
)
from senseir.text.characters import in_characters
from senseir.text.strings import StringTable, pack

TokenOffsets = dict[tuple[str, int], range]
"""By document id and character of its text: the tokens there, counted from the start of the title."""


def _tokens_at(tokens: Tokens, document: int, start: int) -> range:
    first, end = tokens.first_passages[document : document + 2].tolist()
    rows = tokens.passages.reshape(-1, PASSAGE_SIZE)[first:end].astype(np.int64)
    before = np.flatnonzero((rows[:, FIELD] >> 1 == TEXT_FIELD) & (rows[:, START] <= start))[-1:]
    if not len(before):
        return range(0)
    row = rows[before[0]]
    written = write_passages(tokens, np.array([addresses(tokens)], np.int64), first + before, True)
    starts, ends = (in_characters(written.data, written.spans) + row[START]).T
    found = np.flatnonzero((starts <= start) & (start < ends)) + row[FIRST_TOKEN] - rows[0, FIRST_TOKEN]
    return range(found[0], found[-1] + 1) if len(found) else range(0)  # unspaced scripts' tokens overlap


def find_token_offsets(staged: Sequence[Staged], places: Iterable[tuple[str, int]]) -> TokenOffsets:
    wanted, offsets = sorted(place for place in set(places) if "\0" not in place[0]), {}
    for batch in staged if wanted else ():
        file = ArrayFile(batch.path)
        numbers = StringTable.from_arrays(file, "ids").find(pack(name for name, _ in wanted))
        tokens = unchecked_tokens(file)
        for row in np.flatnonzero(numbers >= 0).tolist():
            offsets[wanted[row]] = _tokens_at(tokens, int(numbers[row]), wanted[row][1])
    return offsets
