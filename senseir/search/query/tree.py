"""A parsed query."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True, slots=True)
class Word:
    """What stands between two spaces. It may hold several tokens, as "e-mail" does, or none."""

    text: str
    start: int = -1  # in the query, if it was typed there
    is_prefix: bool = False
    is_exact: bool = False  # only this written form
    pin: str | None = None  # a sense's number or name

    def __str__(self) -> str:
        return "=" * self.is_exact + self.text + "*" * self.is_prefix + (f"#{self.pin}" if self.pin else "")


@dataclass(frozen=True, slots=True)
class Phrase:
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
    node: "Word | Phrase | Group"
    occur: Occur = Occur.OPTIONAL
    field: str | None = None
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Group:
    """A document matches if it has every required clause and no excluded one.

    Where no clause is required, it must also have one of the optional ones, if there are any.
    """

    clauses: tuple[Clause, ...]
    is_one_word: bool = False  # the clauses after the first only stand in for it, as synonyms do


def leaves(group: Group) -> Iterator[Word | Phrase]:
    """Yield the words and phrases that a query asks for, in order. Excluded ones are left out."""
    for clause in group.clauses:
        if clause.occur is not Occur.EXCLUDED:
            yield from leaves(clause.node) if isinstance(clause.node, Group) else [clause.node]
