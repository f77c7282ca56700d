"""Operations on words and their senses."""

from typing import Annotated

from fastapi import Query

from senseir.web.ambiguity import ambiguous_words
from senseir.web.answers import Csv, Json, download
from senseir.web.api import parameters, shapes
from senseir.web.api.routing import CSV, Latest, api_router

_WORDS_TO_TRY = 8

router = api_router()


@router.get("/senses", response_model=shapes.Senses)
def senses(index: Latest, asked: Annotated[parameters.Senses, Query()]) -> Json:
    """A word's senses, as `senseir senses` lists them."""
    found = index.senses(asked.word)
    listed = [sense.to_json(asked.examples, asked.clusters) for sense in found.pinned(asked.sense)]
    return Json(found.to_json(0) | {"senses": listed})


@router.get("/concordance", response_model=shapes.Concordance)
def concordance(index: Latest, asked: Annotated[parameters.Concordance, Query()]) -> Json:
    """A page of a word's uses, in a fixed but mixed order."""
    found = index.senses(asked.word)
    total = sum(sense.uses for sense in found.pinned(asked.sense))
    return Json({"lines": found.concordance(asked.sense, asked.offset, asked.k), "total": total})


@router.get("/concordance.csv", **CSV)
def concordance_as_csv(index: Latest, asked: Annotated[parameters.Uses, Query()]) -> Csv:
    """Every use of a word, as CSV."""
    index.senses(asked.word).pinned(asked.sense)  # refuses a sense that the word lacks
    return download(asked.word, index.concordance(asked.word + f"#{asked.sense}" * bool(asked.sense)).csv())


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


@router.get("/ambiguous", response_model=shapes.Words)
def ambiguous(index: Latest) -> Json:
    """A few common words whose senses lie far apart."""
    return Json({"words": ambiguous_words(index.reader, _WORDS_TO_TRY)})
