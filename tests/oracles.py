"""Ranking as the textbooks write it, to check the kernels against."""

import math
from collections import Counter


def document_terms(analyzer, document):
    return analyzer.terms(document.get("title", "")) + analyzer.terms(document["text"])


def bm25_scores(analyzer, documents, query, k1=1.2, b=0.75):
    counts = {document["id"]: Counter(document_terms(analyzer, document)) for document in documents}
    mean_length = sum(terms.total() for terms in counts.values()) / max(len(counts), 1)
    scores = Counter()
    for term in analyzer.terms(query):
        matching = [name for name, terms in counts.items() if term in terms]
        idf = math.log(1 + (len(counts) - len(matching) + 0.5) / (len(matching) + 0.5))
        for name in matching:
            count, length = counts[name][term], counts[name].total()
            scores[name] += idf * count * (k1 + 1) / (count + k1 * (1 - b + b * length / mean_length))
    return dict(scores)


def cosine_scores(analyzer, documents, query):
    """SMART's lnc.ltc."""

    def unit(vector):
        length = math.hypot(*vector.values())
        return {term: weight / length for term, weight in vector.items()}

    counts = {document["id"]: Counter(document_terms(analyzer, document)) for document in documents}
    frequencies = Counter(term for terms in counts.values() for term in terms)
    wanted = unit(
        {
            term: (1 + math.log(count)) * math.log((len(counts) + 1) / frequencies[term])
            for term, count in Counter(analyzer.terms(query)).items()
            if frequencies[term]
        }
    )
    scores = {}
    for name, terms in counts.items():
        vector = unit({term: 1 + math.log(count) for term, count in terms.items()})
        if score := sum(weight * vector.get(term, 0) for term, weight in wanted.items()):
            scores[name] = score
    return scores
