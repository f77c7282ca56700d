"""Evidence from a candidate's postings, which cover the whole document and the parts of its identifiers."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats, Longs, UInts
from senseir.compiled import inner_kernel
from senseir.search.evidence import COVERAGE, EXACTNESS, OPENING, WORDS
from senseir.search.scoring.similarity import as_similarity, bm25_weight, count_and_sense_weight
from senseir.search.scoring.terms import WeightedTerms, idf
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import EARLIEST, find_posting, postings_of
from senseir.text.terms import CAPITALS, COUNTED, bare

WORD, VARIANT, EXACT_VARIANT = range(3)


class Terms(NamedTuple):
    """WeightedTerms inside a kernel."""

    table: Longs
    starts: Longs
    spans: UInts
    frequencies: Longs
    weights: Floats
    tables: Floats
    kinds: Longs
    similarity: Floats
    has_pins: bool


def _is_exact(variant: str) -> bool:
    """Say whether a variant is an identifier, capitals or a number such as 1.2.4. "email" is none."""
    return variant[0] == COUNTED or CAPITALS in variant or bare(variant)[:1].isdigit()


def kernel_terms(terms: WeightedTerms, similarity: Floats, has_pins: bool = False) -> Terms:
    kinds = np.zeros(len(terms.terms), np.int64)
    if terms.variants is not None:
        is_exact: Bools = np.array([*map(_is_exact, terms.terms)], np.bool_)
        kinds[terms.variants] = np.where(is_exact, EXACT_VARIANT, VARIANT)[terms.variants]
    return Terms(
        terms.table, terms.starts, terms.spans, terms.frequencies, terms.weights, terms.tables, kinds,
        similarity, has_pins,
    )  # fmt: skip


@inner_kernel
def term_idfs(terms: Terms, query: int, documents: int, idfs: Floats) -> float:
    """Write the idf of each of a query's words, and 0 for each variant. Return their sum."""
    total = 0.0
    for place, row in enumerate(range(terms.starts[query], terms.starts[query + 1])):
        idfs[place] = idf(terms.frequencies[row], documents) * (terms.kinds[row] == WORD)
        total += idfs[place]
    return total


@inner_kernel
def weigh_matches(
    segment: int, document: int, terms: Terms, query: int, idfs: Floats, evidence: Floats
) -> None:
    postings = postings_of(terms.table, segment)
    total, opening, missed, covered, wanted, words = 1e-30, 0.0, 0.0, 0.0, 0.0, 0.0
    similarity = as_similarity(terms.similarity)
    for place, row in enumerate(range(terms.starts[query], terms.starts[query + 1])):
        weight = terms.weights[row] * (terms.frequencies[row] > 0)
        first, end = terms.spans[row, segment, SPAN_START], terms.spans[row, segment, SPAN_END]
        posting, count, sense_weight = (
            find_posting(postings, first, end, document),
            np.float32(0),
            np.float32(0),
        )
        total, wanted = total + weight, wanted + idfs[place]
        if posting >= 0:
            count, sense_weight = count_and_sense_weight(postings, posting, terms.tables[row])
        if sense_weight > 0:
            words += (
                idfs[place] * bm25_weight(similarity, count, postings.lengths[document]) / similarity.peak
            )
            opening += weight * (postings.prominences[posting] & EARLIEST) / EARLIEST
            covered += idfs[place]
        elif terms.kinds[row] == EXACT_VARIANT:
            missed += weight
    evidence[WORDS] = words / max(wanted, 1e-30)
    evidence[OPENING], evidence[EXACTNESS] = opening / total, (1 - missed / total) ** 2
    evidence[COVERAGE] = covered / wanted if wanted else 1  # a query of stop words has only variants
