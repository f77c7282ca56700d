"""Every change that senseir makes to a disk. Tests inject faults by replacing these functions."""

import os
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from senseir.errors import StorageError

SCRATCH_PATTERN = r"senseir-[0-9a-f]{16}\.tmp"

_RENAME_ATTEMPTS, _RENAME_PAUSE = 1000, 0.005  # seconds

_OTHER_FILES = 1_024  # the usual limit


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write the index in {folder}: {error.strerror or error}. Free some space, or choose a "
            "folder that you can write to. An index that was there is whole."
        ) from error


def allow_open(count: int) -> None:
    """Raise the limit on open files for an index of so many. Each mapped file holds a descriptor."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # Retraining maps the old segments, the staged ones and the new. The program has its own files too.
        wanted = 3 * count + _OTHER_FILES
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))


def scratch_path(folder: Path) -> Path:
    """Return a new name for a file that the next clean-up removes."""
    return folder / f"senseir-{secrets.token_hex(8)}.tmp"


def make_folder(path: Path) -> None:
    path.mkdir(exist_ok=True)


def write(path: Path, chunks: Iterable[bytes | memoryview]) -> None:
    with path.open("xb") as file:
        file.writelines(chunks)


def sync(path: Path) -> None:
    """Make a file's bytes, or a folder's names, survive a power loss."""
    is_folder = path.is_dir()
    if is_folder and os.name == "nt":
        return  # Windows cannot open a folder, and journals its names
    descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync stops at the drive's own cache
            import fcntl

            with suppress(OSError):  # not every file system can
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def rename(source: Path, target: Path) -> None:
    """Windows refuses while a reader has the target open. Readers close it at once, so try again."""
    for _ in range(_RENAME_ATTEMPTS):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(_RENAME_PAUSE)
    source.replace(target)


def remove(path: Path) -> None:
    path.unlink(missing_ok=True)
