"""Reading the last word of a query as one that is still being typed."""

from dataclasses import replace

from senseir.search.completion import LONGEST_TYPED, continuations, unfinished
from senseir.search.query.synonyms import Synonyms
from senseir.search.query.tree import Clause, Group, StandIn, Word, leaves, map_words, unquoted_words
from senseir.search.reader import Reader

_MOST_WORDS = 30
_MOST_POSTINGS = 100_000  # of all the endings together, so that one letter costs little more than a word
_SHARE = 0.6


def with_last_word_finished(reader: Reader, query: str, tree: Group, synonyms: Synonyms | None) -> Group:
    """A word that has synonyms is taken as whole, though longer words match too."""
    last = next(reversed([*leaves(tree)]), None)
    if not isinstance(last, Word) or not last.is_ordinary:
        return tree
    if query[last.start + len(last.text) :].strip(")"):
        return tree
    finished: Word | Group
    if last in unquoted_words(tree):
        is_whole = synonyms is not None and bool(unquoted_words(synonyms.applied(tree))[-1].stand_ins)
        finished = _finished(
            reader.visible, " ".join(map(str, leaves(tree)))[-LONGEST_TYPED:], last, is_whole
        )
    elif last.text[-1:].isalnum():  # a field has few words, so every ending matches
        endings = replace(last, text=f"{last.text}*", is_wildcard=True)
        finished = Group((Clause(last), Clause(endings, weight=_SHARE)))
    else:
        return tree
    return map_words(tree, lambda word: finished if word is last else word)


def _finished(reader: Reader, query: str, last: Word, is_whole: bool) -> Word:
    """Put the likeliest whole word in its place, and let the other words that start so stand in for it."""
    typed = unfinished(reader, query, _MOST_WORDS)
    if not typed.prefix:
        return last
    prefix, snapshot = typed.prefix.lower(), reader.snapshot
    in_context = [
        prefix + steps[0]
        for counts in continuations(reader, typed)
        for steps, _ in counts.most_common()
        if len(steps) == 1
    ]
    [own_term] = snapshot.analyzer.normalise([prefix])[1]
    as_typed = [prefix] if snapshot.locate([own_term])[1][0] else []  # it may be finished already
    words = [prefix] * is_whole + [*in_context[:1], *as_typed, *in_context[:_MOST_WORDS]]
    words += [entry.word for entry in typed.words]
    by_term: dict[str, str] = {}
    for word, term in zip(words, snapshot.analyzer.normalise(words)[1], strict=True):
        by_term.setdefault(term, word)
    if not by_term:
        return last
    frequencies = snapshot.locate(list(by_term))[1]
    [best, *others] = by_term.values()
    is_kept = (frequencies.cumsum() <= _MOST_POSTINGS)[1:_MOST_WORDS] & (frequencies[1:_MOST_WORDS] > 0)
    kept = [word for word, keep in zip(others, is_kept.tolist(), strict=False) if keep or word == prefix]
    text = last.text if best == prefix else last.text[: -len(typed.prefix)] + best
    return replace(last, text=text, stand_ins=tuple(StandIn(word, best, _SHARE) for word in kept))
