"""A parsed query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple


class StandIn(NamedTuple):
    """Text that also matches in place of some words: a synonym, another ending, or a typo as it was typed."""

    text: str
    replaces: str
    share: float  # of the weight of those words
    was_typed: bool = False


@dataclass(frozen=True, slots=True)
class Word:
    """The text between two spaces. It may hold several tokens, as "e-mail" does, or none."""

    text: str
    start: int = -1  # its offset in the query, or -1 if it was not typed
    is_wildcard: bool = False  # the text is a pattern with * or ?
    is_exact: bool = False  # only this written form
    is_flag: bool = False  # it follows a dash, as in "rebase -i"
    pin: str | None = None  # what follows the #, as it was typed
    pin_alternatives: tuple[str, ...] = ()  # the numbers and names in the pin, without quotes
    emphasis: str = ""  # the text that a wildcard's star encloses, if it may be Markdown's *emphasis*
    stand_ins: tuple[StandIn, ...] = ()

    @property
    def is_ordinary(self) -> bool:
        return not (self.is_wildcard or self.is_exact or self.is_flag or self.pin)

    def __str__(self) -> str:
        return "-" * self.is_flag + "=" * self.is_exact + self.text + (f"#{self.pin}" if self.pin else "")


ANY_DOCUMENT = Word("*", is_wildcard=True)
"""Matches every document. It lets an alternative that only excludes, as in `apple OR NOT fig`, have hits."""


@dataclass(frozen=True, slots=True)
class QuotedPhrase:
    words: tuple[Word, ...]
    slop: int = 0  # how many places the words may stand from where the phrase has them

    def __str__(self) -> str:
        return " ".join(map(str, self.words))


class Occur(Enum):
    OPTIONAL = "optional"
    REQUIRED = "required"
    EXCLUDED = "excluded"


@dataclass(frozen=True, slots=True)
class Clause:
    node: "Word | QuotedPhrase | Group"
    occur: Occur = Occur.OPTIONAL
    field: str | None = None
    weight: float = 1.0
    may_be_flag: bool = False  # excluded with a dash, which may be part of the word, as in `find -name`


@dataclass(frozen=True, slots=True)
class Group:
    """A document matches if it has every required clause and no excluded one.

    Where no clause is required, it must also have one of the optional ones, if there are any.
    """

    clauses: tuple[Clause, ...]

    @property
    def only_excludes(self) -> bool:
        return {clause.occur for clause in self.clauses} == {Occur.EXCLUDED}


def wanted_clauses(
    group: Group, field: str | None = None
) -> Iterator[tuple[Word | QuotedPhrase, str | None]]:
    """Yield each word and phrase that is not excluded, in order, with the field that it is searched in."""
    for clause in group.clauses:
        if clause.occur is not Occur.EXCLUDED:
            node, own_field = clause.node, clause.field or field
            yield from wanted_clauses(node, own_field) if isinstance(node, Group) else [(node, own_field)]


def leaves(group: Group) -> list[Word | QuotedPhrase]:
    return [node for node, _ in wanted_clauses(group)]


def map_clauses(group: Group, change: Callable[[Clause], Clause]) -> Group:
    """Return a query with each clause changed. A bracket's own clauses are changed before the bracket."""
    clauses = (
        replace(clause, node=map_clauses(clause.node, change)) if isinstance(clause.node, Group) else clause
        for clause in group.clauses
    )
    return Group(tuple(map(change, clauses)))


def map_words(group: Group, change: Callable[[Word], Word]) -> Group:
    """Return a query with each word outside its phrases changed."""
    return map_clauses(
        group, lambda one: replace(one, node=change(one.node)) if isinstance(one.node, Word) else one
    )
