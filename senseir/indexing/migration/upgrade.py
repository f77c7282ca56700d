"""The migration: a series of steps under one commit, so a crash leaves the old index or the new one."""

import logging
import shlex
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from senseir.errors import StorageError
from senseir.indexing.migration.ledger import upgrade_ledger
from senseir.indexing.migration.reindexing import add_prominences, reindex
from senseir.indexing.migration.sense_edits import upgrade_sense_edits
from senseir.storage.array_file import damaged
from senseir.storage.manifest import FORMAT, Manifest, read_manifest
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction, transaction

_log = logging.getLogger("senseir")


def _run_steps(change: Transaction, manifest: Manifest, notes: list[str]) -> Manifest:
    """Run the steps that the old format needs, and return the manifest that names their new files."""
    try:
        if manifest.format == 1 and not manifest.is_encoder:
            manifest = reindex(change, manifest, notes)
        manifest = upgrade_sense_edits(change, manifest)
        if not manifest.is_encoder:  # a saved encoder has a model, but no segments and no ledger
            manifest = add_prominences(change, upgrade_ledger(change, manifest, notes))
    except FileNotFoundError as error:
        raise damaged(Path(error.filename), "it is missing") from None
    return replace(manifest, format=FORMAT)


def migrate(folder: Path) -> list[str]:
    """Bring an index up to the current format, or wait while another process does. Return notes."""
    old = read_manifest(folder, any_format=True)
    if old.is_encoder:
        raise StorageError(f"{folder} holds a saved encoder, not an index. Open it with Encoder.load.")
    notes: list[str] = []
    with ExitStack() as stack:
        try:
            change = stack.enter_context(transaction(folder))
        except StorageError as error:
            raise StorageError(
                f"The index in {folder} has format {old.format}, and must be rewritten once before this "
                "senseir can read it, but its folder cannot be written. Where it can be, or on a copy, run: "
                f"senseir info --index {shlex.quote(str(folder))}"
            ) from error
        if (old := read_manifest(folder, any_format=True)).format == FORMAT:
            return []
        _log.warning(
            "Migrating the index in %s from format %d to %d. This happens once, and keeps its senses. "
            "Earlier releases of senseir will no longer open it.", folder, old.format, FORMAT,
        )  # fmt: skip
        change.commit(_run_steps(change, old, notes))
    for note in notes:
        _log.warning("%s", note)
    return [f"The index was migrated from format {old.format} to {FORMAT}.", *notes]


def migrated_encoder(folder: Path, old: Manifest) -> Snapshot:
    """Migrate a temporary copy of a saved encoder. Its own folder is often read-only, and stays as it is."""
    # Windows cannot remove a mapped file. Elsewhere the mapping outlives the file's name.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        copy = Path(name)
        for file in old.files():
            if not (folder / file).is_file():
                raise damaged(folder / file, "it is missing")
            shutil.copyfile(folder / file, copy / file)
        manifest = _run_steps(Transaction(copy, old.generation + 1), old, [])
        return Snapshot(folder, manifest, Snapshot(copy, manifest))
