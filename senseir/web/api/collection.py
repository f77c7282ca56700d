"""Operations on documents and on the collection as a whole."""

from typing import Annotated

from fastapi import HTTPException, Query
from pydantic import create_model

from senseir.search.results.stored_passages import find
from senseir.web.answers import Json
from senseir.web.api import parameters, shapes
from senseir.web.api.routing import Latest, api_router
from senseir.web.excerpts import excerpt
from senseir.web.filters import described_field

_FIELDS_JUDGED = 20

router = api_router()


@router.get("/document", response_model=shapes.Document)
def document(index: Latest, asked: Annotated[parameters.Excerpt, Query()]) -> Json:
    """A stored document, or one passage of it. A long text comes in parts: pass on `next_offset`."""
    if (found := find(index.reader.under(asked.conditions()), asked.id)) is None:
        raise HTTPException(404, f"There is no document with the id {asked.id!r}.")
    address, passage = found
    return Json(excerpt(index, index.snapshot.document(address), asked, passage))


@router.get("/fields", response_model=create_model("Fields", fields=list[shapes.StoredField]))
def fields(index: Latest, asked: Annotated[parameters.Restricted, Query()]) -> Json:
    """The first 20 fields, each with its kind, and with its lowest and highest number or day."""
    stored = index.reader.fields.under(asked.conditions())
    return Json({"fields": [described_field(stored, name) for name in stored.names[:_FIELDS_JUDGED]]})


@router.get("/info", response_model=shapes.Info)
def info(index: Latest, asked: Annotated[parameters.Parameters, Query()]) -> Json:
    """What `senseir info --json` prints, with the folder's name in place of its path."""
    summary = index.info()
    del summary["path"]
    dated = [
        name for name in summary["fields"][:_FIELDS_JUDGED] if index.reader.fields.field(name).kind == "date"
    ]
    return Json({"name": index.path.name, **summary, "date_fields": dated, "editable": index.editable})
