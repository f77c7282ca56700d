"""The stretch of a text that shows a query best, and where the query's words stand in it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise

from senseir.text.analyzer import Analyzer

Span = tuple[int, int]

_WIDTH = 240  # characters
_LEAD = 50  # shown before the first match
_LONGEST_WORD = 30
_PIECE = 100_000
_LONGEST_GAP = 10  # characters between a phrase's words, as in " of the "
_PAIR_WEIGHT = 1e-3


def highlights(analyzer: Analyzer, text: str, terms: Mapping[str, float]) -> list[Span]:
    """Return offsets into the Python string. Overlapping tokens, as in Chinese, become one span."""
    merged: list[Span] = []
    for start, end in analyzer.find(text, terms)[1].tolist():
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _word_start(text: str, at: int) -> int:
    """Move back to the start of the word, where there are spaces to tell."""
    for place in range(at, max(at - _LONGEST_WORD, 0), -1):
        if text[place - 1].isspace():
            return place
    return at if at > _LONGEST_WORD else 0


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = _word_start(text, start + _PIECE) if start + _PIECE < len(text) else len(text)
        yield start, text[start:end]
        start = end


def _best_start(analyzer: Analyzer, text: str, terms: Mapping[str, float]) -> int:
    """Return the first match of the window whose distinct terms weigh most, in the first piece with any.

    Among equals, the best has the most neighbours in the query's order, so that a phrase is shown.
    """
    pairs = set(pairwise(terms))
    for offset, piece in _pieces(text):
        found, spans = analyzer.find(piece, terms)
        starts, ends = spans.T.tolist()
        paired = [
            pair in pairs and start - end <= _LONGEST_GAP
            for pair, start, end in zip(pairwise(found), starts[1:], ends, strict=False)
        ]
        pairs_before = [0, *accumulate(paired)]
        inside: Counter[str] = Counter()
        best = (0.0, 0)
        weight, last = 0.0, 0
        for first, start in enumerate(starts):
            while last < len(found) and (
                last == first or ends[last] - start <= _WIDTH - _LEAD - _LONGEST_WORD
            ):
                weight += 0 if inside[found[last]] else terms[found[last]]
                inside[found[last]] += 1
                last += 1
            merit = weight + _PAIR_WEIGHT * (pairs_before[last - 1] - pairs_before[first])
            if not first or merit > best[0] + 1e-6:
                best = (merit, start)
            inside[found[first]] -= 1
            weight -= 0 if inside[found[first]] else terms[found[first]]
        if found:
            return offset + best[1]
    return 0


def snippet(analyzer: Analyzer, text: str, terms: Mapping[str, float]) -> str:
    """Return plain text on one line, with an ellipsis where it is cut."""
    start, end = 0, len(text)
    if len(text) > _WIDTH:
        start = _word_start(text, max(min(_best_start(analyzer, text, terms) - _LEAD, len(text) - _WIDTH), 0))
        if start + _WIDTH + _LONGEST_WORD < len(text):
            end = _word_start(text, start + _WIDTH + _LONGEST_WORD)
    return " ".join(["…"] * (start > 0) + text[start:end].split() + ["…"] * (end < len(text)))
