"""Building a new index, under one commit."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from senseir.errors import StorageError
from senseir.formats.document import Document
from senseir.indexing.distributed import on_cluster, stage_shards
from senseir.indexing.pipeline import index_all, index_staged
from senseir.indexing.recipe import SUPERVISION, Recipe
from senseir.indexing.resources import Resources
from senseir.indexing.sync.files import Files
from senseir.storage.array_file import json_arrays
from senseir.storage.manifest import MANIFEST, Manifest
from senseir.storage.transaction import transaction


def _refuse_to_replace(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        raise StorageError(
            f"There is already an index in {folder}. To replace it, pass --overwrite (in Python, "
            "overwrite=True); to extend it, use add."
        )


def build(
    folder: Path, documents: Iterable[Document] | Files, recipe: Recipe, resources: Resources,
    overwrite: bool, cluster: object = None,
) -> list[str]:  # fmt: skip
    """Commit a new index, and return notes for the user."""
    notes: list[str] = []
    scan = None
    if isinstance(documents, Files):
        scan = documents.start(folder)  # lists the sources, so that a wrong path fails before any writing
        documents = scan.documents()
    with transaction(folder) as change, on_cluster(cluster, resources, change.folder) as resources:
        if not overwrite:
            _refuse_to_replace(folder)
        kept = {SUPERVISION: recipe.supervision.to_json()} if recipe.supervision else {}
        manifest = Manifest(
            generation=change.generation,
            seed=recipe.seed,
            analyzer=recipe.analyzer.settings(),
            senses=asdict(recipe.senses) if recipe.senses else None,
            notes={purpose: change.write("notes", json_arrays(value)) for purpose, value in kept.items()},
        )
        if scan and cluster:
            staged = stage_shards(change.folder, recipe.analyzer, scan, resources)
            manifest = index_staged(change, manifest, staged, recipe, resources, None, notes)
        else:
            manifest = index_all(change, manifest, documents, recipe, resources, None, notes)
        for purpose, value in (scan.notes() if scan else {}).items():
            manifest.notes[purpose] = change.write("notes", json_arrays(value))
        change.commit(manifest)
    return notes
