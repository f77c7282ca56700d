"""Numbering a retrained model's senses so that a number, and so a pin, never passes to another meaning."""

from dataclasses import replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from senseir.arrays import Longs
from senseir.errors import StorageError
from senseir.indexing.resources import Resources
from senseir.indexing.segments.staging import Staged
from senseir.indexing.segments.writing import StagedBatches
from senseir.senses.induction.succession import find_overlap, predecessors
from senseir.senses.labelled.names import name_arrays
from senseir.senses.model import SenseModel
from senseir.storage.sense_edits import EDITS, WordEdits, edits_json, read_edits
from senseir.storage.snapshot import Snapshot
from senseir.storage.stored_model import StoredModel
from senseir.text.strings import StringTable, pack

_USED = "sense_numbers"  # a note: the highest number that a term has had, where its model no longer shows it
_BITS = 16
_HIGHEST = 2**_BITS - 1


def _key(term: str) -> str:
    """The note outlives a term's documents, so it must not spell out a word that was purged."""
    return xxh3_64_hexdigest(term.encode())


def _senses_by_cluster(model: SenseModel) -> Longs:
    """Return word id * 2**16 + sense number for each cluster."""
    counts = np.diff(model.cluster_starts)
    return (np.repeat(np.arange(len(counts)) << _BITS, counts) | model.cluster_senses).astype(np.int64)


def _highest_numbers(model: SenseModel | None) -> dict[str, int]:
    if model is None:
        return {}
    terms = model.vocabulary.terms
    return {
        _key(terms[sense >> _BITS]): sense & _HIGHEST
        for sense in np.unique(_senses_by_cluster(model)).tolist()
    }


def _inherited_numbers(
    model: SenseModel,
    old: StoredModel,
    edits: dict[str, WordEdits],
    staged: list[Staged],
    resources: Resources,
) -> Longs:
    """Return the old number that each cluster keeps, or 0."""
    shown, edited = _senses_by_cluster(old.senses), []
    for word, own in zip(old.lookup.find(pack(edits)).tolist(), edits.values(), strict=True):
        if word >= 0:
            rows = old.senses.clusters_of(word)
            shown[rows] = [
                word << _BITS | own.merged.get(n, n) for n in old.senses.cluster_senses[rows].tolist()
            ]
            edited += [word << _BITS | number for number in (*own.names, *own.merged.values())]
    senses, old_senses = np.unique(shown, return_inverse=True)
    is_edited, sizes = np.isin(senses, edited), old.senses.cluster_sizes.astype(np.float64)

    terms = pack(model.vocabulary.terms)
    batches = StagedBatches(staged, StringTable.of(terms), resources)
    overlap = find_overlap(old.senses, model, old.lookup.find(terms), batches)
    groups = np.unique(_senses_by_cluster(model), return_inverse=True)[1]
    found = predecessors(overlap, old_senses, sizes, groups, is_edited)
    # A sense that a user has named or merged keeps its extent, however the new clusters were grouped.
    alone = predecessors(overlap, old_senses, sizes, np.arange(len(groups)), is_edited)
    found = np.where((alone >= 0) & is_edited[alone], alone, found)
    return np.where(found >= 0, senses[found] & _HIGHEST, 0)


def _numbered(model: SenseModel, inherited: Longs, used: dict[str, int]) -> SenseModel:
    """Give the other senses numbers that their words have never had."""
    own, numbers = _senses_by_cluster(model), inherited.copy()
    for word in model.labelled.discriminators:  # their labels number them, in the same way every time
        numbers[model.clusters_of(word)] = model.cluster_senses[model.clusters_of(word)]
    fresh, places = np.unique(own[numbers == 0], return_inverse=True)
    words, terms = fresh >> _BITS, model.vocabulary.terms
    highest = np.array([used.get(_key(terms[word]), 0) for word in words.tolist()], np.int64)
    numbers[numbers == 0] = (highest + 1 + np.arange(len(fresh)) - words.searchsorted(words))[places]
    if numbers.max(initial=0) > _HIGHEST:
        raise StorageError(
            f"Retraining has used all {_HIGHEST:,} sense numbers of a word. Build a new index."
        )
    names = model.names.all()
    for word, by_number in names.items():
        rows = model.clusters_of(word)
        pairs = zip(model.cluster_senses[rows].tolist(), numbers[rows].tolist(), strict=True)
        names[word] = {new: by_number[old] for old, new in reversed(list(pairs)) if old in by_number}
    tables = model.tables | name_arrays(names) if names else model.tables
    return replace(model, cluster_senses=numbers.astype(np.uint16), tables=tables)


def _surviving(
    edits: dict[str, WordEdits], model: SenseModel | None, notes: list[str]
) -> dict[str, WordEdits]:
    words = {term: word for word, term in enumerate(model.vocabulary.terms) if term in edits} if model else {}
    kept = {}
    for term, own in edits.items():
        alive = (
            set(model.cluster_senses[model.clusters_of(words[term])].tolist())
            if model and term in words
            else set()
        )
        merged = {number: target for number, target in own.merged.items() if target in alive}
        names = {number: name for number, name in own.names.items() if number in alive or number in merged}
        spelling = model.vocabulary.words[words[term]] if model and term in words else term
        notes += [
            f"The sense {spelling}#{number}, named {name!r}, is not among the new senses; its name is gone."
            for number, name in own.names.items()
            if name and number not in names
        ]
        if names or merged:
            kept[term] = WordEdits(names, merged)
    return kept


def renumber(
    model: SenseModel | None, earlier: Snapshot, staged: list[Staged], resources: Resources, notes: list[str]
) -> tuple[SenseModel | None, dict[str, Any]]:
    """Return the model with its final numbers, and the notes that the index must keep, by purpose."""
    old, edits = earlier.model, read_edits(earlier)
    used: dict[str, int] = earlier.note(_USED, {})
    for key, number in _highest_numbers(old.senses if old else None).items():
        used[key] = max(used.get(key, 0), number)
    if not used:
        return model, {}
    if model:
        inherited = np.zeros(len(model.cluster_senses), np.int64)
        if old and len(old.senses.cluster_senses) and len(inherited):
            inherited = _inherited_numbers(model, old, edits, staged, resources)
        model = _numbered(model, inherited, used)
    shown = _highest_numbers(model)
    retired = {key: number for key, number in sorted(used.items()) if number > shown.get(key, 0)}
    return model, {_USED: retired, EDITS: edits_json(_surviving(edits, model, notes))}
