"""An index in figures."""

from typing import Any

import numpy as np

from senseir.storage.fit import fit_report
from senseir.storage.manifest import FORMAT
from senseir.storage.snapshot import Snapshot

_STALE_SHARE = 0.5  # of the words that the senses were learned from


def is_retraining_due(snapshot: Snapshot) -> bool:
    """Say whether to advise retraining. Provisional senses are retrained automatically."""
    manifest = snapshot.manifest
    return not manifest.provisional and manifest.added_words > _STALE_SHARE * manifest.trained_words


def _live_fields(snapshot: Snapshot) -> set[str]:
    return {
        name
        for one in snapshot.segments
        for name in one.segment.field_names
        if not one.entry.deleted or one.live[one.segment.column(name).documents].any()
    }


def summarise(snapshot: Snapshot) -> dict[str, Any]:
    manifest, model = snapshot.manifest, snapshot.model
    clusters = np.diff(model.senses.cluster_starts) if model else np.zeros(0, np.int64)
    return {
        "path": str(snapshot.folder),
        "format": FORMAT,
        "generation": manifest.generation,
        "documents": snapshot.document_count,
        "empty_documents": sum(int((s.live & (s.segment.lengths == 0)).sum()) for s in snapshot.segments),
        "deleted_documents": sum(len(s.live) for s in snapshot.segments) - snapshot.document_count,
        "words": snapshot.word_count,
        "segments": len(snapshot.segments),
        "bytes": sum(file.size for file in snapshot.files.values()),
        "fields": sorted(_live_fields(snapshot) - {"title"}),
        "language": snapshot.analyzer_for_reindexing.language,
        "stemming": snapshot.analyzer_for_reindexing.stem,
        "seed": manifest.seed,
        "words_with_senses": int((clusters > 0).sum()),
        "clusters": int(clusters.sum()),
        "words_added_since_training": manifest.added_words,
        "retrain_due": is_retraining_due(snapshot),
        "fit": fit_report(snapshot),
        "sense_settings": manifest.senses,
    }
