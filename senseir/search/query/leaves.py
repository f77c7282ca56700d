"""From one word or phrase of a parsed query to the terms that it scores by and the tokens that it matches."""

import re
from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from senseir.errors import UsageError
from senseir.limits import MAX_PROXIMITY_WORDS
from senseir.search.query import tree
from senseir.search.query.synonyms import SIGNS, is_acronym
from senseir.search.query.tree import Word
from senseir.search.query.variants import Variant, counted_term, stop_word_variants, variants_of
from senseir.search.query.weighting import find_variants, wildcard_terms
from senseir.search.reader import Reader
from senseir.search.scoring.slots import (
    EVERY_DOCUMENT,
    Phrase,
    Slot,
    flag_phrase,
    literal_phrase,
    phrase_of,
    word_slot,
)
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import Analyzer
from senseir.text.terms import STOP, term_prefix

_WILDCARD = re.compile(r"[*?]")
_UNDASHED_SHARE = 0.3  # the weight of a flag's word where it has no dash
_ANY_DOCUMENT_SHARE = 1e-6  # so small that it only ranks the documents that nothing else scores


class Row(NamedTuple):
    """A word that has postings. It becomes a row of WeightedTerms."""

    term: str
    field: str | None
    clusters: frozenset[int] | None = None  # if it is pinned


class Leaf(NamedTuple):
    """One word or phrase of the query, looked up in the index."""

    label: str  # as the query writes it
    text: str  # without syntax
    rows: tuple[Row, ...]  # the words that score
    phrase: Phrase  # what it matches; no slots if it has no tokens
    variants: tuple[Variant, ...] = ()  # what scores in place of rows
    stand_ins: "tuple[Leaf, ...]" = ()  # what also matches in its place
    is_quoted: bool = False  # a phrase of several words, which are highlighted only together


