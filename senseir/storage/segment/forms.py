"""Finding a segment's written forms by their term, their word or a wildcard pattern."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from senseir.arrays import Arrays, Bools, Bytes, Ints, Longs, UInts
from senseir.compiled import kernel, signed, unsigned
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.blocks import Blocks, compress_blocks
from senseir.storage.segment.postings import seek
from senseir.storage.segment.tokens import COMMON_FORMS, Tokens
from senseir.text.folding import fold, spelling
from senseir.text.forms import IS_STOP, UNACCENTED
from senseir.text.strings import StringTable, as_array, offsets_of, pack, strings_at
from senseir.text.wildcards import WildcardFinder

EXTRA_FORM, EXTRA_KIND, EXTRA_TERM = range(3)


def store_form_counts(counts: Ints) -> Arrays:
    # The first byte is there because a block may not be empty. Transposed, the counts compress better.
    return compress_blocks("form_counts", [b"c" + counts.view(np.uint8).reshape(-1, 4).T.tobytes()])


@kernel
def _holding(packed: Bytes, offsets: UInts, is_word: Bools, part: Bytes, shortest_rest: int) -> Longs:
    """Return the terms that equal `part`, or that contain it with `shortest_rest` letters on one side."""
    found, count, term, size = np.empty(len(is_word), np.int64), 0, 0, len(part) - 1
    first, last = part[0], part[max(size - 1, 0)]
    for at in range(unsigned(max(len(packed) - size, 0) if size else 0)):
        if (packed[at] != first) | (packed[at + unsigned(size - 1)] != last):
            continue
        while offsets[term + 1] <= at:
            term += 1
        before = after = differences = 0
        for place in range(signed(offsets[term]), signed(offsets[term + 1]) - 1):
            step, is_letter = place - signed(at), packed[place] & 0xC0 != 0x80
            before += is_letter and step < 0
            after += is_letter and step >= size
            differences += 0 <= step < size and packed[place] != part[step]
        fits = signed(at) + size < offsets[term + 1] and not 0 < max(before, after) < shortest_rest
        if fits and not differences and is_word[term] and not (count and found[count - 1] == term):
            found[count], count = term, count + 1
    return found[:count].copy()


@kernel
def _with_term(terms: UInts, term: int) -> Longs:
    """The common forms are in the order of their terms, and so are the rare forms that follow them."""
    found, cut = [signed(0)][:0], min(COMMON_FORMS, len(terms))
    for start, end in ((signed(0), signed(cut)), (signed(cut), signed(len(terms)))):
        found.extend(range(seek(terms, start, end, term), seek(terms, start, end, term + 1)))
    return np.array(found)


class Forms:
    """Each look-up returns the rising numbers of forms."""

    def __init__(self, file: ArrayFile, tokens: Tokens, terms: StringTable) -> None:
        self._tokens, self._terms = tokens, terms
        self.of_stop_words: dict[str, Longs] = {}  # a cache, which phrases fill
        self._extras = file["extras"].reshape(3, -1)
        if self._extras.dtype != np.uint32 or self._extras[EXTRA_FORM].max(initial=0) >= max(self.size, 1):
            raise ValueError("its forms are inconsistent")
        if not np.array_equal(offsets_of(tokens.forms), tokens.form_offsets):
            raise ValueError("its forms do not end where their offsets say")
        planes = as_array(Blocks(file, "form_counts")[0])[1:].reshape(4, self.size)
        self.counts: Ints = planes.T.copy().view(np.int32).reshape(-1)  # deleted documents included

    @property
    def size(self) -> int:
        return len(self._tokens.form_terms)

    def strings(self, forms: Longs | Ints) -> list[str]:
        """Return some forms as they are written."""
        return strings_at(self._tokens.forms, self._tokens.form_offsets, forms)

    def of_term(self, term: str) -> Longs:
        """The forms whose own term this is."""
        return _with_term(self._tokens.form_terms, int(self._terms.find(pack([term]))[0]))

    def of_terms(self, numbers: Longs) -> Longs:
        """The same for many terms, by the segment's numbers for them."""
        return np.flatnonzero(np.bincount(numbers, minlength=self._terms.size)[self._tokens.form_terms])

    @cached_property
    def terms_holding(self) -> Callable[[str, int], Longs]:
        """A cached function of `part` and `shortest_rest` that finds the compounds among the terms."""
        is_word = np.zeros(self._terms.size, np.bool_)
        is_word[self._tokens.form_terms[self._tokens.form_flags & IS_STOP == 0]] = True
        packed, offsets, _ = self._terms
        return lru_cache(1_024)(lambda part, rest: _holding(packed, offsets, is_word, pack([part]), rest))

    def accented(self, term: str) -> Longs:
        """The forms that have this term only when they are typed without their accents."""
        rows = self._unaccented
        return np.compress(rows[EXTRA_TERM] == self._terms.find(pack([term]))[0], rows[EXTRA_FORM])

    @cached_property
    def _unaccented(self) -> Longs:
        return self._extras[:, self._extras[EXTRA_KIND] == UNACCENTED].astype(np.int64)

    @cached_property
    def _unusual(self) -> tuple[Longs, str]:
        """The few forms that are not plain ASCII: their numbers, and their spellings, each ended by a NUL."""
        packed = self._tokens.forms
        found = np.flatnonzero((packed > 0x7F) | (packed == ord("."))).astype(np.uint32)
        numbers = np.unique(self._tokens.form_offsets.searchsorted(found, "right") - 1)
        return numbers, spelling("\0".join([*self.strings(numbers), ""]))

    @cached_property
    def _finders(self) -> tuple[WildcardFinder, WildcardFinder]:
        folded = as_array(fold(self._unusual[1]).encode())
        written = WildcardFinder(self._tokens.forms, self._tokens.form_offsets)
        return written, WildcardFinder(folded, offsets_of(folded))

    def matching(self, folded_pattern: str) -> Longs:
        """The forms that match a pattern with * and ?, in any case and with any accents."""
        (written, folded), found = self._finders, np.zeros(self.size, np.bool_)
        found[written.find(folded_pattern)] = found[self._unusual[0][folded.find(folded_pattern)]] = True
        return np.flatnonzero(found)

    def spellings(self) -> tuple[Bytes, Ints]:
        """Return the forms in lower case, with their counts. A spelling may repeat, or count for nothing."""
        unusual, spellings = self._unusual
        counts = np.concatenate([self.counts, self.counts[unusual]])
        counts[unusual] = 0
        return as_array(self._tokens.forms.tobytes().lower() + spellings.encode()), counts
