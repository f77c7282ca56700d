"""From one word or phrase of a parsed query to the terms that it scores by and the tokens that it matches."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from senseir.search.query import tree
from senseir.search.query.compounds import compound_variants
from senseir.search.query.synonyms import SIGNS
from senseir.search.query.tree import Word
from senseir.search.query.variants import Variant, counted_term, stop_word_variants, variants_of
from senseir.search.query.weighting import completions
from senseir.search.reader import Reader
from senseir.search.scoring.slots import Phrase, Slot, literal_phrase, phrase_of
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack
from senseir.text.terms import STOP, field_prefix


class Row(NamedTuple):
    term: str
    field: str | None
    clusters: frozenset[int] | None = None  # if it is pinned


class Leaf(NamedTuple):
    label: str  # as the query writes it
    text: str  # without syntax
    rows: tuple[Row, ...]  # the words that score
    phrase: Phrase  # what it matches; no slots if it has no tokens
    variants: tuple[Variant, ...] = ()  # what scores in place of rows
    stand_ins: "tuple[Leaf, ...]" = ()  # what else will do


class LeafReader:
    """Without `counting`, nothing is counted from the tokens: every term has stored postings."""

    def __init__(self, reader: Reader, counting: bool, notes: list[str]) -> None:
        self._reader, self._analyzer = reader, reader.snapshot.analyzer
        self._counting, self._notes = counting, notes

    def read(self, node: Word | tree.QuotedPhrase, field: str | None, is_strict: bool) -> Leaf:
        """`is_strict` says that it is required or excluded, so that even a stop word must be looked for."""
        if isinstance(node, Word):
            leaf = self._word(node, field)
            leaf = leaf._replace(stand_ins=tuple(self._stand_in(one, field) for one in node.stand_ins))
        else:
            leaf = self._phrase(node, field)
        is_counted = not leaf.rows and not leaf.variants and (is_strict or field)
        if not (self._counting and leaf.phrase.slots and (is_counted or (field == "text" and leaf.rows))):
            return leaf
        if leaf.rows or leaf.phrase.slop:  # the text has no postings of its own
            return leaf._replace(rows=(), variants=(_counted(leaf.label, leaf.phrase),))
        return leaf._replace(variants=tuple(stop_word_variants(self._analyzer, leaf.text, field)))

    def _stand_in(self, stand_in: tree.StandIn, field: str | None) -> Leaf:
        leaf, marks = (
            self._word(Word(stand_in.text), field),
            "" if field in (None, "text") else field_prefix(str(field)),
        )
        parents = tuple(marks + term for term in self._analyzer.terms(stand_in.replaces))
        if self._counting and leaf.rows and SIGNS.search(stand_in.text):
            term, phrase = counted_term(leaf.text, field), literal_phrase(self._analyzer, leaf.text, field)
            leaf = leaf._replace(phrase=phrase)
        elif len(leaf.phrase.slots) == len(leaf.rows) == 1 and field != "text":
            term, phrase = marks + leaf.rows[0].term, None
        elif self._counting and leaf.rows:
            term, phrase = counted_term(leaf.text, field), leaf.phrase
        else:
            return leaf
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
        phrase = (
            replace(parts[0].phrase, slop=node.slop * (len(phrase.slots) > 1)) if len(parts) == 1 else phrase
        )
        variants = tuple(variant for part in parts for variant in part.variants)
        if variants and self._counting:
            variants = (_counted(str(node), phrase),)
        text = " ".join(part.text for part in parts)
        return Leaf(str(node), text, tuple(row for part in parts for row in part.rows), phrase, variants)

    def _word(self, word: Word, field: str | None, alone: bool = True) -> Leaf:
        terms, spans = self._analyzer.spans(word.text)
        # In unspaced scripts any start of a word is found anyway.
        if word.is_prefix and len(spans) and (len(spans) == 1 or spans[-2, 1] < spans[-1, 0]):
            return self._prefix(word, int(spans[-1, 0]), int(spans[-1, 1]), field)
        rows = {place: Row(term, field) for place, term in enumerate(terms)}
        phrase = (
            self._tokens(word, len(terms), field)
            if alone or word.is_exact
            else phrase_of(self._analyzer, word.text, field)
        )
        if word.pin is not None:
            # The last token is the word; in unspaced scripts, the last pair of characters.
            place = len(rows) - 2 if len(rows) > 2 and spans[-2, 1] == spans[-1, 1] else len(rows) - 1
            if not rows or (clusters := self._pinned(word, terms[place])) is None:
                return self._word(replace(word, text=f"{word.text} {word.pin}", pin=None), field, alone)
            slots = list(phrase.slots)
            slots[place], rows[place] = (
                replace(slots[place], clusters=clusters),
                Row(terms[place], field, clusters),
            )
            phrase = replace(phrase, slots=tuple(slots))
            if place == len(rows) - 2:
                del rows[place - 1], rows[place + 1]
        if word.is_exact and self._counting and phrase.slots:
            return Leaf(str(word), word.text, (), phrase, (_counted(str(word), phrase),))
        return Leaf(str(word), word.text, tuple(row for row in rows.values() if row.term[0] != STOP), phrase)

    def _tokens(self, word: Word, count: int, field: str | None) -> Phrase:
        """`+C++` asks for that identifier, and `+May` for the capital that sets it apart from a stop word."""
        analyzer, text = self._analyzer, word.text
        if word.is_exact or (count == 1 and text != text.lower() and not analyzer.terms(text)):
            spans = analyzer.spans(text)[1].tolist()
            return Phrase(tuple(Slot(words=(text[start:end],)) for start, end in spans), field=field)
        for variant in variants_of(analyzer, text, field) if count == 1 and not text.isalnum() else ():
            if variant.phrase and (variant.phrase.after or variant.phrase.slots[0].before):
                return variant.phrase
        return phrase_of(analyzer, text, field)

    def _prefix(self, word: Word, start: int, end: int, field: str | None) -> Leaf:
        """In `os.pa*`, the prefix follows the other tokens."""
        before, prefix = self._word(Word(word.text[:start]), field, alone=False), word.text[start:end]
        phrase = Phrase((*before.phrase.slots, Slot(prefix=prefix)), field=field)
        if self._counting:
            return Leaf(str(word), word.text, (), phrase, (_counted(str(word), phrase),))
        variants = completions(self._reader.snapshot, self._reader.dictionary, prefix, field)
        return Leaf(str(word), word.text, before.rows, phrase, tuple(variants))

    def _pinned(self, word: Word, term: str) -> frozenset[int] | None:
        """Return the pinned clusters, or None if this is no pin, as in "issue#2".

        A number or name that the word lacks matches nothing, so an old pin never finds other things.
        """
        assert word.pin is not None
        inventory, model = self._reader.inventory, self._reader.snapshot.model
        word_id = int(model.lookup.find(pack([term]))[0]) if model else -1
        if clusters := frozenset(np.flatnonzero(inventory.pinned_clusters(word_id, word.pin)).tolist()):
            return clusters
        numbers = sorted(set(inventory.sense_numbers(word_id).tolist()))
        is_pin = inventory.is_meant_as_pin(word.text, word.pin)
        outcome = "matches nothing" if is_pin else "was searched as plain words"
        known = f"its senses are {', '.join(map(str, numbers))}" if numbers else "it has no senses here"
        self._notes.append(f"{word} {outcome}: {word.text!r} has no such sense; {known}.")
        return clusters if is_pin else None


def _counted(label: str, phrase: Phrase) -> Variant:
    return Variant(
        counted_term(label + f"~{phrase.slop}" * bool(phrase.slop), phrase.field), (), 1, 1, phrase
    )


def compounds_holding(snapshot: Snapshot, word: str, field: str | None) -> list[Phrase]:
    """Return what matches the compounds that hold a word, in a language that writes them."""
    phrases = [variant.phrase for variant in compound_variants(snapshot, word, field) if variant.phrase]
    return [phrase for phrase in phrases if phrase.slots[0].within in snapshot.analyzer.terms(word)]