class LeafReader:
    """Looks up a query's words and phrases. Without `counting`, it uses only terms with stored postings."""

    def __init__(self, reader: Reader, counting: bool, notes: list[str]) -> None:
        self._reader, self._analyzer = reader, reader.snapshot.analyzer
        self._counting, self._notes = counting, notes

    def read(self, node: Word | tree.QuotedPhrase, field: str | None, is_strict: bool) -> Leaf:
        """Return a node's leaf. With `is_strict` (required or excluded), even a stop word is searched for."""
        if node is tree.ANY_DOCUMENT:
            variant = _counted("any document", EVERY_DOCUMENT)._replace(share=_ANY_DOCUMENT_SHARE)
            return Leaf("any document", "", (), EVERY_DOCUMENT, (variant,))
        if isinstance(node, Word) and node.is_flag and self._counting:
            return self._flag(node, field)
        if isinstance(node, Word):
            leaf = self._word(node, field)
            leaf = leaf._replace(stand_ins=tuple(self._stand_in(one, field) for one in node.stand_ins))
        else:
            leaf = self._phrase(node, field)
        is_counted = not leaf.rows and not leaf.variants and (is_strict or field)
        if not (self._counting and leaf.phrase.slots and (is_counted or (field == "text" and leaf.rows))):
            return leaf
        if leaf.rows or leaf.phrase.slop:  # `text:` has no postings apart from the title's
            return leaf._replace(rows=(), variants=(_counted(leaf.label, leaf.phrase),))
        return leaf._replace(variants=tuple(stop_word_variants(self._analyzer, leaf.text, field)))

    def _flag(self, word: Word, field: str | None) -> Leaf:
        """Return the leaf of a flag such as `-i`. The word without a dash also matches, with less weight."""
        name = word.text.partition("=")[0].rstrip(".,;:?!)]")
        self._notes.append(f"-{name} was searched for as a flag. To leave out {name!r}, write NOT {name}.")
        rows = () if field == "text" else self._word(Word(word.text), field).rows
        phrase, parents = flag_phrase(self._analyzer, name, field), tuple(row.term for row in rows)
        variant = _counted(f"-{name}", phrase)._replace(parents=parents, parents_keep=_UNDASHED_SHARE)
        return Leaf(f"-{name}", f"-{word.text}", rows, phrase, (variant,))

    def _stand_in(self, stand_in: tree.StandIn, field: str | None) -> Leaf:
        """A stand-in scores as one variant: a stored term if it is one word, or else a counted phrase."""
        analyzer, text = self._analyzer, stand_in.text
        leaf, marks = self._word(Word(text), field), term_prefix(field)
        stored = [row.term for row in leaf.rows] if len(leaf.phrase.slots) == 1 else []
        if is_acronym(analyzer, text):
            leaf = leaf._replace(rows=(), phrase=Phrase((Slot(words=(text,)),), field=field))
            stored = [variant.term for variant in variants_of(analyzer, text) if variant.same_word]
        elif self._counting and leaf.rows and SIGNS.search(text):
            leaf, stored = leaf._replace(phrase=literal_phrase(analyzer, text, field)), []
        if stored and field != "text":
            term, phrase = marks + stored[0], None
        elif self._counting and (leaf.rows or stored):
            term, phrase = counted_term(text, field), leaf.phrase
        else:
            return leaf
        parents = tuple(marks + term for term in analyzer.terms(stand_in.replaces))
        variant = Variant(term, parents, stand_in.share, 1, phrase, is_related=not stand_in.was_typed)
        return leaf._replace(variants=(variant,))

    def _phrase(self, node: tree.QuotedPhrase, field: str | None) -> Leaf:
        # Ordinary neighbours are read together, since "J. K." is one token.
        words = []
        for is_ordinary, run in groupby(node.words, attrgetter("is_ordinary")):
            listed = list(run)
            words += [Word(" ".join(word.text for word in listed))] if is_ordinary else listed
        parts = [self._word(word, field, alone=len(words) == 1) for word in words]
        phrase = Phrase(tuple(slot for part in parts for slot in part.phrase.slots), node.slop, field)
        if len(parts) == 1:
            phrase = replace(parts[0].phrase, slop=node.slop * (len(phrase.slots) > 1))
        if phrase.slop and len(phrase.slots) > MAX_PROXIMITY_WORDS:
            raise UsageError(f"A phrase with ~ takes at most {MAX_PROXIMITY_WORDS} words. Use fewer.")
        variants = tuple(variant for part in parts for variant in part.variants)
        if variants and self._counting:
            variants = (_counted(str(node), phrase),)
        text = " ".join(part.text for part in parts)
        rows = tuple(row for part in parts for row in part.rows)
        return Leaf(str(node), text, rows, phrase, variants, is_quoted=len(phrase.slots) > 1)

    def _word(self, word: Word, field: str | None, alone: bool = True) -> Leaf:
        """Return a word's leaf. `alone` is False if the word is one of several parts of a phrase."""
        if word.is_wildcard:
            return self._wildcard(word, field, alone)
        terms, spans = self._analyzer.spans(word.text)
        rows = {place: Row(term, field) for place, term in enumerate(terms)}
        phrase = (
            self._tokens(word, len(terms), field)
            if alone or word.is_exact
            else phrase_of(self._analyzer, word.text, field)
        )
        if word.pin is not None:
            # A pin applies to the last token or, in unspaced scripts, to the last pair of characters.
            place = len(rows) - 2 if len(rows) > 2 and spans[-2, 1] == spans[-1, 1] else len(rows) - 1
            resolve = self._reader.visible.inventory.resolve_pin
            clusters = resolve(word.text, terms[place], word.pin_alternatives, self._notes) if rows else None
            if clusters is None:
                return self._word(replace(word, text=f"{word.text} {word.pin}", pin=None), field, alone)
            slots = list(phrase.slots)
            slots[place] = replace(slots[place], clusters=clusters)
            rows[place] = Row(terms[place], field, clusters)
            phrase = replace(phrase, slots=tuple(slots))
            if place == len(rows) - 2:
                del rows[place - 1], rows[place + 1]
        if word.is_exact and self._counting and phrase.slots:
            return Leaf(str(word), word.text, (), phrase, (_counted(str(word), phrase),))
        return Leaf(str(word), word.text, tuple(row for row in rows.values() if row.term[0] != STOP), phrase)

    def _tokens(self, word: Word, count: int, field: str | None) -> Phrase:
        """Return the phrase that a word must match. `+C++` keeps its signs, and `+May` its capital."""
        analyzer, text = self._analyzer, word.text
        if word.is_exact or (count == 1 and text != text.lower() and not analyzer.terms(text)):
            spans = analyzer.spans(text)[1].tolist()
            return Phrase(tuple(Slot(words=(text[start:end],)) for start, end in spans), field=field)
        for variant in variants_of(analyzer, text, field) if count == 1 and not text.isalnum() else ():
            if variant.phrase and (variant.phrase.after or variant.phrase.slots[0].before):
                return variant.phrase
        return phrase_of(analyzer, text, field)

    def _wildcard(self, word: Word, field: str | None, alone: bool) -> Leaf:
        """Return a wildcard's leaf. In `os.pa*`, only the token with the star is a pattern."""
        tokens = _pattern_tokens(self._analyzer, word.text)
        if not tokens or self._is_emphasis(word):
            return self._word(Word(word.text.replace("*", " ").strip()), field, alone)
        slots = [
            Slot(pattern=token) if _WILDCARD.search(token) else word_slot(self._analyzer, token)
            for token in tokens
        ]
        phrase, text = Phrase(tuple(slots), field=field), _WILDCARD.sub("", word.text)
        if self._counting:
            return Leaf(word.text, text, (), phrase, (_counted(word.text, phrase),))
        rows = self._word(
            Word(" ".join(token for token in tokens if not _WILDCARD.search(token))), field
        ).rows
        found = (wildcard_terms(self._reader.snapshot, slot, field) for slot in slots if slot.pattern)
        return Leaf(word.text, text, rows, phrase, tuple(chain.from_iterable(found)))

    def _is_emphasis(self, word: Word) -> bool:
        """Say whether stars are Markdown emphasis. They are wildcards beside an unknown word: `*alk*`."""
        terms = self._analyzer.spans(word.emphasis)[0]
        ends = [term for term in terms[:1] + terms[-1:] if term[0] != STOP]
        if not terms or not self._reader.visible.snapshot.locate(ends)[1].all():
            return False
        if word.text.count("*") == 1 and " " in word.emphasis:
            self._notes.append(
                f"The stars of {f'*{word.emphasis}*'!r:.60} were read as emphasis, not as wildcards."
            )
        return True


