"""From a query with syntax to weighted terms, and the documents that its constraints allow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.lexicon.dictionary import Dictionary
from senseir.lexicon.inventory import Inventory
from senseir.limits import MAX_QUERY_CONSTRAINTS
from senseir.search.options import SearchOptions
from senseir.search.query.syntax import Clause, parse
from senseir.search.query.variants import Variant, counted_term, stop_word_variants, variants_of
from senseir.search.query.weighting import (
    completions,
    find_variants,
    overlay_of,
    restrict_to_field,
    weigh_terms,
    with_field_weights,
    with_variants,
)
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.slots import Phrase, Slot, phrase_of
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack
from senseir.text.terms import STOP

_FOREIGN_OPERATORS = {
    "AND": "AND is an ordinary word here. To require words, write +river +bank.",
    "NOT": "NOT is an ordinary word here. To exclude a word, write bank -loan.",
}


class _Row(NamedTuple):
    term: str
    field: str | None
    pin: str | None = None


class _Part(NamedTuple):
    """A clause: the words that score, what scores beside them or in their place, and what it matches."""

    clause: Clause
    rows: list[_Row]
    phrase: Phrase
    variants: Sequence[Variant] = ()


class Interpretation:
    """Without `counting`, every row has stored postings, as an encoder's vectors need."""

    def __init__(
        self, snapshot: Snapshot, inventory: Inventory, dictionary: Dictionary, query: str,
        options: SearchOptions, counting: bool = True,
    ) -> None:  # fmt: skip
        self._snapshot, self._inventory, self._dictionary = snapshot, inventory, dictionary
        self._counting, self._overlay = counting, overlay_of(snapshot)
        self.notes: list[str] = []
        clauses = parse(query, snapshot.text_fields)
        special = {c for c in clauses if c.required or c.excluded or c.is_prefix or c.is_exact}
        if len(special) > MAX_QUERY_CONSTRAINTS:
            raise UsageError(
                f"The query has more than {MAX_QUERY_CONSTRAINTS} phrases, prefixes, exact, required or "
                "excluded words. Use fewer, or search for it as plain words."
            )
        parts_of = {clause: self._parts(clause) for clause in dict.fromkeys(clauses)}
        parts = [part for clause in clauses for part in parts_of[clause] if part.phrase.slots]
        self._constraints = [
            part for parts in parts_of.values() for part in parts
            if part.phrase.slots and (part.clause.required or part.clause.excluded)
        ]  # fmt: skip
        wanted = [part for part in parts if not part.clause.excluded]
        self.phrases = [part.phrase for part in wanted]  # what a concordance lists
        self.terms = with_field_weights(snapshot, self._weigh_parts(wanted, options), options)
        if (
            parts
            and not self.terms.terms
            and not any(part.clause.required or part.variants for part in wanted)
        ):
            if len(wanted) < len(parts):
                self.notes.append("The query only excludes. Add a word to search for.")
        elif (
            any(c.in_title for c in clauses)
            and parts
            and not (self._constraints or self.terms.frequencies.any())
        ):
            self.notes.append("No title has those words.")
        if counting:
            self._note_absent([part for part in wanted if part.clause.is_prefix or part.clause.is_exact])
        self._note_foreign_syntax(clauses)

    def _note_absent(self, parts: list[_Part]) -> None:
        for part in parts:
            if not part.rows and part.variants and part.variants[0].term not in self.terms.terms:
                prefix, text = part.phrase.slots[0].prefix, part.clause.text
                self.notes.append(
                    f"No indexed word starts with {prefix!r}."
                    if prefix
                    else f"No document has exactly {text!r}."
                )

    def _note_foreign_syntax(self, clauses: list[Clause]) -> None:
        """Other engines' syntax is plain words here, which would mislead if nothing were said."""
        texts = dict.fromkeys(clause.text for clause in clauses)
        self.notes += [note for operator, note in _FOREIGN_OPERATORS.items() if operator in texts]
        named = {name for name, _, value in (text.partition(":") for text in texts) if value}
        if named:
            fields = {name for live in self._snapshot.segments for name in live.segment.field_names}
            self.notes += [
                f"{name}: is an ordinary word here. To choose by that field, use the filter {name}=VALUE."
                for name in sorted(named & fields - {"title"})
            ]

    def _word_id(self, term: str) -> int:
        model = self._snapshot.model
        return int(model.lookup.find(pack([term]))[0]) if model else -1

    def _parts(self, clause: Clause) -> list[_Part]:
        analyzer, text, field = self._snapshot.analyzer, clause.text, clause.field
        sequence, spans = analyzer.spans(text)
        if clause.is_prefix and len(spans):
            start, end = spans[-1].tolist()
            if start == 0 or spans[-2, 1] < start:  # in unspaced scripts any start of a word is found anyway
                before = self._parts(replace(clause, text=text[:start], is_prefix=False))
                return [*([] if clause.excluded else before), self._prefix(clause, text[start:end])]
        rows, phrase = {place: _Row(term, field) for place, term in enumerate(sequence)}, self._phrase(clause)
        if clause.pin is not None:
            # The last token is the word; in unspaced scripts, the last pair of characters.
            place = len(rows) - 2 if len(rows) > 2 and spans[-2, 1] == spans[-1, 1] else len(rows) - 1
            if not rows or not self._is_pin(clause, word := self._word_id(sequence[place])):
                return self._parts(replace(clause, text=f"{text} {clause.pin}", pin=None))
            clusters = frozenset(np.flatnonzero(self._inventory.pinned_clusters(word, clause.pin)).tolist())
            slots = list(phrase.slots)
            slots[place], rows[place] = (
                replace(slots[place], clusters=clusters),
                _Row(sequence[place], field, clause.pin),
            )
            phrase = replace(phrase, slots=tuple(slots))
            if place == len(rows) - 2:
                del rows[place - 1], rows[place + 1]
        words = [row for row in rows.values() if row.term[0] != STOP]
        if self._counting and phrase.slots and (clause.is_exact or field == "text"):
            return [
                _Part(
                    clause,
                    [],
                    phrase,
                    [Variant(counted_term("=" * clause.is_exact + text, field), (), 1, 1, phrase)],
                )
            ]
        if self._counting and phrase.slots and not words and (clause.required or field):
            return [_Part(clause, [], phrase, list(stop_word_variants(analyzer, text, field)))]
        return [_Part(clause, words, phrase)]

    def _phrase(self, clause: Clause) -> Phrase:
        """`+C++` asks for that identifier, and `+May` for the capital that sets it apart from a stop word."""
        analyzer, text = self._snapshot.analyzer, clause.text
        tokens = analyzer.tokens(text) if clause.is_exact or clause.required or clause.excluded else []
        if clause.is_exact or (len(tokens) == 1 and tokens[0].is_stop and text != text.lower()):
            return Phrase(tuple(Slot(words=(text[t.start : t.end],)) for t in tokens), field=clause.field)
        for variant in variants_of(analyzer, text, clause.field) if len(tokens) == 1 else ():
            if variant.phrase and (variant.phrase.after or variant.phrase.slots[0].before):
                return variant.phrase
        return phrase_of(analyzer, text, clause.field)

    def _prefix(self, clause: Clause, prefix: str) -> _Part:
        phrase = Phrase((Slot(prefix=prefix),), field=clause.field)
        if self._counting:
            return _Part(
                clause, [], phrase, [Variant(counted_term(f"{prefix}*", clause.field), (), 1, 1, phrase)]
            )
        return _Part(clause, [], phrase, completions(self._snapshot, self._dictionary, prefix, clause.field))

    def _is_pin(self, clause: Clause, word: int) -> bool:
        """A number or name that the word lacks matches nothing, so an old pin never finds other things."""
        assert clause.pin is not None
        if self._inventory.pinned_clusters(word, clause.pin).any():
            return True
        numbers = sorted(set(self._inventory.sense_numbers(word).tolist()))
        is_pin = self._inventory.is_meant_as_pin(clause.text, clause.pin)
        outcome = "matches nothing" if is_pin else "was searched as plain words"
        known = f"its senses are {', '.join(map(str, numbers))}" if numbers else "it has no senses here"
        self.notes.append(
            f"{clause.text}#{clause.pin} {outcome}: {clause.text!r} has no such sense; {known}."
        )
        return is_pin

    def _weigh_parts(self, parts: list[_Part], options: SearchOptions) -> WeightedTerms:
        variants = [variant for part in parts for variant in part.variants]
        texts: dict[str | None, list[str]] = {}
        for part in parts:
            texts.setdefault(part.clause.field, []).append("," if part.variants else part.clause.text)
        for field, written in texts.items():
            variants += find_variants(self._snapshot, " ".join(written), field, self._counting)
        weighted = self._weigh([row for part in parts for row in part.rows], options)
        return with_variants(self._snapshot, weighted, {0: variants}, self._overlay)

    def _weigh(self, rows: list[_Row], options: SearchOptions) -> WeightedTerms:
        """The written words are each other's context."""
        written, counts = Counter(row.term for row in rows), Counter(rows)
        words = weigh_terms(
            self._snapshot, [*written], [*written.values()], np.array([0, len(written)]), options
        )
        places = {term: place for place, term in enumerate(words.terms)}
        weighted = words.select(np.array([places[row.term] for row in counts], np.int64))
        for place, (row, count) in enumerate(counts.items()):
            weighted.weights[place] *= count / written[row.term]
            if row.pin is not None:
                self._pin(weighted, place, row.pin)
        for field in {row.field for row in counts if row.field not in (None, "text")}:
            restrict_to_field(
                self._snapshot, weighted, np.flatnonzero([row.field == field for row in counts]), str(field)
            )
        return weighted

    def _pin(self, weighted: WeightedTerms, row: int, pin: str) -> None:
        pinned = np.flatnonzero(self._inventory.pinned_clusters(int(weighted.word_ids[row]), pin))
        weighted.tables[row] = weighted.beliefs[row] = 0
        weighted.tables[row, pinned] = 1
        weighted.beliefs[row, pinned] = 1 / max(len(pinned), 1)

    def _holding(self, part: _Part, among: list[Bools]) -> list[Bools]:
        """Mark, in each segment, which of these documents hold a part. Postings settle it for one word."""
        [slot, *others] = part.phrase.slots
        if others or not part.rows or not slot.terms:
            held = self._overlay.holding(part.phrase)
        else:
            rows = (
                part.rows if slot.clusters is not None else [_Row(t, part.clause.field) for t in slot.terms]
            )
            terms = self._weigh(rows, SearchOptions(mode="word"))
            if slot.clusters is None:
                variants = find_variants(self._snapshot, part.clause.text, part.clause.field, counting=False)
                wholes = [variant for variant in variants if slot.terms[0] in variant.term]
                terms = with_variants(self._snapshot, terms, {0: wholes})
            held = [holding_any(terms.table, place, terms.spans, terms.tables) for place in range(len(among))]
        return [marks & found for marks, found in zip(among, held, strict=True)]

    def constrain(self, allowed: list[Bools] | None) -> list[Bools] | None:
        """Narrow each segment's allowed documents, where None is all the live ones."""
        for part in self._constraints:
            before = allowed or [live.live for live in self._snapshot.segments]
            allowed = self._holding(part, before)
            if part.clause.excluded:
                allowed = [marks & ~held for marks, held in zip(before, allowed, strict=True)]
            if not any(marks.any() for marks in allowed):
                if any(marks.any() for marks in before) and self._is_known(part):
                    self.notes.append(self._why_none(part, before))
                break
        return allowed

    def _is_known(self, part: _Part) -> bool:
        """An unknown word, prefix or sense has a note of its own."""
        snapshot, terms = self._snapshot, [row.term for row in part.rows if row.pin is None]
        if not part.rows:
            return not (part.clause.is_prefix or part.clause.is_exact)
        return bool(terms and snapshot.locate(terms)[1].all())

    def _why_none(self, part: _Part, among: list[Bools]) -> str:
        clause = part.clause
        is_narrowed = int(sum(map(np.count_nonzero, among))) < self._snapshot.document_count
        which = (
            ("Every" if clause.excluded else "No")
            + " document"
            + " that meets the other conditions" * is_narrowed
        )
        text = clause.text + "*" * clause.is_prefix + (f"#{clause.pin}" if clause.pin else "")
        return f"{which} has {text!r}{f' in its {clause.field}' if clause.field else ''}."
