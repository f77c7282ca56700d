"""Correcting a query: respelling a word or an identifier, splitting a word, or joining two."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.search.query.speller import Speller
from senseir.search.query.tree import Group, StandIn, Word, map_words, unquoted_words
from senseir.search.reader import Reader
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.addresses import address_of
from senseir.storage.snapshot import Snapshot
from senseir.storage.visible import count_allowed, scoped
from senseir.text.analyzer import Analyzer, Token

_LONGEST_QUERY = 40  # words; a longer one was pasted, not typed
_LONGEST_ABBREVIATION = 5

# Two words are joined if this many times as many documents write them so. Counting the pair is slower, so the
# joined word must first be in this share of the documents that would have both words by chance.
_JOINING_ODDS, _JOINING_SHARE = 3, 0.05
_BEST_DOCUMENTS = 10
_PART_SHARE = 0.4  # of the joined word's weight, for each of the two alone

_IDENTIFIER = re.compile(r"\w[_.]\w")
_NOT_PROSE = re.compile(r"[_.@/\\:]")


class Correction(NamedTuple):
    tree: Group
    text: str  # the query with its slips mended
    notes: list[str]
    as_typed: Longs  # the addresses of the documents that have every word as it was typed


class _Slip(NamedTuple):
    word: Word
    start: int  # in the word
    end: int  # past the word's own end if the next word is joined to it
    meant: str
    note: str
    stand_ins: tuple[StandIn, ...] = ()


def _most_documents(snapshot: Snapshot) -> int:
    """Return the highest document frequency at which a word may still be a typo."""
    return 2 + snapshot.document_count // 100_000


def _joinable(snapshot: Snapshot, words: list[str]) -> list[int]:
    """Return the places of the words that documents often write together with the next one."""
    analyzer = snapshot.analyzer
    is_part = [len(word) > 1 and word.isalpha() and word.lower() not in analyzer.stop_words for word in words]
    places = [place for place, pair in enumerate(pairwise(is_part)) if all(pair)]
    if not places:
        return []
    joined = analyzer.normalise([words[place] + words[place + 1] for place in places])[1]
    found = []
    for place, term, count in zip(places, joined, snapshot.locate(joined)[1].tolist(), strict=True):
        if count and term not in (parts := analyzer.normalise(words[place : place + 2])[1]):
            by_chance = snapshot.locate(parts)[1].prod() / snapshot.document_count
            found += [place] * int(count >= _JOINING_SHARE * by_chance)
    return found


def may_have_slips(reader: Reader, text: str, terms: WeightedTerms) -> bool:
    """A quick test for a plain query, which reads no forms and no word list."""
    snapshot, words = reader.visible.snapshot, text.rstrip("?!.").split()
    most, frequencies = _most_documents(snapshot), terms.frequencies
    if reader.allowed is not None:
        frequencies = count_allowed(terms.table, terms.spans, snapshot.live.table, most + 1)
    return len(words) <= _LONGEST_QUERY and bool(
        min(frequencies.tolist(), default=np.inf) <= most
        or _IDENTIFIER.search(text)
        or _joinable(snapshot, words)
    )


def _tokens(analyzer: Analyzer, words: list[Word]) -> list[tuple[Word, Token]]:
    """Return each word's tokens, with offsets into that word. One call of the analyser finds them all."""
    starts = [0, *accumulate(len(word.text) + 1 for word in words)]
    tokens = analyzer.tokens("\n".join(word.text for word in words))
    places = [bisect_right(starts, token.start) - 1 for token in tokens]
    return [
        (words[place], token._replace(start=token.start - starts[place], end=token.end - starts[place]))
        for place, token in zip(places, tokens, strict=True)
    ]


def _replaced(typed: str, meant: str) -> str:
    return f"No document has {typed!r}, so {meant!r} was searched for."


def _word_slips(snapshot: Snapshot, speller: Speller, tokens: list[tuple[Word, Token]]) -> Iterator[_Slip]:
    for place, (word, token) in enumerate(tokens):
        written = word.text[token.start : token.end]
        if token.is_stop or (documents := speller.frequencies[token.term]) > _most_documents(snapshot):
            continue
        is_abbreviation = written[1:] != written[1:].lower() and (
            len(written) <= _LONGEST_ABBREVIATION or (documents and not written.isupper())
        )
        if is_abbreviation or not written.isalnum() or _NOT_PROSE.search(word.text.strip(".,;:?!")):
            continue
        if not (meant := speller.meant(place)):
            continue
        if documents:
            which = "one document has" if documents == 1 else f"{documents} documents have"
            note = f"Only {which} {token.word!r}, so {meant!r} was searched for too."
            yield _Slip(word, token.start, token.end, meant, note, (StandIn(token.word, meant, 1, True),))
        else:
            yield _Slip(word, token.start, token.end, meant, _replaced(token.word, meant))


