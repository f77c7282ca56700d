"""Operations that correct senses. Only `serve --edit` has them. Their names are those of Index's methods."""

from collections.abc import Callable

from fastapi import Depends, HTTPException

from senseir.errors import StorageError
from senseir.index import Index
from senseir.lexicon.editing.examples import Use
from senseir.web.answers import Json
from senseir.web.api import parameters, shapes
from senseir.web.api.routing import Latest, api_router
from senseir.web.guards import require_own_page

router = api_router(tags=["edits"], dependencies=[Depends(require_own_page)])


def _edit(latest: Index, word: str, change: Callable[[Index], int | None]) -> Json:
    index = Index(latest.snapshot)  # a change moves an Index, and other requests are reading `latest`
    earlier = {edit.number for edit in index.senses(word).edits}
    try:
        sense = change(index)
    except StorageError as error:
        raise HTTPException(409, str(error)) from error
    added = {edit.number for edit in index.senses(word).edits} - earlier
    return Json({"notes": index.notes, "edit": max(added, default=None), "sense": sense})


def _uses(given: list[parameters.StoredUse]) -> list[Use]:
    return [Use(use.id, use.start, use.in_title) for use in given]


@router.post("/rename_sense", response_model=shapes.Edited)
def rename_sense(latest: Latest, asked: parameters.NamedSense) -> Json:
    """Name a sense. An empty name takes its name away."""
    return _edit(latest, asked.word, lambda index: index.rename_sense(asked.word, asked.sense, asked.name))


@router.post("/merge_senses", response_model=shapes.Edited)
def merge_senses(latest: Latest, asked: parameters.Merge) -> Json:
    """Make one sense of two."""
    return _edit(latest, asked.word, lambda index: index.merge_senses(asked.word, asked.kept, asked.absorbed))


@router.post("/split_sense", response_model=shapes.Edited)
def split_sense(latest: Latest, asked: parameters.NamedSense) -> Json:
    """Divide a sense where its uses differ most. `name` is for the new part."""
    return _edit(latest, asked.word, lambda index: index.split_sense(asked.word, asked.sense, asked.name))


@router.post("/create_sense", response_model=shapes.Edited)
def create_sense(latest: Latest, asked: parameters.NewSense) -> Json:
    """Make a sense from a few stored uses or example sentences."""
    word, uses = asked.word, _uses(asked.uses)
    return _edit(
        latest, word, lambda index: index.create_sense(word, asked.name, uses=uses, texts=asked.texts)
    )


@router.post("/move_uses", response_model=shapes.Edited)
def move_uses(latest: Latest, asked: parameters.MovedUses) -> Json:
    """Move uses to a sense. Similar uses follow."""
    return _edit(
        latest, asked.word, lambda index: index.move_uses(asked.word, _uses(asked.uses), asked.sense)
    )


@router.post("/move_clusters", response_model=shapes.Edited)
def move_clusters(latest: Latest, asked: parameters.MovedClusters) -> Json:
    """Move fine clusters to a sense."""
    return _edit(
        latest, asked.word, lambda index: index.move_clusters(asked.word, asked.clusters, asked.sense)
    )


@router.post("/undo_sense_edit", response_model=shapes.Edited)
def undo_sense_edit(latest: Latest, asked: parameters.Undo) -> Json:
    """Take back a word's last edit, or the one with this number."""
    return _edit(latest, asked.word, lambda index: index.undo_sense_edit(asked.word, asked.number))
