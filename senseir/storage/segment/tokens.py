"""A segment's tokens in reading order, and how compiled code reaches them.

A document is a run of passages: its title's, its text's, then those of its other fields. A token is the
number of its written form, in two bytes. The commonest forms have a code of their own. The code of any other
holds the low bits of its number, and the next entry of `rare` the high ones. Among the common forms, and
among the others, the forms of one term are neighbours.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import ELEMENT_TYPES, Bytes, Ints, Longs, UInt16s, UInts, check_types
from senseir.compiled import inner_kernel, signed, unsigned
from senseir.storage.segment.postings import rises_to, seek, view
from senseir.text.passages import MAX_PASSAGE_TOKENS as MAX_PASSAGE_TOKENS

TITLE_FIELD, TEXT_FIELD = range(2)

RARE_BITS = 12
COMMON_FORMS = (1 << 16) - (1 << RARE_BITS)

COUNT_BITS = 4  # of a passage's posting

FIRST_TOKEN, FIRST_RARE, FIRST_GAP, START, FIELD, SIZES, PASSAGE_SIZE = range(7)
"""A passage's row. FIELD is twice its field's number, plus one if plain queries do not search it. SIZES is
its length for BM25 times 2**16, plus the tokens of its heading."""


class Tokens(NamedTuple):
    codes: UInt16s
    rare: UInt16s
    passages: UInts  # PASSAGE_SIZE numbers a passage, and one more row that marks the ends
    first_passages: UInts  # by document, and the end
    form_terms: UInts
    form_words: Ints  # in the sense model, or UNKNOWN
    form_flags: Bytes
    form_inflections: Bytes
    forms: Bytes  # each form as it is written, and a NUL
    form_offsets: UInts
    gap_codes: Bytes  # see text.py
    gaps: Bytes
    gap_offsets: UInts
    passage_entries: UInts  # by term, and the end: its first passage posting. Empty if there are none
    passage_postings: UInts  # passage << COUNT_BITS | count, for texts of more than one passage
    minority_positions: UInts  # the tokens whose cluster is not the main one of their posting
    minority_clusters: Bytes


TOKENS = "tokens."
"""Starts the name under which each of those arrays is stored."""


def unchecked_tokens(arrays: Mapping[str, NDArray[Any]]) -> Tokens:
    """Return the tokens of a batch that is being indexed. Arrays that a later step adds are empty."""
    empty = {name: np.zeros(0, ELEMENT_TYPES[kind]) for name, kind in Tokens.__annotations__.items()}
    return Tokens(*(arrays.get(TOKENS + name, default) for name, default in empty.items()))


def read_tokens(arrays: Mapping[str, NDArray[Any]], documents: int, terms: int, fields: int) -> Tokens:
    """Raise ValueError unless kernels can follow every offset, whoever wrote the file."""
    tokens = Tokens(*(arrays[TOKENS + name] for name in Tokens._fields))
    check_types(tokens)
    rows, forms = tokens.passages.reshape(-1, PASSAGE_SIZE), len(tokens.form_offsets) - 1
    entries = tokens.passage_entries
    by_form = (tokens.form_terms, tokens.form_words, tokens.form_flags, tokens.form_inflections)
    if not (
        rows[-1, FIRST_TOKEN] == len(tokens.codes)
        and np.diff(rows[:, FIRST_TOKEN]).max(initial=0) <= MAX_PASSAGE_TOKENS
        and rows[:, FIRST_TOKEN].max() == len(tokens.codes)
        and rows[:, FIRST_GAP].max() <= len(tokens.gap_codes)
        and rows[:, FIELD].max() >> 1 < fields
        and len(tokens.first_passages) == documents + 1
        and rises_to(tokens.first_passages, len(rows) - 1)
        and all(len(array) == forms for array in by_form)
        and (not len(tokens.codes) or 0 <= tokens.form_terms.max() < terms)
        and tokens.form_words.min(initial=0) >= -1
        and rises_to(tokens.form_offsets, len(tokens.forms))
        and rises_to(tokens.gap_offsets, len(tokens.gaps))
        and (not len(entries) or rises_to(entries, len(tokens.passage_postings)))
        and tokens.passage_postings.max(initial=0) >> COUNT_BITS < max(len(rows) - 1, 1)
        and len(tokens.minority_positions) == len(tokens.minority_clusters)
    ):
        raise ValueError("its tokens are inconsistent")
    return tokens


@inner_kernel
def tokens_of(table: Longs, segment: int) -> Tokens:
    return Tokens(
        view(table, segment, 0, np.uint16),
        view(table, segment, 1, np.uint16),
        view(table, segment, 2, np.uint32),
        view(table, segment, 3, np.uint32),
        view(table, segment, 4, np.uint32),
        view(table, segment, 5, np.int32),
        view(table, segment, 6, np.uint8),
        view(table, segment, 7, np.uint8),
        view(table, segment, 8, np.uint8),
        view(table, segment, 9, np.uint32),
        view(table, segment, 10, np.uint8),
        view(table, segment, 11, np.uint8),
        view(table, segment, 12, np.uint32),
        view(table, segment, 13, np.uint32),
        view(table, segment, 14, np.uint32),
        view(table, segment, 15, np.uint32),
        view(table, segment, 16, np.uint8),
    )


@inner_kernel
def passage_cell(tokens: Tokens, passage: int, column: int) -> int:
    return signed(tokens.passages[unsigned(PASSAGE_SIZE * signed(passage) + column)])


@inner_kernel
def passage_tokens(tokens: Tokens, passage: int) -> tuple[int, int]:
    """Return the range of a passage's positions."""
    return passage_cell(tokens, passage, FIRST_TOKEN), passage_cell(tokens, signed(passage) + 1, FIRST_TOKEN)


