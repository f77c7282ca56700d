"""From a query's words to a weight for each of them, and for each of their clusters.

For a query word with n other words beside it:

    x  the context: the unit sum of the other words' vectors
    c  a cluster's unit vector, and m the mean of those over the word's uses
    p  the context projected onto the directions in which the word's clusters differ: the unit sum of the
       clusters, each times its share of uses and (c - m)·x
    t  trust in the clusters, which grows with the word's documents, times 1 - settling (1 - 1/n)
    s  the model's sharpness, which is lower for a large collection or long documents
    B  the word's burstiness: its occurrences for each document that has it

    agreement      = (c - m) · (closeness (1 - 1/n) x + contrast p / n² - centrality m)
    cluster weight = exp(sense_weight s t agreement)
    belief         ∝ the cluster's share of uses times exp(3 agreement)
    word weight    = idf exp(sense_weight focus (|m| - 1) / n) (B^burstiness idf^rarity)^(1 - 1/√n)

The last factor is scaled to keep the query's total weight. Weighting has the seven named constants.
"""

from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Floats, Int8s, Ints, Longs
from senseir.compiled import inner_kernel, leaf_kernel, signed, vector_kernel
from senseir.search.evidence import CLUSTERS
from senseir.search.options import SearchOptions
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.burstiness import compiled_burstiness
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import query_context
from senseir.storage.segment.postings import TABLE_SIZE

_BELIEF_SHARPNESS = np.float32(3)
_SHARP_TOKENS = 2_000_000  # with 32 times as many, cluster weights have half the range
_SHARP_LENGTH = 600  # tokens; in documents four times as long, they have a quarter of it
_HALF_TRUSTED = 20  # documents: clusters that were learned from this many count half
_OCCURRENCES_PER_DOCUMENT = 8  # at most, so that a few long documents count as many short ones
_LABELLED_AGREEMENT = 2.0  # between a named sense that is certain and one that is ruled out
_LARGEST_EXPONENT = np.float32(15)  # whatever the sense weight, scores stay finite and above zero
_TINY = np.float32(1e-12)


class Weighting(NamedTuple):
    """Coefficients in the logarithm of a weight. The first four weigh clusters, the others words."""

    closeness: float = 1.81  # of a cluster to the context
    contrast: float = 2.93  # of a cluster with the clusters that the context speaks against
    centrality: float = 0.91  # a penalty: a cluster in the middle of a word's uses is close to many contexts
    settling: float = 0.41  # how much less clusters count in a long query, whose words imply the sense
    focus: float = 0.77  # how alike the word's uses are
    burstiness: float = 1.05  # a word that is repeated where it occurs tends to be the subject
    rarity: float = 0.54  # idf once more, since a long query has many words that are only its wording


DEFAULTS = Weighting()


class _Model(NamedTuple):
    """What the kernels read of a SenseModel."""

    word_vectors: Int8s
    cluster_starts: Longs
    centroids: Int8s
    scales: Floats  # of the centroids
    sizes: Floats  # of the clusters
    frequencies: Longs
    document_frequencies: Longs
    documents: int
    sharpness: float
    is_soft: bool  # a query word has a weight for each cluster, and not just its nearest


class _Rows(NamedTuple):
    """The arrays of WeightedTerms that the kernels read and write."""

    starts: Longs
    word_ids: Ints
    frequencies: Longs
    weights: Floats
    tables: Floats
    beliefs: Floats


@inner_kernel
def _dot(rows: Int8s, row: int, vector: Floats) -> np.float32:
    product = np.float32(0)
    for axis in range(np.uint64(len(vector))):
        product += np.float32(rows[np.uint64(row), axis]) * vector[axis]
    return product


@inner_kernel
def _length(vector: Floats) -> np.float32:
    squares = _TINY
    for axis in range(np.uint64(len(vector))):
        squares += vector[axis] * vector[axis]
    return np.float32(np.sqrt(squares))


@inner_kernel
def _factor(exponent: float | np.float32) -> np.float32:
    return np.float32(np.exp(min(max(np.float32(exponent), -_LARGEST_EXPONENT), _LARGEST_EXPONENT)))


