"""Evidence from where the query's words stand in an excerpt, and how they are written.

Most of it is a share of the query's weight, from 0 to 1.
"""

from senseir.arrays import Floats, Ints
from senseir.compiled import inner_kernel, signed
from senseir.search.evidence import FORM, HEADING, NAMED, OPENING, PASSAGE, PHRASE, TITLE, WINDOW
from senseir.search.rescoring.excerpts import (
    FIRST_KEY,
    FIRST_TOKEN,
    FIRST_USE,
    HEADING_SIZE,
    TOKEN,
    WORD,
    Excerpt,
)
from senseir.search.rescoring.queries import INFLECTION, SIZE, Query
from senseir.search.scoring.passages import passage_weight
from senseir.storage.segment.postings import HALF_EARLY
from senseir.storage.segment.tokens import Tokens

WINDOW_TOKENS = 40
HEADING_WEIGHT = 0.4  # the query in a heading, against 1 for an anchor that is the query

# The rows of the scratch buffer `state`. The last two are by token of the query, and the others by word.
IS_USED, _IN_TITLE, _COUNT, _LAST_TOKEN, _FIRST_IN_TEXT, _HAS_FORM, _AFTER_NEIGHBOUR, _BEFORE_NEIGHBOUR = (
    range(8)
)
STATE_ROWS = 8
_TIE_BREAK = 0.2  # what word order counts for, beside BM25, in choosing the best passage
_NEVER = 1 << 30


@inner_kernel
def _run(query: Query, first: int, excerpt: Excerpt, token: int, end: int) -> tuple[int, float]:
    """Return the length and share of the match between the query from `first` and the text from `token`."""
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
def _without_number(tokens: Tokens, form: int) -> int:
    """Return a form's size in bytes without the digits that end it, or 0 if none do."""
    start, end = signed(tokens.form_offsets[form]), signed(tokens.form_offsets[form + 1]) - 1
    last = end
    while last > start and ord("0") <= tokens.forms[last - 1] <= ord("9"):
        last -= 1
    return (last - start) * (last < end)


@inner_kernel
def _naming(tokens: Tokens, query: Query, excerpt: Excerpt) -> int:
    """Return 2 if the title is the query, word for word and in the same spelling.

    Return 1 if it differs only by a version's number, as "python3-requests" does from "python requests".
    """
    start, end = excerpt.parts[0, FIRST_TOKEN], excerpt.parts[1, FIRST_TOKEN] - 1
    naming = 2 * (0 < end - start == len(query.sequence) == _run(query, 0, excerpt, start, end)[0])
    for token in range(len(query.sequence) if naming else 0):
        form = signed(excerpt.forms[start + token])
        if tokens.form_inflections[form] != query.tokens[token, INFLECTION]:
            naming = min(naming, _without_number(tokens, form) == query.tokens[token, SIZE])
    return naming


@inner_kernel
def _weigh_title(query: Query, excerpt: Excerpt, state: Ints) -> float:
    share, matched = 0.0, excerpt.parts[1, FIRST_USE]
    for use in range(matched):
        word = excerpt.uses[use, WORD]
        share += query.shares[word] * (1 - state[_IN_TITLE, word])
        state[_IN_TITLE, word] = 1
    return float((share * matched / max(excerpt.parts[1, FIRST_KEY], matched, 1)) ** 2)


@inner_kernel
def _read_use(
    tokens: Tokens, query: Query, excerpt: Excerpt, use: int, heading_end: int, state: Ints
) -> tuple[float, float]:
    """Record a use's form and neighbours. Return its phrase score and its heading score."""
    token, word, sequence = excerpt.uses[use, TOKEN], excerpt.uses[use, WORD], query.sequence
    written, in_order, in_heading = tokens.form_inflections[excerpt.forms[token]], 0.0, 0.0
    for place in range(len(sequence)):
        if sequence[place] == word:
            state[_HAS_FORM, word] |= written == query.tokens[place, INFLECTION]
            state[_AFTER_NEIGHBOUR, place] |= place > 0 and excerpt.words[token - 1] == sequence[place - 1]
            if place + 1 < len(sequence) and excerpt.words[token + 1] == sequence[place + 1]:
                state[_BEFORE_NEIGHBOUR, place], in_order = 1, query.shares[word]
            if token < heading_end:
                in_heading = max(in_heading, _run(query, place, excerpt, token, heading_end)[1] ** 2)
    return in_order, in_heading


