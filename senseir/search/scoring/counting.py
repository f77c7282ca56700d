"""Counting phrases, wildcards and exact forms in each document, so that they can be scored as terms are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Longs, UInt16s, UInts
from senseir.compiled import kernel, signed, unsigned
from senseir.search.scoring.matching import holding_forms
from senseir.search.scoring.phrases import code_ranges, find_in_segment, in_ranges
from senseir.search.scoring.similarity import count_and_sense_weight
from senseir.search.scoring.slots import EVERY_DOCUMENT, Phrase, Slot, accepted_forms, compound_terms
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, TABLE_SIZE, postings_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import (
    COMMON_FORMS,
    FIELD,
    MAX_PASSAGE_TOKENS,
    passage_cell,
    passage_tokens,
    read_forms,
    tokens_of,
)
from senseir.text.analyzer import Analyzer
from senseir.text.forms import IS_STOP

_WILDCARDS_AT_ONCE = 32
_STRIDE = 64  # codes. A loop of fixed length becomes vector instructions, with no slow remainder
_ONES = np.ones(TABLE_SIZE, np.float32)


class Counts(NamedTuple):
    """The documents of one segment that have a phrase, in rising order, and how often each has it."""

    documents: UInt16s
    counts: UInts


@kernel
def _count_groups(
    table: Longs, documents: Longs, fields: Bools, form_groups: Bytes, group_count: int
) -> tuple[UInt16s, UInts, Longs]:
    """Return each group's documents, its counts, and their number. Group 0 holds all the other forms."""
    tokens, forms = tokens_of(table, 0), np.empty(MAX_PASSAGE_TOKENS, np.int32)
    shape = (group_count, len(documents) + 1)
    found, counts = np.empty(shape, np.uint16), np.empty(shape, np.uint32)
    totals, sizes = np.zeros(group_count, np.uint32), np.zeros(group_count, np.int64)
    for document in documents:
        for passage in range(tokens.first_passages[document], tokens.first_passages[document + 1]):
            if fields[passage_cell(tokens, passage, FIELD)]:
                for token in range(unsigned(read_forms(tokens, passage, forms))):
                    totals[form_groups[np.uint32(forms[token])]] += 1
        for group in range(unsigned(1), unsigned(group_count)):
            place = unsigned(sizes[group])
            found[group, place], counts[group, place] = document, totals[group]
            sizes[group] += totals[group] > 0
            totals[group] = 0
    return found, counts, sizes


@kernel
def _add_postings(table: Longs, terms: Longs, among: Bools) -> tuple[UInt16s, UInts]:
    """Sum the counts of several terms in each marked document."""
    postings, sums = postings_of(table, 0), np.zeros(len(among), np.uint32)
    for term in terms:
        entry = ENTRY_SIZE * term + FIRST_POSTING
        for posting in range(signed(postings.entries[entry]), signed(postings.entries[entry + ENTRY_SIZE])):
            sums[postings.documents[posting]] += signed(count_and_sense_weight(postings, posting, _ONES)[0])
    documents, size = np.empty(len(among), np.uint16), 0
    for document in range(len(among)):
        documents[size], sums[size], is_held = document, sums[document], sums[document] > 0
        size += is_held & among[document]
    return documents[:size].copy(), sums[:size].copy()


@kernel
def _count_codes(
    table: Longs, documents: Longs, fields: Bools, is_wanted: Bools, ranges: UInt16s
) -> tuple[UInt16s, UInts]:
    """Count one set of forms in each document.

    Every code in the first range is wanted. A passage with a code in the other two is decoded to find out.
    """
    tokens, forms = tokens_of(table, 0), np.empty(MAX_PASSAGE_TOKENS, np.int32)
    found, counts = np.empty(len(documents) + 1, np.uint16), np.empty(len(documents) + 1, np.uint32)
    size, low, width, doubtful = 0, ranges[0], ranges[1], (ranges[2], ranges[3], ranges[4], ranges[5])
    for document in documents:
        total = 0
        for passage in range(tokens.first_passages[document], tokens.first_passages[document + 1]):
            first, end = passage_tokens(tokens, passage)
            if not fields[passage_cell(tokens, passage, FIELD)]:
                continue
            sure, doubts = np.uint16(0), end + _STRIDE > len(tokens.codes)
            for start in range(first, first if doubts else end, _STRIDE):
                left = np.uint16(end - start)
                for step in range(unsigned(_STRIDE)):
                    code, is_inside = tokens.codes[unsigned(start) + step], np.uint16(step) < left
                    sure = np.uint16(sure + (is_inside & (np.uint16(code - low) < width)))
                    doubts |= bool(is_inside) & in_ranges(code, doubtful)
            for token in range(read_forms(tokens, passage, forms) if doubts else 0):
                total += is_wanted[forms[token]]
            total += 0 if doubts else signed(sure)
        found[size], counts[size] = document, total
        size += total > 0
    return found[:size], counts[:size]