@inner_kernel
def _centred_products(model: _Model, first: int, count: int, vector: Floats, products: Floats) -> None:
    """Fill in each cluster's product with a vector, less the mean of that over the word's uses."""
    centroids, scales, sizes = model.centroids, model.scales, model.sizes
    total, mean = _TINY, np.float32(0)
    for cluster in range(count):
        products[cluster] = _dot(centroids, first + cluster, vector) * scales[first + cluster]
        total += sizes[first + cluster]
        mean += sizes[first + cluster] * products[cluster]
    for cluster in range(count):
        products[cluster] -= mean / total


@inner_kernel
def _project_context(
    model: _Model, first: int, count: int, closeness: Floats, mean: Floats, projected: Floats
) -> None:
    """Project the query's context onto the directions in which this word's clusters differ."""
    centroids, scales, sizes, total = model.centroids, model.scales, model.sizes, _TINY
    for cluster in range(count):
        total += sizes[first + cluster]
    for axis in range(np.uint64(len(mean))):
        mean[axis] = projected[axis] = 0
    for cluster in range(count):
        share = sizes[first + cluster] / total * scales[first + cluster]
        pull = share * closeness[cluster]
        for axis in range(np.uint64(len(mean))):
            value = np.float32(centroids[np.uint64(first + cluster), axis])
            mean[axis] += share * value
            projected[axis] += pull * value


