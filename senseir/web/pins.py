"""Adding and removing pins in a query's text, without changing its other characters."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from senseir.arrays import Bools
from senseir.search.query.parser import parse
from senseir.search.query.tree import Clause, Occur, QuotedPhrase, Word, leaves
from senseir.search.reader import Reader

_CLAUSE_START = re.compile(r"(?<!\S)(\+?)(?:[\w.-]+:)?=?\Z")  # what may stand before a clause's word
_CLOSING = ".,;?!)]"  # a pin goes before these

_Edit = tuple[int, int, str]  # the start and end of what is replaced, and the new text


def _edited(text: str, edits: Iterable[_Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _pin_span(word: Word) -> tuple[int, int]:
    """Return where a word's pin stands, or would stand."""
    if word.pin:
        return word.start + len(word.text), word.start + len(word.text) + len(word.pin) + 1
    end = word.start + len(word.text.rstrip(_CLOSING))
    return end, end


class TypedQuery:
    def __init__(self, reader: Reader, text: str) -> None:
        self.text, self._reader = text, reader
        self._tree = parse(text, reader.find_field)
        self._words = [
            word
            for leaf in leaves(self._tree)
            for word in (leaf.words if isinstance(leaf, QuotedPhrase) else [leaf])
            if not word.is_wildcard
        ]

    def words(self, without: re.Pattern[str] | None = None) -> list[str]:
        """Return one spelling of each word that is searched for, outside the matches of a pattern."""
        text = " ".join(word.text for word in self._words)
        tokens = self._reader.snapshot.analyzer.tokens(without.sub(" ", text) if without else text)
        return list({token.term: token.word for token in tokens if not token.is_stop}.values())

    def _uses(self, word: str) -> list[Word]:
        """Return the places where this word stands by itself, and not inside another as in "crane-fly"."""
        term = self._reader.inventory.term
        return [use for use in self._words if term(use.text) == term(word)]

    def _outermost(self, uses: list[Word]) -> list[tuple[Clause, re.Match[str]]]:
        """Return the uses that are clauses of the whole query, each with what is typed before it."""
        return [
            (clause, before)
            for clause in self._tree.clauses
            if isinstance(clause.node, Word)
            and clause.node in uses
            and (before := _CLAUSE_START.search(self.text, 0, clause.node.start))
        ]

    def clusters(self, word: str) -> Bools:
        """Mark the clusters of a word that the query pins."""
        inventory = self._reader.inventory
        own = inventory.word_id(word)
        marks = np.zeros(len(inventory.sense_numbers(own)), np.bool_)
        for pin in {pin for use in self._uses(word) for pin in use.pin_alternatives}:
            marks |= inventory.pinned_clusters(own, pin)
        return marks

    def needs_plus(self, word: str) -> bool:
        """Say whether pinning must make the word required, so that no hit has only its other senses."""
        uses = self._uses(word)
        occurs = {clause.occur for clause, _ in self._outermost(uses)}
        others = [c for c in self._tree.clauses if c.occur is not Occur.EXCLUDED and c.node not in uses]
        return not uses or (occurs == {Occur.OPTIONAL} and bool(others))

    def pinned(self, word: str, pin: int | str) -> str:
        """Return the query with the word pinned. A word that occurs only in a compound gets a new clause."""
        if not (uses := self._uses(word)):
            return f"{self.text} +{word}#{pin}"
        edits = [(*_pin_span(use), f"#{pin}") for use in uses]
        if self.needs_plus(word):
            edits += [(before.start(), before.start(), "+") for _, before in self._outermost(uses)]
        return _edited(self.text, edits)

    def unpinned(self, word: str, plus: Collection[str] = ()) -> str:
        """`plus` names the words whose "+" came from `pinned`. Any other "+" was typed, and stays."""
        uses = [use for use in self._uses(word) if use.pin] if self.clusters(word).any() else []
        edits = [(*_pin_span(use), "") for use in uses]
        if word in plus:
            rest = (
                TypedQuery(self._reader, self.text.replace(f" +{word}#{uses[0].pin}", "")) if uses else self
            )
            if not rest._uses(word) and word in rest.words():
                return rest.text
            edits += [(*before.span(1), "") for _, before in self._outermost(uses)]
        return _edited(self.text, edits)

    def without_pins(self, plus: Collection[str] = ()) -> str:
        query = self
        for word in self.words():
            if query.clusters(word).any():
                query = TypedQuery(self._reader, query.unpinned(word, plus))
        return query.text
