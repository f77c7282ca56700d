"""How a query was read, in words for people: its senses, its unknown words and the parts of a score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats
from senseir.lexicon.dictionary import Dictionary
from senseir.lexicon.query_senses import QuerySense as QuerySense
from senseir.lexicon.query_senses import query_senses
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_terms
from senseir.search.reader import Reader
from senseir.search.scoring.similarity import score_parts
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.visible import count_allowed, scoped
from senseir.text.analyzer import Token
from senseir.text.folding import spelling
from senseir.text.terms import CAPITALS, COUNTED, TITLE, bare

_MOST_SUGGESTIONS, _MOST_FIELDS = 8, 3
_NAMEABLE = re.compile(r"[^\W\d][\w.-]*")  # a field that a query can name


@dataclass(frozen=True)
class Part:
    """One summand of a score. For a word, score = query_weight * document_weight * sense_weight."""

    word: str  # or the name of another kind of evidence
    score: float
    kind: str = "word"
    count: int | None = None
    query_weight: float | None = None
    document_weight: float | None = None
    sense_weight: float | None = None
    sense: int | None = None  # in which the document mostly uses the word
    label: str | None = None
    name: str | None = None


class _Advice(NamedTuple):
    note: str
    better: str | None  # what to write in the word's place


def _advice(dictionary: Dictionary, token: Token, written: str) -> _Advice:
    if not (fields := dictionary.fields_holding(token.term)):
        better = dictionary.suggestion(token.word)
        return _Advice(
            f"No document has {token.word!r}." + (f" Did you mean {better!r}?" if better else ""), better
        )
    note = f"No title or text has {token.word!r}, but the field {fields[0]} does."
    queries = [f"{name}:{written}" for name in fields if _NAMEABLE.fullmatch(name)][:_MOST_FIELDS]
    return (
        _Advice(f"{note} Search for {' or '.join(queries)}.", queries[0]) if queries else _Advice(note, None)
    )


@dataclass(eq=False)
class QueryReport:
    """Describes one query and the scores that its terms give."""

    reader: Reader
    query: str
    terms: WeightedTerms  # of this query alone
    options: SearchOptions
    browses: bool = False
    also_searched: str = ""  # words that were not typed: a finished last word, or added ones

    @cached_property
    def _tokens(self) -> list[Token]:
        return self.reader.snapshot.analyzer.tokens(self.query)

    @cached_property
    def words(self) -> list[str]:
        """Each row's word as the query spells it. The sense model's spelling may be a hidden document's."""
        analyzer = self.reader.snapshot.analyzer
        written = analyzer.split([self.query, self.also_searched])[0][::-1]  # the first spelling wins
        typed = dict(zip(analyzer.terms_of(written), map(spelling, written), strict=True))
        words = []
        for term in self.terms.terms:
            word = term[1:] if term.startswith(COUNTED) else typed.get(bare(term), bare(term))
            words.append(word.upper() if CAPITALS in term else word)
        return words

    def _beliefs(self, own_rows: int) -> Floats:
        """Return each row's cluster probabilities. Under a filter, infer them from the visible words.

        Words that only hidden documents have still affect scores, but must not show in reported senses.
        """
        terms = self.terms
        if self.reader.allowed is None:
            return terms.beliefs
        inferred = np.flatnonzero(terms.beliefs.any(axis=1) & (terms.tables[:, NO_CLUSTER] != 0))
        is_clue = (self._is_held & ~terms.is_variant)[:own_rows]
        clues = [*dict.fromkeys(map(bare, compress(terms.terms, is_clue)))]
        starts = np.array([0, len(clues)])
        shown = weigh_terms(self.reader.snapshot, clues, [1] * len(clues), starts, self.options)
        by_term, beliefs = dict(zip(clues, shown.beliefs, strict=True)), terms.beliefs.copy()
        for row in inferred.tolist():
            beliefs[row] = by_term.get(bare(terms.terms[row]), 0)
        return beliefs

    def senses(self, own_rows: int) -> list[QuerySense]:
        """Return the pinned and inferred senses. The rows from `own_rows` on were added by expansion."""
        inventory, found, beliefs = self.reader.visible.inventory, {}, self._beliefs(own_rows)
        for row, word_id in enumerate(self.terms.word_ids.tolist()):
            is_pinned = self.terms.tables[row, NO_CLUSTER] == 0
            for sense in query_senses(inventory, word_id, self.words[row], beliefs[row], is_pinned):
                found[word_id, sense.sense] = sense
        return list(found.values())

    def parts(self, address: int) -> list[Part]:
        terms, inventory = self.terms, self.reader.visible.inventory
        numbers = self.reader.similarity(self.options)
        rows = score_parts(terms.table, terms.spans, terms.weights, terms.tables, numbers, address)
        parts = []
        for row in np.flatnonzero(rows[:, 0]).tolist():
            score, count, sense_weight, cluster = rows[row].tolist()
            word_id, weight = int(terms.word_ids[row]), float(terms.weights[row])
            senses = inventory.sense_numbers(word_id)
            sense = int(senses[int(cluster)]) if cluster < len(senses) else None
            parts.append(
                Part(
                    self.words[row],
                    score,
                    kind="title" if terms.terms[row].startswith(TITLE) else "word",
                    count=int(count),
                    query_weight=weight,
                    document_weight=score / weight / sense_weight,
                    sense_weight=sense_weight,
                    sense=sense,
                    label=inventory.label(word_id, sense) if sense else None,
                    name=inventory.name(word_id, sense) if sense else None,
                )
            )
        return parts

    @cached_property
    def _is_held(self) -> Bools:
        """Marks the rows that some visible document has."""
        return (
            count_allowed(self.terms.table, self.terms.spans, self.reader.visible.snapshot.live.table, 1) > 0
        )

    @cached_property
    def _unknown(self) -> dict[str, _Advice]:
        """The query's first words that no visible document holds."""
        absent = set(compress(self.terms.terms, ~self._is_held))
        tokens = {token.word: token for token in self._tokens if token.term in absent} if absent else {}
        return {
            word: _advice(self.reader.visible.dictionary, token, self.query[token.start : token.end])
            for word, token in islice(tokens.items(), _MOST_SUGGESTIONS)
        }

    def respelled(self) -> str | None:
        query = self.query
        for token in reversed(self._tokens) if self._unknown else ():
            if token.word in self._unknown and (better := self._unknown[token.word].better):
                before, is_quoted = query[: token.start], query.count('"', 0, token.start) % 2
                # A field's name is syntax only at the start of a word, and outside quotes.
                if ":" not in better or not (is_quoted or before[-1:].strip(" (+")):
                    query = before + better + query[token.end :]
        return query if query != self.query else None

    def notes(self, remarks: Sequence[str]) -> list[str]:
        snapshot, notes = self.reader.snapshot, list(remarks)
        if not snapshot.document_count:
            return ["The index has no documents."]
        if self.browses or not self.reader.visible.snapshot.document_count:
            return notes
        if not (notes or (self._is_held | ~self.terms.is_variant).any()):
            notes.append(
                "The query has only stop words, and no document has them in this order."
                if self._tokens
                else "The query has no words."
            )
        notes += [scoped(self.reader.visible.snapshot, advice.note) for advice in self._unknown.values()]
        if snapshot.model is None and snapshot.manifest.senses is not None and self.options.mode != "word":
            notes.append("The collection is too small for senses, so this ranks by words alone.")
        elif snapshot.model is None and self.options.mode == "sense":
            notes.append("The index was built without senses, so this ranks by words alone.")
        return notes