@vector_kernel
def _weigh_clusters(model: _Model, rows: _Rows, weighting: Weighting, strength: float) -> None:
    word_vectors, cluster_starts, sizes = model.word_vectors, model.cluster_starts, model.sizes
    starts, word_ids, _, weights, tables, beliefs = rows
    work, clusters = np.empty((3, word_vectors.shape[1]), np.float32), np.empty((2, TABLE_SIZE), np.float32)
    context, mean, projected, closeness, rest = work[0], work[1], work[2], clusters[0], clusters[1]
    by_closeness, by_contrast, by_centrality, by_settling, by_focus, _, _ = weighting
    for query in range(len(starts) - 1):
        words, others = word_ids[starts[query] : starts[query + 1]], -1
        for other in words:
            others += other >= 0
        for row in range(starts[query], starts[query + 1]):
            word = signed(word_ids[row])
            if word < 0 or cluster_starts[word + 1] - cluster_starts[word] < 2:
                continue
            if not query_context(word_vectors, words, word, context):
                continue
            first, count = cluster_starts[word], cluster_starts[word + 1] - cluster_starts[word]
            _centred_products(model, first, count, context, closeness)
            if not model.is_soft:  # only the nearest cluster is wanted
                nearest = 0  # argmax() would make each process that loads this kernel import scipy.linalg
                for cluster in range(count):
                    nearest = cluster if closeness[cluster] > closeness[nearest] else nearest
                beliefs[row, nearest] = 1
                continue
            _project_context(model, first, count, closeness, mean, projected)
            weights[row] *= _factor(strength * by_focus * (_length(mean) - 1) / others)
            # One other word is there to choose a sense. Many describe a topic.
            as_cue, as_topic = by_contrast / others**2 / _length(projected), by_closeness * (1 - 1 / others)
            for axis in range(np.uint64(len(projected))):
                projected[axis] *= np.float32(as_cue)
                projected[axis] -= np.float32(by_centrality) * mean[axis]
            _centred_products(model, first, count, projected, rest)
            seen = max(model.document_frequencies[word], model.frequencies[word] // _OCCURRENCES_PER_DOCUMENT)
            trust, total = seen / (seen + _HALF_TRUSTED), _TINY
            trust *= 1 - by_settling * (1 - 1 / others)
            for cluster in range(count):
                agreement = as_topic * closeness[cluster] + rest[cluster]
                tables[row, cluster] = _factor(strength * model.sharpness * trust * agreement)
                beliefs[row, cluster] = sizes[first + cluster] * _factor(_BELIEF_SHARPNESS * agreement)
                total += beliefs[row, cluster]
            for cluster in range(count):
                beliefs[row, cluster] /= total


@leaf_kernel
def _weigh_words(model: _Model, rows: _Rows, by_burstiness: float, by_rarity: float) -> None:
    """Move weight to the words that name a query's subject; the more words, the more. The sum is kept.

    The index's own document frequency serves for a word that the model lacks.
    """
    starts, word_ids, indexed, weights, _, _ = rows
    for query in range(len(starts) - 1):
        first, last, count = starts[query], starts[query + 1], 0
        for row in range(first, last):
            count += indexed[row] > 0
        if count < 3:
            continue
        before, after, share = 0.0, 0.0, 1 - 1 / np.sqrt(count - 1)
        for row in range(first, last):
            if indexed[row]:
                word = word_ids[row]
                documents = min(
                    model.document_frequencies[word] if word >= 0 else indexed[row], model.documents
                )
                repeats = compiled_burstiness(model.frequencies[word] if word >= 0 else documents, documents)
                idf = np.log(1 + (model.documents - documents + 0.5) / (documents + 0.5))
                before += weights[row]
                weights[row] *= _factor(share * (by_burstiness * np.log(repeats) + by_rarity * np.log(idf)))
                after += weights[row]
        for row in range(first, last):
            weights[row] *= before / after if indexed[row] else 1


def _sharpness(model: SenseModel) -> float:
    """Return the scale of log cluster weights. Large collections and long documents mix more subjects."""
    documents, tokens = (max(total, 1) for total in model.tables["totals"].tolist())
    by_size = min(max(_SHARP_TOKENS / tokens, 1 / 32), 1) ** 0.2
    return float(by_size * min(max(_SHARP_LENGTH * documents / tokens, 1 / 4), 1))


_kernel_models: WeakKeyDictionary[SenseModel, _Model] = WeakKeyDictionary()


def _kernel_model(model: SenseModel) -> _Model:
    if (known := _kernel_models.get(model)) is None:
        known = _kernel_models[model] = _Model(
            model.word_vectors, model.cluster_starts, model.centroids, model.centroid_scales,
            model.cluster_sizes, model.tables["frequencies"], model.tables["document_frequencies"],
            int(model.tables["totals"][0]), _sharpness(model), model.settings.soft_queries,
        )  # fmt: skip
    return known


def _weigh_labelled(model: SenseModel, terms: WeightedTerms, cues: Ints, strength: float) -> None:
    """Replace the cluster weights of each labelled word by those from its Bayesian discriminator."""
    for first, last in pairwise(terms.starts.tolist()):
        for row in range(first, last):
            if int(terms.word_ids[row]) in model.labelled:
                terms.tables[row], terms.beliefs[row] = 1, 0
                if (beliefs := model.labelled.posterior(cues[first:last], row - first)) is not None:
                    exponents = strength * _LABELLED_AGREEMENT * (beliefs - beliefs.mean())
                    terms.tables[row, : len(beliefs)] = np.exp(
                        exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
                    )
                    terms.beliefs[row, : len(beliefs)] = beliefs


def _keep_best_cluster(terms: WeightedTerms, options: SearchOptions) -> None:
    """Schütze's retrieval: a query word has one sense, and a match of that sense counts as one more word."""
    rows = np.flatnonzero(terms.beliefs.any(axis=1))
    best = terms.beliefs[rows].argmax(axis=1)
    terms.tables[rows], terms.beliefs[rows] = options.mode != "sense", 0
    terms.tables[rows, best] += options.sense_weight
    terms.beliefs[rows, best] = 1


def disambiguate(model: SenseModel, terms: WeightedTerms, cues: Ints, options: SearchOptions) -> None:
    """Scale the weights, and fill in the tables (which start as ones) and the beliefs (zeros).

    `cues` has each row's word even if no document does, since a user's labels may know it.
    """
    arrays, strength = _kernel_model(model), float(options.sense_weight)
    rows = _Rows(terms.starts, terms.word_ids, terms.frequencies, terms.weights, terms.tables, terms.beliefs)
    if CLUSTERS not in options.omitted:
        _weigh_clusters(arrays, rows, DEFAULTS, strength)
        if model.labelled.discriminators:
            _weigh_labelled(model, terms, cues, strength)
    if not arrays.is_soft:
        _keep_best_cluster(terms, options)
    elif options.mode == "sense":  # a use that the context speaks against is no match
        terms.tables[terms.tables < 1] = 0
    else:
        share = min(strength, 1.0)
        _weigh_words(arrays, rows, share * DEFAULTS.burstiness, share * DEFAULTS.rarity)
