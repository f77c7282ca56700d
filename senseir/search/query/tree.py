"""A parsed query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple


class StandIn(NamedTuple):
    """What will also do in place of some words: a synonym, another ending, or a slip as it was typed."""

    text: str
    replaces: str
    share: float  # of the weight of those words
    was_typed: bool = False


@dataclass(frozen=True, slots=True)
class Word:
    """What stands between two spaces. It may hold several tokens, as "e-mail" does, or none."""

    text: str
    start: int = -1  # in the query, if it was typed there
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
    may_be_flag: bool = False  # it is a word that was excluded with a dash, as "name" is in `find -name`


@dataclass(frozen=True, slots=True)
class Group:
    """A document matches if it has every required clause and no excluded one.

    Where no clause is required, it must also have one of the optional ones, if there are any.
    """

    clauses: tuple[Clause, ...]

    @property
    def only_excludes(self) -> bool:
        return {clause.occur for clause in self.clauses} == {Occur.EXCLUDED}


def leaves(group: Group) -> Iterator[Word | QuotedPhrase]:
    """Yield the words and phrases that a query asks for, in order. Excluded ones are left out."""
    for clause in group.clauses:
        if clause.occur is not Occur.EXCLUDED:
            yield from leaves(clause.node) if isinstance(clause.node, Group) else [clause.node]


def unquoted_words(group: Group) -> list[Word]:
    """Return the wanted words that stand outside phrases and name no field, in order."""
    words = []
    for clause in group.clauses:
        if (
            clause.occur is not Occur.EXCLUDED
            and clause.field is None
            and not isinstance(clause.node, QuotedPhrase)
        ):
            words += unquoted_words(clause.node) if isinstance(clause.node, Group) else [clause.node]
    return words


def map_words(group: Group, change: Callable[[Word], Word | Group]) -> Group:
    """Return a query with each word outside its phrases changed."""

    def changed(node: Word | QuotedPhrase | Group) -> Word | QuotedPhrase | Group:
        return (
            map_words(node, change)
            if isinstance(node, Group)
            else change(node)
            if isinstance(node, Word)
            else node
        )

    return Group(tuple(replace(clause, node=changed(clause.node)) for clause in group.clauses))
