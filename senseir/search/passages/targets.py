"""What a query looks for inside the documents that it has found."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats, Longs, UInts
from senseir.compiled import inner_kernel
from senseir.search.scoring.phrases import find_in_segment
from senseir.search.scoring.slots import Phrase
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.storage.segment.lookup import NO_TERM, SPAN_TERM
from senseir.storage.snapshot import Snapshot

KEY, END, PASSAGE, ROW = range(4)
"""The columns of Targets.matches. KEY is the address, shifted by POSITION_BITS, plus the first position."""

POSITION_BITS = 32
_NO_MATCHES = np.zeros((0, 4), np.int64)


class Targets(NamedTuple):
    """A row is one of the query's terms or, after those, one of its phrases."""

    spans: UInts  # of the terms, whose numbers in each segment they give
    weights: Floats  # by row
    is_binding: Bools  # by row: if a document has this, its chosen passage must too
    is_marked: Bools  # by row: a term is highlighted outside phrases too, or a phrase's match as a whole
    matches: Longs  # of the phrases, by rising KEY


@inner_kernel
def terms_in(targets: Targets, segment: int, terms: Longs) -> None:
    """Write each term's number in a segment, or NO_TERM."""
    for row in range(len(terms)):
        terms[row] = targets.spans[row, segment, SPAN_TERM]


def targets_of(
    snapshot: Snapshot, terms: WeightedTerms, binding: tuple[Phrase, ...], addresses: Longs,
    joined: Mapping[Phrase, float] | None = None,
) -> Targets:  # fmt: skip
    """Return one query's targets in these documents.

    `binding` holds its quoted phrases and pinned words, and `joined` its words that are written in pieces.
    """
    counted: Mapping[str, Phrase] = terms.overlay.phrases if terms.overlay else {}
    names, spans = terms.terms, terms.spans
    if terms.overlay or ":" in "".join(names):  # a token's own term has no field
        names = [term.rpartition(":")[2] for term in names]
        spans = snapshot.locate(names)[0]
    if not (counted or binding or joined):
        is_binding = np.zeros(len(names), np.bool_)
        return Targets(spans, terms.weights, is_binding, ~is_binding, _NO_MATCHES)
    spans = spans.copy()
    # A pinned word's other senses do not count.
    spans[terms.tables[:, NO_CLUSTER] == 0, :, SPAN_TERM] = NO_TERM
    phrases = {
        counted[term]: weight
        for term, weight in zip(terms.terms, terms.weights.tolist(), strict=True)
        if term in counted and (term not in terms.quoted or counted[term] in binding)
    } | dict(joined or {})
    for phrase in binding:
        phrases.setdefault(phrase, 2 * float(terms.weights.sum()))  # more than its words apart
    is_loose = [not {term, name} & terms.quoted for term, name in zip(terms.terms, names, strict=True)]
    return Targets(
        spans,
        np.append(terms.weights, list(phrases.values())).astype(np.float32),
        np.array([False] * len(names) + [phrase in binding for phrase in phrases]),
        np.array(is_loose + [not phrase.slop for phrase in phrases]),
        _matches(snapshot, list(phrases), len(names), addresses),
    )


def _matches(snapshot: Snapshot, phrases: list[Phrase], first_row: int, addresses: Longs) -> Longs:
    parts = [_NO_MATCHES]
    for place in np.unique(segment_of(addresses)).tolist():
        live = snapshot.segments[place]
        among = np.zeros_like(live.live)
        among[document_of(addresses[segment_of(addresses) == place])] = True
        for row, phrase in enumerate(phrases, start=first_row):
            found = find_in_segment(live.segment, snapshot.analyzer, phrase, among)
            keys = (address_of(place, found.documents.astype(np.int64)) << POSITION_BITS) + found.starts
            parts.append(np.stack([keys, found.ends, found.passages, np.full(len(keys), row)], axis=1))
    matches = np.concatenate(parts)
    return matches[matches[:, KEY].argsort(kind="stable")]
