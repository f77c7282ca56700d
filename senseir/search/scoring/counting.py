"""Counting phrases, prefixes and exact forms in each document, so that they can be scored as terms are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Longs, UInt16s, UInts
from senseir.compiled import kernel, signed, unsigned
from senseir.search.scoring.matching import holding_forms
from senseir.search.scoring.phrases import find_in_segment
from senseir.search.scoring.similarity import count_and_sense_weight
from senseir.search.scoring.slots import Phrase, Slot, accepted_forms, compound_terms
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, TABLE_SIZE, postings_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD, MAX_PASSAGE_TOKENS, passage_cell, read_forms, tokens_of
from senseir.text.analyzer import Analyzer
from senseir.text.forms import IS_STOP

_PREFIXES_AT_ONCE = 32
_ONES = np.ones(TABLE_SIZE, np.float32)


class Counts(NamedTuple):
    """The documents of one segment that have something, rising, and how often each has it."""

    documents: UInt16s
    counts: UInts


@kernel
def _count_groups(
    table: Longs, documents: Longs, fields: Bools, form_groups: Bytes, group_count: int
) -> tuple[UInt16s, UInts, Longs]:
    """Return each group's documents, its counts, and their number. Group 0 holds all the other forms."""
    tokens, forms = tokens_of(table, 0), np.empty(MAX_PASSAGE_TOKENS, np.int32)
    shape, totals = (group_count, len(documents) + 1), np.zeros(group_count, np.uint32)
    holders, counts, sizes = (
        np.empty(shape, np.uint16),
        np.empty(shape, np.uint32),
        np.zeros(group_count, np.int64),
    )
    for document in documents:
        for passage in range(tokens.first_passages[document], tokens.first_passages[document + 1]):
            if fields[passage_cell(tokens, passage, FIELD)]:
                for token in range(unsigned(read_forms(tokens, passage, forms))):
                    totals[form_groups[np.uint32(forms[token])]] += 1
        for group in range(unsigned(1), unsigned(group_count)):
            holders[group, unsigned(sizes[group])], counts[group, unsigned(sizes[group])] = (
                document,
                totals[group],
            )
            sizes[group] += totals[group] > 0
            totals[group] = 0
    return holders, counts, sizes


@kernel
def _add_postings(table: Longs, terms: Longs, among: Bools) -> tuple[UInt16s, UInts]:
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


def _is_prefix(phrase: Phrase) -> bool:
    slot = phrase.slots[0] if len(phrase.slots) == 1 and not phrase.after else None
    return slot is not None and slot.prefix is not None and slot.clusters is None and slot.before is None


def _count_prefixes(
    segment: Segment, analyzer: Analyzer, phrases: list[Phrase], among: Bools
) -> dict[Phrase, Counts]:
    """Prefixes that share a field and no form are counted in one pass. A prefix alone finds no stop word."""
    is_word, waiting, counted = segment.tokens.form_flags & IS_STOP == 0, [], {}
    for phrase in phrases:
        forms = accepted_forms(segment.forms, analyzer, phrase.slots[0])
        waiting.append((phrase, forms[is_word[forms]]))
    while waiting:
        field, groups, marks = waiting[0][0].field, np.zeros(len(is_word), np.uint8), np.zeros_like(among)
        chosen: list[Phrase] = []
        for phrase, forms in waiting:
            if phrase.field == field and len(chosen) < _PREFIXES_AT_ONCE and not groups[forms].any():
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


def count_phrases(
    segment: Segment, analyzer: Analyzer, phrases: Sequence[Phrase], among: Bools
) -> dict[Phrase, Counts]:
    """Count each phrase in the marked documents of a segment."""
    distinct = list(dict.fromkeys(phrases))
    counted = _count_prefixes(segment, analyzer, list(filter(_is_prefix, distinct)), among)
    for phrase in distinct:
        if (part := phrase.slots[0].within if phrase.slots else None) and phrase == Phrase(
            (Slot(within=part),)
        ):
            terms = compound_terms(segment.forms, analyzer, part)
            counted[phrase] = Counts(*_add_postings(segment.table, terms, among))
        elif phrase not in counted:
            documents = find_in_segment(segment, analyzer, phrase, among).documents.astype(np.uint16)
            firsts = np.flatnonzero(np.append(True, documents[1:] != documents[:-1])[: len(documents)])
            counted[phrase] = Counts(
                documents[firsts], np.diff(firsts, append=len(documents)).astype(np.uint32)
            )
    return counted