@inner_kernel
def _weigh_part(
    tokens: Tokens, query: Query, excerpt: Excerpt, part: int, state: Ints, evidence: Floats
) -> float:
    """Update the state and the evidence from one part's uses, and return its score as a passage."""
    parts, uses, shares = excerpt.parts, excerpt.uses, query.shares
    start, window, phrase, heading = parts[part, FIRST_TOKEN], 0.0, 0.0, 0.0
    for word in range(len(shares)):
        state[_COUNT, word] = state[_IN_TITLE, word]
        if part != 1:  # the title runs on into the passage that follows it
            state[_LAST_TOKEN, word] = -WINDOW_TOKENS
    for use in range(parts[part, FIRST_USE], parts[part + 1, FIRST_USE]):
        token, word, near = uses[use, TOKEN], uses[use, WORD], 0.0
        state[_COUNT, word], state[_LAST_TOKEN, word] = state[_COUNT, word] + 1, token
        state[IS_USED, word] = 1
        if part == 1:
            state[_FIRST_IN_TEXT, word] = min(state[_FIRST_IN_TEXT, word], token - start)
        for other in range(len(shares)):
            near += shares[other] * (token - state[_LAST_TOKEN, other] < WINDOW_TOKENS)
        in_order, in_heading = _read_use(
            tokens, query, excerpt, use, start + parts[part, HEADING_SIZE], state
        )
        window, phrase, heading = max(window, near), max(phrase, in_order), max(heading, in_heading)
    score, length = 0.0, parts[part + 1, FIRST_KEY] - parts[part, FIRST_KEY]
    for word in range(len(shares) if part else 0):
        score += shares[word] * passage_weight(state[_COUNT, word], length)
    evidence[PASSAGE], evidence[WINDOW] = max(evidence[PASSAGE], score), max(evidence[WINDOW], window)
    evidence[HEADING] = max(evidence[HEADING], HEADING_WEIGHT * heading)
    if parts[part, FIRST_USE] == parts[part + 1, FIRST_USE]:
        return 0.0  # the title's words alone would make the shortest passage the best
    return score + _TIE_BREAK * (window + phrase + heading)


@inner_kernel
def weigh_wording(
    tokens: Tokens, query: Query, excerpt: Excerpt, count: int, state: Ints, evidence: Floats
) -> int:
    """Fill in the evidence of wording from `count` parts, and return the best part of the text, or 0."""
    shares, sequence, best, best_score = query.shares, query.sequence, 0, 0.0
    for token in range(len(sequence)):
        for row in range(STATE_ROWS):
            state[row, token] = 0
        state[_FIRST_IN_TEXT, token] = _NEVER
    evidence[TITLE], evidence[NAMED] = (
        _weigh_title(query, excerpt, state),
        _naming(tokens, query, excerpt),
    )
    for part in range(count):
        score = _weigh_part(tokens, query, excerpt, part, state, evidence)
        if part and score > best_score:
            best, best_score = part, score
    opening = 0.0
    for word in range(len(shares)):
        evidence[FORM] += shares[word] * state[_HAS_FORM, word]
        if state[_FIRST_IN_TEXT, word] != _NEVER:
            opening += shares[word] / (1 + state[_FIRST_IN_TEXT, word] / HALF_EARLY)
    evidence[OPENING] = evidence[OPENING] or opening  # postings give it only for whole documents
    for token in range(len(sequence)):
        neighbours = state[_AFTER_NEIGHBOUR, token] + state[_BEFORE_NEIGHBOUR, token]
        evidence[PHRASE] += shares[sequence[token]] * neighbours / 2
    return best
