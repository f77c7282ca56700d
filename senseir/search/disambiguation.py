"""From a query's words to a weight for each of their clusters."""

import numpy as np

from senseir.arrays import Floats, Int8s, Ints, Longs
from senseir.compiled import vector_kernel
from senseir.search.options import SearchOptions
from senseir.search.terms import WeightedTerms
from senseir.senses.contexts import query_context
from senseir.senses.model import SenseModel

_WORD_SHARE = 0.4
_SHARPNESS = 10.0


@vector_kernel
def _weigh(
    word_vectors: Int8s, cluster_starts: Longs, centroids: Int8s, scales: Floats, sizes: Floats,
    word_ids: Ints, starts: Longs, word_share: float, sense_weight: float, tables: Floats, beliefs: Floats,
) -> None:  # fmt: skip
    context = np.empty(word_vectors.shape[1], np.float32)
    for query in range(len(starts) - 1):
        words = word_ids[starts[query] : starts[query + 1]]
        for row in range(starts[query], starts[query + 1]):
            word = word_ids[row]
            if word < 0 or cluster_starts[word + 1] - cluster_starts[word] < 2:
                continue
            if not query_context(word_vectors, words, word, context):
                continue
            first, total = cluster_starts[word], 0.0
            for cluster in range(cluster_starts[word + 1] - first):
                cosine = np.float32(0)
                for dimension in range(len(context)):
                    cosine += context[dimension] * np.float32(centroids[first + cluster, dimension])
                cosine *= scales[first + cluster]
                tables[row, cluster] = word_share + sense_weight * max(cosine, 0)
                beliefs[row, cluster] = sizes[first + cluster] * np.exp(_SHARPNESS * cosine)
                total += beliefs[row, cluster]
            for cluster in range(cluster_starts[word + 1] - first):
                beliefs[row, cluster] /= total


def disambiguate(model: SenseModel, terms: WeightedTerms, options: SearchOptions) -> None:
    """Fill in the tables, which start as ones, and the beliefs, which start as zeros."""
    _weigh(
        model.word_vectors, model.cluster_starts, model.centroids, model.centroid_scales, model.cluster_sizes,
        terms.word_ids, terms.starts, 0.0 if options.mode == "sense" else _WORD_SHARE,
        float(options.sense_weight), terms.tables, terms.beliefs,
    )  # fmt: skip
