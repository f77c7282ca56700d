"""Written forms: a token exactly as it stands in the text, and what is known about it."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs, UInts
from senseir.compiled import kernel, signed
from senseir.text.analyzer import Analyzer
from senseir.text.characters import CAPITAL, SMALL, UNSPACED, character_cases, character_roles, decode
from senseir.text.folding import fold, fold_all
from senseir.text.strings import StringList, StringTable, hash_strings, offsets_of, pack, unpack
from senseir.text.terms import CAPITALS, STOP

LOWER, CAPITALISED, UPPER, MIXED = range(4)
"""A form's case. One capital letter alone is CAPITALISED, and a form without case is LOWER."""

CASE, IS_STOP, IS_PAIR, HAS_EXTRAS = 3, 4, 8, 16
"""The bits of a form's flags."""

UNACCENTED, PART, IN_CAPITALS = range(3)
"""Why a form has an extra term: "informacoes" for "informações", "user" for "getUser", and "AIDS"."""

_MOST_KNOWN_BYTES = 5 << 20  # about 600,000 forms, whose table takes 30 MB
_LONGEST_IDENTIFIER = 80
_LONGEST_CODE = 20  # a longer mixture of letters and digits is a hash or a key
_CODE_RUNS = re.compile(r"[^\W\d_]{3,}|\d{3,}")
_CODE_STEM = re.compile(r"(\d*[A-Za-z][A-Za-z\d]{0,16}\d\d)[A-Za-z]{1,4}")
_PARTS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\WA-Z\d]+|[A-Z]|\d+")


@dataclass(frozen=True)
class FormTable:
    """A row for each form, and one for each extra: another term that finds a form.

    Extras are ordered by falling kind, and then by form.
    """

    words: StringList  # each form's spelling
    terms: StringList
    flags: Bytes
    inflections: Bytes
    extra_forms: Longs
    extra_kinds: Longs
    extra_terms: StringList

    def __add__(self, other: "FormTable") -> "FormTable":
        return FormTable(
            self.words + other.words,
            self.terms + other.terms,
            np.append(self.flags, other.flags),
            np.append(self.inflections, other.inflections),
            np.append(self.extra_forms, other.extra_forms + len(self.flags)),
            np.append(self.extra_kinds, other.extra_kinds),
            self.extra_terms + other.extra_terms,
        )

    def take(self, rows: Longs | Ints) -> "FormTable":
        """Return these distinct rows, with their extras."""
        places = np.full(len(self.flags), -1)
        places[rows] = np.arange(len(rows))
        forms = places[self.extra_forms]
        kept = np.flatnonzero(forms >= 0)
        kept = kept[np.lexsort((forms[kept], -self.extra_kinds[kept]))]
        return FormTable(
            self.words.take(rows), self.terms.take(rows), self.flags[rows], self.inflections[rows],
            forms[kept], self.extra_kinds[kept], self.extra_terms.take(kept),
        )  # fmt: skip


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
    """Return a one-byte hash of each spelling, which nearly always tells a term's inflections apart."""
    packed = pack(fold_all(words))
    return hash_strings(packed, offsets_of(packed)).astype(np.uint8)


def capitals_term(word: str, term: str) -> str:
    return f"{fold(word)}{CAPITALS}{term}"


def split_identifier(form: str) -> list[str]:
    """Return the parts of a form in mixed case: "get", "HTTP" and "Error" for "getHTTPError"."""
    return _PARTS.findall(form) if len(form) <= _LONGEST_IDENTIFIER else []


def code_stem(form: str) -> str:
    """Return a code without the letters after its last number, or "": "dscw120" for "dscw120p"."""
    return found[1] if (found := _CODE_STEM.fullmatch(form)) else ""


def _holding(starts: UInts, is_marked: Bools) -> Longs:
    """Return the form of each marked byte."""
    return starts.searchsorted(np.flatnonzero(is_marked).astype(np.uint32), "right") - 1


def _name_parts(form: str) -> list[str]:
    """Return the parts that find a name in mixed case, or the letters of spaced initials."""
    parts = split_identifier(form)
    return [part for part in parts if len(part) > 1 or " " in form] if len(parts) > 1 else []


