"""Written forms: a token exactly as it stands in the text, and what is known about it."""

import re
from dataclasses import dataclass

import numpy as np

from senseir.arrays import Bytes, Ints, Longs, UInts
from senseir.compiled import kernel, signed
from senseir.text.analyzer import Analyzer
from senseir.text.characters import CAPITAL, SMALL, UNSPACED, character_cases, character_roles, decode
from senseir.text.folding import fold, fold_all
from senseir.text.strings import hash_strings, offsets_of, pack, unpack
from senseir.text.terms import CAPITALS, STOP

LOWER, CAPITALISED, UPPER, MIXED = range(4)
"""A form's case. One capital letter alone is CAPITALISED, and a form without case is LOWER."""

CASE, IS_STOP, IS_PAIR, HAS_EXTRAS = 3, 4, 8, 16
"""The bits of a form's flags."""

UNACCENTED, PART, IN_CAPITALS = range(3)
"""Why a form has an extra term: "informacoes" for "informações", "user" for "getUser", and "AIDS"."""

_LONGEST_IDENTIFIER = 80
_PARTS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\WA-Z\d]+|[A-Z]|\d+")


@dataclass(frozen=True)
class FormTable:
    words: list[str]  # each form's spelling
    terms: list[str]
    flags: Bytes
    inflections: Bytes
    extras: list[tuple[int, int, str]]  # (form, kind, term): the other terms that find a form


@kernel
def _flags(packed: Bytes, offsets: UInts, cases: Bytes, roles: Bytes) -> Bytes:
    flags = np.empty(len(offsets) - 1, np.uint8)
    for form in range(len(flags)):
        at, capitals, smalls, unspaced, is_mixed = signed(offsets[form]), 0, 0, 0, False
        while at < offsets[form + 1] - 1:
            point, at = decode(packed, at)
            if point < len(cases):
                is_mixed |= cases[point] == CAPITAL and capitals + smalls > 0
                capitals += cases[point] == CAPITAL
                smalls += cases[point] == SMALL
                unspaced += roles[point] == UNSPACED
        case = (MIXED if smalls else UPPER) if is_mixed else CAPITALISED if capitals else LOWER
        flags[form] = case | (IS_PAIR if unspaced == 2 else 0)
    return flags


def inflections(words: list[str]) -> Bytes:
    """Return a byte for each spelling. Two words of one term nearly always differ in it."""
    packed = pack(fold_all(words))
    return hash_strings(packed, offsets_of(packed)).astype(np.uint8)


def capitals_term(word: str, term: str) -> str:
    return f"{fold(word)}{CAPITALS}{term}"


def _parts(analyzer: Analyzer, forms: list[str], numbers: Longs | Ints) -> list[tuple[int, int, str]]:
    owners, parts = [], []
    for number in numbers.tolist():
        form = forms[number]
        found = _PARTS.findall(form) if len(form) <= _LONGEST_IDENTIFIER else []
        if len(found) > 1:
            found = [part for part in found if len(part) > 1 or " " in form]
            owners += [number] * len(found)
            parts += found
    terms = analyzer.normalise(parts)[1]
    return [(owner, PART, term) for owner, term in zip(owners, terms, strict=True) if term[0] != STOP]


def describe_forms(analyzer: Analyzer, packed: Bytes) -> FormTable:
    forms, offsets = unpack(packed), offsets_of(packed)
    words, terms = analyzer.normalise(forms)
    ascii_only = not len(packed) or packed.max() < 0x80
    flags = _flags(
        packed, offsets, character_cases(ascii_only), character_roles(ascii_only, analyzer.tokenized)
    )
    packed_terms = pack(terms)
    flags[packed_terms[offsets_of(packed_terms)[:-1]] == ord(STOP)] |= IS_STOP

    def holding(found: Longs) -> Longs:
        return np.unique(offsets.searchsorted(found.astype(np.uint32), "right") - 1)

    in_capitals = np.flatnonzero(flags & CASE == UPPER).tolist()
    extras = [(form, IN_CAPITALS, capitals_term(words[form], terms[form])) for form in in_capitals]
    if not analyzer.tokenized:
        spaced_initials = holding(np.flatnonzero(packed == ord(" ")))
        extras += _parts(analyzer, forms, np.union1d(np.flatnonzero(flags & CASE == MIXED), spaced_initials))
    if analyzer.stemmer_reads_accents:
        folded = fold_all(words)
        accented = [
            form for form, word in enumerate(words) if word != folded[form] and terms[form][0] != STOP
        ]
        unaccented = analyzer.unaccented_terms([folded[form] for form in accented])
        extras += [(form, UNACCENTED, term) for form, term in zip(accented, unaccented, strict=True)]
    extras = [extra for extra in extras if extra[2] != terms[extra[0]]]
    flags[[form for form, _, _ in extras]] |= HAS_EXTRAS
    return FormTable(words, terms, flags, inflections(words), extras)
