"""What a phrase asks for: a sequence of slots, each of which accepts some written forms."""

from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from senseir.arrays import Longs
from senseir.storage.segment.forms import Forms
from senseir.text.analyzer import Analyzer
from senseir.text.folding import fold, spelling
from senseir.text.languages import COMPOUNDING
from senseir.text.terms import STOP


@dataclass(frozen=True)
class Slot:
    """One place in a phrase. It accepts a token that fits any of `terms`, `words`, `pattern` and `within`."""

    terms: tuple[str, ...] = ()  # any form of these, with or without its accents
    words: tuple[str, ...] = ()  # only these forms: in any case, unless one has a capital
    pattern: str | None = None  # any word that matches these wildcards, in any case and with any accents
    clusters: frozenset[int] | None = None  # only uses in these clusters
    before: str | None = None  # the gap before it; in the first slot, how that gap ends
    within: str | None = None  # any word whose term is this one, or a compound of it


@dataclass(frozen=True)
class Phrase:
    """A sequence of slots. With a slop, a word may stand that many places from its position in the phrase."""

    slots: tuple[Slot, ...]
    slop: int = 0
    field: str | None = None  # "title", "text" or a field's name; None is all that plain queries search
    after: str = ""  # how the gap after the last word starts
    is_flag: bool = False  # only where a dash opens it, as in "-i"
    is_whole_title: bool = False  # only in documents whose title is as long as the phrase


EVERY_DOCUMENT = Phrase((Slot(),))
"""Matches no token, but is counted once in each document."""


def word_slot(analyzer: Analyzer, token: str) -> Slot:
    """Return the slot of an ordinary word, whether it or the text leaves out the accents."""
    [word], [term] = analyzer.normalise([token])
    if word != fold(word):
        return Slot((term,) if term[0] == STOP else (term, *analyzer.unaccented_terms([word])))
    return Slot((term, STOP + word) if analyzer.is_unaccented_stop_word(word) else (term,))


def phrase_of(analyzer: Analyzer, text: str, field: str | None = None, slop: int = 0) -> Phrase:
    """Return the phrase of a text's tokens, stop words included."""
    spans = analyzer.spans(text)[1].tolist()
    return Phrase(tuple(word_slot(analyzer, text[start:end]) for start, end in spans), slop, field)


def literal_phrase(analyzer: Analyzer, text: str, field: str | None = None) -> Phrase:
    """Return the phrase of exactly these words and punctuation, such as "C++", in any case."""
    slots, end = [], 0
    for start, following in analyzer.spans(text)[1].tolist():
        slots.append(Slot(words=(text[start:following].lower(),), before=text[end:start]))
        end = following
    return Phrase(tuple(slots), field=field, after=text[end:])


def flag_phrase(analyzer: Analyzer, text: str, field: str | None = None) -> Phrase:
    """Return the phrase of a flag such as `-name`, given without its dash. A value after "=" is left out."""
    name = text.partition("=")[0]
    slots = tuple(Slot(words=(name[start:end],)) for start, end in analyzer.spans(name)[1].tolist())
    return Phrase(slots, field=field, is_flag=True)


def _of_term(forms: Forms, analyzer: Analyzer, term: str) -> list[Longs]:
    if term[0] != STOP:
        return [forms.of_term(term), forms.accented(term)]
    if term not in forms.of_stop_words:
        # "the" is also how "thé" is typed without its accent.
        others = np.concatenate(_of_term(forms, analyzer, *analyzer.unaccented_terms([term[1:]])))
        others = others[[fold(spelling(form)) == term[1:] for form in forms.strings(others)]]
        forms.of_stop_words[term] = np.union1d(forms.of_term(term), others)
    return [forms.of_stop_words[term]]


def _of_word(forms: Forms, analyzer: Analyzer, word: str) -> Longs:
    [wanted], [term] = analyzer.normalise([word])
    found = forms.of_term(term)
    written = forms.strings(found)
    if word == word.lower():
        return found[[other == wanted for other in analyzer.normalise(written)[0]]]
    return found[[normalize("NFKC", other) == normalize("NFKC", word) for other in written]]


def compound_terms(forms: Forms, analyzer: Analyzer, term: str) -> Longs:
    """Return a segment's numbers for a term and for its compounds."""
    return forms.terms_holding(term, COMPOUNDING.get(analyzer.language, 1))


def accepted_forms(forms: Forms, analyzer: Analyzer, slot: Slot) -> Longs:
    """Return the rising numbers of a segment's forms that a slot accepts."""
    found = [part for term in slot.terms for part in _of_term(forms, analyzer, term)]
    found += [_of_word(forms, analyzer, word) for word in slot.words]
    if slot.within:
        found.append(forms.of_terms(compound_terms(forms, analyzer, slot.within)))
    if slot.pattern:
        found.append(forms.matching(fold(analyzer.normalise([slot.pattern])[0][0])))
    found = [part for part in found if len(part)]
    return found[0] if len(found) == 1 else np.unique(np.concatenate([np.zeros(0, np.int64), *found]))