def _identifier_slips(reader: Reader, speller: Speller, tokens: list[tuple[Word, Token]]) -> Iterator[_Slip]:
    """An identifier that no document has is corrected only to one that some do."""
    snapshot = reader.snapshot
    for word in dict.fromkeys(word for word, _ in tokens if _IDENTIFIER.search(word.text)):
        parts = [token for owner, token in tokens if owner is word]
        typed = word.text[parts[0].start : parts[-1].end]
        [joined] = snapshot.analyzer.joined_terms(["_".join(part.word for part in parts)])
        if len(parts) < 2 or snapshot.locate([joined])[1][0] or reader.dictionary.fields_holding(joined):
            continue
        found = [speller.identifier_part([part.word for part in parts], at) for at in range(len(parts))]
        (_, meant), part = max(zip(found, parts, strict=True), key=lambda pair: pair[0][0])
        if meant:
            whole = word.text[parts[0].start : part.start] + meant + word.text[part.end : parts[-1].end]
            yield _Slip(word, part.start, part.end, meant, _replaced(typed, whole))


def _is_meant_apart(speller: Speller, pair: str) -> bool:
    """Say whether a longer query's best documents write two of its words apart, as a title may."""
    terms = [*speller.frequencies]
    return len(terms) > 2 and bool(
        speller.pair_frequency(pair, 1, speller.best_documents(terms, _BEST_DOCUMENTS))
    )


def _joins(reader: Reader, speller: Speller, query: str, words: list[Word]) -> Iterator[_Slip]:
    """Yield the pairs of words to search for as one. Each still matches alone, with less weight."""
    texts, taken = [word.text.rstrip("?!.") if word is words[-1] else word.text for word in words], -1
    for place in _joinable(reader.snapshot, texts):
        first, second = words[place : place + 2]
        between, before = query[first.start + len(first.text) : second.start], query[: first.start][-1:]
        if place == taken or not between.isspace() or before == "+":
            continue
        parts = [text.lower() for text in texts[place : place + 2]]
        typed, meant = " ".join(parts), "".join(parts)
        [term] = reader.snapshot.analyzer.normalise([meant])[1]
        documents = int(reader.snapshot.locate([term])[1][0])
        apart = _JOINING_ODDS * speller.pair_frequency(typed, documents // _JOINING_ODDS + 1)
        if documents <= apart or _is_meant_apart(speller, typed):
            continue
        # The term may be common only through other words with the same stem.
        if any(entry.uses > apart for entry in reader.dictionary.near(meant, 0)):
            stand_ins = tuple(StandIn(part, meant, _PART_SHARE) for part in parts)
            note = f"The documents mostly write {typed!r} as {meant!r}, so that was searched for too."
            yield _Slip(first, 0, second.start + len(texts[place + 1]) - first.start, meant, note, stand_ins)
            taken = place + 1


def correct(reader: Reader, query: str, tree: Group) -> Correction | None:
    """Return the query with its slips mended, or None if it seems to have none."""
    reader = reader.visible
    words = [
        word for word in unquoted_words(tree) if replace(word, pin=None).is_ordinary and not word.stand_ins
    ]
    # A last word that was completed as the user typed is not in the query's text, and needs no correction.
    words = [word for word in words if query.startswith(word.text, word.start)]
    if len(words) > _LONGEST_QUERY or not reader.snapshot.document_count:
        return None
    tokens = _tokens(reader.snapshot.analyzer, words)[: 2 * _LONGEST_QUERY]
    speller = Speller(reader, [token for _, token in tokens])
    joins = list(_joins(reader, speller, query, [word for word in words if not word.pin]))
    joined = {word for word in words for join in joins if 0 <= word.start - join.word.start < join.end}
    others = [*_word_slips(reader.snapshot, speller, tokens), *_identifier_slips(reader, speller, tokens)]
    slips = sorted(
        joins + [slip for slip in others if slip.word not in joined],
        key=lambda slip: slip.word.start + slip.start,
    )
    if not slips:
        return None
    mended = {word: replace(word, text="") for word in joined}
    for word, start, end, meant, _, stand_ins in reversed(slips):
        query = query[: word.start + start] + meant + query[word.start + end :]
        latest = mended.get(word, word)
        text = latest.text[:start] + meant + latest.text[end:]
        mended[word] = replace(latest, text=text, stand_ins=latest.stand_ins + stand_ins)
    is_findable = not joins and all(slip.stand_ins for slip in slips) and all(speller.frequencies.values())
    return Correction(
        map_words(tree, lambda word: mended.get(word, word)),
        query,
        list(dict.fromkeys(scoped(reader.snapshot, slip.note) for slip in slips)),
        _holding_all(reader.snapshot, speller) if is_findable else np.zeros(0, np.int64),
    )


def _holding_all(snapshot: Snapshot, speller: Speller) -> Longs:
    marks = [live.live for live in snapshot.segments]
    for term in speller.frequencies:
        marks = [
            one & other for one, other in zip(marks, speller.weighed([term], [0, 1]).holding(), strict=True)
        ]
    return np.concatenate(
        [address_of(segment, np.flatnonzero(marked)) for segment, marked in enumerate(marks)]
    )
