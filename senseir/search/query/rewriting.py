"""Resolving what the parser cannot: which dashed words are flags, and alternatives that score nothing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from senseir.limits import MAX_QUERY_CONSTRAINTS
from senseir.search.query.tree import ANY_DOCUMENT, Clause, Group, Occur, Word, leaves, map_clauses
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.phrases import find_phrase
from senseir.search.scoring.slots import flag_phrase
from senseir.storage.snapshot import Snapshot

_LEAST_DASHED_SHARE = 0.01  # of the documents that have the word


def rewritten(visible: Snapshot, tree: Group) -> Group:
    """Return the query that is searched for. Hidden documents count as deleted in `visible`."""
    dashed = set(_dashed_words(tree))
    if 0 < len(dashed) <= MAX_QUERY_CONSTRAINTS:  # a query with more is refused later
        others = visible.analyzer.terms(" ".join(map(str, leaves(tree))))
        flags = {text for text in dashed if _is_written_as_flag(visible, text, others)}
        tree = map_clauses(tree, lambda clause: _as_flag(clause, flags))
    is_stop_words = all(
        isinstance(leaf, Word) and leaf.is_ordinary and not visible.analyzer.terms(leaf.text)
        for leaf in leaves(tree)
    )
    return _with_alternatives(tree, is_stop_words)


def _dashed_words(group: Group) -> Iterator[str]:
    for clause in group.clauses:
        if isinstance(clause.node, Group):
            yield from _dashed_words(clause.node)
        elif isinstance(clause.node, Word) and clause.may_be_flag:
            yield clause.node.text


def _is_written_as_flag(visible: Snapshot, text: str, others: list[str]) -> bool:
    """Say whether documents write a word as a flag. A rare flag must share a document with `others`."""
    analyzer = visible.analyzer
    found = [matches.documents for matches in find_phrase(visible, flag_phrase(analyzer, text))]
    if not (dashed := sum(len(np.unique(documents)) for documents in found)):
        return False
    if not others or dashed >= _LEAST_DASHED_SHARE * visible.locate(analyzer.terms(text)[:1])[1].sum():
        return True
    spans = visible.locate(others)[0]
    return any(holding_any(visible.table, place, spans)[own].any() for place, own in enumerate(found))


def _as_flag(clause: Clause, flags: set[str]) -> Clause:
    """Turn the exclusion of one of these words into an optional word."""
    if isinstance(clause.node, Word) and clause.may_be_flag and clause.node.text in flags:
        return Clause(replace(clause.node, is_flag=True, stand_ins=()), weight=clause.weight)
    return clause


def _with_alternatives(group: Group, is_stop_words: bool) -> Group:
    """Rewrite alternatives with no scoring word, so that they have hits: `NOT fig`, or `at OR in`."""
    clauses = []
    for clause in group.clauses:
        if isinstance(clause.node, Group) and clause.occur is not Occur.EXCLUDED:
            inner = _with_alternatives(clause.node, is_stop_words).clauses
            if clause.node.only_excludes and clause.occur is Occur.OPTIONAL:
                inner = (Clause(ANY_DOCUMENT), *inner)
            elif is_stop_words and len(inner) == 1 and isinstance(inner[0].node, Word):
                inner = (replace(inner[0], occur=Occur.REQUIRED),)
            clause = replace(clause, node=Group(inner))
        clauses.append(clause)
    return Group(tuple(clauses))
