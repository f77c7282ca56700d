"""Choosing the feedback documents, and the words that they add to a query."""

from collections import Counter
from collections.abc import Mapping
from math import log

import numpy as np

from senseir.arrays import Doubles, Floats, Longs
from senseir.search.expansion.settings import Expansion
from senseir.search.options import SearchOptions
from senseir.search.terms import WeightedTerms, locate
from senseir.search.weighting import weigh_terms
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import TITLE
from senseir.text.strings import pack

_CHARACTERS_READ = 20_000  # of each feedback document


def choose_documents(found: Longs, scores: Floats, settings: Expansion) -> tuple[Longs, Doubles]:
    """Return the best documents and their says, which add up to one.

    A clear winner gets nearly all the say, so a query with one right answer does not drift away from it.
    """
    best = np.argsort(-scores, kind="stable")[: settings.feedback_documents]
    says = np.exp((scores[best] - scores[best[0]]) / settings.temperature, dtype=np.float64)
    return found[best], says / says.sum()


def votes_from_text(snapshot: Snapshot, documents: Longs, says: Doubles) -> dict[str, float]:
    """Sum the documents' unit tf-idf vectors. This is slower than their key words, and needs no model."""
    counts = [
        Counter(snapshot.analyzer.terms(f"{document.title}\n{document.text[:_CHARACTERS_READ]}"))
        for document in map(snapshot.document, documents.tolist())
    ]
    terms = list({term: None for count in counts for term in count})
    holders = locate(snapshot.table, snapshot.live.table, pack(terms), len(terms))[1].tolist()
    idf = {
        term: log((snapshot.document_count + 1) / n) for term, n in zip(terms, holders, strict=True) if n > 1
    }
    votes = dict.fromkeys(idf, 0.0)
    for count, say in zip(counts, says.tolist(), strict=True):
        weights = {term: (1 + log(n)) * idf[term] for term, n in count.items() if term in idf}
        length = sum(weight**2 for weight in weights.values()) ** 0.5
        for term, weight in weights.items():
            votes[term] += say * weight / length
    return votes


def added_terms(
    snapshot: Snapshot, own: WeightedTerms, votes: Mapping[str, float], share: float, options: SearchOptions,
    settings: Expansion,
) -> WeightedTerms:  # fmt: skip
    """Weigh the most voted terms that the query lacks. They disambiguate each other, as a query's words do."""
    written = {term.removeprefix(TITLE) for term in own.terms}
    ranked = sorted((-vote, term) for term, vote in votes.items() if term not in written)
    terms = [term for _, term in ranked[: settings.added_words]]
    added = weigh_terms(snapshot, terms, [1] * len(terms), np.array([0, len(terms)]), options)
    weights = np.array([votes[term] for term in terms])
    added.weights[:] = weights * (share * (own.weights.sum() or len(terms)) / (weights.sum() or 1))
    added.beliefs.fill(0)  # the senses shown are those of the user's own words
    return added.select(
        np.flatnonzero((added.frequencies > 0) & (added.frequencies <= settings.most_holders))
    )
