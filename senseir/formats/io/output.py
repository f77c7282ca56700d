"""Writing a run or a report so that the file is either whole or untouched."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from senseir.errors import DataError
from senseir.formats.io.files import FilePath


@contextmanager
def open_output(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a file, compressed if its name says so, or standard output for "-"."""
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if is_stream(path):
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{os.getpid()}.{target.name}")
        try:
            with xopen(partial, "wb", threads=0) as compressed:
                yield compressed
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        fault = f"cannot be written ({(error.strerror or str(error)).lower()})"
        raise DataError.at(
            path, None, fault, "Check the path, its permissions and the free space."
        ) from error


def is_stream(path: FilePath) -> bool:
    """Tell whether a path is a pipe or a device, which must not be replaced and has nothing beside it."""
    named = Path(path)
    return (
        path == "-"
        or (named.parts[:2] == ("/", "dev") and "shm" not in named.parts[:3])
        or (named.exists() and not named.is_file())
    )