@inner_kernel
def passage_field(tokens: Tokens, passage: int) -> int:
    return passage_cell(tokens, passage, FIELD) >> 1


@inner_kernel
def passage_start(tokens: Tokens, passage: int) -> int:
    """Return a passage's offset in its title, text or field, in characters."""
    return passage_cell(tokens, passage, START)


@inner_kernel
def passage_length(tokens: Tokens, passage: int) -> int:
    """Return the number of its tokens that are not stop words."""
    return passage_cell(tokens, passage, SIZES) >> 16


@inner_kernel
def heading_size(tokens: Tokens, passage: int) -> int:
    """Return the number of tokens in the heading that opens a passage, or 0."""
    return passage_cell(tokens, passage, SIZES) & 0xFFFF


@inner_kernel
def text_passages(tokens: Tokens, document: int) -> tuple[int, int]:
    """Return the range of the passages of a document's text. Those of its title come just before."""
    first, end = signed(tokens.first_passages[document]), signed(tokens.first_passages[document + 1])
    while first < end and passage_field(tokens, first) == TITLE_FIELD:
        first += 1
    while first < end and passage_field(tokens, end - 1) != TEXT_FIELD:
        end -= 1
    return first, end


@inner_kernel
def rare_form(tokens: Tokens, code: int, rare: int) -> int:
    """Return the form of a token whose code is not a common form's, given its place in `rare`."""
    high = signed(tokens.rare[unsigned(rare)]) if rare < len(tokens.rare) else 0
    return min(signed(code) + (high << RARE_BITS), len(tokens.form_terms) - 1)


@inner_kernel
def read_forms(tokens: Tokens, passage: int, out: Ints) -> int:
    """Write a passage's forms, and return how many there are. `out` has room for MAX_PASSAGE_TOKENS."""
    first, end = passage_tokens(tokens, passage)
    size, last_form, highest = unsigned(end - first), np.int32(len(tokens.form_terms) - 1), np.uint16(0)
    for place in range(size):
        code = tokens.codes[unsigned(first) + place]
        out[place], highest = min(np.int32(code), last_form), max(highest, code)
    if highest >= COMMON_FORMS:
        rare = passage_cell(tokens, passage, FIRST_RARE)
        for place in range(size):
            if out[place] >= COMMON_FORMS:
                out[place] = rare_form(tokens, out[place], rare)
                rare += 1
    return end - first


@inner_kernel
def passage_at(tokens: Tokens, first: int, end: int, position: int) -> int:
    """Return the passage in this range that holds a position."""
    while end - first > 1:
        middle = (first + end) >> 1
        is_later = passage_cell(tokens, middle, FIRST_TOKEN) <= position
        first, end = (middle, end) if is_later else (first, middle)
    return first


@inner_kernel
def rare_before(tokens: Tokens, passage: int, position: int) -> int:
    """Return how many of the segment's tokens before one of this passage have a rare form."""
    rare = passage_cell(tokens, passage, FIRST_RARE)
    for before in range(unsigned(passage_cell(tokens, passage, FIRST_TOKEN)), unsigned(position)):
        rare += tokens.codes[before] >= COMMON_FORMS
    return rare


@inner_kernel
def form_at(tokens: Tokens, passage: int, position: int) -> int:
    """Return the form of one token of a passage."""
    code = tokens.codes[unsigned(position)]
    if code < COMMON_FORMS:
        return min(signed(code), len(tokens.form_terms) - 1)
    return rare_form(tokens, code, rare_before(tokens, passage, position))


@inner_kernel
def passages_with(tokens: Tokens, term: int, document: int) -> tuple[int, int]:
    """Return the range of passage_postings for a term in a document whose text has several passages."""
    if not 0 <= signed(term) < len(tokens.passage_entries) - 1:
        return 0, 0
    first, end = signed(tokens.passage_entries[term]), signed(tokens.passage_entries[signed(term) + 1])
    first = seek(tokens.passage_postings, first, end, signed(tokens.first_passages[document]) << COUNT_BITS)
    after = signed(tokens.first_passages[document + 1]) << COUNT_BITS
    return first, seek(tokens.passage_postings, first, end, after)


@inner_kernel
def cluster_at(tokens: Tokens, position: int, main: int) -> int:
    """Return a token's cluster, given the main cluster of its term in its document."""
    positions = tokens.minority_positions
    place = seek(positions, signed(0), len(positions), signed(position))
    is_listed = place < len(positions) and positions[place] == position
    return signed(tokens.minority_clusters[place]) if is_listed else signed(main)
