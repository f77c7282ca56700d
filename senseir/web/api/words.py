"""Operations on words and their senses."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Query

from senseir.web.answers import Csv, Json, download
from senseir.web.api import parameters, shapes
from senseir.web.api.routing import CSV, Latest, api_router
from senseir.web.filters import days_of

router = api_router()


@router.get("/senses", response_model=shapes.Senses)
def senses(index: Latest, asked: Annotated[parameters.Senses, Query()]) -> Json:
    """A word's senses, as `senseir senses` lists them."""
    found = index.senses(asked.word)
    listed = [sense.to_json(asked.examples, asked.clusters) for sense in found.pinned(asked.sense)]
    return Json(found.to_json(0) | {"senses": listed})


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


@router.get("/map", response_model=shapes.Map)
def context_map(index: Latest, asked: Annotated[parameters.Map, Query()]) -> Json:
    """A sample of a word's uses in the unit square, where similar contexts lie close together."""
    return Json({"points": index.senses(asked.word).map(asked.k)})


@router.get("/shares", response_model=shapes.Shares)
def shares(index: Latest, asked: Annotated[parameters.Shares, Query()]) -> Json:
    """Each sense's documents and share for each value of a field, such as the year."""
    rows = index.senses(asked.word).by(asked.field)
    largest = sorted(range(len(rows)), key=lambda place: -sum(rows[place].counts.values()))[: asked.k]
    return Json(
        {"field": asked.field, "values": [rows[place] for place in sorted(largest)], "total": len(rows)}
    )


@router.get("/shares.csv", **CSV)
def shares_as_csv(index: Latest, asked: Annotated[parameters.ByField, Query()]) -> Csv:
    """The shares for every value of the field, as CSV."""
    rows = index.senses(asked.word).csv_by(asked.field)
    return download(f"{asked.word} by {asked.field}", rows)


@router.post("/tag", response_model=shapes.Tags)
def tag(index: Latest, asked: parameters.Text) -> Json:
    """Each word of a text, with the sense that indexing would give it. Nothing is stored."""
    return Json({"tags": index.tag(asked.text, asked.title)})


@router.get("/ambiguous", response_model=shapes.RankedWords)
def ambiguous(index: Latest, asked: Annotated[parameters.RankedWords, Query()]) -> Json:
    """The words whose senses are most distinct, or with `field` those whose senses shift most with it."""
    ranked = index.shifting_words(asked.field, asked.k) if asked.field else index.ambiguous_words(asked.k)
    answer: dict[str, Any] = {"words": [found.word for found in ranked]}
    if asked.senses:
        answer["ranked"] = [
            {
                "word": found.word,
                "score": found.score,
                "senses": [
                    {name: getattr(s, name) for name in shapes.BriefSense.model_fields} for s in found.senses
                ],
            }
            for found in ranked
        ]
    return Json(answer)
