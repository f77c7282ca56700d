"""Numbering a retrained model's senses so that a number, and so a pin, never passes to another meaning."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from senseir.arrays import Longs
from senseir.errors import StorageError
from senseir.indexing.correction.carrying import CarriedWord
from senseir.indexing.resources import Resources
from senseir.indexing.segments.staging import Staged
from senseir.indexing.segments.writing import StagedBatches
from senseir.senses.correction.history import EditedSenses
from senseir.senses.induction.succession import find_overlap, predecessors
from senseir.senses.labelled.names import name_arrays
from senseir.senses.model import SenseModel
from senseir.storage.sense_edits import (
    HIGHEST_NUMBER,
    HIGHEST_NUMBERS,
    EditedWord,
    edit_notes,
    read_edits,
    read_highest_numbers,
    term_key,
)
from senseir.storage.snapshot import Snapshot
from senseir.storage.stored_model import StoredModel
from senseir.text.strings import StringTable, pack

_BITS = HIGHEST_NUMBER.bit_length()


def _senses_by_cluster(model: SenseModel) -> Longs:
    """Return word id * 2**16 + sense number for each cluster."""
    counts = np.diff(model.cluster_starts)
    return (np.repeat(np.arange(len(counts)) << _BITS, counts) | model.cluster_senses).astype(np.int64)


def _highest_numbers(model: SenseModel | None) -> dict[str, int]:
    if model is None:
        return {}
    terms = model.vocabulary.terms
    return {
        term_key(terms[sense >> _BITS]): sense & HIGHEST_NUMBER
        for sense in np.unique(_senses_by_cluster(model)).tolist()
    }


def _inherited_numbers(
    model: SenseModel, old: StoredModel, edits: dict[str, EditedWord], batches: StagedBatches
) -> Longs:
    """Return the old number that each cluster keeps, or 0, judged by how both models tag the same text."""
    shown, edited = _senses_by_cluster(old.senses), []
    for word, own in zip(old.lookup.find(pack(edits)).tolist(), edits.values(), strict=True):
        rows = old.senses.clusters_of(word)
        shown[rows] = word << _BITS | EditedSenses(old.senses.cluster_senses[rows], {}, own.history).numbers
        edited += [word << _BITS | edit.sense for edit in own.history]
    senses, old_senses = np.unique(shown, return_inverse=True)
    is_edited, sizes = np.isin(senses, edited), old.senses.cluster_sizes.astype(np.float64)

    overlap = find_overlap(old.senses, model, old.lookup.find(batches.vocabulary.packed), batches)
    groups = np.unique(_senses_by_cluster(model), return_inverse=True)[1]
    found = predecessors(overlap, old_senses, sizes, groups, is_edited)
    # A sense that a user has named or merged keeps its extent, however the new clusters were grouped.
    alone = predecessors(overlap, old_senses, sizes, np.arange(len(groups)), is_edited)
    found = np.where((alone >= 0) & is_edited[alone], alone, found)
    return np.where(found >= 0, senses[found] & HIGHEST_NUMBER, 0)


def _numbered(model: SenseModel, inherited: Longs, used: dict[str, int]) -> SenseModel:
    """Give the other senses numbers that their words have never had."""
    own, numbers = _senses_by_cluster(model), inherited.copy()
    for word in model.labelled.discriminators:  # their labels number them, in the same way every time
        numbers[model.clusters_of(word)] = model.cluster_senses[model.clusters_of(word)]
    fresh, places = np.unique(own[numbers == 0], return_inverse=True)
    words, terms = fresh >> _BITS, model.vocabulary.terms
    highest = np.array([used.get(term_key(terms[word]), 0) for word in words.tolist()], np.int64)
    numbers[numbers == 0] = (highest + 1 + np.arange(len(fresh)) - words.searchsorted(words))[places]
    if numbers.max(initial=0) > HIGHEST_NUMBER:
        raise StorageError(
            f"Retraining has used all {HIGHEST_NUMBER:,} sense numbers of a word. Build a new index."
        )
    names = model.names.all()
    for word, by_number in names.items():
        rows = model.clusters_of(word)
        pairs = zip(model.cluster_senses[rows].tolist(), numbers[rows].tolist(), strict=True)
        names[word] = {new: by_number[old] for old, new in reversed(list(pairs)) if old in by_number}
    tables = model.tables | name_arrays(names) if names else model.tables
    return replace(model, cluster_senses=numbers.astype(np.uint16), tables=tables)


def _named_senses(model: SenseModel, word: int, edited: EditedWord) -> dict[int, str]:
    """Return the names that edits give to the senses that a word has."""
    own = [
        *model.cluster_senses[model.clusters_of(word)],
        *(added.sense for added in edited.corrections.added),
    ]
    senses = EditedSenses(np.array(own, np.int64), {}, edited.history)
    return {number: name for number in set(senses.numbers.tolist()) if (name := senses.name(number))}


def _lost_names(
    old: StoredModel, edits: dict[str, EditedWord], kept: dict[str, dict[int, str]]
) -> Iterator[str]:
    for word, (term, own) in zip(old.lookup.find(pack(edits)).tolist(), edits.items(), strict=True):
        for number, name in sorted(_named_senses(old.plain, word, own).items()):
            if number not in kept.get(term, {}):
                sense = f"{old.plain.vocabulary.words[word]}#{number}"
                yield f"The sense {sense}, named {name!r}, has no uses left, so its name matches nothing."


def renumber(
    model: SenseModel | None, earlier: Snapshot, staged: list[Staged], resources: Resources, notes: list[str]
) -> tuple[SenseModel | None, dict[str, Any]]:
    """Return the model with its final numbers, and the JSON files that the index must keep, by purpose."""
    old, edits, used = earlier.model, read_edits(earlier), read_highest_numbers(earlier)
    for key, number in _highest_numbers(old.senses if old else None).items():
        used[key] = max(used.get(key, 0), number)
    if not used:
        return model, {}
    vocabulary = StringTable.of(pack(model.vocabulary.terms if model else []))
    carried, names = {}, {}
    if model:
        inherited = np.zeros(len(model.cluster_senses), np.int64)
        if old and len(old.senses.cluster_senses) and len(inherited):
            inherited = _inherited_numbers(model, old, edits, StagedBatches(staged, vocabulary, resources))
        words = {t: w for t, w in zip(edits, vocabulary.find(pack(edits)).tolist(), strict=True) if w >= 0}
        for term, word in words.items():
            own, rows = CarriedWord(earlier, model, vocabulary, term, edits[term]), model.clusters_of(word)
            inherited[rows] = own.inherited_numbers(inherited[rows])
            carried[term] = own.edited()
        model = _numbered(model, inherited, used)
        names = {term: _named_senses(model, word, carried[term]) for term, word in words.items()}
    notes += _lost_names(old, edits, names) if old else []
    shown = _highest_numbers(model)
    retired = {key: number for key, number in sorted(used.items()) if number > shown.get(key, 0)}
    return model, {HIGHEST_NUMBERS: retired, **edit_notes(carried, vocabulary)}
