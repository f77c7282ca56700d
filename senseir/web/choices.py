"""The senses that a query's words could have, each with the query that keeps only that sense."""

import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from senseir.filtering.conditions import Filter
from senseir.index import Index
from senseir.search.query.syntax import Clause, parse
from senseir.web.ambiguity import ambiguity

_MOST_WORDS = 6
_WORDS_CONSIDERED = 100


def _written(clauses: Iterable[Clause]) -> str:
    """Return a query that means what these clauses do."""
    pieces = []
    for clause in clauses:
        marks = "*" * clause.is_prefix + (f"#{clause.pin}" if clause.pin else "")
        is_phrase = (
            (clause.required or clause.excluded) and not marks and re.search(r"\W|^\d|^$", clause.text)
        )
        sign = "-" if clause.excluded else "+" if clause.required and not is_phrase else ""
        text = f'"{clause.text}"' if is_phrase else clause.text + marks
        if not (sign or is_phrase or clause.in_title) and parse(text) != [clause]:
            text = re.sub("[+:-]", "/", clause.text) + marks  # set apart, the end of "x"-ray would exclude
        pieces.append(sign + "title:" * clause.in_title + text)
    return " ".join(pieces)


class _Query:
    def __init__(self, index: Index, query: str) -> None:
        self._analyzer, self._term = index.snapshot.analyzer, index.reader.inventory.term
        self._clauses = parse(query)
        self._wanted = [clause for clause in self._clauses if not (clause.excluded or clause.is_prefix)]

    def words(self) -> list[str]:
        """Return one spelling of each word that is searched for."""
        tokens = self._analyzer.tokens(" ".join(clause.text for clause in self._wanted))
        return list({token.term: token.word for token in tokens if not token.is_stop}.values())

    def _alone(self, word: str) -> list[Clause]:
        """Return the clauses that are this word and nothing else."""
        term = self._term(word)
        return [clause for clause in dict.fromkeys(self._wanted) if self._term(clause.text) == term]

    def pins(self, word: str) -> list[str]:
        return [clause.pin for clause in self._alone(word) if clause.pin]

    def pinned(self, word: str, sense: int) -> str:
        """Beside other words the pinned one is required, or they would bring back its other senses."""
        alone = self._alone(word)
        pin = Clause(word, required=any(clause not in alone for clause in self._clauses), pin=str(sense))
        clauses = [replace(pin, in_title=c.in_title) if c in alone else c for c in self._clauses]
        return _written(clauses if alone else [*clauses, pin])

    def unpinned(self, word: str) -> str:
        """A pin that was added for a word inside a phrase goes altogether."""
        pins = [clause for clause in self._alone(word) if clause.pin]
        others = " ".join(clause.text for clause in self._wanted if clause not in pins)
        is_repeated = self._term(word) in self._analyzer.spans(others)[0]
        return _written(
            replace(clause, pin=None, required=False) if clause in pins else clause
            for clause in self._clauses
            if not (is_repeated and clause in pins)
        )


def sense_choices(index: Index, query: str, word: str | None, conditions: Filter) -> dict[str, Any]:
    """Offer the senses of `word`, or if that is not one of the query's ambiguous words, of the best one."""
    read, inventory = _Query(index, query), index.reader.inventory
    merit = {w: ambiguity(index.reader, inventory.word_id(w)) for w in read.words()[:_WORDS_CONSIDERED]}
    best = sorted(filter(merit.get, merit), key=lambda w: (not read.pins(w), -merit[w]))[:_MOST_WORDS]
    if not best:
        return {"words": [], "word": None, "unpinned": query, "senses": []}
    word = word if word in best else best[0]
    senses, unpinned = index.senses(word), read.unpinned(word)
    counts = senses.counts(index.search(unpinned, 0, filter=conditions, mode="word"))
    pinned = {n for pin in read.pins(word) for n in inventory.pinned_senses(inventory.word_id(word), pin)}
    return {
        "words": [w for w in merit if w in best],
        "word": word,
        "unpinned": unpinned,
        "senses": [
            {
                "number": sense.number,
                "name": sense.name,
                "label": sense.label,
                "phrases": sense.phrases,
                "count": counts[sense.number],
                "example": next(map(asdict, sense.lines), None),
                "query": read.pinned(word, sense.number),
                "pinned": sense.number in pinned,
            }
            for sense in senses
        ],
    }
