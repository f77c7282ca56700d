"""Queries that are ready for retrieval: weighted terms, and the documents that they may match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from senseir.search.query.interpretation import Interpretation
from senseir.search.query.syntax import MAY_HAVE_SYNTAX, parse
from senseir.search.query.variants import may_need_counting
from senseir.search.query.weighting import weigh_texts
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks


@dataclass(slots=True)
class QueryBatch:
    """Queries that share their masks, and so each call of a kernel. A query with syntax is alone in one."""

    places: Sequence[int]  # of each query among those that the caller gave
    texts: Sequence[str]
    terms: WeightedTerms
    masks: Masks
    notes: Sequence[str] = ()
    has_pins: bool = False


def read_queries(reader: Reader, texts: Sequence[str], request: Request) -> Iterator[QueryBatch]:
    """Parse and weigh queries, and apply the filter and their constraints."""
    snapshot, options = reader.snapshot, request.options
    notes: list[str] = []
    allowed = reader.fields.allowed(request.filter, notes) if request.filter else None
    plain_places: list[list[int]] = [[]]  # a query that needs postings of its own is alone too
    for place, text in enumerate(texts):
        if request.plain or not MAY_HAVE_SYNTAX.search(text):
            if len(texts) > 1 and may_need_counting(snapshot.analyzer, text):
                plain_places.append([place])
            else:
                plain_places[0].append(place)
            continue
        read = Interpretation(snapshot, reader.inventory, reader.dictionary, text, options)
        constrained = read.constrain(allowed)
        yield QueryBatch(
            [place],
            [text],
            read.terms,
            snapshot.live if constrained is None else Masks([*constrained]),
            notes + read.notes,
            any(clause.pin for clause in parse(text)),
        )
    masks = snapshot.live if allowed is None else Masks([*allowed])
    for places in filter(None, plain_places):
        plain = [texts[place] for place in places]
        yield QueryBatch(places, plain, weigh_texts(snapshot, plain, options), masks, notes)
