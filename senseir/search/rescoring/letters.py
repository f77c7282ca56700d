"""Evidence from character 4-grams, read from the terms without their spaces and punctuation.

It matches where words do not: "dsc-w120" with "DSCW120P", "item count" with "getItemCount", and a word with
its misspelling.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, UInts
from senseir.compiled import inner_kernel, signed, unsigned, view_kernel
from senseir.search.evidence import LETTER_COVERAGE, LETTERS
from senseir.search.rescoring.excerpts import FIRST_TOKEN, Excerpt
from senseir.search.rescoring.keys import KeyedWords, is_in_model
from senseir.search.rescoring.queries import TERM_END, TERM_START, Query
from senseir.storage.segment.postings import Postings
from senseir.storage.segment.text import append_string
from senseir.storage.segment.tokens import Tokens

MOST_GRAMS = 255  # of a query. Later ones give no evidence
MOST_BYTES = 16_384  # of a title and a passage. Later tokens give no evidence
DIGIT_WEIGHT = 4  # a gram with a digit is part of a code or a number, and those must match

# By byte: an ASCII letter in lower case, a digit, a byte of any other character, or 0 for punctuation.
_LETTERS = np.array(
    [byte * (byte > 127 or chr(byte).isalnum()) for byte in bytes(range(256)).lower()], np.uint8
)
_SHIFTS = np.where(_LETTERS, 8, 0).astype(np.uint8)
_THREE_BYTES = 0xFFFFFF
_SLOT_BITS = 13


class Grams(NamedTuple):
    """The distinct 4-grams of a query, each packed into a 32-bit number."""

    slots: Bytes  # a hash table of one more than each gram's index, or 0
    runs: UInts
    weights: Floats  # by gram
    text: Bytes  # a buffer for a candidate's tokens
    found: UInts  # a buffer for those of its grams that the query may have


@inner_kernel
def _followed_by(gram: np.uint32, byte: int) -> np.uint32:
    return np.uint32(gram << _SHIFTS[byte] | _LETTERS[byte])


@inner_kernel
def _first_slot(gram: np.uint32) -> int:
    return unsigned(np.uint32(gram * np.uint32(0x9E3779B1)) >> np.uint32(32 - _SLOT_BITS))


@inner_kernel
def _slot_of(slots: Bytes, runs: UInts, gram: np.uint32) -> int:
    """Return the hash table slot that holds a gram, or the empty slot where it would go."""
    slot = signed(_first_slot(gram))
    while slots[slot] and runs[signed(slots[slot]) - 1] != gram:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@view_kernel
def query_grams(query: Query) -> Grams:
    slots, runs = np.zeros(1 << _SLOT_BITS, np.uint8), np.empty(MOST_GRAMS, np.uint32)
    weights, gram, count, since_digit = np.empty(MOST_GRAMS, np.float32), np.uint32(0), 0, 4
    for word in query.sequence:
        for at in range(query.words[word, TERM_START], query.words[word, TERM_END]):
            byte = query.strings[at]
            gram = _followed_by(gram, byte)
            since_digit = 0 if ord("0") <= byte <= ord("9") else since_digit + (_LETTERS[byte] > 0)
            slot = _slot_of(slots, runs, gram)
            if gram > _THREE_BYTES and not slots[slot] and count < MOST_GRAMS:
                slots[slot], runs[count] = count + 1, gram
                weights[count] = DIGIT_WEIGHT if since_digit < 4 else 1
                count += 1
    return Grams(
        slots, runs, weights[:count], np.empty(MOST_BYTES, np.uint8), np.empty(MOST_BYTES, np.uint32)
    )


@inner_kernel
def mark_grams(
    postings: Postings,
    tokens: Tokens,
    keyed: KeyedWords,
    grams: Grams,
    excerpt: Excerpt,
    part: int,
    marks: Bytes,
) -> None:
    """Set marks[g + 1] for each gram g that the title or one other part has. marks[0] takes the misses.

    The three loops could be one, but apart the first two have no branch that is hard to predict.
    """
    for place in range(len(grams.weights) + 1):
        marks[place] = 0
    size = 0
    for own in range(0, part + 1 if len(grams.weights) else 0, max(part, 1)):
        first, after = excerpt.parts[own, FIRST_TOKEN], excerpt.parts[own + 1, FIRST_TOKEN] - 1
        for token in range(unsigned(first), unsigned(after)):
            key = signed(excerpt.token_keys[token])
            if is_in_model(keyed, key):  # all segments share these strings, so they are seldom cache misses
                end = append_string(keyed.terms.packed, keyed.terms.offsets, key, grams.text, size)
            else:
                term = signed(tokens.form_terms[excerpt.forms[token]])
                end = append_string(postings.terms, postings.term_offsets, term, grams.text, size)
            if end > MOST_BYTES:
                break
            size = end
    gram, count = np.uint32(0), unsigned(0)
    for at in range(unsigned(size)):
        grams.found[count] = gram = _followed_by(gram, grams.text[at])
        count += unsigned(grams.slots[_first_slot(gram)] != 0)
    for place in range(count):
        marks[grams.slots[_slot_of(grams.slots, grams.runs, grams.found[place])]] = 1


@inner_kernel
def weigh_grams(grams: Grams, marks: Bytes) -> None:
    """Weigh each gram by the square of its idf among the leaders, which have a row of marks each.

    The weights are then normalised to a total just below 1.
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
