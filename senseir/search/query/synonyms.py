"""Letting a user's synonyms stand in for the words of a query."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from senseir.errors import UsageError
from senseir.formats.synonyms import read_synonyms
from senseir.search.query.tree import Clause, Group, Occur, StandIn, Word
from senseir.text.analyzer import Analyzer
from senseir.text.folding import fold

SynonymSource = str | os.PathLike[str] | Mapping[str, Iterable[str]]

_SHARE = 0.8  # so that the word itself ranks first
_LONGEST_KEY = 8  # words
_LONGEST_ACRONYM = 4  # letters; a longer word in capitals is an ordinary one
_ACRONYM = "^"  # starts the key of an acronym's rule; no term equals it
SIGNS = re.compile(r"(?<=\w)[+#]+|(?<!\S)\.(?=\w)")  # these tell C++ from C, and .NET from net


def is_acronym(analyzer: Analyzer, text: str) -> bool:
    """Say whether a text is an acronym that shares its term with a word, such as IT or AIDS ("aid")."""
    if not (1 < len(text) <= _LONGEST_ACRONYM and text.isalpha() and text.isupper()):
        return False
    return analyzer.terms(text) != [fold(text.lower())]


class Synonyms:
    """A user's synonym rules. They apply outside quotes, to any inflection of a word that is no acronym."""

    def __init__(self, analyzer: Analyzer, rules: Mapping[str, Iterable[str]]) -> None:
        self._analyzer, self._rules = analyzer, dict[tuple[str, ...], dict[str, None]]()
        for key, others in rules.items():
            listed = (
                list(others) if isinstance(others, Iterable) and not isinstance(others, str) else [others]
            )
            if not all(isinstance(text, str) for text in (key, *listed)):
                raise UsageError("Synonyms map a word to a list of words, as in {'tv': ['television']}.")
            terms = (_ACRONYM, key) if is_acronym(analyzer, key) else self._terms(key)
            self._rules.setdefault(terms, {}).update(dict.fromkeys(listed))
        self._rules.pop((), None)

    @classmethod
    def of(cls, analyzer: Analyzer, source: SynonymSource) -> "Synonyms":
        if isinstance(source, Mapping):
            return cls(analyzer, source)
        if not isinstance(source, str | os.PathLike):
            raise UsageError(f"synonyms is a file or a dict, not {type(source).__name__}.")
        changed = os.stat(source).st_mtime_ns if os.path.exists(source) else 0  # noqa: PTH110, PTH116
        return _from_file(analyzer, os.path.abspath(source), changed)  # noqa: PTH100

    def _terms(self, text: str) -> tuple[str, ...]:
        return (*self._analyzer.sequences([text])[0], *SIGNS.findall(text))

    def _others(self, text: str) -> dict[str, None]:
        """Return a text's synonyms. An acronym that is spelled like a stop word must be typed in capitals."""
        terms, bare = self._terms(text), text.strip(".,;:?!()[]")
        acronym = bare if bare.lower() in self._analyzer.stop_words else bare.upper()
        return self._rules.get(terms, {}) | self._rules.get((_ACRONYM, acronym), {})

    def applied(self, group: Group) -> Group:
        """Add synonyms as stand-ins. Those of several words are attached to the last one."""
        clauses, place = list(group.clauses), 0
        while place < len(clauses):
            clause = clauses[place]
            if isinstance(clause.node, Group):
                clauses[place] = replace(clause, node=self.applied(clause.node))
            for words in reversed(_runs(clauses[place : place + _LONGEST_KEY])):  # the longest rule wins
                text = " ".join(word.text for word in words)
                if others := self._others(text):
                    place += len(words) - 1
                    stand_ins = (*words[-1].stand_ins, *(StandIn(other, text, _SHARE) for other in others))
                    clauses[place] = replace(clauses[place], node=replace(words[-1], stand_ins=stand_ins))
                    break
            place += 1
        return Group(tuple(clauses))


def _runs(clauses: list[Clause]) -> list[list[Word]]:
    """Return the first word, the first two, and so on, while they are ordinary words side by side."""
    words: list[Word] = []
    for clause in clauses:
        is_alike = clause.field == clauses[0].field and clause.occur is clauses[0].occur is Occur.OPTIONAL
        if not (isinstance(clause.node, Word) and clause.node.is_ordinary) or (words and not is_alike):
            break
        words.append(clause.node)
    return [words[: size + 1] for size in range(len(words))]


@lru_cache(maxsize=4)
def _from_file(analyzer: Analyzer, path: str, changed: int) -> Synonyms:
    return Synonyms(analyzer, read_synonyms(path))
