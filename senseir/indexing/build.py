"""Building a new index, under one commit."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import cast

from senseir.errors import StorageError
from senseir.formats.document import Document
from senseir.indexing import advice
from senseir.indexing.distributed import on_dask, stage_shards
from senseir.indexing.pipeline import index_staged
from senseir.indexing.recipe import SUPERVISION, Recipe
from senseir.indexing.resources import Resources
from senseir.indexing.segments.duplicates import StagedDocuments
from senseir.indexing.segments.writing import stage
from senseir.indexing.sync.files import Files
from senseir.indexing.sync.history import HISTORY
from senseir.indexing.sync.ledger import LEDGER, Ledger
from senseir.indexing.sync.scan import Scan
from senseir.indexing.sync.versions import Versions
from senseir.storage.array_file import json_arrays
from senseir.storage.manifest import MANIFEST, Manifest
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import transaction


def build(
    folder: Path, documents: Iterable[Document] | Files, recipe: Recipe, resources: Resources,
    overwrite: bool, scheduler: object = None,
) -> list[str]:  # fmt: skip
    """Commit a new index, and return notes for the user."""
    notes: list[str] = []
    scan = Scan(documents, folder, Ledger()) if isinstance(documents, Files) else None
    with transaction(folder) as change, on_dask(scheduler, resources, change.folder) as resources:
        if not overwrite and (folder / MANIFEST).exists():
            raise StorageError(
                f"There is already an index in {folder}. To replace it, pass --overwrite (in Python, "
                "overwrite=True); to extend it, use add."
            )
        manifest = Manifest(
            generation=change.generation,
            seed=recipe.seed,
            analyzer=recipe.analyzer.settings(),
            senses=asdict(recipe.senses) if recipe.senses else None,
        )
        if recipe.supervision:
            manifest.metadata[SUPERVISION] = change.write("notes", json_arrays(recipe.supervision.to_json()))
        if scan and scheduler:
            staged = stage_shards(change.folder, recipe.analyzer, scan, resources)
        else:
            source = scan.documents(scan.listed) if scan else cast(Iterable[Document], documents)
            staged = stage(change, recipe.analyzer, source, resources, words_only=recipe.senses is None)
        batches, versions = StagedDocuments(change, staged, resources), scan.versions if scan else Versions()
        losers = versions.losers([], batches)
        staged = batches.without(losers, recipe.analyzer)
        if scan:
            scan.files.changes.added -= len(losers)
        manifest = index_staged(change, manifest, staged, recipe, resources, None, notes)
        if scan and scan.has_changed_ledger():
            manifest.metadata[LEDGER] = change.write("notes", json_arrays(scan.ledger.to_json()))
        if versions.history:
            manifest.metadata[HISTORY] = change.write("notes", versions.history.to_arrays())
        notes += advice.after_training(Snapshot(change.folder, manifest))
        change.commit(manifest)
    return [*(scan.files.report.messages() if scan else ()), *notes]
