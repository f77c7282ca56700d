"""Applying an edit to the stored postings, through a small file beside each segment that it changes."""

from collections.abc import Iterator, Mapping

import numpy as np

from senseir.arrays import Bools, Bytes, Longs
from senseir.indexing.draft import Draft
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.labelled.edits import EditedWord
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.batches import read_batch
from senseir.storage.segment.forms import EXTRA_FORM, EXTRA_KIND, EXTRA_TERM
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, parts_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.retagging import Retagging
from senseir.storage.segment.tokens import FIELD, FIRST_TOKEN, TITLE_FIELD
from senseir.storage.sense_edits import EDITS, edit_arrays
from senseir.text.forms import IN_CAPITALS
from senseir.text.strings import frozen, pack
from senseir.text.terms import TITLE


def _terms_with_clusters(
    segment: Segment, term: str, forms: Longs, in_title: Bools
) -> Iterator[tuple[str, Bools]]:
    """Yield each term whose postings hold these uses' clusters, and mark the uses that it counts."""
    extras = segment.file["extras"].reshape(3, -1)
    extras = extras[:, (extras[EXTRA_KIND] == IN_CAPITALS) & np.isin(extras[EXTRA_FORM], forms)]
    counted = {term: np.ones(len(forms), np.bool_)}
    for number in set(extras[EXTRA_TERM].tolist()):
        counted[segment.terms.string(number)] = np.isin(
            forms, extras[EXTRA_FORM, extras[EXTRA_TERM] == number]
        )
    for own, uses in counted.items():
        yield from ((own, uses), (TITLE + own, uses & in_title))


def _parts(segment: Segment, term: str, documents: Longs, tags: Bytes) -> Longs:
    """Return posting * 256 + cluster for each use that the term's postings for these documents count."""
    postings, entry = segment.postings, ENTRY_SIZE * int(segment.terms.find(pack([term]))[0]) + FIRST_POSTING
    first, end = postings.entries[[entry, entry + ENTRY_SIZE]].tolist()
    own = first + postings.documents[first:end].searchsorted(documents)
    chosen, tagged = np.unique(own, return_counts=True)
    rows, _, counts = parts_of(postings, chosen)
    # A posting also counts uses that have no cluster: in other fields, or as parts of longer words.
    untagged = np.bincount(rows, counts).astype(np.int64) - tagged
    return np.append(own << 8 | tags, np.repeat(chosen << 8 | NO_CLUSTER, untagged))


def _retagging(segment: Segment, term: str, documents: Longs, offsets: Longs, tags: Bytes) -> Retagging:
    """Return a segment's changes. The arrays list all the term's uses in some documents, in reading order."""
    tokens, (distinct, rows) = segment.tokens, np.unique(documents, return_inverse=True)
    identity = frozen(np.arange(segment.forms.size, dtype=np.int32))  # so the batch's "words" are the forms
    as_forms = read_batch(tokens, segment.postings.keys, distinct, identity)
    forms = as_forms.words[as_forms.starts[rows] + offsets].astype(np.int64)
    first_tokens = segment.passages[:, FIRST_TOKEN]
    positions = (first_tokens[tokens.first_passages[documents]] + offsets).astype(np.uint32)
    in_title = segment.passages[first_tokens.searchsorted(positions, "right") - 1, FIELD] >> 1 == TITLE_FIELD
    parts, counts = np.unique(
        np.concatenate([
            _parts(segment, own, documents[uses], tags[uses])
            for own, uses in _terms_with_clusters(segment, term, forms, in_title)
            if uses.any()
        ]),
        return_counts=True,
    )  # fmt: skip
    return Retagging(
        (parts >> 8).astype(np.uint32), parts.astype(np.uint8), counts.astype(np.uint32), positions, tags
    )


def retaggings(stored: StoredUses, before: Bytes, after: Bytes) -> dict[int, Retagging]:
    """Return, by segment, the new clusters of the word's uses in each document where one has changed."""
    rows = np.flatnonzero(np.isin(stored.addresses, stored.addresses[before != after]))
    places, changes = segment_of(stored.addresses[rows]), {}
    for place in np.unique(places).tolist():
        own, segment = rows[places == place], stored.snapshot.segments[place].segment
        changes[place] = _retagging(
            segment, stored.term, document_of(stored.addresses[own]), stored.offsets[own], after[own]
        )
    return changes


def store_edits(draft: Draft, edited: Mapping[int, EditedWord]) -> None:
    """Replace the edits of all words. The caller retags the uses that they change."""
    draft.set_file(EDITS, edit_arrays(edited) if any(own.history for own in edited.values()) else None)
    _ = draft.snapshot.model and draft.snapshot.model.edited  # never commit a file that cannot be read
