"""Operations that search."""

from typing import Annotated

import numpy as np
from fastapi import Query
from pydantic import create_model

from senseir.errors import UsageError
from senseir.formats.io.csv_output import csv_lines
from senseir.lexicon.tables import field_cells, field_header
from senseir.search import fusion
from senseir.search.passages.choosing import matching_passages
from senseir.search.query.last_word import finished_query
from senseir.search.query.parser import literal_query
from senseir.search.query.synonyms import Synonyms
from senseir.search.results.stored_passages import Passage
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.web.answers import Csv, Json, download
from senseir.web.api import parameters, shapes
from senseir.web.api.routing import CSV, Latest, api_router
from senseir.web.choices import sense_choices
from senseir.web.filters import checked_filter, count_facets, days_of
from senseir.web.latest import ServedIndex

router = api_router()


def _answer(index: ServedIndex, asked: parameters.Search) -> Json:
    answer = asked.results(index).to_json(asked.explain, labels=asked.labels or asked.explain)
    for hit in answer["hits"] if asked.days else ():
        hit["days"] = days_of(hit["fields"])
    return Json(answer)


@router.get("/search", response_model=shapes.Results)
def search(index: Latest, asked: Annotated[parameters.Search, Query()]) -> Json:
    """With `labels`, what `senseir search --json` prints."""
    if not ("q" in asked.model_fields_set or asked.like or asked.sort or asked.filter or asked.boost):
        raise UsageError("Give a query as q=..., or a document as like=ID.")
    return _answer(index, asked)


@router.post("/search", response_model=shapes.Results)
def search_by_post(index: Latest, asked: parameters.PostedSearch) -> Json:
    """The same search, which can also take weighted terms."""
    return _answer(index, asked)


@router.post("/fuse", response_model=create_model("FusedHits", hits=list[shapes.FusedHit]))
def fuse(index: Latest, asked: parameters.FusedSearch) -> Json:
    """One ranking made of the search's, if there is a query, and those of other retrievers."""
    own = [asked.changed(k=asked.depth, offset=0).results(index)] if asked.q or asked.like else []
    hits = fusion.fuse([*own, *asked.rankings], method=asked.method, weights=asked.weights)
    return Json({"hits": [hit._asdict() for hit in hits[asked.offset : asked.offset + asked.k]]})


def _place_cells(passage: Passage) -> tuple[int, int, int, str]:
    return passage.number, passage.start, passage.end, " > ".join(passage.heading)


@router.get("/search.csv", **CSV)
def search_csv(index: Latest, asked: Annotated[parameters.Ranking, Query()]) -> Csv:
    """The hits as CSV that a spreadsheet reads as text. A passage has its number, offsets and headings."""
    results = asked.results(index)
    fields = [name for name in results.reader.fields.names if name != "title"]
    place = ["passage", "start", "end", "heading"] if asked.unit == "passage" else []
    own = ["rank", "id", "score", "title", "snippet", *place]
    rows = (
        [
            *(rank, hit.id, hit.score, hit.title, hit.snippet),
            *(_place_cells(hit.passage) if place else ()),
            *field_cells(hit.fields, fields),
        ]
        for rank, hit in enumerate(results, asked.offset + 1)
    )
    return download(asked.q, csv_lines(field_header(own, fields), rows))


@router.get("/matches", response_model=shapes.Matches)
def matches(index: Latest, asked: Annotated[parameters.MatchCounts, Query()]) -> Json:
    """How many documents and passages a search matches, and which of some documents are among them."""
    results = asked.search(index)
    marks, passages = results.matches, None
    found = {name: at for name in asked.id if (at := results.reader.address_of(name)) is not None}
    if asked.unit == "passage":
        each = [address_of(place, np.flatnonzero(own)) for place, own in enumerate(marks)]
        addresses = np.concatenate([np.zeros(0, np.int64), *each])
        targets = results.answer.targets(addresses)
        passages = len(matching_passages(index.snapshot, addresses, targets)[0])
    ids = [name for name, at in found.items() if marks[segment_of(at)][document_of(at)]]
    return Json({"total": results.total, "passages": passages, "ids": ids})


@router.get("/choices", response_model=shapes.Choices)
def choices(index: Latest, asked: Annotated[parameters.Choices, Query()]) -> Json:
    """The senses of a query's ambiguous word, each with its matches, an example and a query for it alone."""
    return Json(sense_choices(index, asked))


@router.get("/facets", response_model=create_model("Facets", facets=list[shapes.Facet]))
def facets(index: Latest, asked: Annotated[parameters.Facets, Query()]) -> Json:
    """A query's matches by each field's values. A count is the total that the value's filter gives."""
    return Json({"facets": count_facets(index, asked)})


@router.get("/filter", response_model=shapes.CheckedFilter)
def check_filter(index: Latest, asked: Annotated[parameters.TypedFilter, Query()]) -> Json:
    """Whether a filter can be read, how many documents pass it, and how it could be completed."""
    return Json(checked_filter(index.reader.fields.under(parameters.conditions_of(asked.within)), asked))


@router.get("/complete", response_model=shapes.Completions)
def complete(index: Latest, asked: Annotated[parameters.Completion, Query()]) -> Json:
    """The collection's words, phrases and titles that start like this, and a query that finds each."""
    words = index.complete(asked.prefix, asked.k, filter=asked.conditions())
    return Json({"words": words, "queries": list(map(literal_query, words))})


@router.get("/finish", response_model=create_model("FinishedQuery", query=str))
def finish(index: Latest, asked: Annotated[parameters.Filtered, Query()]) -> Json:
    """The query with its last word spelled out as `as_you_type` reads it, unless that is a whole word."""
    synonyms = None if index.synonyms is None else Synonyms.of(index.snapshot.analyzer, index.synonyms)
    return Json({"query": finished_query(index.reader.under(asked.conditions()), asked.q, synonyms)})
