"""Further terms for the way in which a query is written: capitals, accents, hyphens and identifiers.

A variant takes over part of the weight of the words that it is made of. So a document that has the exact
thing ranks first, the words alone still find others, and the query's other words keep their share.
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
_LONGEST_ACRONYM, _MOST_ACRONYMS = 6, 3  # beyond these, a query without small letters is merely in capitals
_LONGEST_WITH_NAMES = 8  # tokens. A longer query has enough other words, and counting a name is slow
_OPERATORS = ("AND", "OR", "NOT")

_NOT_PLAIN = re.compile(
    r"[^a-z0-9 ?]|\d[a-z]"
)  # far quicker than the patterns below, and rules out most queries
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
    parents_keep: float
    phrase: Phrase | None = None  # if it has no postings of its own
    same_word: bool = False  # its postings have the clusters of its parent's
    is_related: bool = False  # another word, whose share is of the lower weight: its own or its parent's


def may_have_variants(analyzer: Analyzer, text: str) -> bool:
    return bool(
        _NOT_PLAIN.search(text) and (_MAY_HAVE_STORED.search(text) or may_need_counting(analyzer, text))
    )


def may_need_counting(analyzer: Analyzer, text: str) -> bool:
    """Say quickly whether some variant may be counted from the tokens, which is best not done in a batch."""
    return bool(_NOT_PLAIN.search(text)) and bool(
        _MAY_HAVE_IDENTIFIER.search(text)
        or (
            text.count(" ") < _LONGEST_WITH_NAMES
            and not analyzer.stop_words.isdisjoint(map(str.lower, _CAPITALISED.findall(text)))
        )
        or _CAMEL_CASE.fullmatch(text)
    )


def counted_term(text: str, field: str | None = None) -> str:
    """A term may hold no NUL, since that ends a packed string."""
    return (f"{COUNTED}{field}:{text}" if field else COUNTED + text).replace("\0", " ")


def _is_shouted(text: str, tokens: list[Token]) -> bool:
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
    for token, term in zip(
        accented, analyzer.unaccented_terms([token.word for token in accented]), strict=True
    ):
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
    """ "DSCW120P" also finds "dsc-w120", and the other models of that number."""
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
    """A capital makes a stop word the end of a name in "vitamin A" and "Doctor Who", but not in a title."""
    written = [text[token.start : token.end] for token in tokens] + [""]
    for place, (before, token) in enumerate(pairwise(tokens), start=1):
        word, following = written[place], written[place + 1]
        if not token.is_stop or before.is_stop or text[before.end : token.start] != " " or not word.istitle():
            continue
        is_pronoun = word == "I" and written[place - 1].islower() and following and len(tokens) > 3
        if not is_pronoun and (len(word) == 1 or not following[:1].isupper()):
            phrase = Phrase((Slot((before.term,)), Slot(words=(word,))), field=field)
            yield Variant(
                counted_term(text[before.start : token.end], field), (before.term,), 0.7, 0.5, phrase
            )


def stop_word_variants(analyzer: Analyzer, text: str, field: str | None = None) -> Iterator[Variant]:
    """Make a phrase of stop words count: in any case, and again with the capitals that were typed."""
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
    is_shouted = _is_shouted(text, tokens)
    stored = [*([] if is_shouted else _capitals(text, tokens)), *_without_accents(analyzer, tokens)]
    stored += _joined(analyzer, text, tokens)
    stored += [] if analyzer.tokenized else _code_stems(analyzer, tokens)
    if not counting or analyzer.tokenized:
        return stored
    has_names = not is_shouted and len(tokens) <= _LONGEST_WITH_NAMES
    counted = [*_identifiers(analyzer, text, field), *(_names(text, tokens, field) if has_names else [])]
    if tokens and all(token.is_stop for token in tokens) and (len(tokens) > 1 or not stored):
        counted += stop_word_variants(analyzer, text, field)
        if field is None:  # the titles stage reads postings, which stop words lack
            title = replace(phrase_of(analyzer, text, "title"), is_whole_title=True)
            counted.append(Variant(counted_term(f"={text.strip()}", "title"), (), 1, 1, title))
    return stored + counted[:_MOST_COUNTED]
