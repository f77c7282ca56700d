"""From a query with syntax to weighted terms, and the documents that its constraints allow."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.lexicon.dictionary import Dictionary
from senseir.lexicon.inventory import Inventory
from senseir.limits import MAX_PHRASE_WORDS, MAX_PREFIX_TERMS, MAX_QUERY_CONSTRAINTS
from senseir.search.options import SearchOptions
from senseir.search.query.syntax import Clause, parse
from senseir.search.query.weighting import restrict_to_titles, weigh_terms
from senseir.search.query.wording import Wording
from senseir.search.scoring.matching import holding_any, holding_phrase
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import STOP
from senseir.text.strings import pack

_FOREIGN_OPERATORS = {
    "AND": "AND is an ordinary word here. To require words, write +river +bank.",
    "NOT": "NOT is an ordinary word here. To exclude a word, write bank -loan.",
}


class _Row(NamedTuple):
    term: str
    in_title: bool
    pin: str | None = None
    prefix: str | None = None  # that stands for this term, among others


class _Part(NamedTuple):
    """A clause as rows: words at their offsets, or else a prefix's alternatives."""

    clause: Clause
    rows: list[_Row]
    offsets: list[int] | None
    has_stop_words: bool = False


class Interpretation:
    def __init__(
        self,
        snapshot: Snapshot,
        inventory: Inventory,
        dictionary: Dictionary,
        query: str,
        options: SearchOptions,
    ) -> None:
        self._snapshot, self._inventory, self._dictionary = snapshot, inventory, dictionary
        self.notes: list[str] = []
        self._words_to_read = 0
        clauses = parse(query)
        if len({c for c in clauses if c.required or c.excluded or c.is_prefix}) > MAX_QUERY_CONSTRAINTS:
            raise UsageError(
                f"The query has more than {MAX_QUERY_CONSTRAINTS} phrases, prefixes, required or excluded "
                "words. Use fewer, or search for it as plain words."
            )
        parts_of = {clause: self._parts(clause) for clause in dict.fromkeys(clauses)}
        parts = [part for clause in clauses for part in parts_of[clause] if part.rows]
        self._constraints = [
            part for parts in parts_of.values() for part in parts
            if part.rows and (part.clause.required or part.clause.excluded)
        ]  # fmt: skip
        self.terms = self._weigh(
            [row for part in parts if not part.clause.excluded for row in part.rows], options
        )
        if parts and not self.terms.terms:
            self.notes.append("The query only excludes. Add a word to search for.")
        elif (
            any(c.in_title for c in clauses)
            and parts
            and not (self._constraints or self.terms.frequencies.any())
        ):
            self.notes.append("No title has those words.")
        self._note_foreign_syntax(clauses)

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
        sequence, spans = self._snapshot.analyzer.spans(clause.text)
        offsets = [offset for offset, term in enumerate(sequence) if term[0] != STOP]
        rows = [_Row(sequence[offset], clause.in_title) for offset in offsets]
        if clause.is_prefix and len(spans):
            start, end = spans[-1].tolist()
            if start == 0 or spans[-2, 1] < start:  # in unspaced scripts any start of a word is found anyway
                before = self._parts(replace(clause, text=clause.text[:start], is_prefix=False))
                return [*([] if clause.excluded else before), self._prefix(clause, clause.text[start:end])]
        if clause.pin is not None:
            # The last token is the word; in unspaced scripts, the last pair of characters.
            place = -2 if len(rows) > 2 and spans[-2, 1] == spans[-1, 1] else -1
            if not rows or not self._is_pin(clause, self._word_id(rows[place].term)):
                return self._parts(replace(clause, text=f"{clause.text} {clause.pin}", pin=None))
            rows[place] = rows[place]._replace(pin=clause.pin)
            if place == -2:
                del rows[-1], rows[-2], offsets[-1], offsets[-2]
        if not rows and sequence and (clause.required or clause.excluded):
            self.notes.append(
                f"{clause.text!r} has only stop words, which are not indexed, so it was left out."
            )
        return [_Part(clause, rows, offsets, any(term[0] == STOP for term in sequence))]

    def _prefix(self, clause: Clause, prefix: str) -> _Part:
        words = self._dictionary.starting_with(prefix, MAX_PREFIX_TERMS + 1)
        if len(words) > MAX_PREFIX_TERMS:
            self.notes.append(f"{prefix}* stands for only the {MAX_PREFIX_TERMS:,} commonest of its words.")
        elif not words:
            self.notes.append(f"No indexed word starts with {prefix!r}.")
        terms = dict.fromkeys(term for _, term in words[:MAX_PREFIX_TERMS]) or {f"{prefix}*": None}
        return _Part(clause, [_Row(term, clause.in_title, prefix=prefix) for term in terms], None)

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

    def _weigh(self, rows: list[_Row], options: SearchOptions) -> WeightedTerms:
        """The written words are each other's context. A prefix's words neither give nor get any."""
        written = Counter(row.term for row in rows if not row.prefix)
        alternatives = list(dict.fromkeys(row.term for row in rows if row.prefix))
        starts = np.array([0, *range(len(written), len(written) + len(alternatives) + 1)])
        repeats = [*written.values(), *[1] * len(alternatives)]
        words = weigh_terms(self._snapshot, [*written, *alternatives], repeats, starts, options)
        places = {(term, place >= len(written)): place for place, term in enumerate(words.terms)}
        counts = Counter(rows)
        weighted = words.select(np.array([places[row.term, bool(row.prefix)] for row in counts], np.int64))
        by_prefix: dict[str, list[int]] = {}
        for place, (row, count) in enumerate(counts.items()):
            if row.prefix:
                by_prefix.setdefault(row.prefix, []).append(place)
            else:
                weighted.weights[place] *= count / written[row.term]
            if row.pin is not None:
                self._pin(weighted, place, row.pin)
        for group in by_prefix.values():  # or the rarest misspelling would rank first
            weighted.weights[group] = weighted.weights[group].min()
        restrict_to_titles(self._snapshot, weighted, np.flatnonzero([row.in_title for row in counts]))
        return weighted

    def _pin(self, weighted: WeightedTerms, row: int, pin: str) -> None:
        pinned = np.flatnonzero(self._inventory.pinned_clusters(int(weighted.word_ids[row]), pin))
        weighted.tables[row] = weighted.beliefs[row] = 0
        weighted.tables[row, pinned] = 1
        weighted.beliefs[row, pinned] = 1 / max(len(pinned), 1)

    def _holding(self, part: _Part, among: list[Bools], wording: Wording) -> list[Bools]:
        """Mark, in each segment, which of these documents hold a part."""
        snapshot, (clause, rows, offsets, has_stop_words) = self._snapshot, part
        distinct = {row: place for place, row in enumerate(dict.fromkeys(rows))}
        weighted = self._weigh(list(distinct), SearchOptions(mode="word"))
        weighted = weighted.select(np.array([distinct[row] for row in rows]))
        held = [
            holding_phrase(snapshot, segment, weighted, offsets, marks)
            if offsets and len(offsets) > 1
            else marks & holding_any(snapshot, segment, weighted.spans, weighted.tables)
            for segment, marks in enumerate(among)
        ]
        if not has_stop_words:
            return held
        for live, marks in zip(snapshot.segments, held, strict=True):
            self._words_to_read += int(live.segment.lengths.sum(where=marks))
        if self._words_to_read > MAX_PHRASE_WORDS:
            raise UsageError(
                f"Finding {clause.text!r} with its stop words means reading over {MAX_PHRASE_WORDS:,} words. "
                "Add a rarer word to it, leave out the stop words at its ends, or add a filter."
            )
        return wording.holding(clause.text, clause.in_title, held)

    def constrain(self, allowed: list[Bools] | None, wording: Wording) -> list[Bools] | None:
        """Narrow each segment's allowed documents, where None is all the live ones."""
        for part in sorted(self._constraints, key=lambda part: part.has_stop_words):  # those read text
            before = allowed or [live.live for live in self._snapshot.segments]
            allowed = self._holding(part, before, wording)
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
        return f"{which} has {text!r}{' in its title' * clause.in_title}."
