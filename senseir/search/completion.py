"""Autocompletion: finishing what a person is typing as a word, a phrase or a title."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from senseir.lexicon.dictionary import Entry
from senseir.search.passages.choosing import matching_passages
from senseir.search.passages.targets import targets_of
from senseir.search.passages.writing import write
from senseir.search.query.word_search import top_documents, weigh_words
from senseir.search.reader import Reader
from senseir.text.folding import fold
from senseir.text.terms import STOP

LONGEST_TYPED = 1_000

_CONTEXT_WORDS = 3
_DOCUMENTS, _PASSAGES = 30, 50  # the top ones, in which phrases are counted
_GUIDING_WORDS, _GUIDING_WEIGHT = 12, 0.3  # the commonest completions join the search, with this weight
_MOST_USES = 300
_EXTENSION_SHARE = 0.2  # a longer phrase is offered if it has this share of the shorter one's uses
_ENDING = re.compile(r"(\w*)((?:[ ._-]\w+){0,3})")
_STEP = re.compile(r"[ ._-]\w+")


class Unfinished(NamedTuple):
    before: str
    prefix: str  # of the last word; empty after a space or a mark
    words: list[Entry]  # the commonest words with that prefix


def unfinished(reader: Reader, typed: str, limit: int, field: str | None = None) -> Unfinished:
    spans = reader.snapshot.analyzer.spans(typed)[1].tolist()
    start = min((start for start, end in spans if end == len(typed)), default=len(typed))
    return Unfinished(
        typed[:start], typed[start:], reader.dictionary.starting_with(typed[start:], limit, field)
    )


def _related_text(reader: Reader, typed: Unfinished) -> str:
    """Return the top passages for the words typed so far, as one text in lower case."""
    snapshot = reader.snapshot
    context = list(dict.fromkeys(snapshot.analyzer.terms(typed.before)[-_CONTEXT_WORDS:]))
    terms = list(dict.fromkeys([*context, *(entry.term for entry in typed.words[:_GUIDING_WORDS])]))
    weighted = weigh_words(snapshot, terms)
    if not weighted.frequencies[: len(context)].any():
        return ""
    weighted.weights[len(context) :] = _GUIDING_WEIGHT * weighted.weights[: len(context)].min()
    best = top_documents(reader, weighted, _DOCUMENTS)
    targets = targets_of(snapshot, weighted, (), best)
    places, numbers, scores = matching_passages(snapshot, best, targets)
    chosen = np.where(scores < 0, -np.inf, -scores).argsort(kind="stable")[:_PASSAGES]
    passages = write(snapshot, best[places[chosen]], numbers[chosen], targets)
    return "\0".join(map(passages.text, range(len(passages)))).lower().replace("\n", " ")


def _endings(text: str, tail: str) -> Counter[tuple[str, ...]]:
    """Count what follows each use of `tail`. A key is the rest of its last word, and up to 3 more words."""
    counts, at, uses = Counter[tuple[str, ...]](), text.find(tail), 0
    while at >= 0 and uses < _MOST_USES:
        if not text[at - 1 : at].isalnum() and (ending := _ENDING.match(text, at + len(tail))):
            steps, uses = (ending[1], *_STEP.findall(ending[2])), uses + 1
            for size in range(len(steps)):
                counts[steps[: size + 1]] += 1
        at = text.find(tail, at + 1)
    return counts


def continuations(reader: Reader, typed: Unfinished) -> list[Counter[tuple[str, ...]]]:
    """Count what follows the last three typed words in the collection, then the last two, then the last."""
    if not (text := _related_text(reader, typed)):
        return []
    chunks = re.split(r"\s+", (typed.before + typed.prefix).lower().lstrip())[-_CONTEXT_WORDS:]
    tails = [*(" ".join(chunks[first:]) for first in range(len(chunks))), typed.prefix.lower()]
    return [_endings(text, tail) for tail in dict.fromkeys(tails) if tail]


def _phrases(reader: Reader, typed: Unfinished, k: int) -> tuple[list[str], bool]:
    """Return the phrases that continue the longest sequence of last words that the collection has.

    Also say whether that sequence is more than the unfinished word alone.
    """
    analyzer, whole = reader.snapshot.analyzer, typed.before + typed.prefix
    levels = continuations(reader, typed)
    for level, counts in enumerate(levels, start=1):
        phrases = []
        for steps, count in counts.most_common(4 * k):
            is_usual = len(steps) == 1 or count >= max(2, _EXTENSION_SHARE * counts[steps[:-1]])
            last = steps[-1][1:] if len(steps) > 1 else typed.prefix + steps[0]
            if is_usual and any(steps) and last and analyzer.normalise([last])[1][0][0] != STOP:
                phrases.append(whole + "".join(steps))
        if phrases:
            return phrases, level < len(levels) or not typed.prefix
    return [], False


def complete(reader: Reader, text: str, k: int) -> list[str]:
    """For a first word, offer words and then titles. For later words, offer phrases and titles."""
    if len(text) > LONGEST_TYPED or not text.strip():
        return []
    reader = reader.visible
    typed = unfinished(reader, text.lstrip(), max(k, _GUIDING_WORDS))
    titles = reader.dictionary.titles_starting_with(re.sub(r"\s+", " ", text.lstrip()), k)
    words, half = [typed.before + entry.word for entry in typed.words], -(-k // 2)
    if typed.before:
        phrases, is_attested = _phrases(reader, typed, k)
        offered = (
            [*phrases[:1], *titles[:half], *phrases, *titles] if is_attested else titles or phrases or words
        )
    else:
        offered = [*words[:half], *titles[: k - half], *words, *titles]
    as_title = {fold(title.lower()): title for title in reversed(titles) if typed.before}
    distinct: dict[str, str] = {}
    for completion in offered:
        distinct.setdefault(key := fold(completion.lower()), as_title.get(key, completion))
    return list(distinct.values())[:k]