def _count_word(segment: Segment, analyzer: Analyzer, phrase: Phrase, among: Bools) -> Counts:
    """Count a phrase of one word without listing its matches, of which a stop word has millions."""
    forms = accepted_forms(segment.forms, analyzer, phrase.slots[0])
    is_wanted = np.zeros(segment.forms.size, np.bool_)
    is_wanted[forms] = True
    # The run of consecutive forms around the commonest one can be counted from the codes alone.
    runs = forms - np.arange(len(forms))
    commonest = runs[segment.forms.counts[forms].argmax()] if len(forms) else 0
    is_sure = (runs == commonest) & (forms < COMMON_FORMS)
    ranges = np.append(code_ranges(forms[is_sure])[:2], code_ranges(forms[~is_sure]))
    documents = np.flatnonzero(holding_forms(segment, forms, phrase.field, among))
    return Counts(
        *_count_codes(segment.token_table, documents, segment.field_cells(phrase.field), is_wanted, ranges)
    )


def _is_one_word(phrase: Phrase) -> bool:
    if len(phrase.slots) != 1 or phrase.after or phrase.is_flag or phrase.is_whole_title:
        return False
    return phrase.slots[0].clusters is None and phrase.slots[0].before is None


def _count_wildcards(
    segment: Segment, analyzer: Analyzer, phrases: list[Phrase], among: Bools
) -> dict[Phrase, Counts]:
    """Count wildcards, leaving out stop words. Those with one field and no common form share a pass."""
    is_word, waiting, counted = segment.tokens.form_flags & IS_STOP == 0, [], {}
    for phrase in phrases:
        forms = accepted_forms(segment.forms, analyzer, phrase.slots[0])
        waiting.append((phrase, forms[is_word[forms]]))
    while waiting:
        field, groups, marks = waiting[0][0].field, np.zeros(len(is_word), np.uint8), np.zeros_like(among)
        chosen: list[Phrase] = []
        for phrase, forms in waiting:
            if phrase.field == field and len(chosen) < _WILDCARDS_AT_ONCE and not groups[forms].any():
                chosen.append(phrase)
                groups[forms] = len(chosen)
                marks |= holding_forms(segment, forms, field, among)
        documents, counts, sizes = _count_groups(
            segment.token_table, np.flatnonzero(marks), segment.field_cells(field), groups, len(chosen) + 1
        )
        for group, phrase in enumerate(chosen, start=1):
            counted[phrase] = Counts(documents[group, : sizes[group]], counts[group, : sizes[group]])
        waiting = [pair for pair in waiting if pair[0] not in counted]
    return counted


def _count(segment: Segment, analyzer: Analyzer, phrase: Phrase, among: Bools) -> Counts:
    if phrase == EVERY_DOCUMENT:
        return Counts(np.flatnonzero(among).astype(np.uint16), np.ones(np.count_nonzero(among), np.uint32))
    if _is_one_word(phrase):
        if (part := phrase.slots[0].within) and phrase == Phrase((Slot(within=part),)):
            return Counts(*_add_postings(segment.table, compound_terms(segment.forms, analyzer, part), among))
        return _count_word(segment, analyzer, phrase, among)
    documents = find_in_segment(segment, analyzer, phrase, among).documents.astype(np.uint16)
    firsts = np.flatnonzero(np.append(True, documents[1:] != documents[:-1])[: len(documents)])
    return Counts(documents[firsts], np.diff(firsts, append=len(documents)).astype(np.uint32))


def count_phrases(
    segment: Segment, analyzer: Analyzer, phrases: Sequence[Phrase], among: Bools
) -> dict[Phrase, Counts]:
    """Count each phrase in the marked documents of a segment."""
    distinct = list(dict.fromkeys(phrases))
    wildcards = [phrase for phrase in distinct if _is_one_word(phrase) and phrase.slots[0].pattern]
    counted = _count_wildcards(segment, analyzer, wildcards, among)
    return {phrase: counted.get(phrase) or _count(segment, analyzer, phrase, among) for phrase in distinct}
