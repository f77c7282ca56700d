"""The few passages of a document that rescoring reads, so that its cost does not depend on the length."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs
from senseir.compiled import inner_kernel, signed, unsigned, view_kernel
from senseir.search.scoring.passages import score_passages
from senseir.search.stages.context.queries import (
    FORM,
    HASH,
    NO_WORD,
    PIN,
    TERM_END,
    TERM_START,
    Query,
    slot_of,
)
from senseir.storage.segment.lookup import cluster_of_token
from senseir.storage.segment.postings import Postings
from senseir.storage.segment.tokens import (
    MAX_PASSAGE_TOKENS,
    Tokens,
    heading_size,
    passage_tokens,
    read_forms,
    text_passages,
)
from senseir.text.forms import IS_STOP
from senseir.text.strings import find_string, hash_bytes

BEST_PASSAGES = 3
MOST_PARTS = 2 + BEST_PASSAGES  # with the title and the first passage
MOST_TOKENS = MOST_PARTS * (MAX_PASSAGE_TOKENS + 1) + 1

PASSAGE, FIRST_TOKEN, FIRST_KEY, FIRST_USE, HEADING_SIZE = range(5)
"""The columns of Excerpt.parts. Part 0 is the title, and one more row marks the ends."""

TOKEN, WORD, KEY_PLACE, FORM_NUMBER = range(4)
"""The columns of Excerpt.uses."""

NO_PASSAGE = -1


class Excerpt(NamedTuple):
    parts: Longs
    words: Ints  # by token, the query's word or NO_WORD. One NO_WORD stands before and after each part
    keys: Ints  # of the tokens that are not stop words
    key_forms: Ints
    uses: Ints  # a row for each token that is a word of the query with a share
    forms: Ints  # room for one passage


@view_kernel
def empty_excerpt() -> Excerpt:
    words, keys, key_forms = (
        np.empty(MOST_TOKENS, np.int32),
        np.empty(MOST_TOKENS, np.int32),
        np.empty(MOST_TOKENS, np.int32),
    )
    parts, uses = np.empty((MOST_PARTS + 1, 5), np.int64), np.empty((MOST_TOKENS, 4), np.int32)
    return Excerpt(parts, words, keys, key_forms, uses, np.empty(MOST_TOKENS, np.int32))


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
def _term_hash(postings: Postings, tokens: Tokens, form: int) -> np.uint64:
    term = signed(tokens.form_terms[unsigned(form)])
    return hash_bytes(
        postings.terms, signed(postings.term_offsets[term]), signed(postings.term_offsets[term + 1]) - 1
    )


@inner_kernel
def _is_meant(
    postings: Postings, tokens: Tokens, document: int, position: int, form: int, query: Query, word: int
) -> bool:
    """A word that is pinned matches only its uses in that sense."""
    pin = query.words[word, PIN]
    return bool(pin < 0 or query.pins[pin, cluster_of_token(postings, tokens, document, position, form)] > 0)


@inner_kernel
def read_excerpt(
    postings: Postings, tokens: Tokens, document: int, count: int, query: Query, known: int, hashed: int,
    excerpt: Excerpt,
) -> None:  # fmt: skip
    """Read the `count` listed parts. Keys below `known` are the model's, and `hashed` more follow."""
    parts, words, keys, key_forms, uses, forms = excerpt
    token, size, used, words[0] = 1, 0, 0, NO_WORD
    for part in range(count + 1):
        parts[part, FIRST_TOKEN], parts[part, FIRST_KEY], parts[part, FIRST_USE] = token, size, used
        if part == count:
            break
        passage, length, position, parts[part, HEADING_SIZE] = parts[part, PASSAGE], 0, 0, 0
        if passage != NO_PASSAGE:
            length, position = read_forms(tokens, passage, forms), passage_tokens(tokens, passage)[0]
            parts[part, HEADING_SIZE] = min(heading_size(tokens, passage), length)
        for place in range(length):  # apart from the next loop, so that the waits for memory overlap
            words[unsigned(token + place)] = tokens.form_words[unsigned(forms[unsigned(place)])]
        for place in range(length):
            form, key, term_hash = (
                signed(forms[unsigned(place)]),
                signed(words[unsigned(token)]),
                np.uint64(0),
            )
            if key < 0:
                term_hash = _term_hash(postings, tokens, form)
                key = known + signed(term_hash % np.uint64(hashed))
            word = query.slots[unsigned(slot_of(query.slots, key)), 1]
            if word != NO_WORD:
                is_same = key < known or signed(term_hash) == query.forms[query.words[word, FORM], HASH]
                if not (
                    is_same and _is_meant(postings, tokens, document, position + place, form, query, word)
                ):
                    word = NO_WORD
                elif query.shares[word]:
                    uses[used, TOKEN], uses[used, WORD], uses[used, KEY_PLACE] = token, word, size
                    uses[used, FORM_NUMBER] = form
                    used += 1
            words[unsigned(token)], keys[unsigned(size)], key_forms[unsigned(size)] = word, key, form
            size += tokens.form_flags[unsigned(form)] & IS_STOP == 0
            token += 1
        words[token] = NO_WORD
        token += 1