def _code_parts(form: str) -> list[str]:
    """Return the parts that find a form of letters and digits: "python" finds "python3"."""
    return [*filter(None, [*_CODE_RUNS.findall(form), code_stem(form)])] if len(form) <= _LONGEST_CODE else []


def _part_extras(
    analyzer: Analyzer, forms: list[str], numbers: Longs, split: Callable[[str], list[str]]
) -> list[tuple[int, int, str]]:
    pairs = [(number, part) for number in np.unique(numbers).tolist() for part in split(forms[number])]
    terms = analyzer.normalise([part for _, part in pairs])[1]
    return [(number, PART, term) for (number, _), term in zip(pairs, terms, strict=True) if term[0] != STOP]


def describe_forms(analyzer: Analyzer, packed: Bytes) -> FormTable:
    forms, offsets = unpack(packed), offsets_of(packed)
    words, terms = analyzer.normalise(forms)
    ascii_only = not len(packed) or packed.max() < 0x80
    roles = character_roles(ascii_only, analyzer.tokenized)
    flags = _flags(packed, offsets, character_cases(ascii_only), roles)
    listed_terms = StringList.of(pack(terms))
    flags[listed_terms.data[listed_terms.spans[:, 0]] == ord(STOP)] |= IS_STOP
    in_capitals = np.flatnonzero(flags & CASE == UPPER).tolist()
    extras = [(form, IN_CAPITALS, capitals_term(words[form], terms[form])) for form in in_capitals]
    if not analyzer.tokenized:
        names = np.append(np.flatnonzero(flags & CASE == MIXED), _holding(offsets, packed == ord(" ")))
        extras += _part_extras(analyzer, forms, names, _name_parts)
        is_digit, is_letter = packed - ord("0") < 10, packed >= ord("A")
        codes = _holding(offsets, is_digit[1:] & is_letter[:-1] | is_digit[:-1] & is_letter[1:])
        extras += sorted({*_part_extras(analyzer, forms, codes, _code_parts)} - {*extras})
    if analyzer.stemmer_reads_accents:
        folded = fold_all(words)
        accented = [
            form for form, word in enumerate(words) if word != folded[form] and terms[form][0] != STOP
        ]
        unaccented = analyzer.unaccented_terms([folded[form] for form in accented])
        extras += [(form, UNACCENTED, term) for form, term in zip(accented, unaccented, strict=True)]
    extras = [extra for extra in extras if extra[2] != terms[extra[0]]]
    extras.sort(key=lambda extra: (-extra[1], extra[0]))  # the order decides the numbers of new terms
    owners, kinds = (np.array([extra[column] for extra in extras], np.int64) for column in range(2))
    flags[owners] |= HAS_EXTRAS
    return FormTable(
        StringList.of(pack(words)), listed_terms, flags, inflections(words), owners, kinds,
        StringList.of(pack([term for _, _, term in extras])),
    )  # fmt: skip


class KnownForms:
    """A cache of describe_forms() across the batches of a build. Threads may share one.

    Describing holds the GIL, and looking up does not. Common forms come early, so nothing is ever evicted.
    """

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer, self._lock = analyzer, threading.Lock()
        self._forms, self._table = StringTable.of(pack([])), describe_forms(analyzer, pack([]))

    def describe(self, packed: Bytes) -> FormTable:
        """Return what describe_forms() would for these distinct forms."""
        forms = StringList.of(packed)
        is_plain = np.ones(len(forms.spans), np.bool_)
        is_plain[_holding(forms.spans[:, 0], (packed >= 0x80) | (packed == ord(".")))] = False
        with self._lock:
            rows, table, listed = self._forms.find(packed), self._table, [self._forms.packed]
            is_new = rows < 0
            # On their own, plain ASCII forms skip normalising and folding.
            for new in (np.flatnonzero(is_new & is_plain), np.flatnonzero(is_new & ~is_plain)):
                if len(new):
                    rows[new] = len(table.flags) + np.arange(len(new))
                    listed.append(forms.take(new).packed())
                    table += describe_forms(self.analyzer, listed[-1])
            if is_new.any() and sum(map(len, listed)) <= _MOST_KNOWN_BYTES:
                self._forms, self._table = StringTable.of(np.concatenate(listed)), table
        return table.take(rows)
