"""Sampling the uses of an edited word's clusters, by which retraining will recognise its senses."""

from collections.abc import Iterable

import numpy as np

from senseir.indexing.correction.reading import posting_parts, uses_in
from senseir.indexing.draft import Draft
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.tagging.use_keys import document_part
from senseir.storage.segment.addresses import address_of
from senseir.storage.segment.batches import stored_batch
from senseir.storage.sense_edits import ANCHORS, EDITS, EditedWord, edit_notes, read_edits
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack

_ANCHORS_PER_CLUSTER = 48


def _new_anchors(snapshot: Snapshot, term: str, anchored: set[int]) -> dict[int, tuple[int, float]]:
    """Sample the other clusters. Old anchors are safer: text added since may have a meaning with no sense."""
    assert snapshot.model is not None
    rows = [np.zeros((4, 0), np.int64)]
    for place, documents, clusters, counts in posting_parts(snapshot, term):
        live = snapshot.segments[place]
        columns = (
            live.segment.postings.keys[documents].view(np.int64),
            address_of(place, documents),
            clusters,
            counts,
        )
        rows.append(np.array(columns)[:, live.live[documents]])
    keys, addresses, own_clusters, sizes = np.hstack(rows)
    order, wanted = keys.argsort(), sorted(set(own_clusters.tolist()) - anchored - {NO_CLUSTER})
    sample = [addresses[order[own_clusters[order] == cluster][:_ANCHORS_PER_CLUSTER]] for cluster in wanted]
    if not sample:
        return {}
    batch = stored_batch(snapshot, np.unique(np.concatenate(sample)).tolist())
    uses = uses_in(snapshot.model.senses, batch, int(snapshot.model.lookup.find(pack([term]))[0]))[0]
    uses = uses.where(np.lexsort([uses.keys, uses.keys - document_part(uses.keys)]))  # a mixed order
    anchors: dict[int, tuple[int, float]] = {}
    for cluster in wanted:
        chosen = uses.keys[uses.clusters == cluster][:_ANCHORS_PER_CLUSTER].tolist()
        weight = float(sizes[own_clusters == cluster].sum() / max(len(chosen), 1))
        anchors |= dict.fromkeys(chosen, (cluster, weight))
    return anchors


def store_edits(draft: Draft, edits: dict[str, EditedWord]) -> None:
    assert draft.snapshot.model is not None
    for purpose, value in edit_notes(edits, draft.snapshot.model.lookup).items():
        draft.set_metadata(purpose, value)


def anchor(draft: Draft, terms: Iterable[str] | None = None) -> None:
    """Give anchors to the clusters that lack them, of these edited terms or of all."""
    if edits := read_edits(draft.snapshot):
        for term in edits.keys() & set(edits if terms is None else terms):
            anchors = edits[term].anchors
            anchors |= _new_anchors(draft.snapshot, term, {cluster for cluster, _ in anchors.values()})
        store_edits(draft, edits)


def anchor_old_edits(draft: Draft) -> None:
    """Version 0.1 stored no anchors, so take them before anything is added."""
    if EDITS in draft.snapshot.manifest.metadata and ANCHORS not in draft.snapshot.manifest.metadata:
        anchor(draft)
