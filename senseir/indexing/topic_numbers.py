"""Numbering a retrained model's topics so that a pin such as winter#1.2 never passes to another topic."""

from dataclasses import replace

import numpy as np

from senseir.arrays import Ints, Longs
from senseir.errors import StorageError
from senseir.senses.induction.succession import Overlap, predecessors
from senseir.senses.model import SenseModel

_HIGHEST = "highest_topics"  # by cluster, the highest number that a topic of its sense has ever had
_BITS, _LAST_NUMBER = 16, 2**16 - 1


def _topic_keys(model: SenseModel, ids: Ints | Longs) -> Longs:
    """Pack each cluster's word, sense and topic into one integer. `ids` has the id to use for each word."""
    words = np.repeat(ids.astype(np.int64), np.diff(model.cluster_starts))
    return (words << _BITS | model.cluster_senses) << _BITS | model.cluster_topics


def _fresh_numbers(senses: Longs, highest: Longs) -> Longs:
    """Number each sense's new topics above its highest. `Numbering` reserves numbers with a digit 0."""
    allowed = np.array([number for number in range(_LAST_NUMBER + 1) if "0" not in str(number)])
    places = allowed.searchsorted(highest, "right") + np.arange(len(senses)) - senses.searchsorted(senses)
    if places.max(initial=0) >= len(allowed):
        raise StorageError("Retraining has used all the topic numbers of a sense. Build a new index.")
    return np.asarray(allowed[places])


def number_topics(model: SenseModel, old: SenseModel, old_ids: Ints, overlap: Overlap) -> SenseModel:
    """Give each topic the number of the old topic of its sense that it matches, or else an unused one.

    The senses already have their final numbers. `old_ids` has the old id of each of the new model's words.
    """
    old_keys, old_topics = np.unique(
        _topic_keys(old, np.arange(len(old.cluster_starts) - 1)), return_inverse=True
    )
    # A word that the old model lacks gets an id beyond all of its own.
    ids = np.where(old_ids < 0, len(old.cluster_starts) + np.arange(len(old_ids)), old_ids)
    keys, firsts, topics = np.unique(_topic_keys(model, ids), return_index=True, return_inverse=True)
    found = predecessors(overlap, old_topics, old.cluster_sizes, topics)[firsts]
    numbers = np.where(
        (found >= 0) & (old_keys[found] >> _BITS == keys >> _BITS), old_keys[found] & _LAST_NUMBER, 0
    )
    for word in model.labelled.discriminators:  # a labelled sense always has exactly one topic
        numbers[topics[model.clusters_of(word)]] = 1

    senses, of_topic = np.unique(np.concatenate([keys, old_keys]) >> _BITS, return_inverse=True)
    own, highest = of_topic[: len(keys)], np.zeros(len(senses), np.int64)
    np.maximum.at(highest, of_topic[len(keys) + old_topics], old.tables.get(_HIGHEST, old.cluster_topics))
    fresh = numbers == 0
    numbers[fresh] = _fresh_numbers(own[fresh], highest[own[fresh]])
    np.maximum.at(highest, own, numbers)
    model = model.with_topics(numbers[topics])
    return replace(model, tables=model.tables | {_HIGHEST: highest[own[topics]].astype(np.uint16)})
