"""Settling what a parsed query leaves open, by the collection's visible documents and its stop words."""

from dataclasses import replace

from senseir.search.query.tree import ANY_DOCUMENT, Clause, Group, Occur, Word, leaves
from senseir.search.scoring.phrases import find_in_segment
from senseir.search.scoring.slots import flag_phrase
from senseir.storage.snapshot import Snapshot


def rewritten(visible: Snapshot, tree: Group) -> Group:
    """Return the query that is searched for. Hidden documents count as deleted in `visible`."""
    tree = _with_flags(visible, tree)
    is_stop_words = all(
        isinstance(leaf, Word) and leaf.is_ordinary and not visible.analyzer.terms(leaf.text)
        for leaf in leaves(tree)
    )
    return _with_alternatives(tree, is_stop_words)


def _is_written_as_flag(visible: Snapshot, word: Word) -> bool:
    phrase = flag_phrase(visible.analyzer, word.text)
    found = (find_in_segment(one.segment, visible.analyzer, phrase, one.live) for one in visible.segments)
    return any(len(matches.starts) for matches in found)


def _with_flags(visible: Snapshot, group: Group) -> Group:
    """Turn `-name` from an exclusion into a word, if some document writes it with its dash."""
    clauses = []
    for clause in group.clauses:
        node = clause.node
        if isinstance(node, Group):
            clause = replace(clause, node=_with_flags(visible, node))
        elif isinstance(node, Word) and clause.may_be_flag and _is_written_as_flag(visible, node):
            clause = Clause(replace(node, is_flag=True, stand_ins=()), weight=clause.weight)
        clauses.append(clause)
    return Group(tuple(clauses))


def _with_alternatives(group: Group, is_stop_words: bool) -> Group:
    """Give hits to the alternatives that no word would score: `NOT fig`, and each of `at OR in`."""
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
