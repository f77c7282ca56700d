"""Correcting a query: respelling a word or an identifier, splitting a word, or joining two.

Typos are found in a copy of the query's text in which all but the correctable words is blanked out, so
offsets stay those of the query. The tree is changed only if a typo is found.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.occurrences import marks_of
from senseir.search.query.parser import CHUNK, plain_words
from senseir.search.query.speller import Speller
from senseir.search.query.tree import Group, StandIn, Word, map_words, wanted_clauses
from senseir.search.query.word_search import top_documents, weigh_words
from senseir.search.reader import Reader
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks, Snapshot
from senseir.storage.visible import count_allowed, count_pair, scoped

_LONGEST_QUERY = 40  # words; a longer query was pasted, not typed
_LONGEST_ABBREVIATION = 5

# Two words are joined if _JOINING_ODDS times as many documents write them as one. Counting the pair is slow,
# so the joined word must first be in _JOINING_SHARE of the documents that would have both words by chance.
_JOINING_ODDS, _JOINING_SHARE = 3, 0.05
_TOP_DOCUMENTS = 10
_PART_SHARE = 0.4  # the weight of each of the two words alone, relative to the joined word

_IDENTIFIER = re.compile(r"[_.](?<=\w.)\w")
_NOT_PROSE = re.compile(r"[_.@/\\:]")


class Correction(NamedTuple):
    tree: Group
    text: str  # the corrected query
    notes: list[str]
    as_typed: Longs  # the addresses of the documents that have every word as it was typed


class _Typo(NamedTuple):
    start: int  # offsets into the query
    end: int
    meant: str
    note: str
    stand_ins: tuple[StandIn, ...] = ()


def correct_plain(reader: Reader, query: str, terms: WeightedTerms) -> Correction | None:
    """Correct a query that has no syntax. Its weighted terms show at once whether any word is rare."""
    frequencies, is_filtered = terms.frequencies, reader.allowed is not None
    reader = reader.visible
    most = most_documents(reader.snapshot)
    if is_filtered:
        frequencies = count_allowed(terms.table, terms.spans, reader.snapshot.live.table, most + 1)
    has_rare_word = min(frequencies.tolist(), default=most + 1) <= most
    return _correct(reader, query, query, None, has_rare_word or bool(_IDENTIFIER.search(query)))


def correct(reader: Reader, query: str, tree: Group) -> Correction | None:
    """Return the corrected query, or None if it seems to have no typo."""
    text = [" "] * len(query)
    for word in (node for node, field in wanted_clauses(tree) if isinstance(node, Word) and not field):
        # A last word that was completed as the user typed differs from the query's text, and is left alone.
        is_as_typed = query.startswith(word.text, word.start) and not word.stand_ins
        if is_as_typed and replace(word, pin=None).is_ordinary:
            text[word.start : word.start + len(word.text)] = word.text
    return _correct(reader.visible, query, "".join(text), tree, True)


def most_documents(snapshot: Snapshot) -> int:
    """Return the highest document frequency at which a word may still be a typo."""
    return 2 + snapshot.document_count // 100_000


def _correct(reader: Reader, query: str, text: str, tree: Group | None, respells: bool) -> Correction | None:
    """Correct `text`, the query with only its correctable words. Without `respells`, only join words."""
    snapshot, words = reader.snapshot, text.rstrip().rstrip("?!.").split()
    if len(words) > _LONGEST_QUERY or not snapshot.document_count:
        return None
    joinable = _joinable(snapshot, words)
    typos = joins = list(_joins(reader, query, text, joinable)) if joinable else []
    as_typed = None
    if respells:
        speller = Speller(reader, snapshot.analyzer.tokens(text)[: 2 * _LONGEST_QUERY])
        others = [*_word_typos(snapshot, speller, text), *_identifier_typos(reader, speller, text)]
        typos = joins + [typo for typo in others if not any(j.start <= typo.start < j.end for j in joins)]
        if (
            typos
            and not joins
            and all(typo.stand_ins for typo in typos)
            and all(speller.frequencies.values())
        ):
            as_typed = speller.documents_as_typed()
    if not typos:
        return None
    typos.sort(key=lambda typo: typo.start)
    return Correction(
        map_words(tree or plain_words(query), lambda word: _corrected_word(word, typos)),
        _corrected_text(query, 0, typos),
        list(dict.fromkeys(scoped(snapshot, typo.note) for typo in typos)),
        np.zeros(0, np.int64) if as_typed is None else as_typed,
    )


def _corrected_text(text: str, offset: int, typos: list[_Typo]) -> str:
    """Apply sorted typos to a part of the query that starts at `offset`."""
    for typo in reversed(typos):
        text = text[: typo.start - offset] + typo.meant + text[typo.end - offset :]
    return text


def _corrected_word(word: Word, typos: list[_Typo]) -> Word:
    if any(typo.start < word.start < typo.end for typo in typos):  # it was joined to the word before it
        return replace(word, text="")
    if not (own := [typo for typo in typos if 0 <= typo.start - word.start < len(word.text)]):
        return word
    stand_ins = tuple(stand_in for typo in reversed(own) for stand_in in typo.stand_ins)
    return replace(word, text=_corrected_text(word.text, word.start, own), stand_ins=stand_ins)


def _replaced(typed: str, meant: str) -> str:
    return f"No document has {typed!r}, so {meant!r} was searched for."


def _word_typos(snapshot: Snapshot, speller: Speller, text: str) -> Iterator[_Typo]:
    most = most_documents(snapshot)
    for place, (start, end, word, term, is_stop) in enumerate(speller.tokens):
        if is_stop or (documents := speller.frequencies[term]) > most:
            continue
        written = text[start:end]
        is_abbreviation = written[1:] != written[1:].lower() and (
            len(written) <= _LONGEST_ABBREVIATION or (documents and not written.isupper())
        )
        chunk = text[: start + 1].split()[-1] + text[start:].split()[0][1:]
        if is_abbreviation or not written.isalnum() or _NOT_PROSE.search(chunk.strip(".,;:?!")):
            continue
        if not (meant := speller.correction(place)):
            continue
        if documents:
            which = "one document has" if documents == 1 else f"{documents} documents have"
            note = f"Only {which} {word!r}, so {meant!r} was searched for too."
            yield _Typo(start, end, meant, note, (StandIn(word, meant, 1, True),))
        else:
            yield _Typo(start, end, meant, _replaced(word, meant))


def _identifier_typos(reader: Reader, speller: Speller, text: str) -> Iterator[_Typo]:
    """An identifier that no document has is corrected only to one that some document has."""
    snapshot = reader.snapshot
    for chunk in CHUNK.finditer(text) if _IDENTIFIER.search(text) else ():
        parts = [token for token in speller.tokens if chunk.start() <= token.start < chunk.end()]
        if len(parts) < 2 or not _IDENTIFIER.search(chunk[0]):
            continue
        words, start, end = [part.word for part in parts], parts[0].start, parts[-1].end
        [joined] = snapshot.analyzer.joined_terms(["_".join(words)])
        if snapshot.locate([joined])[1][0] or reader.dictionary.fields_holding(joined):
            continue
        found = [speller.identifier_part(words, place) for place in range(len(parts))]
        (_, meant), part = max(zip(found, parts, strict=True), key=lambda pair: pair[0][0])
        if meant:
            whole = text[start : part.start] + meant + text[part.end : end]
            yield _Typo(part.start, part.end, meant, _replaced(text[start:end], whole))


class _Pair(NamedTuple):
    place: int  # of the first word among the query's words
    terms: list[str]
    documents: int  # that have the two as one word


def _joinable(snapshot: Snapshot, words: list[str]) -> list[_Pair]:
    """Return the adjacent words that documents often write as one. This runs for every query."""
    analyzer, stop_words = snapshot.analyzer, snapshot.analyzer.stop_words
    places, joined, before, found = [], [], "", list[_Pair]()
    for place, word in enumerate(words):
        part = word if len(word) > 1 and word.isalpha() and word.lower() not in stop_words else ""
        if before and part:
            places.append(place - 1)
            joined.append(before + part)
        before = part
    if not joined:
        return found
    terms = analyzer.normalise(joined)[1]
    for place, term, count in zip(places, terms, snapshot.locate(terms)[1].tolist(), strict=True):
        if count and term not in (parts := analyzer.normalise(words[place : place + 2])[1]):
            first, second = snapshot.locate(parts)[1].tolist()
            if count >= _JOINING_SHARE * (first * second / snapshot.document_count):
                found.append(_Pair(place, parts, count))
    return found


def _is_meant_apart(reader: Reader, text: str, pair: _Pair) -> bool:
    """Say whether the top documents of a longer query write two of its words apart, as a title may."""
    snapshot = reader.snapshot
    if len(terms := list(dict.fromkeys(snapshot.analyzer.terms(text)))) <= 2:
        return False
    top = top_documents(reader, weigh_words(snapshot, terms), _TOP_DOCUMENTS)
    return bool(count_pair(snapshot, pair.terms, Masks([*marks_of(snapshot, top)]), 1))


def _joins(reader: Reader, query: str, text: str, pairs: list[_Pair]) -> Iterator[_Typo]:
    """Yield the pairs to search for as one word. Each part still matches alone, with less weight."""
    snapshot, taken = reader.snapshot, -1
    for pair in pairs:
        enough = pair.documents // _JOINING_ODDS + 1
        apart = _JOINING_ODDS * count_pair(snapshot, pair.terms, snapshot.live, enough)
        if pair.place == taken or pair.documents <= apart:
            continue
        first, second = list(CHUNK.finditer(text))[pair.place : pair.place + 2]
        parts = [first[0], second[0].rstrip("?!.")]
        start, end = first.start(), second.start() + len(parts[1])
        has_syntax = query[start:end].split() != parts or query[:start].endswith("+")
        if has_syntax or query.startswith("#", end):  # the second word is pinned
            continue
        typed, meant = " ".join(parts).lower(), "".join(parts).lower()
        # The joined term may be common only through other words with the same stem.
        is_written = any(entry.uses > apart for entry in reader.dictionary.near(meant, 0))
        if is_written and not _is_meant_apart(reader, text, pair):
            stand_ins = tuple(StandIn(part.lower(), meant, _PART_SHARE) for part in parts)
            note = f"The documents mostly write {typed!r} as {meant!r}, so that was searched for too."
            yield _Typo(start, end, meant, note, stand_ins)
            taken = pair.place + 1
