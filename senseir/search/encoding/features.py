"""A score as the dot product of two sparse vectors, neither with a negative weight.

    crane      a word, in whatever sense
    crane@3    the part of its uses that fell in cluster 3; 255 is for uses with no context
    :crane     the word in the title, which may have a cluster too; text/terms.py has the other marks

A query's table by cluster becomes its minimum on the word, and the rest on the clusters above that.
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
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, SPLIT, TABLE_SIZE, Postings, parts_of
from senseir.storage.stored_model import StoredModel
from senseir.text.strings import pack, unpack
from senseir.text.terms import bare

Vector = dict[str, float]

CLUSTER = "@"

_WORD = MOST_CLUSTERS  # the one byte that no cluster has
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


def query_vector(model: StoredModel | None, terms: WeightedTerms) -> Vector:
    vector: Vector = {}
    rows = zip(terms.terms, cluster_counts(model, terms.terms), terms.weights, terms.tables, strict=True)
    for term, count, weight, table in rows:
        clusters = [*range(count), NO_CLUSTER]
        floor = table[clusters].min()
        weights = (weight * np.append(floor, table[clusters] - floor)).tolist()
        for slot, value in zip([_WORD, *clusters], weights, strict=True):
            if value > 0:
                feature = feature_name(term, slot)
                vector[feature] = vector.get(feature, 0.0) + value
    return vector


@kernel
def _document_weights(numbers: Floats, counts: Floats, lengths: Floats, norms: Floats) -> Floats:
    weights = np.empty(len(counts), np.float32)
    for at in range(len(counts)):
        weights[at] = document_weight(as_similarity(numbers), counts[at], lengths[at], norms[at])
    return weights


def _runs(documents: UInt16s, count: int) -> Iterator[tuple[int, int, Longs]]:
    """Yield runs of documents with their postings, which bounds the Python objects alive at once."""
    order = np.argsort(documents, kind="stable")
    starts = np.append(0, np.bincount(documents, minlength=count).cumsum())
    cuts = np.searchsorted(starts, np.arange(0, len(order), _POSTINGS_AT_ONCE)).tolist()
    for first, last in pairwise(sorted({0, *cuts, count})):
        yield first, last, order[starts[first] : starts[last]]


def document_vectors(model: StoredModel | None, postings: Postings, similarity: Floats) -> Iterator[Vector]:
    """Yield each document's vector, in order."""
    terms = unpack(postings.terms)
    term_starts: UInts = postings.entries[FIRST_POSTING::ENTRY_SIZE].copy()
    has_clusters = cluster_counts(model, terms) > 0
    for first, last, chosen in _runs(postings.documents, len(postings.lengths)):
        of_term = np.searchsorted(term_starts, chosen.astype(np.uint32), "right") - 1
        documents = postings.documents[chosen]
        places, clusters, part_counts = parts_of(postings, chosen)
        part_counts = part_counts * np.where(postings.codes[chosen][places] == SPLIT, postings.count_unit, 1)
        counts = np.bincount(places, part_counts, len(chosen)).clip(postings.count_unit[0]).astype(np.float32)
        weights = _document_weights(
            similarity, counts, postings.lengths[documents], postings.norms[documents]
        )
        shares = weights[places] * (part_counts.astype(np.float32) / counts[places])
        tagged = has_clusters[of_term[places]]
        vectors: list[Vector] = [{} for _ in range(first, last)]
        for rows, slots, values in (
            (np.arange(len(chosen)), np.full(len(chosen), _WORD), weights),
            (places[tagged], clusters[tagged], shares[tagged]),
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
