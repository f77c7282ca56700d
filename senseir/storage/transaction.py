"""Changing an index: one writer at a time, and all of a change or none."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from numpy.typing import NDArray

from senseir.errors import StorageError
from senseir.storage import files
from senseir.storage.array_file import STORED_PATTERN, write_stored
from senseir.storage.manifest import MANIFEST, Manifest, has_index, read_manifest

LOCK = "senseir.lock"

_OUR_FILES = re.compile(f"{STORED_PATTERN}|{files.SCRATCH_PATTERN}")
_POLL_SECONDS = 0.005
_QUIET_SECONDS = 2  # a writer that waits longer says so

_log = logging.getLogger("senseir")


@dataclass(frozen=True)
class Transaction:
    """Files written through this become part of the index at commit(). Workers may hold a copy."""

    folder: Path
    generation: int

    def write(self, kind: str, arrays: Mapping[str, NDArray[Any]]) -> str:
        return write_stored(self.folder, self.generation, kind, arrays)

    def commit(self, manifest: Manifest) -> None:
        scratch = files.scratch_path(self.folder)
        with files.writing(self.folder):
            files.write(scratch, [replace(manifest, generation=self.generation).encode()])
            files.sync(scratch)
            files.sync(self.folder)  # the new files' names, before anything points to them
            files.rename(scratch, self.folder / MANIFEST)
            files.sync(self.folder)


def _remove_unused(folder: Path) -> None:
    """Remove our own files that the manifest does not name. Open readers keep theirs mapped."""
    with suppress(StorageError, OSError):  # with no readable manifest, nothing is known to be unused
        used = read_manifest(folder, any_format=True).files() if has_index(folder) else set()
        ours = {path.name for path in folder.iterdir() if _OUR_FILES.fullmatch(path.name)}
        if unused := sorted(ours - used):
            files.sync(folder)  # or a power loss could bring back the manifest that names them
        for name in unused:
            with suppress(OSError):  # Windows keeps a mapped file; a later commit removes it
                files.remove(folder / name)


def _make_folder(folder: Path) -> None:
    if folder.is_file():
        raise StorageError(f"Cannot write the index in {folder}: that is a file. Name a folder.")
    if not folder.is_dir():
        _make_folder(folder.parent)
        files.make_folder(folder)
        files.sync(folder.parent)


def _lock(folder: Path, stack: ExitStack) -> None:
    """Wait for any other writer to end, however long that takes."""
    with files.writing(folder):
        _make_folder(folder)
        lock = FileLock(folder / LOCK, poll_interval=_POLL_SECONDS)
        try:
            stack.enter_context(lock.acquire(timeout=_QUIET_SECONDS))
        except Timeout:
            _log.warning("Waiting for another writer of the index in %s to finish.", folder)
            try:
                stack.enter_context(lock)
            except RuntimeError:  # filelock's word for a deadlock
                raise StorageError(
                    f"This thread is already changing the index in {folder}. Inside revision() or "
                    "editing_senses(), make changes through the object that it gives."
                ) from None


@contextmanager
def transaction(folder: Path) -> Iterator[Transaction]:
    """Hold the writer's lock, which the operating system frees if the process dies."""
    folder = folder.absolute()
    with ExitStack() as stack:
        _lock(folder, stack)
        generation = 1
        with suppress(StorageError):
            generation += read_manifest(folder, any_format=True).generation
        _remove_unused(folder)
        stack.callback(_remove_unused, folder)
        yield Transaction(folder, generation)
