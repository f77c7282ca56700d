"""The few passages of a document that rescoring reads, so that its cost does not depend on the length."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs, UInts
from senseir.compiled import inner_kernel, signed, unsigned, view_kernel
from senseir.search.candidates import NO_PASSAGE
from senseir.search.rescoring.queries import (
    FORM,
    HASH,
    NO_WORD,
    PIN,
    TERM_END,
    TERM_START,
    Query,
    slot_of,
)
from senseir.search.scoring.passages import score_passages
from senseir.storage.segment.forms import EXTRA_TERM
from senseir.storage.segment.lookup import cluster_of_token
from senseir.storage.segment.postings import Postings, seek
from senseir.storage.segment.tokens import (
    MAX_PASSAGE_TOKENS,
    Tokens,
    heading_size,
    passage_tokens,
    read_forms,
    text_passages,
)
from senseir.text.forms import HAS_EXTRAS, IS_STOP
from senseir.text.strings import find_string, hash_bytes

BEST_PASSAGES = 3
MOST_PARTS = 2 + BEST_PASSAGES  # with the title and the first passage
MOST_TOKENS = MOST_PARTS * (MAX_PASSAGE_TOKENS + 1) + 1
MOST_EXTRA_USES = 512  # beyond one for each token

PASSAGE, FIRST_TOKEN, FIRST_KEY, FIRST_USE, HEADING_SIZE = range(5)
"""The columns of Excerpt.parts. Part 0 is the title, and one more row marks the ends."""

TOKEN, WORD = range(2)
"""The columns of Excerpt.uses."""


class Excerpt(NamedTuple):
    parts: Longs
    words: Ints  # by token, the query's word or NO_WORD. One NO_WORD stands before and after each part
    keys: Ints  # of the tokens that are not stop words
    key_forms: Ints
    uses: Ints  # a row for each token that is a word of the query with a share
    forms: Ints  # by token
    places: Ints  # a scratch buffer: each token of one passage's place in `keys`


@view_kernel
def empty_excerpt() -> Excerpt:
    parts, uses = (
        np.empty((MOST_PARTS + 1, 5), np.int64),
        np.empty((MOST_TOKENS + MOST_EXTRA_USES, 2), np.int32),
    )
    rows = np.empty((5, MOST_TOKENS), np.int32)
    return Excerpt(parts, rows[0], rows[1], rows[2], uses, rows[3], rows[4])


@inner_kernel
def choose_parts(
    postings: Postings, tokens: Tokens, document: int, given: int, query: Query, terms: Longs, scores: Floats,
    parts: Longs,
) -> int:  # fmt: skip
    """List the title and the given passage, or else the first and the best others. Return how many."""
    first, end = text_passages(tokens, document)
    has_title = tokens.first_passages[document] < first
    parts[0, PASSAGE] = signed(tokens.first_passages[document]) if has_title else NO_PASSAGE
    if given != NO_PASSAGE:
        parts[1, PASSAGE] = first + given
        return 1 + (first + given < end)
    count = 1 + min(end - first, MOST_PARTS - 1)
    for part in range(1, count):
        parts[part, PASSAGE] = first + part - 1
    if end - first < MOST_PARTS:
        return count
    for word in range(len(query.shares)):
        form = query.forms[query.words[word, FORM]]
        terms[word] = -1
        if query.shares[word]:
            terms[word] = find_string(
                postings.terms, postings.term_offsets, postings.term_slots, query.terms, form[TERM_START],
                form[TERM_END], np.uint64(form[HASH]),
            )  # fmt: skip
    size = score_passages(tokens, document, terms[: len(query.shares)], query.shares, scores)
    for part in range(2, count):
        best = 1
        for passage in range(2, size):
            best = passage if scores[passage] > scores[best] else best
        if scores[best] <= 0:
            return part
        parts[part, PASSAGE], scores[best] = first + best, 0
    return count


@inner_kernel
def _term_hash(postings: Postings, term: int) -> np.uint64:
    term = signed(term)
    return hash_bytes(
        postings.terms, signed(postings.term_offsets[term]), signed(postings.term_offsets[term + 1]) - 1
    )


@inner_kernel
def _is_meant(
    postings: Postings, tokens: Tokens, document: int, position: int, form: int, query: Query, word: int
) -> bool:
    """Say whether a token with a word's key is that word, and in its sense if it is pinned."""
    pin, wanted = query.words[word, PIN], query.forms[query.words[word, FORM], HASH]
    if tokens.form_words[form] < 0 and signed(_term_hash(postings, tokens.form_terms[form])) != wanted:
        return False
    return bool(pin < 0 or query.pins[pin, cluster_of_token(postings, tokens, document, position, form)] > 0)


