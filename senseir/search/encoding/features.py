"""A score as the dot product of two sparse vectors, neither with a negative weight.

crane      a word's BM25 or cosine weight, which word mode reads
crane@3    its weight in the other modes, for the part of its uses that fell in cluster 3
crane@255  the same for uses with no cluster
:crane     the word in the title, which may have a cluster too; text/terms.py has the other marks
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from xxhash import xxh3_64_intdigest

from senseir.arrays import Floats, Longs, UInt16s, UInts
from senseir.compiled import kernel
from senseir.search.scoring.similarity import as_similarity, document_weight
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.settings import MOST_CLUSTERS
from senseir.storage.segment.postings import (
    ENTRY_SIZE,
    FIRST_POSTING,
    SPLIT,
    TABLE_SIZE,
    Postings,
    addresses,
    parts_of,
    postings_of,
)
from senseir.storage.stored_model import StoredModel
from senseir.text.strings import pack, unpack
from senseir.text.terms import bare

Vector = dict[str, float]

CLUSTER = "@"

_WORD = MOST_CLUSTERS  # the slot of the word itself, which no cluster number can take
_SUFFIXES = ["" if slot == _WORD else f"{CLUSTER}{slot}" for slot in range(TABLE_SIZE)]
_POSTINGS_AT_ONCE = 100_000


def feature_name(term: str, cluster: int) -> str:
    return term + _SUFFIXES[cluster]


def cluster_counts(model: StoredModel | None, terms: list[str]) -> Longs:
    if model is None:
        return np.zeros(len(terms), np.int64)
    words = model.lookup.find(pack(map(bare, terms)))
    starts = model.senses.cluster_starts
    return np.where(words >= 0, starts[words + 1] - starts[words], 0)


def query_vector(model: StoredModel | None, terms: WeightedTerms, by_word: bool) -> Vector:
    """Return a query's sparse vector. With `by_word`, only pinned words have features by cluster."""
    vector: Vector = {}
    rows = zip(terms.terms, cluster_counts(model, terms.terms), terms.weights, terms.tables, strict=True)
    for term, count, weight, table in rows:
        is_plain = by_word and table[NO_CLUSTER] > 0
        slots = [_WORD] if is_plain else [*range(count), NO_CLUSTER]
        for slot, value in zip(
            slots, [float(weight)] if is_plain else (weight * table[slots]).tolist(), strict=True
        ):
            if value > 0:
                feature = feature_name(term, slot)
                vector[feature] = vector.get(feature, 0.0) + value
    return vector


@kernel
def _document_weights(table: Longs, numbers: Floats, chosen: Longs, counts: Floats) -> Floats:
    weights, postings = np.empty(len(counts), np.float32), postings_of(table, 0)
    for at in range(len(counts)):
        weights[at] = document_weight(as_similarity(numbers), counts[at], postings, chosen[at])
    return weights


def _batches(documents: UInt16s, count: int) -> Iterator[tuple[int, int, Longs]]:
    """Yield ranges of documents with their postings, in batches that bound the memory in use."""
    order = np.argsort(documents, kind="stable")
    starts = np.append(0, np.bincount(documents, minlength=count).cumsum())
    cuts = np.searchsorted(starts, np.arange(0, len(order), _POSTINGS_AT_ONCE)).tolist()
    for first, last in pairwise(sorted({0, *cuts, count})):
        yield first, last, order[starts[first] : starts[last]]


def document_vectors(postings: Postings, of_words: Floats, of_clusters: Floats) -> Iterator[Vector]:
    """Yield each document's vector. `of_words` is word mode's similarity, `of_clusters` the other modes'."""
    terms, table = unpack(postings.terms), np.array([addresses(postings)], np.int64)
    term_starts: UInts = postings.entries[FIRST_POSTING::ENTRY_SIZE].copy()
    for first, last, chosen in _batches(postings.documents, len(postings.lengths)):
        of_term = np.searchsorted(term_starts, chosen.astype(np.uint32), "right") - 1
        documents = postings.documents[chosen]
        places, clusters, part_counts = parts_of(postings, chosen)
        part_counts = part_counts * np.where(postings.codes[chosen][places] == SPLIT, postings.count_unit, 1)
        counts = np.bincount(places, part_counts, len(chosen)).clip(postings.count_unit[0]).astype(np.float32)
        weights, mixed = (_document_weights(table, one, chosen, counts) for one in (of_words, of_clusters))
        shares = mixed[places] * (part_counts.astype(np.float32) / counts[places])
        vectors: list[Vector] = [{} for _ in range(first, last)]
        for rows, slots, values in (
            (np.arange(len(chosen)), np.full(len(chosen), _WORD), weights),
            (places, clusters, shares),
        ):
            columns = (documents[rows] - first, of_term[rows], slots, values)
            for document, term, slot, value in zip(*(column.tolist() for column in columns), strict=True):
                vectors[document][terms[term] + _SUFFIXES[slot]] = value
        yield from vectors


def numbered(model: StoredModel | None, vector: Vector) -> dict[int, float]:
    """Name features by 32-bit numbers. Those of the model's words never collide; the others are hashed."""
    names = [feature.partition(CLUSTER) for feature in vector]
    words = model.lookup.find(pack(term for term, _, _ in names)).tolist() if model else [-1] * len(names)
    exact = model.lookup.size * TABLE_SIZE if model else 0
    numbers: dict[int, float] = {}
    for (feature, weight), (_, _, cluster), word in zip(vector.items(), names, words, strict=True):
        if word >= 0:
            number = word * TABLE_SIZE + int(cluster or _WORD)
        else:
            number = exact + xxh3_64_intdigest(feature.encode()) % (2**32 - exact)
        numbers[number] = numbers.get(number, 0.0) + weight
    return dict(sorted(numbers.items()))
