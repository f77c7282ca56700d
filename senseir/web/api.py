"""The JSON API. Each docstring is its operation's description in OpenAPI."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request

from senseir.errors import UsageError
from senseir.formats.io.csv_output import csv_lines
from senseir.index import Index
from senseir.lexicon.tables import breakdown_csv, concordance_csv, field_cells, field_header
from senseir.web import parameters, shapes
from senseir.web.ambiguity import ambiguous_words
from senseir.web.answers import Csv, Json, download
from senseir.web.choices import sense_choices
from senseir.web.excerpts import excerpt

_WORDS_TO_TRY = 8
_FIELDS_JUDGED = 20
_CSV: dict[str, Any] = {
    "response_class": Csv,
    "status_code": 200,
    "responses": {"4XX": {"description": "Refused", "content": {"application/json": {}}}},
}

router = APIRouter(prefix="/api", responses={"4XX": {"model": shapes.Error, "description": "Refused"}})


def _index(request: Request) -> Index:
    index: Index = request.app.state.latest()
    return index


@router.get("/search", response_model=shapes.Results)
def search(request: Request, asked: Annotated[parameters.Search, Query()]) -> Json:
    """What `senseir search --json` prints."""
    if "q" not in request.query_params and not asked.like:
        raise UsageError("Give a query as q=..., or a document as like=ID.")
    return Json(asked.answer(_index(request)))


@router.get("/search.csv", **_CSV)
def search_csv(request: Request, asked: Annotated[parameters.Ranking, Query()]) -> Csv:
    """The hits as CSV that a spreadsheet reads as text."""
    index = _index(request)
    results = asked.results(index)
    own, fields = ["rank", "id", "score", "title", "snippet"], index.info()["fields"]
    rows = (
        [rank, hit.id, hit.score, hit.title, hit.snippet, *field_cells(hit.fields, fields)]
        for rank, hit in enumerate(results, asked.offset + 1)
    )
    return download(asked.q, csv_lines(field_header(own, fields), rows))


@router.get("/choices", response_model=shapes.Choices)
def choices(request: Request, asked: Annotated[parameters.Choices, Query()]) -> Json:
    """The senses of a query's ambiguous word, each with its matches, an example and a query for it alone."""
    return Json(sense_choices(_index(request), asked.q, asked.word, asked.conditions()))


@router.get("/facets", response_model=shapes.Facets)
def facets(request: Request, asked: Annotated[parameters.Facets, Query()]) -> Json:
    """A query's matches counted by each field's values. A field's own filter does not narrow its counts."""
    index, conditions, counted = _index(request), asked.conditions(), []
    stored = index.reader.fields.resolve
    narrowed = index.search(asked.q, 0, filter=conditions, mode="word")
    for field in asked.field:
        others = {name: wanted for name, wanted in conditions.items() if stored(name) != stored(field)}
        found = narrowed if others == conditions else index.search(asked.q, 0, filter=others, mode="word")
        counts = found.counts(field)
        counted.append(
            {"field": field, "values": list(islice(counts.items(), asked.k)), "total": len(counts)}
        )
    return Json({"facets": counted})


@router.get("/complete", response_model=shapes.Words)
def complete(request: Request, asked: Annotated[parameters.Completion, Query()]) -> Json:
    """The collection's commonest words that start like this."""
    return Json({"words": _index(request).complete(asked.prefix, asked.k)})


@router.get("/senses", response_model=shapes.Senses)
def senses(request: Request, asked: Annotated[parameters.Senses, Query()]) -> Json:
    """A word's senses, as `senseir senses` lists them."""
    return Json(_index(request).senses(asked.word).to_json(asked.examples, asked.clusters))


@router.get("/concordance", response_model=shapes.Concordance)
def concordance(request: Request, asked: Annotated[parameters.Concordance, Query()]) -> Json:
    """A page of a word's uses, in a fixed but mixed order."""
    return Json({"lines": _index(request).senses(asked.word).concordance(asked.sense, asked.offset, asked.k)})


@router.get("/concordance.csv", **_CSV)
def concordance_as_csv(request: Request, asked: Annotated[parameters.Uses, Query()]) -> Csv:
    """Every use of a word, as CSV."""
    return download(asked.word, concordance_csv(_index(request).senses(asked.word), asked.sense))


@router.get("/map", response_model=shapes.Map)
def context_map(request: Request, asked: Annotated[parameters.Map, Query()]) -> Json:
    """A sample of a word's uses in the unit square, where similar contexts lie close together."""
    return Json({"points": _index(request).senses(asked.word).map(asked.k)})


@router.get("/shares", response_model=shapes.Shares)
def shares(request: Request, asked: Annotated[parameters.Shares, Query()]) -> Json:
    """Each sense's documents and share for each value of a field, such as the year."""
    rows = _index(request).senses(asked.word).by(asked.field)
    largest = sorted(range(len(rows)), key=lambda place: -sum(rows[place].counts.values()))[: asked.k]
    return Json(
        {"field": asked.field, "values": [rows[place] for place in sorted(largest)], "total": len(rows)}
    )


@router.get("/shares.csv", **_CSV)
def shares_as_csv(request: Request, asked: Annotated[parameters.ByField, Query()]) -> Csv:
    """The shares for every value of the field, as CSV."""
    rows = breakdown_csv(_index(request).senses(asked.word), asked.field)
    return download(f"{asked.word} by {asked.field}", rows)


@router.post("/tag", response_model=shapes.Tags)
def tag(request: Request, asked: parameters.Text) -> Json:
    """Each word of a text, with the sense that indexing would give it. Nothing is stored."""
    return Json({"tags": _index(request).tag(asked.text, asked.title)})


@router.get("/document", response_model=shapes.Document)
def document(request: Request, asked: Annotated[parameters.Reading, Query()]) -> Json:
    """A stored document. A long text comes in parts: pass on `next_offset`."""
    index = _index(request)
    if (found := index.get(asked.id)) is None:
        raise HTTPException(404, f"The index has no document with the id {asked.id!r}.")
    return Json(excerpt(index, found, asked))


@router.get("/ambiguous", response_model=shapes.Words)
def ambiguous(request: Request) -> Json:
    """A few common words whose senses lie far apart."""
    return Json({"words": ambiguous_words(_index(request).reader, _WORDS_TO_TRY)})


@router.get("/info", response_model=shapes.Info)
def info(request: Request) -> Json:
    """What `senseir info --json` prints, with the folder's name in place of its path."""
    index = _index(request)
    summary = index.info()
    del summary["path"]
    dated = filter(index.reader.fields.holds_dates, summary["fields"][:_FIELDS_JUDGED])
    return Json({"name": index.path.name, **summary, "date_fields": list(dated)})
