"""Carrying a sense model over to new terms. Its words keep their ids, and so their senses' numbers."""

from collections.abc import Container

from senseir.senses.corpus import Vocabulary
from senseir.text.analyzer import Analyzer
from senseir.text.terms import STOP

_UNREACHABLE = "\x01"  # no token has a control character


def new_terms(vocabulary: Vocabulary, analyzer: Analyzer, edited: Container[str]) -> list[str]:
    """Return the term that now stands for each word: that of its commonest spelling.

    Where several words now have one term, it goes to one that a user has edited, or else to the commonest
    that was no stop word. The others get terms that no token can match.
    """
    stems = Analyzer(analyzer.language, analyzer.stem, ()).normalise(vocabulary.words)[1]
    as_now = analyzer.normalise(vocabulary.words)[1]
    old, taken = vocabulary.terms, set()
    terms = [now if term[0] == STOP else stem for term, now, stem in zip(old, as_now, stems, strict=True)]
    for word in sorted(range(len(old)), key=lambda word: (old[word] not in edited, old[word][0] == STOP)):
        if terms[word] in taken:
            terms[word] = old[word] + _UNREACHABLE
        taken.add(terms[word])
    return terms


def is_reachable(term: str) -> bool:
    return not term.endswith(_UNREACHABLE)
