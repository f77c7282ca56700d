"""Applying the edits that assign a query's matches to a sense, to documents that were added later.

The tagger knows only labelled uses, so each new document is searched once and its matches are labelled.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from senseir.indexing.draft import Draft
from senseir.indexing.supervision.retagging import retaggings, store_edits
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.search.concordance import find_matches
from senseir.search.reader import Reader
from senseir.senses.labelled.edits import Edit, EditedWord
from senseir.storage.segment.retagging import Retagging
from senseir.storage.snapshot import Snapshot
from senseir.storage.visible import VisibleSnapshot


def words_with_queries(snapshot: Snapshot) -> dict[int, EditedWord]:
    edited = snapshot.model.edited if snapshot.model else {}
    return {word: own for word, own in edited.items() if any(edit.query for edit in own.history)}


def _relabelled(edit: Edit, labels: Mapping[int, int]) -> Edit:
    return replace(edit, lesson=replace(edit.lesson, labels=labels))


def label_matches(new: Snapshot, retag: Callable[[dict[int, Retagging]], Snapshot]) -> dict[int, EditedWord]:
    """Label the matches in `new`, a snapshot of the new documents, and return the words whose edits change.

    `retag` applies changed tags and returns a new snapshot, since a later query may pin the changed senses.
    """
    changed = {}
    for word, edited in words_with_queries(new).items():
        stored, history = StoredUses(new, word), list(edited.history)
        tags, own = stored.tags(edited), set(stored.uses.keys.tolist())
        places = [place for place, edit in enumerate(history) if edit.query and own]
        for place in places:  # a replaced document may no longer match
            labels = history[place].lesson.labels
            history[place] = _relabelled(history[place], {key: labels[key] for key in labels.keys() - own})
        for place in [*places, -1]:  # the last turn only stores what the last query found
            before, tags = tags, stored.tags(replace(edited, history=tuple(history)))
            if (before != tags).any():
                new = retag(retaggings(stored, before, tags))
            if place >= 0:
                edit = history[place]
                matched = stored.inside(*find_matches(Reader(new), str(edit.query), edit.filter))
                found = stored.labels(matched, min(edit.added))
                history[place] = _relabelled(edit, {**edit.lesson.labels, **found})
        if any(history[place].lesson.labels != edited.history[place].lesson.labels for place in places):
            changed[word] = replace(edited, history=tuple(history))
    return changed


def label_added(draft: Draft, files: set[str]) -> None:
    """Apply the queries to the draft's segments in these files."""

    def retag(changes: dict[int, Retagging]) -> Snapshot:
        draft.retag(changes)
        marks = [segment.live & (segment.entry.file in files) for segment in draft.snapshot.segments]
        return VisibleSnapshot(draft.snapshot, marks)

    model = draft.snapshot.model
    if model and words_with_queries(draft.snapshot) and (changed := label_matches(retag({}), retag)):
        store_edits(draft, model.edited | changed)
