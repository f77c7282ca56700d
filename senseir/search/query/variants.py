"""Variants: extra query terms for capitals, accents, hyphens and identifiers.

A variant takes part of the weight of its parents, the words that it is made of. So a document with the exact
form ranks first, the parents alone still match, and the query's other words keep their share of the score.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from senseir.search.scoring.slots import Phrase, Slot, literal_phrase, phrase_of
from senseir.text.analyzer import Analyzer, Token, encode
from senseir.text.forms import capitals_term, code_stem
from senseir.text.terms import COUNTED

_MOST_COUNTED = 16
_LONGEST_ACRONYM, _MOST_ACRONYMS = 6, 3  # letters and words; beyond these, an upper-case query is no acronym
_LONGEST_WITH_NAMES = 8  # tokens. A longer query has enough other words, and counting a name is slow
_OPERATORS = ("AND", "OR", "NOT")

# This is far quicker than the patterns below, and rules out most queries.
_NOT_PLAIN = re.compile(r"[^a-z0-9 ?]|\d[a-z]")
_MAY_HAVE_STORED = re.compile(
    r"[^\x00-\x7f]|\d[A-Za-z]|[A-Z](?:\. ?)?[A-Z]|[-._,](?<=\w.)\w|'(?<=\w.)(?!s\b)\w"
)
_MAY_HAVE_IDENTIFIER = re.compile(r"[_@+#]|::|->|\.[^\W\d]")
_IDENTIFIER = re.compile(r"(?:(?<![^\s(\[\"'`])\.)?\w+(?:(?:\.|::|@|->)\w+)*(?:\+\+|#(?!\w))?")
_CAMEL_CASE = re.compile(r"\s*[A-Za-z]*[a-z][A-Z]\w*\s*")
_CAPITALISED = re.compile(r" ([A-Z][a-z]*)\b")


class Variant(NamedTuple):
    term: str
    parents: tuple[str, ...]  # the terms of its words
    share: float  # of its own idf, or of its parents' weights together if that is more
    parents_keep: float  # the share of their weights that the parents keep
    phrase: Phrase | None = None  # what to count in the tokens, if it has no stored postings
    same_word: bool = False  # a form of its parent, so it takes the parent's weights by cluster
    is_related: bool = False  # another word, so `share` is of its own or its parents' weight, if lower


def may_have_variants(analyzer: Analyzer, text: str) -> bool:
    return bool(
        _NOT_PLAIN.search(text) and (_MAY_HAVE_STORED.search(text) or may_need_counting(analyzer, text))
    )


def may_need_counting(analyzer: Analyzer, text: str) -> bool:
    """Say quickly whether a variant may be counted from the tokens. Such a query is not batched."""
    return bool(_NOT_PLAIN.search(text)) and bool(
        _MAY_HAVE_IDENTIFIER.search(text)
        or (
            text.count(" ") < _LONGEST_WITH_NAMES
            and not analyzer.stop_words.isdisjoint(map(str.lower, _CAPITALISED.findall(text)))
        )
        or _CAMEL_CASE.fullmatch(text)
    )


def counted_term(text: str, field: str | None = None) -> str:
    """Name a term that is counted from the tokens. It may hold no NUL, since that ends a packed string."""
    return (f"{COUNTED}{field}:{text}" if field else COUNTED + text).replace("\0", " ")


def _is_all_capitals(text: str, tokens: list[Token]) -> bool:
    words = [token.word for token in tokens if not token.word.isdigit()]
    is_long = len(words) > _MOST_ACRONYMS or any(len(word) > _LONGEST_ACRONYM for word in words)
    return is_long and text.isupper()


def _capitals(text: str, tokens: list[Token]) -> Iterator[Variant]:
    for token in tokens:
        written = text[token.start : token.end]
        if written.isupper() and sum(map(str.isupper, written)) > 1 and written not in _OPERATORS:
            yield Variant(capitals_term(token.word, token.term), (token.term,), 0.7, 0.3, same_word=True)


def _without_accents(analyzer: Analyzer, tokens: list[Token]) -> Iterator[Variant]:
    accented = [token for token in tokens if not (token.is_stop or token.word.isascii())]
    terms = analyzer.unaccented_terms([token.word for token in accented])
    for token, term in zip(accented, terms, strict=True):
        if term != token.term:
            yield Variant(term, (token.term,), 0.2, 0.8)


def _joined(analyzer: Analyzer, text: str, tokens: list[Token]) -> Iterator[Variant]:
    chains = analyzer.chains(*analyzer.scan([encode(text)]))[0].tolist()
    written = [text[tokens[first].start : tokens[last].end] for first, last in chains]
    for (first, last), term in zip(chains, analyzer.joined_terms(written), strict=True):
        parts = tokens[first : last + 1]
        share, kept = (0.7, 0.3) if all(part.word.isdigit() for part in parts) else (0.25, 0.75)
        yield Variant(term, tuple(part.term for part in parts), share, kept)


def _code_stems(analyzer: Analyzer, tokens: list[Token]) -> Iterator[Variant]:
    """Let a product code such as "DSCW120P" also find "dsc-w120", and other models with that number."""
    for token in tokens:
        if stem := code_stem(token.word):
            yield Variant(analyzer.normalise([stem])[1][0], (token.term,), 0.5, 1, is_related=True)


def _identifiers(analyzer: Analyzer, text: str, field: str | None) -> Iterator[Variant]:
    for written in dict.fromkeys(_IDENTIFIER.findall(text)):
        is_a_blank = written.rstrip("_").lower() in analyzer.stop_words  # as in "fill in the__"
        if _MAY_HAVE_IDENTIFIER.search(written) and not is_a_blank:
            phrase = literal_phrase(analyzer, written, field)
            if phrase.slots and (len(phrase.slots) > 1 or phrase.after or phrase.slots[0].before):
                yield Variant(counted_term(written, field), tuple(analyzer.terms(written)), 1, 0.3, phrase)
    if _CAMEL_CASE.fullmatch(text):
        phrase = Phrase((Slot(words=(text.strip(),)),), field=field)
        yield Variant(counted_term(text.strip(), field), tuple(analyzer.terms(text)), 0.7, 0.3, phrase)


def _names(text: str, tokens: list[Token], field: str | None) -> Iterator[Variant]:
    """Yield a phrase for each name that ends in a capitalised stop word, such as "vitamin A"."""
    written = [text[token.start : token.end] for token in tokens] + [""]
    for place, (before, token) in enumerate(pairwise(tokens), start=1):
        word, following = written[place], written[place + 1]
        if not token.is_stop or before.is_stop or text[before.end : token.start] != " " or not word.istitle():
            continue
        is_pronoun = word == "I" and written[place - 1].islower() and following and len(tokens) > 3
        if not is_pronoun and (len(word) == 1 or not following[:1].isupper()):
            phrase = Phrase((Slot((before.term,)), Slot(words=(word,))), field=field)
            term = counted_term(text[before.start : token.end], field)
            yield Variant(term, (before.term,), 0.7, 0.5, phrase)


def stop_word_variants(analyzer: Analyzer, text: str, field: str | None = None) -> Iterator[Variant]:
    """Yield terms that score a phrase of stop words: one in any case, and one with the typed capitals."""
    words = [text[token.start : token.end] for token in analyzer.tokens(text)]
    yield Variant(counted_term(" ".join(words).lower(), field), (), 1, 1, phrase_of(analyzer, text, field))
    if text != text.lower():
        phrase = Phrase(tuple(Slot(words=(word,)) for word in words), field=field)
        yield Variant(counted_term(" ".join(words), field), (), 1, 1, phrase)


def variants_of(
    analyzer: Analyzer, text: str, field: str | None = None, counting: bool = True
) -> list[Variant]:
    """Return the variants of some words. Without `counting`, only those that have stored postings."""
    tokens = analyzer.tokens(text)
    is_all_capitals = _is_all_capitals(text, tokens)
    stored = [*([] if is_all_capitals else _capitals(text, tokens)), *_without_accents(analyzer, tokens)]
    stored += _joined(analyzer, text, tokens)
    stored += [] if analyzer.tokenized else _code_stems(analyzer, tokens)
    if not counting or analyzer.tokenized:
        return stored
    has_names = not is_all_capitals and len(tokens) <= _LONGEST_WITH_NAMES
    counted = [*_identifiers(analyzer, text, field), *(_names(text, tokens, field) if has_names else [])]
    if tokens and all(token.is_stop for token in tokens) and (len(tokens) > 1 or not stored):
        counted += stop_word_variants(analyzer, text, field)
        if field is None:  # the titles stage reads postings, which stop words lack
            title = replace(phrase_of(analyzer, text, "title"), is_whole_title=True)
            counted.append(Variant(counted_term(f"={text.strip()}", "title"), (), 1, 1, title))
    return stored + counted[:_MOST_COUNTED]
