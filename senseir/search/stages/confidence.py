"""Each hit's confidence, and leaving out the hits below a threshold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from senseir.arrays import Bools, Doubles, Longs
from senseir.lexicon.occurrences import marks_of
from senseir.search.candidates import NO_PASSAGE, Candidates, Trace
from senseir.search.query.batch import QueryBatch
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.confidence import features
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.rescoring.scoring import Rescored, rescore, weights_for
from senseir.search.stages.rescoring import Rescoring
from senseir.storage.snapshot import Masks

ELIGIBLE = 100  # hits. The number is fixed, so that a short list is the start of a longer one


def _keys(addresses: Longs, passages: Longs | None) -> list[int]:
    keys: list[int] = (addresses << 32 | (0 if passages is None else passages + 1)).tolist()
    return keys


def confidences(
    reader: Reader, request: Request, query: QueryBatch, traces: Sequence[Trace], place: int,
    addresses: Longs, passages: Longs | None,
) -> Doubles:  # fmt: skip
    """Return the confidence of some of one query's hits. `place` is its index in the traces' batch."""
    if not len(addresses) or not query.terms.frequencies.any():
        return np.zeros(len(addresses))
    passages = passages if request.options.unit == "passage" else None
    trace = next((trace for trace in traces if isinstance(trace, Rescoring)), None)
    if trace is not None:
        (listed, rescored), request = trace.of_query(place), trace.request
    else:  # a mode without rescoring
        listed, rescored = (
            Candidates(query, *reader.top_k(query.terms, LEADERS, request.options, query.masks)),
            None,
        )
    if passages is not None and listed.passages is None:
        listed.passages = np.full(len(listed.addresses), NO_PASSAGE)
    leaders, rows = min(len(listed.addresses), LEADERS), _rows(listed, addresses, passages)
    if rescored is None or (rows < 0).any():
        listed = _followed_by(reader, request, listed, addresses[rows < 0], passages, rows < 0)
        rescored, rows = (
            rescore(reader, listed, request, leaders or LEADERS),
            _rows(listed, addresses, passages),
        )
    return _of_rows(reader, request, rescored, leaders or len(listed.addresses))[rows]


def _rows(listed: Candidates, addresses: Longs, passages: Longs | None) -> Longs:
    known = _keys(listed.addresses, None if passages is None else listed.passages)
    row_of = dict(zip(known, range(len(known)), strict=True))
    return np.array([row_of.get(key, -1) for key in _keys(addresses, passages)], np.int64)


def _followed_by(
    reader: Reader,
    request: Request,
    listed: Candidates,
    addresses: Longs,
    passages: Longs | None,
    is_new: Bools,
) -> Candidates:
    scores = reader.scores(listed.queries.terms, addresses, request.options)
    return Candidates(
        listed.queries, np.append(listed.addresses, addresses), np.append(listed.scores, scores),
        listed.starts + np.array([0, len(addresses)]),
        None if passages is None or listed.passages is None else np.append(listed.passages, passages[is_new]),
    )  # fmt: skip


def _of_rows(reader: Reader, request: Request, rescored: Rescored, leaders: int) -> Doubles:
    described = features(rescored.evidence, rescored.sums, rescored.traits[0], leaders)
    return weights_for(reader.snapshot, request).calibration.confidences(*described)


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    """Keep the confident hits of one query. Its totals and counts then cover those alone."""
    own, least = candidates.first(ELIGIBLE)[0], request.options.min_confidence
    found = confidences(reader, request, own.queries, own.traces, 0, own.addresses, own.passages)
    kept = np.flatnonzero(found >= least)
    remarks = (
        [f"No hit has a confidence of {least:g}. The highest is {found.max():.2f}."]
        if len(found) and not len(kept)
        else []
    )
    masks = Masks([*marks_of(reader.snapshot, own.addresses[kept])])
    confident = own.reordered([kept], [own.scores[kept]]).noted([remarks])
    return replace(confident, queries=replace(own.queries, masks=masks))
