"""BM25 with RM3 feedback (Abdul-Jaleel and others 2004), over the reference BM25's analysis."""

import numpy as np
from scipy.sparse import csr_array

from eval.baselines import K1, B, Scores, best
from eval.datasets import Collection

FEEDBACK_DOCUMENTS = 10
FEEDBACK_TERMS = 10
QUERY_SHARE = 0.5
COMMONEST_SHARE = 0.1  # a term in more of the documents is never added


def _counts(collection: Collection) -> tuple[csr_array, csr_array]:
    import Stemmer
    from sklearn.feature_extraction.text import CountVectorizer

    words, stemmer = CountVectorizer(stop_words="english").build_analyzer(), Stemmer.Stemmer("english")
    counter = CountVectorizer(analyzer=lambda text: stemmer.stemWords(words(text)), dtype=np.float32)
    documents = counter.fit_transform(collection.texts)
    return csr_array(documents), csr_array(counter.transform(collection.topics.values()))


def rm3(collection: Collection) -> Scores:
    counts, queries = _counts(collection)
    size, lengths = counts.shape[0], counts.sum(axis=1)
    document_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = np.log(1 + (size - document_frequencies + 0.5) / (document_frequencies + 0.5))
    damping = np.repeat(K1 * (1 - B + B * lengths / lengths.mean()), np.diff(counts.indptr))
    impacts = counts.copy()
    impacts.data = idf[counts.indices] * counts.data / (counts.data + damping)
    scores = np.zeros((queries.shape[0], size), np.float32)
    for number in range(queries.shape[0]):
        query = queries[[number]].toarray()[0]
        first = impacts @ query
        top = np.argsort(-first, kind="stable")[:FEEDBACK_DOCUMENTS]
        relevance = (first[top] / np.maximum(lengths[top], 1)) @ counts[top]
        relevance[document_frequencies > COMMONEST_SHARE * size] = 0
        relevance[np.argsort(-relevance, kind="stable")[FEEDBACK_TERMS:]] = 0
        own, added = (terms / (terms.sum() or 1) for terms in (query, relevance))
        scores[number] = impacts @ (QUERY_SHARE * own + (1 - QUERY_SHARE) * added)
    return best(collection, scores, above=0)
