"""Evidence from where the query's words stand in an excerpt, and how they are written.

Most of it is a share of the query's weight, from 0 to 1.
"""

from senseir.arrays import Floats, Longs
from senseir.compiled import inner_kernel
from senseir.search.evidence import (
    COLLOCATION,
    FORM,
    HEADING,
    INTRODUCTION,
    NAMED,
    OPENING,
    PASSAGE,
    PHRASE,
    TITLE,
    WINDOW,
)
from senseir.search.scoring.passages import passage_weight
from senseir.search.stages.context.excerpts import (
    FIRST_KEY,
    FIRST_TOKEN,
    FIRST_USE,
    FORM_NUMBER,
    HEADING_SIZE,
    KEY_PLACE,
    TOKEN,
    WORD,
    Excerpt,
)
from senseir.search.stages.context.queries import INFLECTION, Query
from senseir.storage.segment.tokens import Tokens

WINDOW_TOKENS = 40
HALF_OPENING = 8  # a first use counts half after this many words, those of the title included
HALF_INTRODUCTION = 15  # the same in tokens of the text alone

# What is noted about each word of the query. The last two are by token.
_IN_TITLE, _COUNT, _LAST_TOKEN, _FIRST_PLACE, _FIRST_IN_TEXT, _HAS_FORM = range(6)
_AFTER_NEIGHBOUR, _BEFORE_NEIGHBOUR = 6, 7
NOTES = 8
_TIE_BREAK = 0.2  # what word order counts for, beside BM25, in choosing the best passage
_NEVER = 1 << 40


@inner_kernel
def _run(query: Query, first: int, excerpt: Excerpt, token: int, end: int) -> tuple[int, float]:
    """Return how many of the query's tokens from `first` on stand at `token`, and their share."""
    size, share = 0, 0.0
    while (
        first + size < len(query.sequence)
        and token + size < end
        and excerpt.words[token + size] == query.sequence[first + size]
    ):
        share += query.shares[query.sequence[first + size]]
        size += 1
    return size, min(share, 1.0)


@inner_kernel
def _weigh_title(query: Query, excerpt: Excerpt, notes: Longs, evidence: Floats) -> None:
    parts, share, matched = excerpt.parts, 0.0, 0
    for use in range(parts[1, FIRST_USE]):
        word = excerpt.uses[use, WORD]
        share += query.shares[word] * (1 - notes[word, _IN_TITLE])
        notes[word, _IN_TITLE], matched = 1, matched + 1
    if matched:
        evidence[TITLE] = (share * matched / max(parts[1, FIRST_KEY], matched)) ** 2
        start, end = parts[0, FIRST_TOKEN], parts[1, FIRST_TOKEN] - 1
        for first in range(len(query.sequence)):
            if _run(query, first, excerpt, start, end)[0] == end - start:
                evidence[NAMED] = share


@inner_kernel
def _note_wording(
    tokens: Tokens, query: Query, excerpt: Excerpt, use: int, heading_end: int, notes: Longs
) -> tuple[float, float]:
    """Note a use's form and neighbours. Return the shares that it starts as a phrase and in a heading."""
    token, word, sequence = excerpt.uses[use, TOKEN], excerpt.uses[use, WORD], query.sequence
    written, in_order, in_heading = tokens.form_inflections[excerpt.uses[use, FORM_NUMBER]], 0.0, 0.0
    for place in range(len(sequence)):
        if sequence[place] == word:
            notes[word, _HAS_FORM] |= written == query.forms[query.tokens[place], INFLECTION]
            notes[place, _AFTER_NEIGHBOUR] |= place > 0 and excerpt.words[token - 1] == sequence[place - 1]
            if place + 1 < len(sequence) and excerpt.words[token + 1] == sequence[place + 1]:
                notes[place, _BEFORE_NEIGHBOUR], in_order = 1, query.shares[word]
            if token < heading_end:
                in_heading = max(in_heading, _run(query, place, excerpt, token, heading_end)[1] ** 2)
    return in_order, in_heading


