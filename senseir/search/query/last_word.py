"""Reading the last word of a query as one that is still being typed."""

from dataclasses import replace

from senseir.search.completion import LONGEST_TYPED, Unfinished, continuations, unfinished
from senseir.search.query.synonyms import Synonyms
from senseir.search.query.tree import Group, Occur, StandIn, Word, leaves, map_words
from senseir.search.reader import Reader
from senseir.text.terms import field_prefix

_MOST_WORDS = 30
_MOST_POSTINGS = 100_000  # of all the endings together, so that one letter costs little more than a word
_SHARE = 0.6


def _last_clause(group: Group, field: str | None = None) -> tuple[Word | None, str | None]:
    """Return the query's last word and its field, unless it is quoted or excluded."""
    if not group.clauses or (clause := group.clauses[-1]).occur is Occur.EXCLUDED:
        return None, None
    if isinstance(clause.node, Group):
        return _last_clause(clause.node, clause.field or field)
    return clause.node if isinstance(clause.node, Word) else None, clause.field or field


def with_last_word_finished(reader: Reader, query: str, tree: Group, synonyms: Synonyms | None) -> Group:
    """A word that has synonyms is taken as whole, though longer words match too."""
    last, field = _last_clause(tree)
    if last is None or not last.is_ordinary or query[last.start + len(last.text) :].strip(")"):
        return tree
    with_synonyms = _last_clause(synonyms.applied(tree))[0] if synonyms else None
    # The other words are context only for a word that is searched where they are.
    so_far = last.text if field else " ".join(map(str, leaves(tree)))
    typed = unfinished(reader.visible, so_far[-LONGEST_TYPED:], _MOST_WORDS, field)
    finished = _finished(reader.visible, typed, last, field, bool(with_synonyms and with_synonyms.stand_ins))
    return map_words(tree, lambda word: finished if word is last else word)


def _finished(reader: Reader, typed: Unfinished, last: Word, field: str | None, is_whole: bool) -> Word:
    """Put the likeliest whole word in its place, and let the other words that start so stand in for it."""
    if not typed.prefix:
        return last
    prefix, snapshot = typed.prefix.lower(), reader.snapshot
    in_context = [
        prefix + steps[0]
        for counts in continuations(reader, typed)
        for steps, _ in counts.most_common()
        if len(steps) == 1
    ]
    marks = "" if field in (None, "text") else field_prefix(str(field))
    [own_term] = snapshot.analyzer.normalise([prefix])[1]
    as_typed = [prefix] if snapshot.locate([marks + own_term])[1][0] else []  # it may be finished already
    words = [prefix] * is_whole + [*in_context[:1], *as_typed, *in_context[:_MOST_WORDS]]
    words += [entry.word for entry in typed.words]
    by_term: dict[str, str] = {}
    for word, term in zip(words, snapshot.analyzer.normalise(words)[1], strict=True):
        by_term.setdefault(marks + term, word)
    if not by_term:
        return last
    frequencies = snapshot.locate(list(by_term))[1]
    [best, *others] = by_term.values()
    is_kept = (frequencies.cumsum() <= _MOST_POSTINGS)[1:_MOST_WORDS] & (frequencies[1:_MOST_WORDS] > 0)
    kept = [word for word, keep in zip(others, is_kept.tolist(), strict=False) if keep or word == prefix]
    text = last.text if best == prefix else last.text[: -len(typed.prefix)] + best
    return replace(last, text=text, stand_ins=tuple(StandIn(word, best, _SHARE) for word in kept))
