"""Reading the last word of a query as one that is still being typed."""

from dataclasses import replace

from senseir.search.completion import LONGEST_TYPED, continuations, unfinished
from senseir.search.query.tree import Group, StandIn, Word, leaves, map_words, unquoted_words
from senseir.search.reader import Reader

_MOST_WORDS = 30
_MOST_POSTINGS = 100_000  # of all the endings together, so that one letter costs little more than a word
_SHARE = 0.6


def with_last_word_finished(reader: Reader, query: str, tree: Group) -> Group:
    """Put the likeliest whole word in its place, and let the other words that start so stand in for it."""
    last = next(reversed(unquoted_words(tree)), None)
    if last is None or not last.is_ordinary or last.start + len(last.text) < len(query):
        return tree
    typed = unfinished(reader, " ".join(map(str, leaves(tree)))[-LONGEST_TYPED:], _MOST_WORDS)
    if not typed.prefix:
        return tree
    prefix, snapshot = typed.prefix.lower(), reader.snapshot
    in_context = [
        prefix + steps[0]
        for counts in continuations(reader, typed)
        for steps, _ in counts.most_common()
        if len(steps) == 1
    ]
    [own_term] = snapshot.analyzer.normalise([prefix])[1]
    as_typed = [prefix] if snapshot.locate([own_term])[1][0] else []  # it may be finished already
    words = [*in_context[:1], *as_typed, *in_context[:_MOST_WORDS], *(entry.word for entry in typed.words)]
    by_term: dict[str, str] = {}
    for word, term in zip(words, snapshot.analyzer.normalise(words)[1], strict=True):
        by_term.setdefault(term, word)
    if not by_term:
        return tree
    frequencies = snapshot.locate(list(by_term))[1]
    [best, *others] = by_term.values()
    is_kept = (frequencies.cumsum() <= _MOST_POSTINGS)[1:_MOST_WORDS] & (frequencies[1:_MOST_WORDS] > 0)
    kept = [word for word, keep in zip(others, is_kept.tolist(), strict=False) if keep or word == prefix]
    text = last.text if best == prefix else last.text[: -len(typed.prefix)] + best
    finished: Word = replace(last, text=text, stand_ins=tuple(StandIn(word, best, _SHARE) for word in kept))
    return map_words(tree, lambda word: finished if word is last else word)
