"""The few passages of a document that rescoring reads, so that its cost does not depend on the length."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs, UInts
from senseir.compiled import inner_kernel, prefetch, signed, unsigned, view_kernel
from senseir.search.candidates import NO_PASSAGE
from senseir.search.rescoring.keys import HAS_SHARE, KeyedWords, hashed_key
from senseir.search.rescoring.queries import HASH, NO_PIN, NO_WORD, PIN, TERM_END, TERM_START, Query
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
    forms: Ints  # by token
    token_keys: Ints
    words: Ints  # by token, the query's word or NO_WORD. One NO_WORD stands before and after each part
    keys: Ints  # of the tokens that are not stop words
    key_forms: Ints
    uses: Ints  # a row for each token that is a word of the query with a share
    suspects: Ints  # a buffer for the tokens of one passage that need a closer look
    terms: Longs  # a buffer for the number of each query word in a segment
    passage_scores: Floats  # a buffer for all of a document's passages


@view_kernel
def empty_excerpt(most_words: int, most_passages: int) -> Excerpt:
    rows = np.empty((6, MOST_TOKENS), np.int32)
    return Excerpt(
        np.empty((MOST_PARTS + 1, 5), np.int64), rows[0], rows[1], rows[2], rows[3], rows[4],
        np.empty((MOST_TOKENS + MOST_EXTRA_USES, 2), np.int32), rows[5], np.empty(most_words, np.int64),
        np.empty(most_passages, np.float32),
    )  # fmt: skip


@inner_kernel
def choose_parts(
    postings: Postings, tokens: Tokens, document: int, given: int, query: Query, excerpt: Excerpt
) -> int:
    """List the title and the given passage, or else the title, first and best passages. Return how many."""
    (first, end), parts = text_passages(tokens, document), excerpt.parts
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
    terms, scores = excerpt.terms[: len(query.words)], excerpt.passage_scores
    for word in range(len(terms)):
        terms[word] = -1
        if query.shares[word]:
            start, stop, hashed = (
                query.words[word, TERM_START],
                query.words[word, TERM_END],
                query.words[word, HASH],
            )
            terms[word] = find_string(
                postings.terms, postings.term_offsets, postings.term_slots, query.strings, start, stop,
                np.uint64(hashed),
            )  # fmt: skip
    size = score_passages(tokens, document, terms, query.shares, scores)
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
def _look_up_keys(
    postings: Postings, tokens: Tokens, keyed: KeyedWords, forms: Ints, keys: Ints, unknown: Ints
) -> None:
    """Write the key of each form. The first loop has no branch, so that its cache misses overlap."""
    count = unsigned(0)
    for place in range(unsigned(len(forms))):
        form = unsigned(forms[place])
        keys[place] = tokens.form_words[form]
        prefetch(tokens.form_flags, signed(form))
    for place in range(unsigned(len(forms))):
        unknown[count] = place
        count += unsigned(keys[place] < 0)
    for place in unknown[:count]:
        keys[place] = hashed_key(keyed, _term_hash(postings, tokens.form_terms[forms[place]]))


@inner_kernel
def _sort_out(
    tokens: Tokens, keyed: KeyedWords, excerpt: Excerpt, first: int, end: int, size: int
) -> tuple[int, int]:
    """Fill in `words` for these tokens, and append the keys of those that are not stop words to `keys`.

    Return the new size of `keys`, and the number of tokens in `suspects`: those that may match the query.
    """
    suspects = 0
    for token in range(unsigned(first), unsigned(end)):
        key, form = excerpt.token_keys[token], excerpt.forms[token]
        flags, mark = tokens.form_flags[unsigned(form)], signed(keyed.query_words[unsigned(key)])
        excerpt.words[token], excerpt.suspects[unsigned(suspects)] = mark % HAS_SHARE - 1, token
        excerpt.keys[unsigned(size)], excerpt.key_forms[unsigned(size)] = key, form
        size += flags & IS_STOP == 0
        suspects += (mark & HAS_SHARE | flags & HAS_EXTRAS) != 0
    return size, suspects


@inner_kernel
def _is_meant(
    postings: Postings, tokens: Tokens, document: int, position: int, form: int, query: Query, word: int
) -> bool:
    """Say whether a token with a word's key is that word, and in its sense if it is pinned."""
    pin, wanted = query.words[word, PIN], query.words[word, HASH]
    if tokens.form_words[form] < 0 and signed(_term_hash(postings, tokens.form_terms[form])) != wanted:
        return False
    return bool(
        pin == NO_PIN or query.pins[pin, cluster_of_token(postings, tokens, document, position, form)]
    )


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
        for word in range(len(query.words)):
            is_same = query.words[word, HASH] == wanted and query.words[word, PIN] == NO_PIN
            if is_same and query.shares[word] and used < token + MOST_EXTRA_USES:
                excerpt.uses[used, TOKEN], excerpt.uses[used, WORD], excerpt.words[token] = token, word, word
                used += 1
        extra += 1
    return used


@inner_kernel
def read_excerpt(
    postings: Postings, tokens: Tokens, extras: UInts, document: int, count: int, query: Query,
    keyed: KeyedWords, excerpt: Excerpt,
) -> None:  # fmt: skip
    """Read the `count` parts that `choose_parts` listed."""
    parts, forms, words, uses = excerpt.parts, excerpt.forms, excerpt.words, excerpt.uses
    first, size, used, words[0] = 1, 0, 0, NO_WORD
    for part in range(count):
        parts[part, FIRST_TOKEN], parts[part, FIRST_KEY], parts[part, FIRST_USE] = first, size, used
        passage, end, position, parts[part, HEADING_SIZE] = parts[part, PASSAGE], first, 0, 0
        if passage != NO_PASSAGE:
            end, position = (
                first + read_forms(tokens, passage, forms[first:]),
                passage_tokens(tokens, passage)[0],
            )
            parts[part, HEADING_SIZE] = min(heading_size(tokens, passage), end - first)
        _look_up_keys(
            postings, tokens, keyed, forms[first:end], excerpt.token_keys[first:end], excerpt.suspects
        )
        size, suspects = _sort_out(tokens, keyed, excerpt, first, end, size)
        for place in range(suspects):
            token = signed(excerpt.suspects[place])
            word, form, at = signed(words[token]), signed(forms[token]), position + token - first
            if word == NO_WORD or not _is_meant(postings, tokens, document, at, form, query, word):
                words[token] = NO_WORD
                if tokens.form_flags[form] & HAS_EXTRAS:
                    used = _add_parts(postings, extras, query, token, excerpt, used)
            else:
                uses[used, TOKEN], uses[used, WORD] = token, word
                used += query.shares[word] > 0
        words[end], first = NO_WORD, end + 1
    parts[count, FIRST_TOKEN], parts[count, FIRST_KEY], parts[count, FIRST_USE] = first, size, used
