"""Choosing the feedback documents, and the words that they add to a query."""

from collections import Counter
from collections.abc import Mapping
from math import log

import numpy as np

from senseir.arrays import Floats, Ints, Longs, UInt16s
from senseir.compiled import kernel
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_terms
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.stages.expansion.settings import Expansion
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import TITLE

_CHARACTERS_READ = 20_000  # of each feedback document


def says_of(scores: Floats, settings: Expansion) -> Floats:
    """Return each first result's say. They add up to one, and all but the best few are zero.

    A clear winner gets nearly all the say, so a query with one right answer does not drift away from it.
    """
    order = (-scores).argsort(kind="stable")
    says: Floats = np.exp((scores - scores[order[0]]) / np.float32(settings.temperature))
    says[order[settings.feedback_documents :]] = 0
    says /= says.sum()
    return says


@kernel
def votes_from_lists(
    words: UInt16s, strengths: Floats, says: Floats, written: Ints, count: int
) -> tuple[Longs, Floats]:
    """Return the listed words with the most votes, strongest first, without those of the query."""
    voted, votes, size = np.empty(words.size + 1, np.int64), np.zeros(words.size + 1, np.float32), 0
    places = np.zeros(1 << 16, np.int32)  # in voted, plus one
    for hit, say in enumerate(says):
        for place in range(words.shape[1] if say else 0):
            word = words[hit, place]
            if not places[word]:
                voted[size], places[word] = word, size + 1
                size += 1
            votes[places[word] - 1] += say * strengths[hit, place]
    for word in written:
        for at in range(size):
            votes[at] *= voted[at] != word
    chosen, chosen_votes = np.empty(count, np.int64), np.empty(count, np.float32)
    for rank in range(count):
        best = 0
        for at in range(size):
            best = at if votes[at] > votes[best] else best
        if votes[best] <= 0:
            return chosen[:rank], chosen_votes[:rank]
        chosen[rank], chosen_votes[rank], votes[best] = voted[best], votes[best], 0
    return chosen, chosen_votes


@kernel
def agreement(words: UInt16s, strengths: Floats, voted: Longs, votes: Floats) -> Floats:
    """Return for each document the votes for its listed words, each times its strength there."""
    by_word, sums = np.zeros(1 << 16, np.uint8), np.zeros(len(words), np.float32)
    for rank, word in enumerate(voted):
        by_word[word] = rank + 1
    for hit in range(len(words)):
        for place in range(words.shape[1]):
            found = by_word[words[hit, place]]
            if found:
                sums[hit] += strengths[hit, place] * votes[found - 1]
    return sums


def votes_from_text(snapshot: Snapshot, documents: Longs, says: Floats) -> dict[str, float]:
    """Sum the documents' unit tf-idf vectors. This is slower than their listed words, and needs no model."""
    counts = [
        Counter(snapshot.analyzer.terms(f"{document.title}\n{document.text[:_CHARACTERS_READ]}"))
        for document in map(snapshot.document, documents.tolist())
    ]
    terms = list({term: None for count in counts for term in count})
    holders = snapshot.locate(terms)[1].tolist()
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


def with_added_terms(
    snapshot: Snapshot, own: WeightedTerms, votes: Mapping[str, float], share: float, options: SearchOptions,
    settings: Expansion,
) -> WeightedTerms:  # fmt: skip
    """Follow a query's rows with the most voted terms that it lacks. They disambiguate each other."""
    written = {term.removeprefix(TITLE) for term in own.terms}
    ranked = sorted((-vote, term) for term, vote in votes.items() if term not in written)
    terms = [term for _, term in ranked[: settings.added_words]]
    added = weigh_terms(snapshot, terms, [1] * len(terms), np.array([0, len(terms)]), options)
    weights = np.array([votes[term] for term in terms])
    total = own.weights[own.frequencies > 0].sum() or len(terms)
    added.weights[:] = weights * (share * total / (weights.sum() or 1))
    added.beliefs.fill(0)  # the senses shown are those of the user's own words
    added = added.select(
        np.flatnonzero((added.frequencies > 0) & (added.frequencies <= settings.most_holders))
    )
    return own.followed_by(added)