@inner_kernel
def _look_up_keys(
    postings: Postings, tokens: Tokens, length: int, known: int, hashed: int, excerpt: Excerpt, token: int,
    size: int,
) -> int:  # fmt: skip
    """Write the key of each form that was read to `words`, and add to `keys`. Return its new size."""
    forms, has_unknown = excerpt.forms[token:], False
    for place in range(unsigned(length)):  # it has no branch, so that the waits for memory overlap
        form = unsigned(forms[place])
        key = tokens.form_words[form]
        excerpt.words[unsigned(token) + place], excerpt.places[place] = key, size
        excerpt.keys[unsigned(size)], excerpt.key_forms[unsigned(size)] = key, form
        size += tokens.form_flags[form] & IS_STOP == 0
        has_unknown |= key < 0
    for place in range(length if has_unknown else 0):
        if excerpt.words[token + place] < 0:
            hashed_key = known + signed(
                _term_hash(postings, tokens.form_terms[forms[place]]) % np.uint64(hashed)
            )
            excerpt.words[token + place] = hashed_key
            if not tokens.form_flags[forms[place]] & IS_STOP:
                excerpt.keys[excerpt.places[place]] = hashed_key
    return size


@inner_kernel
def _add_parts(
    postings: Postings, extras: UInts, query: Query, token: int, excerpt: Excerpt, used: int
) -> int:
    """Add a use for each of the query's words that is part of a token, as "python" is of "python3".

    Return the new number of uses. The last of those words stands for the token in a phrase.
    """
    form, size = signed(excerpt.forms[token]), len(extras) // 3
    extra = seek(extras, signed(0), size, form)
    while extra < size and extras[extra] == form:
        wanted = signed(_term_hash(postings, extras[EXTRA_TERM * size + extra]))
        for word in range(len(query.shares)):
            is_same = query.forms[query.words[word, FORM], HASH] == wanted and query.words[word, PIN] < 0
            if is_same and query.shares[word] and used < token + MOST_EXTRA_USES:
                excerpt.uses[used, TOKEN], excerpt.uses[used, WORD], excerpt.words[token] = token, word, word
                used += 1
        extra += 1
    return used


@inner_kernel
def read_excerpt(
    postings: Postings, tokens: Tokens, extras: UInts, document: int, count: int, query: Query, known: int,
    hashed: int, excerpt: Excerpt,
) -> None:  # fmt: skip
    """Read the `count` listed parts. Keys below `known` are the model's, and `hashed` more follow."""
    parts, words, _, _, uses, forms, _ = excerpt
    token, size, used, words[0] = 1, 0, 0, NO_WORD
    for part in range(count):
        parts[part, FIRST_TOKEN], parts[part, FIRST_KEY], parts[part, FIRST_USE] = token, size, used
        passage, length, position, parts[part, HEADING_SIZE] = parts[part, PASSAGE], 0, 0, 0
        if passage != NO_PASSAGE:
            length, position = read_forms(tokens, passage, forms[token:]), passage_tokens(tokens, passage)[0]
            parts[part, HEADING_SIZE] = min(heading_size(tokens, passage), length)
        size = _look_up_keys(postings, tokens, length, known, hashed, excerpt, token, size)
        for place in range(length):
            word = query.slots[unsigned(slot_of(query.slots, signed(words[unsigned(token)]))), 1]
            form = signed(forms[unsigned(token)])
            if word != NO_WORD and not _is_meant(
                postings, tokens, document, position + place, form, query, word
            ):
                word = NO_WORD
            words[unsigned(token)] = word
            if word != NO_WORD and query.shares[word]:
                uses[used, TOKEN], uses[used, WORD] = token, word
                used += 1
            elif word == NO_WORD and tokens.form_flags[unsigned(form)] & HAS_EXTRAS:
                used = _add_parts(postings, extras, query, token, excerpt, used)
            token += 1
        words[token] = NO_WORD
        token += 1
    parts[count, FIRST_TOKEN], parts[count, FIRST_KEY], parts[count, FIRST_USE] = token, size, used
