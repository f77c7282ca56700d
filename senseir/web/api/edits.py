"""Operations that correct senses. Only `serve --edit` has them. Their names are those of Index's methods."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, HTTPException
from pydantic import Field

from senseir.errors import StorageError
from senseir.index import Index
from senseir.lexicon.editing.examples import Use
from senseir.web.answers import Json
from senseir.web.api import shapes
from senseir.web.api.parameters import MAX_ROWS, OneWord, Parameters, QueryText, Word
from senseir.web.api.routing import Latest, api_router
from senseir.web.guards import require_own_page

router = api_router(tags=["edits"], dependencies=[Depends(require_own_page)])

SenseId = Annotated[int | Word, Field(description="A sense's number or name")]
Destination = Annotated[int | Word | None, Field(description="A sense's number or name; null for a new one")]


class NamedSense(OneWord):
    sense: SenseId
    name: Word = ""


class Merge(OneWord):
    kept: SenseId
    absorbed: SenseId


class StoredUse(Parameters):
    id: str
    start: int | None = Field(None, ge=0, description="Without it, every use in the document")
    in_title: bool = False


class NewSense(OneWord):
    name: Word = ""
    uses: list[StoredUse] = Field(default_factory=list, max_length=MAX_ROWS, description="As for move_uses")
    texts: list[QueryText] = Field(default_factory=list, max_length=MAX_ROWS)


class MovedUses(OneWord):
    uses: list[StoredUse] = Field(max_length=MAX_ROWS, description="Each has `id`, `start` and `in_title`")
    sense: Destination


class MovedClusters(OneWord):
    clusters: list[int] = Field(max_length=MAX_ROWS)
    sense: Destination


class Undo(OneWord):
    number: int | None = Field(None, description="From `edits` in /api/senses")


def _edit(latest: Index, word: str, change: Callable[[Index], int | None]) -> Json:
    index = Index(latest.snapshot)  # a change moves an Index, and other requests are reading `latest`
    earlier = {edit.number for edit in index.senses(word).edits}
    try:
        sense = change(index)
    except StorageError as error:
        raise HTTPException(409, str(error)) from error
    added = {edit.number for edit in index.senses(word).edits} - earlier
    return Json({"notes": index.notes, "edit": max(added, default=None), "sense": sense})


def _uses(given: list[StoredUse]) -> list[Use]:
    return [Use(use.id, use.start, use.in_title) for use in given]


@router.post("/rename_sense", response_model=shapes.Edited)
def rename_sense(latest: Latest, asked: NamedSense) -> Json:
    """Name a sense. An empty name takes its name away."""
    return _edit(latest, asked.word, lambda index: index.rename_sense(asked.word, asked.sense, asked.name))


@router.post("/merge_senses", response_model=shapes.Edited)
def merge_senses(latest: Latest, asked: Merge) -> Json:
    """Make one sense of two."""
    return _edit(latest, asked.word, lambda index: index.merge_senses(asked.word, asked.kept, asked.absorbed))


@router.post("/split_sense", response_model=shapes.Edited)
def split_sense(latest: Latest, asked: NamedSense) -> Json:
    """Divide a sense where its uses differ most. `name` is for the new part."""
    return _edit(latest, asked.word, lambda index: index.split_sense(asked.word, asked.sense, asked.name))


@router.post("/create_sense", response_model=shapes.Edited)
def create_sense(latest: Latest, asked: NewSense) -> Json:
    """Make a sense from a few stored uses or example sentences."""
    word, uses = asked.word, _uses(asked.uses)
    return _edit(
        latest, word, lambda index: index.create_sense(word, asked.name, uses=uses, texts=asked.texts)
    )


@router.post("/move_uses", response_model=shapes.Edited)
def move_uses(latest: Latest, asked: MovedUses) -> Json:
    """Move uses to a sense. Similar uses follow."""
    return _edit(
        latest, asked.word, lambda index: index.move_uses(asked.word, _uses(asked.uses), asked.sense)
    )


@router.post("/move_clusters", response_model=shapes.Edited)
def move_clusters(latest: Latest, asked: MovedClusters) -> Json:
    """Move fine clusters to a sense."""
    return _edit(
        latest, asked.word, lambda index: index.move_clusters(asked.word, asked.clusters, asked.sense)
    )


@router.post("/undo_sense_edit", response_model=shapes.Edited)
def undo_sense_edit(latest: Latest, asked: Undo) -> Json:
    """Take back a word's last edit, or the one with this number."""
    return _edit(latest, asked.word, lambda index: index.undo_sense_edit(asked.word, asked.number))
