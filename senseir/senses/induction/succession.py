"""Matching a retrained model's senses with the old model's, by how both tag the same text."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Ints, Longs
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, Batches, TokenBatch
from senseir.senses.model import SenseModel

_DOCUMENTS_PER_WORD = 300
_TOKENS_AT_ONCE = 200_000
_SCALE = 1_000  # cosines are summed as whole numbers, so that the order of the batches does not matter
_RECOGNISED = 0.55  # the least ratio of old to new cosine at which the old model knew a meaning
_PURITY = 2 / 3  # the least share of a new group's uses that had the old sense
_COVERAGE = 0.6  # the least share of the old sense that the new group holds


class Overlap(NamedTuple):
    """A row for each pair of an old and a new cluster that share uses. Clusters are rows of their models."""

    pairs: Longs  # (old + 1) * 2**32 + new, where old is -1 if the old model had no sense for the use
    uses: Longs
    old_fit: Longs  # the summed cosines of the contexts with the cluster
    new_fit: Longs


def _summed(parts: Iterable[Overlap]) -> Overlap:
    pairs, *columns = map(np.concatenate, zip(*parts, strict=True))
    distinct, places = np.unique(pairs, return_inverse=True)
    return Overlap(distinct, *(np.bincount(places, column).astype(np.int64) for column in columns))


def _clusters_and_fit(model: SenseModel, batch: TokenBatch, positions: Longs) -> tuple[Longs, Doubles]:
    clusters = model.tag(batch)[positions]
    rows = np.where(clusters == NO_CLUSTER, -1, model.cluster_starts[batch.words[positions]] + clusters)
    cosines = np.einsum("ud,ud->u", model.contexts(batch, positions), model.centroids[rows])
    return rows, (cosines * model.centroid_scales[rows]).clip(0) * (rows >= 0) * _SCALE


def _compare(old: SenseModel, new: SenseModel, old_ids: Ints, rates: Doubles, batch: TokenBatch) -> Overlap:
    documents = np.repeat(np.arange(len(batch.keys)), np.diff(batch.starts))
    draws = (batch.keys[documents] ^ batch.words.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    positions = np.flatnonzero(draws / 2.0**64 < rates[batch.words])
    old_batch = replace(batch, words=old_ids[batch.words])
    old_rows, old_fit = _clusters_and_fit(old, old_batch, positions)
    new_rows, new_fit = _clusters_and_fit(new, batch, positions)
    # A context of which the old model knows a word or two can fit it well by chance.
    is_content = (batch.words != UNKNOWN) & ~new.tables["is_stop"][batch.words]
    known, content = (
        np.bincount(documents, marks, len(batch.keys))[documents[positions]]
        for marks in (is_content & (old_batch.words != UNKNOWN), is_content)
    )
    old_fit *= np.minimum(2 * (known - 1) / np.maximum(content - 1, 1), 1).clip(0)
    columns = (old_rows + 1 << 32 | new_rows, np.ones(len(positions)), old_fit, new_fit)
    return Overlap(*(column[new_rows >= 0].astype(np.int64) for column in columns))


def _compare_in_parts(
    old: SenseModel, new: SenseModel, old_ids: Ints, rates: Doubles, batch: TokenBatch
) -> Overlap:
    return _summed(_compare(old, new, old_ids, rates, part) for part in batch.split(_TOKENS_AT_ONCE))


def find_overlap(old: SenseModel, new: SenseModel, old_ids: Ints, batches: Batches) -> Overlap:
    """Tag a sample of each word's uses with both models. old_ids has the old id of each new word id."""
    in_both = np.diff(new.cluster_starts).astype(np.bool_)
    in_both &= np.append(np.diff(old.cluster_starts), 0)[old_ids] > 0
    rates = in_both * _DOCUMENTS_PER_WORD / np.maximum(new.tables["document_frequencies"], 1)
    step = partial(_compare_in_parts, old, new, np.append(old_ids, np.int32(UNKNOWN)), np.append(rates, 0))
    total = Overlap(*np.zeros((4, 0), np.int64))
    for part in batches.map(step):
        total = _summed([total, part])
    return total


def is_unrecognised(overlap: Overlap, groups: Longs) -> Bools:
    """Mark the new clusters with a meaning that the old model did not know. `groups` numbers their senses.

    Their uses fit the old clusters far worse than the new. One that the sample missed is judged by its sense.
    """
    new, lack = overlap.pairs & 0xFFFFFFFF, _RECOGNISED * overlap.new_fit - overlap.old_fit
    by_cluster = np.bincount(new, lack, len(groups))
    return np.where(by_cluster == 0, np.bincount(groups, by_cluster)[groups], by_cluster) > 0


def predecessors(overlap: Overlap, old_senses: Longs, old_sizes: Floats, groups: Longs) -> Longs:
    """Return, for each new cluster, the old sense that its group succeeds, or -1.

    old_senses and groups number the senses of all words, by cluster. A group succeeds a sense if most of its
    uses had that sense, and it holds most of the uses that the sense was learned from.
    """
    old, new = (overlap.pairs >> 32) - 1, groups[overlap.pairs & 0xFFFFFFFF]
    group_uses = np.bincount(new, overlap.uses, groups.max(initial=0) + 1)
    tagged = Overlap(*(column[old >= 0] for column in overlap))
    old, new = old[old >= 0], new[old >= 0]
    links, link_of = np.unique(old_senses[old] << 32 | new, return_inverse=True)
    senses, linked_groups = links >> 32, links & 0xFFFFFFFF
    recognised = np.bincount(link_of, tagged.old_fit) > _RECOGNISED * np.bincount(link_of, tagged.new_fit)
    pure = recognised & (np.bincount(link_of, tagged.uses) >= _PURITY * group_uses[linked_groups])
    # Old clusters count by their size at training, so text added since cannot outvote what they meant.
    fit = tagged.old_fit * recognised[link_of]
    passed_on = old_sizes[old] * fit / np.maximum(np.bincount(old, fit)[old], 1)
    coverage = np.bincount(link_of, passed_on) / np.maximum(np.bincount(old_senses, old_sizes)[senses], 1e-9)
    carried = pure & (coverage >= _COVERAGE)
    found = np.full(len(group_uses), -1, np.int64)
    found[linked_groups[carried]] = senses[carried]
    return found[groups]
