"""Keeping the exact thing first: a page about C must not overtake "C++" by its title."""

import numpy as np

from senseir.arrays import Bools, Floats, Longs, UInts
from senseir.compiled import leaf_kernel
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import find_posting, postings_of
from senseir.text.terms import CAPITALS, COUNTED, bare


@leaf_kernel
def _exactness(
    table: Longs, spans: UInts, weights: Floats, is_exact: Bools, row_starts: Longs, addresses: Longs,
    starts: Longs, shares: Floats,
) -> None:  # fmt: skip
    for query in range(len(starts) - 1):
        rows, total = range(row_starts[query], row_starts[query + 1]), 1e-30
        for row in rows:
            total += weights[row]
        for row in rows:
            for hit in range(starts[query], starts[query + 1] if is_exact[row] else 0):
                segment = segment_of(addresses[hit])
                first, end = spans[row, segment, SPAN_START], spans[row, segment, SPAN_END]
                if find_posting(postings_of(table, segment), first, end, document_of(addresses[hit])) < 0:
                    shares[hit] -= weights[row] / total


def _is_exact(variant: str) -> bool:
    """An identifier, capitals, or a number such as 1.2.4, but not "email" for "e-mail"."""
    return variant[0] == COUNTED or CAPITALS in variant or bare(variant)[:1].isdigit()


def exactness(terms: WeightedTerms, addresses: Longs, starts: Longs) -> Floats | None:
    """Return the factor for each document's evidence, or None if no query asks for an identifier or capitals.

    It is the square of the share of the query's weight that is not on such things which the document lacks.
    """
    if terms.variants is None:
        return None
    is_exact = terms.variants & np.array([*map(_is_exact, terms.terms)], np.bool_)
    shares = np.ones(len(addresses), np.float32)
    _exactness(terms.table, terms.spans, terms.weights, is_exact, terms.starts, addresses, starts, shares)
    return shares * shares
