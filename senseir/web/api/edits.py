"""Operations that edit senses. Only `serve --edit` has them. Their names are those of Index's methods."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, HTTPException
from pydantic import BaseModel, Field

from senseir.errors import StorageError, UsageError
from senseir.index import Index
from senseir.lexicon.concordance import Concordance, Line
from senseir.lexicon.editing.editor import SenseEditor
from senseir.lexicon.editing.examples import Use
from senseir.web.answers import Json
from senseir.web.api.parameters import MAX_ROWS, OneWord, Parameters, QueryText, Word
from senseir.web.api.routing import Latest, api_router
from senseir.web.guards import require_own_page

router = api_router(tags=["edits"], dependencies=[Depends(require_own_page)])

SenseId = Annotated[int | Word, Field(description="A sense's number or name")]
Destination = Annotated[int | Word | None, Field(description="A sense's number or name; null for a new one")]


class Change(OneWord):
    last_edit: int | None = Field(
        None, ge=0, description="The word's last edit that the client saw, or 0. If that is not so now, 409"
    )
    generation: int | None = Field(
        None, ge=0, description="The commit that the client saw. After any other, it gets 409"
    )


class NamedSense(Change):
    sense: SenseId
    name: Word = ""


class Merge(Change):
    kept: SenseId
    absorbed: SenseId


class Promotion(Change):
    topic: Word = Field(description="Such as 1.2")
    name: Word = ""


class StoredUse(Parameters):
    id: str
    start: int | None = Field(None, ge=0, description="Without it, every use in the document")
    in_title: bool = False


class SomeUses(Change):
    uses: list[StoredUse] = Field(
        [], max_length=MAX_ROWS, description="Each has `id`, `start` and `in_title`"
    )
    query: QueryText | None = Field(
        None, description="In place of `uses`: those inside its matches, now and later"
    )
    filter: dict[str, Any] | None = Field(None, description="Of the query")
    name: Word = Field("", description="For the sense")

    def examples(self, index: Index) -> Concordance | list[Use]:
        if self.query is None and self.filter is None:
            return [Use(use.id, use.start, use.in_title) for use in self.uses]
        if self.uses or self.query is None:
            raise UsageError("Give either `uses`, or a `query` with an optional `filter`.")
        return index.concordance(self.query, filter=self.filter)


class NewSense(SomeUses):
    texts: list[QueryText] = Field([], max_length=MAX_ROWS)
    follow: bool | None = Field(
        None, description="Similar uses follow, unless it is false or there is a query"
    )


class MovedUses(SomeUses):
    sense: Destination
    follow: bool = Field(False, description="Let similar uses follow")


class PreviewedMove(MovedUses):
    limit: int = Field(20, ge=0, le=MAX_ROWS, description="Lines of each kind")


class MovedClusters(Change):
    clusters: list[int] = Field(max_length=MAX_ROWS)
    sense: Destination
    name: Word = Field("", description="For the sense")


class Undo(Change):
    number: int | None = Field(None, description="From `edits` in /api/senses")


class Edited(BaseModel):
    notes: list[str] = Field(description="What the edit did")
    edit: int | None = Field(description="The number that undoes it")
    sense: int | None = Field(description="The sense that was made, or moved to")
    generation: int = Field(description="The commit that it made")


class Lines(BaseModel):
    total: int
    lines: list[Line]


class Previewed(BaseModel):
    named: Lines = Field(description="The named uses that would get another sense")
    followers: Lines
    notes: list[str]
    generation: int = Field(description="Send it with the move, to make sure of this preview")


def _edit(latest: Index, asked: Change, change: Callable[[SenseEditor], int | None]) -> Json:
    index = Index(latest.snapshot)  # an edit refreshes its Index, and other requests are reading `latest`
    try:
        with index.editing_senses(asked.word) as editor:  # which holds the write lock from check to commit
            highest = editor.highest_edit
            is_current = asked.last_edit in (None, editor.last_edit)
            if not (is_current and asked.generation in (None, editor.generation)):
                raise HTTPException(
                    409, f"The senses of {asked.word!r} may have changed since you saw them. Load them again."
                )
            sense = change(editor)
    except StorageError as error:
        raise HTTPException(409, str(error)) from error
    made = editor.highest_edit if editor.highest_edit > highest else None
    return Json({"notes": index.notes, "edit": made, "sense": sense, "generation": editor.generation + 1})


@router.post("/rename_sense", response_model=Edited)
def rename_sense(latest: Latest, asked: NamedSense) -> Json:
    """Name a sense. An empty name takes its name away."""
    return _edit(latest, asked, lambda editor: editor.rename(asked.sense, asked.name))


@router.post("/merge_senses", response_model=Edited)
def merge_senses(latest: Latest, asked: Merge) -> Json:
    """Make one sense of two."""
    return _edit(latest, asked, lambda editor: editor.merge(asked.kept, asked.absorbed))


@router.post("/split_sense", response_model=Edited)
def split_sense(latest: Latest, asked: NamedSense) -> Json:
    """Divide a sense where its uses differ most. `name` is for the new part."""
    return _edit(latest, asked, lambda editor: editor.split(asked.sense, asked.name))


@router.post("/promote_topic", response_model=Edited)
def promote_topic(latest: Latest, asked: Promotion) -> Json:
    """Make a topic a sense of its own."""
    return _edit(latest, asked, lambda editor: editor.promote(asked.topic, asked.name))


@router.post("/create_sense", response_model=Edited)
def create_sense(latest: Latest, asked: NewSense) -> Json:
    """Make a sense from a few stored uses, a query or example sentences."""
    uses = asked.examples(latest)
    return _edit(latest, asked, lambda editor: editor.create(asked.name, uses, asked.texts, asked.follow))


@router.post("/move_uses", response_model=Edited)
def move_uses(latest: Latest, asked: MovedUses) -> Json:
    """Move uses, or those inside a query's matches, to a sense."""
    uses = asked.examples(latest)
    return _edit(
        latest, asked, lambda editor: editor.move_uses(uses, asked.sense, asked.name, follow=asked.follow)
    )


@router.post("/preview_move", response_model=Previewed)
def preview_move(latest: Latest, asked: PreviewedMove) -> Json:
    """List the uses that move_uses would move, and change nothing."""
    named, followers, notes = latest.preview_move(
        asked.word, asked.examples(latest), asked.sense, name=asked.name, follow=asked.follow
    )
    pages = {
        name: {"total": len(own), "lines": own.page(0, asked.limit)}
        for name, own in {"named": named, "followers": followers}.items()
    }
    return Json(pages | {"notes": notes, "generation": latest.snapshot.manifest.generation})


@router.post("/move_clusters", response_model=Edited)
def move_clusters(latest: Latest, asked: MovedClusters) -> Json:
    """Move fine clusters to a sense."""
    return _edit(latest, asked, lambda editor: editor.move_clusters(asked.clusters, asked.sense, asked.name))


@router.post("/undo_sense_edit", response_model=Edited)
def undo_sense_edit(latest: Latest, asked: Undo) -> Json:
    """Take back a word's last edit, or the one with this number."""
    return _edit(latest, asked, lambda editor: editor.undo(asked.number))
