"""Evidence from runs of four letters or digits, read without spaces and punctuation.

It matches where words do not: "dsc-w120" with "DSCW120P", "item count" with "getItemCount", and a word with
its misspelling.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs
from senseir.compiled import inner_kernel, signed, unsigned, view_kernel
from senseir.search.evidence import LETTER_COVERAGE, LETTERS
from senseir.search.rescoring.excerpts import FIRST_TOKEN, Excerpt
from senseir.search.rescoring.queries import NO_WORD, Query, empty_slots, slot_of
from senseir.storage.segment.tokens import Tokens

MOST_GRAMS = 255  # of a query. Later ones give no evidence
DIGIT_WEIGHT = 4  # a run with a digit is part of a code or a number, and those must match

# By byte: an ASCII letter in lower case, a digit, a byte of any other character, or 0 for punctuation.
_LETTERS = np.array(
    [byte * (byte > 127 or chr(byte).isalnum()) for byte in bytes(range(256)).lower()], np.uint8
)
_FOUR_BYTES, _THREE_BYTES = 0xFFFFFFFF, 0xFFFFFF


class Grams(NamedTuple):
    """The distinct runs of a query."""

    slots: Longs  # a hash table of (key, run)
    weights: Floats  # by run


@inner_kernel
def _followed_by(gram: int, byte: int) -> int:
    letter = signed(_LETTERS[byte])
    return (gram << 8 | letter) & _FOUR_BYTES if letter else gram


@inner_kernel
def _key(gram: int) -> int:
    """Return a hash whose low bits depend on all four bytes, and whose high bits are the run itself."""
    return gram << 16 | (gram * 0x4F1BBCDD >> 22) & 0xFFFF


@view_kernel
def query_grams(query: Query) -> Grams:
    slots, weights = empty_slots(), np.empty(MOST_GRAMS, np.float32)
    gram, count, since_digit = 0, 0, 4
    for token in range(len(query.spans)):
        for byte in query.text[query.spans[token, 0] : query.spans[token, 1]]:
            gram = _followed_by(gram, byte)
            since_digit = 0 if ord("0") <= byte <= ord("9") else since_digit + (_LETTERS[byte] > 0)
            slot = slot_of(slots, _key(gram))
            if gram > _THREE_BYTES and slots[slot, 1] == NO_WORD and count < MOST_GRAMS:
                slots[slot, 0], slots[slot, 1] = _key(gram), count
                weights[count] = DIGIT_WEIGHT if since_digit < 4 else 1
                count += 1
    return Grams(slots, weights[:count])


@inner_kernel
def mark_grams(tokens: Tokens, grams: Grams, excerpt: Excerpt, part: int, marks: Bytes) -> None:
    """Mark the runs that the title and one other part have. marks[0] is unused, and run r is marks[r + 1]."""
    for place in range(len(grams.weights) + 1):
        marks[place] = 0
    gram = 0
    for own in range(0, part + 1 if len(grams.weights) else 0, max(part, 1)):
        for token in range(excerpt.parts[own, FIRST_TOKEN], excerpt.parts[own + 1, FIRST_TOKEN] - 1):
            form = signed(excerpt.forms[unsigned(token)])
            for at in range(unsigned(tokens.form_offsets[form]), unsigned(tokens.form_offsets[form + 1])):
                gram = _followed_by(gram, tokens.forms[at])
                marks[unsigned(grams.slots[unsigned(slot_of(grams.slots, _key(gram))), 1] + 1)] = 1


@inner_kernel
def weigh_grams(grams: Grams, marks: Bytes) -> None:
    """Weigh each run by the square of its idf among the leaders, which have a row of marks each.

    The runs that tell the leaders apart then share a total of about 1.
    """
    total = 1.0
    for run in range(len(grams.weights)):
        holding = 0
        for leader in range(len(marks)):
            holding += marks[leader, run + 1]
        grams.weights[run] *= np.log((len(marks) + 1) / (holding + 0.5)) ** 2 * (holding > 0)
        total += grams.weights[run]
    for run in range(len(grams.weights)):
        grams.weights[run] /= total


@inner_kernel
def weigh_letters(grams: Grams, marks: Bytes, evidence: Floats) -> None:
    weight, found = np.float32(0), 0
    for run in range(unsigned(len(grams.weights))):
        weight += grams.weights[run] * marks[run + unsigned(1)]
        found += marks[run + unsigned(1)]
    evidence[LETTERS] = weight
    evidence[LETTER_COVERAGE] = found / len(grams.weights) if len(grams.weights) else 1
