"""Documents that the user marked as relevant, as feedback."""

import numpy as np

from senseir.search.candidates import Candidates
from senseir.search.query.batch import QueryBatch
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.measuring import Marked, measure
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import FIELD, TEXT_FIELD

_MOST_PASSAGES = 32  # that are read from the start of each marked document


def marked_passages(reader: Reader, query: QueryBatch, request: Request) -> tuple[Candidates, Marked]:
    """Return the first passages of the marked documents, with their words and their weights as feedback."""
    addresses, weights = [], []
    passages: list[int] = []
    for address in (distinct := sorted(set(request.relevant))):
        segment, document = reader.snapshot.segments[segment_of(address)].segment, document_of(address)
        rows = segment.passages[slice(*segment.tokens.first_passages[document : document + 2])]
        count = min(int(np.count_nonzero(rows[:, FIELD] >> 1 == TEXT_FIELD)), _MOST_PASSAGES) or 1
        addresses += [address] * count
        passages += range(count)
        weights += [1 / count / len(distinct)] * count
    size = len(addresses)
    listed = Candidates(
        query, np.array(addresses), np.zeros(size, np.float32), np.array([0, size]), np.array(passages)
    )
    return listed, Marked(
        measure(reader, listed, request.options, leaders=size).bags, np.array(weights, np.float32)
    )