@inner_kernel
def _weigh_part(
    tokens: Tokens, query: Query, excerpt: Excerpt, part: int, notes: Longs, evidence: Floats
) -> float:
    """Take in one part's uses, and return how good a passage it is."""
    parts, uses, shares = excerpt.parts, excerpt.uses, query.shares
    start, window, phrase, heading = parts[part, FIRST_TOKEN], 0.0, 0.0, 0.0
    for word in range(len(shares)):
        notes[word, _COUNT] = notes[word, _IN_TITLE]
        if part != 1:  # the title runs on into the passage that follows it
            notes[word, _LAST_TOKEN] = -WINDOW_TOKENS
    for use in range(parts[part, FIRST_USE], parts[part + 1, FIRST_USE]):
        token, word, near = uses[use, TOKEN], uses[use, WORD], 0.0
        notes[word, _COUNT], notes[word, _LAST_TOKEN] = notes[word, _COUNT] + 1, token
        if part < 2:
            notes[word, _FIRST_PLACE] = min(notes[word, _FIRST_PLACE], uses[use, KEY_PLACE])
        if part == 1:
            notes[word, _FIRST_IN_TEXT] = min(notes[word, _FIRST_IN_TEXT], token - start)
        for other in range(len(shares)):
            near += shares[other] * (token - notes[other, _LAST_TOKEN] < WINDOW_TOKENS)
        in_order, in_heading = _note_wording(
            tokens, query, excerpt, use, start + parts[part, HEADING_SIZE], notes
        )
        window, phrase, heading = max(window, near), max(phrase, in_order), max(heading, in_heading)
    score, length = 0.0, parts[part + 1, FIRST_KEY] - parts[part, FIRST_KEY]
    for word in range(len(shares) if part else 0):
        score += shares[word] * passage_weight(notes[word, _COUNT], length)
    evidence[PASSAGE], evidence[WINDOW] = max(evidence[PASSAGE], score), max(evidence[WINDOW], window)
    evidence[HEADING] = max(evidence[HEADING], heading)
    if parts[part, FIRST_USE] == parts[part + 1, FIRST_USE]:
        return 0.0  # the title's words alone would make the shortest passage the best
    return score + _TIE_BREAK * (window + phrase + heading)


@inner_kernel
def weigh_wording(
    tokens: Tokens, query: Query, excerpt: Excerpt, count: int, notes: Longs, evidence: Floats
) -> int:
    """Fill in this evidence from an excerpt of `count` parts, and return the best part of its text, or 0."""
    shares, sequence, best, best_score = query.shares, query.sequence, 0, 0.0
    for token in range(len(sequence)):
        for note in range(NOTES):
            notes[token, note] = 0
        notes[token, _FIRST_PLACE] = notes[token, _FIRST_IN_TEXT] = _NEVER
    _weigh_title(query, excerpt, notes, evidence)
    for part in range(count):
        score = _weigh_part(tokens, query, excerpt, part, notes, evidence)
        if part and score > best_score:
            best, best_score = part, score
    for word in range(len(shares)):
        evidence[FORM] += shares[word] * notes[word, _HAS_FORM]
        if notes[word, _FIRST_PLACE] != _NEVER:
            evidence[OPENING] += shares[word] / (1 + notes[word, _FIRST_PLACE] / HALF_OPENING)
        if notes[word, _FIRST_IN_TEXT] != _NEVER:
            evidence[INTRODUCTION] += shares[word] / (1 + notes[word, _FIRST_IN_TEXT] / HALF_INTRODUCTION)
    for place in range(len(sequence)):
        if notes[place, _AFTER_NEIGHBOUR]:
            evidence[PHRASE if shares[sequence[place - 1]] else COLLOCATION] += shares[sequence[place]] / 2
        if notes[place, _BEFORE_NEIGHBOUR]:
            evidence[PHRASE if shares[sequence[place + 1]] else COLLOCATION] += shares[sequence[place]] / 2
    return best
