"""Numbering a retrained model's senses so that a number, and so a pin, never passes to another meaning."""

from dataclasses import replace

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import StorageError
from senseir.indexing.resources import Resources
from senseir.indexing.segments.staging import Staged
from senseir.indexing.segments.writing import StagedBatches
from senseir.indexing.topic_numbers import number_topics
from senseir.senses.induction.succession import find_overlap, is_unrecognised, predecessors
from senseir.senses.labelled.names import name_arrays
from senseir.senses.model import SenseModel
from senseir.storage.sense_edits import HIGHEST_NUMBER, read_highest_numbers, term_key
from senseir.storage.snapshot import Snapshot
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


def _numbered(model: SenseModel, inherited: Longs, used: dict[str, int]) -> SenseModel:
    """Give each cluster its `inherited` sense number or, where that is 0, one that its word has never had."""
    own, numbers = _senses_by_cluster(model), inherited.copy()
    for word in model.labelled.discriminators:  # labelled senses are numbered by their labels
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


def renumber(
    model: SenseModel | None, earlier: Snapshot, staged: list[Staged], resources: Resources
) -> tuple[SenseModel | None, Bools, dict[str, int]]:
    """Return the renumbered model, a mask of its clusters with new meanings, and the retired numbers.

    A new sense inherits the number of the old sense that covers the same uses, ignoring edits. The retired
    numbers are, by word, the highest ever used, where the new model does not show that.
    """
    old, used = earlier.model, read_highest_numbers(earlier)
    for key, number in _highest_numbers(old.plain if old else None).items():
        used[key] = max(used.get(key, 0), number)
    is_novel = np.zeros(len(model.cluster_senses) if model else 0, np.bool_)
    if model and old and len(old.plain.cluster_senses) and len(is_novel):
        vocabulary = StringTable.of(pack(model.vocabulary.terms))
        old_ids = old.lookup.find(vocabulary.packed)
        overlap = find_overlap(old.plain, model, old_ids, StagedBatches(staged, vocabulary, resources))
        senses, old_senses = np.unique(_senses_by_cluster(old.plain), return_inverse=True)
        groups = np.unique(_senses_by_cluster(model), return_inverse=True)[1]
        found = predecessors(overlap, old_senses, old.plain.cluster_sizes, groups)
        is_novel = (found < 0) & is_unrecognised(overlap, groups)
        model = _numbered(model, np.where(found >= 0, senses[found] & HIGHEST_NUMBER, 0), used)
        model = number_topics(model, old.plain, old_ids, overlap)
    elif model and used:
        model = _numbered(model, np.zeros(len(is_novel), np.int64), used)
    shown = _highest_numbers(model)
    retired = {key: number for key, number in sorted(used.items()) if number > shown.get(key, 0)}
    return model, is_novel, retired
