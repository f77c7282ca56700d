"""Search as you type: reading the last word of a query as a prefix."""

from dataclasses import replace

from senseir.lexicon.spellings.word_frequencies import word_frequency
from senseir.search.completion import LONGEST_TYPED, Unfinished, continuations, unfinished
from senseir.search.query.parser import parse
from senseir.search.query.synonyms import Synonyms
from senseir.search.query.tree import Group, Occur, StandIn, Word, leaves, map_words
from senseir.search.reader import Reader
from senseir.text.terms import term_prefix

_MOST_WORDS = 30
_MOST_POSTINGS = 100_000  # of all the endings together, so that one letter costs little more than a word
_SHARE = 0.6  # the weight of each other ending, relative to the likeliest
_FINISHING_ODDS = 100  # "oil pri" becomes "oil prices" although a few documents name the PRI
_RAREST_WORD = 2e-7  # of all running words; rarer strings in the word list are mostly typos


def _last_clause(group: Group, field: str | None = None) -> tuple[Word | None, str | None]:
    """Return the query's last word and its field, unless it is quoted or excluded."""
    if not group.clauses or (clause := group.clauses[-1]).occur is Occur.EXCLUDED:
        return None, None
    if isinstance(clause.node, Group):
        return _last_clause(clause.node, clause.field or field)
    return clause.node if isinstance(clause.node, Word) else None, clause.field or field


def with_last_word_finished(reader: Reader, query: str, tree: Group, synonyms: Synonyms | None) -> Group:
    """Return the tree with its last word completed. A word with synonyms stays, and gains stand-ins."""
    last, field = _last_clause(tree)
    if last is None or not last.is_ordinary or query[last.start + len(last.text) :].strip(")"):
        return tree
    with_synonyms = _last_clause(synonyms.applied(tree))[0] if synonyms else None
    # The earlier words are no context for a word in a named field.
    so_far = last.text if field else " ".join(map(str, leaves(tree)))
    typed = unfinished(reader.visible, so_far[-LONGEST_TYPED:], _MOST_WORDS, field)
    finished = _finished(reader.visible, typed, last, field, bool(with_synonyms and with_synonyms.stand_ins))
    return map_words(tree, lambda word: finished if word is last else word)


def finished_query(reader: Reader, query: str, synonyms: Synonyms | None) -> str:
    """Return the query with its last word finished. A whole word stays, unless it is far rarer."""
    tree = parse(query, reader.find_field)
    last = _last_clause(tree)[0]
    finished = _last_clause(with_last_word_finished(reader, query, tree, synonyms))[0]
    if last is None or finished is None or last.text == finished.text:
        return query
    typed, meant = (unfinished(reader.visible, word.text, 1).prefix.lower() for word in (last, finished))
    own, other = (
        sum(entry.uses for entry in reader.visible.dictionary.near(word, 0)) for word in (typed, meant)
    )
    if typed in reader.snapshot.analyzer.stop_words or _FINISHING_ODDS * own >= other:
        return query
    return query[: last.start] + finished.text + query[last.start + len(last.text) :]


def _is_fragment(reader: Reader, typed: Unfinished) -> bool:
    """Say whether the prefix is no word, although it may stem like one: "intere" has the stem of "inter"."""
    prefix, words = typed.prefix.lower(), [entry.word for entry in typed.words]
    if prefix in words or not 0 < len(words) < _MOST_WORDS:  # a full list may have left the word out
        return False
    return word_frequency(prefix, reader.snapshot.analyzer.language) < _RAREST_WORD


def _finished(reader: Reader, typed: Unfinished, last: Word, field: str | None, is_whole: bool) -> Word:
    """Replace the prefix by its likeliest completion, with the other completions as stand-ins."""
    if not typed.prefix:
        return last
    prefix, snapshot = typed.prefix.lower(), reader.snapshot
    in_context = [
        prefix + steps[0]
        for counts in continuations(reader, typed)
        for steps, _ in counts.most_common()
        if len(steps) == 1
    ]
    marks = term_prefix(field)
    [own_term] = snapshot.analyzer.normalise([prefix])[1]
    may_be_whole = snapshot.locate([marks + own_term])[1][0] and not _is_fragment(reader, typed)
    as_typed = [prefix] if may_be_whole else []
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
