"""Operations on words and their senses."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Query
from pydantic import create_model

from senseir.filtering.conditions import write_expression
from senseir.lexicon.annotation import Tag
from senseir.lexicon.profile import Sense
from senseir.lexicon.word_senses import Point
from senseir.web.answers import Csv, Json, download
from senseir.web.api import parameters, shapes
from senseir.web.api.routing import CSV, Latest, api_router
from senseir.web.filters import days_of

router = api_router()


@router.get("/senses", response_model=shapes.Senses)
def senses(index: Latest, asked: Annotated[parameters.Senses, Query()]) -> Json:
    """A word's senses and their topics, as `senseir senses` lists them."""
    return Json(asked.senses(index).to_json(asked.examples, asked.clusters, asked.sense))


@router.get("/concordance", response_model=shapes.Concordance)
def concordance(index: Latest, asked: Annotated[parameters.ConcordancePage, Query()]) -> Json:
    """A page of a query's matches, or of a word's uses, each in its context."""
    found = asked.concordance(index)
    lines = [
        asdict(line) | ({"days": days_of(line.fields)} if asked.days else {})
        for line in found.page(asked.offset, asked.k)
    ]
    return Json({"lines": lines, "total": len(found), "notes": found.notes})


@router.get("/concordance.csv", **CSV)
def concordance_as_csv(index: Latest, asked: Annotated[parameters.Matches, Query()]) -> Csv:
    """Every match, as CSV."""
    return download(asked.word or asked.q, asked.concordance(index).csv())


@router.get("/map", response_model=create_model("Map", points=list[Point]))
def context_map(index: Latest, asked: Annotated[parameters.Map, Query()]) -> Json:
    """A sample of a word's uses in the unit square, where similar contexts lie close together."""
    return Json({"points": asked.senses(index).map(asked.k)})


@router.get("/shares", response_model=shapes.Shares)
def shares(index: Latest, asked: Annotated[parameters.Shares, Query()]) -> Json:
    """Each sense's or topic's uses, documents and shares for each value of a field, such as the year."""
    rows = asked.senses(index).by(asked.field, sense=asked.sense, topics=asked.topics)
    largest = sorted(range(len(rows)), key=lambda place: -rows[place].documents)[: asked.k]
    kept = [rows[place] for place in sorted(largest)]
    filters = [write_expression(asked.field, row.value) for row in kept]
    return Json({"field": asked.field, "values": kept, "filters": filters, "total": len(rows)})


@router.get("/shares.csv", **CSV)
def shares_as_csv(index: Latest, asked: Annotated[parameters.ByField, Query()]) -> Csv:
    """The shares for every value of the field, as CSV."""
    rows = asked.senses(index).csv_by(asked.field, sense=asked.sense, topics=asked.topics)
    return download(f"{asked.word} by {asked.field}", rows)


@router.post("/tag", response_model=create_model("Tags", tags=list[Tag]))
def tag(index: Latest, asked: parameters.Text) -> Json:
    """Each word of a text, with the sense that indexing would give it. Nothing is stored."""
    return Json({"tags": index.tag(asked.text, asked.title)})


@router.get("/ambiguous", response_model=shapes.RankedWords)
def ambiguous(index: Latest, asked: Annotated[parameters.RankedWords, Query()]) -> Json:
    """The words whose senses are most distinct, or with `field` those whose senses shift most with it."""
    if asked.field:
        ranked = index.shifting_words(asked.field, asked.k, filter=asked.conditions())
    else:
        ranked = index.ambiguous_words(asked.k, filter=asked.conditions())
    answer: dict[str, Any] = {"words": [found.word for found in ranked]}
    if asked.senses:
        answer["ranked"] = [found._asdict() | {"senses": [*map(_in_brief, found.senses)]} for found in ranked]
    return Json(answer)


def _in_brief(sense: Sense) -> dict[str, Any]:
    return {name: getattr(sense, name) for name in shapes.BriefSense.model_fields}
