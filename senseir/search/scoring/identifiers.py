"""The parts of a segment's identifiers, so that the phrase "item count" finds "getItemCount".

An identifier is a form in mixed case. The postings list its parts, but in no order and without stop words.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Hashes, Longs, UInts
from senseir.limits import MAX_PROXIMITY_WORDS
from senseir.search.scoring.slots import Phrase, Slot
from senseir.storage.segment.reader import Segment
from senseir.text.analyzer import Analyzer
from senseir.text.forms import CASE, IS_STOP, MIXED, split_identifier
from senseir.text.terms import STOP


class Parts(NamedTuple):
    """The parts of some identifiers, sorted by form and then in reading order."""

    forms: UInts  # the identifier's
    slot_sets: Hashes  # a bit for each slot that accepts the part
    most: int  # in one identifier

    def forms_of(self, place: int) -> UInts:
        """Return the identifiers in which a slot accepts some part."""
        return self.forms[self.slot_sets & np.uint64(1 << place) > 0] if len(self.forms) else self.forms


NO_PARTS = Parts(np.zeros(0, np.uint32), np.zeros(0, np.uint64), 1)


def _split(segment: Segment, analyzer: Analyzer) -> tuple[Longs, Longs, dict[str, int], int]:
    """Return each part's form and the number of its term, the numbering, and the most parts in one form."""
    forms = np.flatnonzero(segment.tokens.form_flags & (CASE | IS_STOP) == MIXED)
    split = [parts if len(parts) > 1 else [] for parts in map(split_identifier, segment.forms.strings(forms))]
    distinct, numbers = list({part for parts in split for part in parts}), dict[str, int]()
    terms = [numbers.setdefault(term, len(numbers)) for term in analyzer.normalise(distinct)[1]]
    by_part = dict(zip(distinct, terms, strict=True))
    listed = np.array([by_part[part] for parts in split for part in parts], np.int64)
    sizes = np.array([*map(len, split)], np.int64)
    return forms.repeat(sizes), listed, numbers, int(sizes.max(initial=1))


def _is_plain(slot: Slot) -> bool:
    """Say whether a slot may match a part of an identifier. Wildcards, exact forms and pins may not."""
    return bool(slot.terms) and slot.clusters is None


def accepted_parts(segment: Segment, analyzer: Analyzer, phrase: Phrase) -> Parts:
    """Return the parts of the identifiers in which some slot of a phrase accepts a part."""
    if analyzer.tokenized or phrase.is_whole_title or not 1 < len(phrase.slots) <= MAX_PROXIMITY_WORDS:
        return NO_PARTS
    terms = [
        (term, place) for place, slot in enumerate(phrase.slots) if _is_plain(slot) for term in slot.terms
    ]
    # A part of one letter has no postings, so a phrase with no longer word could give its matches no score.
    if not terms or {len(term) for term, _ in terms if term[0] != STOP} == {1}:
        return NO_PARTS
    forms, part_terms, numbers, most = segment.remember(_split, analyzer)
    term_sets = np.zeros(len(numbers), np.uint64)
    for term, place in terms:
        if term in numbers:
            term_sets[numbers[term]] |= np.uint64(1 << place)
    is_wanted = np.zeros(segment.forms.size, np.bool_)
    is_wanted[forms[term_sets[part_terms] > 0]] = True
    if not len(kept := is_wanted[forms].nonzero()[0]):
        return NO_PARTS
    return Parts(forms[kept].astype(np.uint32), term_sets[part_terms[kept]], most)
