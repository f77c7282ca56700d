"""Where a query's word is written in pieces, as "email" is in "e-mail".

Such a word has postings but no token, so it is looked for in the text, and only where nothing else matches.
"""

from collections.abc import Iterable

from senseir.search.scoring.slots import Phrase, literal_phrase
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import encode


def joined_phrases(snapshot: Snapshot, terms: WeightedTerms, addresses: Iterable[int]) -> dict[Phrase, float]:
    """Return the ways in which these documents write the terms in pieces, each with its term's weight."""
    analyzer, phrases = snapshot.analyzer, {}
    weights = dict(
        zip((term.rpartition(":")[2] for term in terms.terms), terms.weights.tolist(), strict=True)
    )
    for document in map(snapshot.document, set(addresses) if weights else ()):
        data, spans, firsts = analyzer.scan([encode(document.title), encode(document.text)])
        chains = {data[start:end] for start, end in analyzer.chains(data, spans, firsts)[1].tolist()}
        written = sorted(chain.decode() for chain in chains)
        for chain, term in zip(written, analyzer.joined_terms(written), strict=True):
            if term in weights:
                phrases[literal_phrase(analyzer, chain)] = weights[term]
    return phrases