def _pattern_tokens(analyzer: Analyzer, pattern: str) -> list[str]:
    """Return a pattern's tokens with their wildcards.

    In unspaced scripts it returns none, since any part of a word is found there without a wildcard.
    """
    inner = pattern.strip("*")
    spans = analyzer.spans(_WILDCARD.sub("x", inner))[1]
    tokens = [inner[start:end] for start, end in spans.tolist()]
    if not tokens or (spans[1:, 0] <= spans[:-1, 1]).any():
        return []
    tokens[0] = "*" * pattern.startswith("*") + tokens[0]
    tokens[-1] += "*" * pattern.endswith("*")
    return tokens


def quoted_terms(snapshot: Snapshot, leaves: list[Leaf]) -> frozenset[str]:
    """Return the terms, variants included, that a query has only inside its phrases."""
    quoted, loose = set[str](), set[str]()
    for leaf in set(leaves) if any(leaf.is_quoted for leaf in leaves) else ():
        terms = quoted if leaf.is_quoted else loose
        terms.update(row.term for one in (leaf, *leaf.stand_ins) for row in one.rows)
        terms.update(variant.term for variant in find_variants(snapshot, leaf.text, leaf.phrase.field))
    return frozenset(quoted - loose)


def _counted(label: str, phrase: Phrase) -> Variant:
    """Return a term whose postings are counted from the tokens that match a phrase."""
    term = counted_term(label + f"~{phrase.slop}" * bool(phrase.slop), phrase.field)
    return Variant(term, (), 1, 1, phrase)
