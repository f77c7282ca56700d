"""Queries that are ready for retrieval: weighted terms, and the documents that they may match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from senseir.search.query.interpretation import Interpretation
from senseir.search.query.syntax import MAY_HAVE_SYNTAX, parse
from senseir.search.query.weighting import weigh_texts, with_title_weight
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
    plain_places = []
    for place, text in enumerate(texts):
        if request.plain or not MAY_HAVE_SYNTAX.search(text):
            plain_places.append(place)
            continue
        read = Interpretation(snapshot, reader.inventory, reader.dictionary, text, options)
        constrained = read.constrain(allowed, reader.wording)
        yield QueryBatch(
            [place],
            [text],
            with_title_weight(snapshot, read.terms, options.title_weight),
            snapshot.live if constrained is None else Masks([*constrained]),
            notes + read.notes,
            any(clause.pin for clause in parse(text)),
        )
    if plain_places:
        plain = [texts[place] for place in plain_places]
        terms = with_title_weight(snapshot, weigh_texts(snapshot, plain, options), options.title_weight)
        yield QueryBatch(
            plain_places, plain, terms, snapshot.live if allowed is None else Masks([*allowed]), notes
        )
