"""The one file format: named arrays, written once, mapped, each with a checksum.

    8 bytes   MAGIC
    8 bytes   size of the header, little-endian
    header    JSON {name: [dtype, shape, checksum]}, padded with spaces
    arrays    in the header's order, each padded with zeros to a multiple of 64 bytes

A file's name holds the checksum of its header, so the names in a manifest cover every byte of an index.
"""

import math
import mmap
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest

from senseir.arrays import Arrays, kernel_input
from senseir.errors import DamagedIndexError
from senseir.storage import files

MAGIC = b"senseir\0"
STORED_PATTERN = r"[0-9]+-[0-9a-f]{16}\.(segment|deleted|retagged|model|notes)"

_ALIGNMENT = 64
_DTYPES = {"|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f2", "<f4", "<f8"}


def damaged(path: Path, fault: str) -> DamagedIndexError:
    return DamagedIndexError(
        f"{path} is damaged: {fault}. Restore the index from a backup, or build it again with --overwrite."
    )


def open_regular(path: Path) -> BinaryIO:
    if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
        raise damaged(path, "it is not a regular file")
    return path.open("rb")


def _encode(arrays: Mapping[str, NDArray[Any]]) -> tuple[str, list[bytes | memoryview]]:
    entries = {}
    chunks: list[bytes | memoryview] = []
    for name, array in arrays.items():
        content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        padding = bytes(-len(content) % _ALIGNMENT)
        checksum = xxh3_64(content)
        checksum.update(padding)
        entries[name] = [array.dtype.str, array.shape, checksum.hexdigest()]
        chunks += [content, padding]
    header = orjson.dumps(entries)
    header += b" " * (-(len(header) + 16) % _ALIGNMENT)
    head = MAGIC + len(header).to_bytes(8, "little") + header
    return xxh3_64_hexdigest(head), [head, *chunks]


def write_scratch(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> Path:
    path = files.scratch_path(folder)
    with files.writing(folder):
        files.write(path, _encode(arrays)[1])
    return path


def write_stored(folder: Path, generation: int, kind: str, arrays: Mapping[str, NDArray[Any]]) -> str:
    """Write a file for a commit, and return its name. Writing the same arrays twice is harmless."""
    checksum, chunks = _encode(arrays)
    scratch, name = files.scratch_path(folder), f"{generation}-{checksum}.{kind}"
    with files.writing(folder):
        files.write(scratch, chunks)
        files.sync(scratch)
        files.rename(scratch, folder / name)
    return name


def json_arrays(value: Any) -> Arrays:
    return {"json": np.frombuffer(orjson.dumps(value), np.uint8)}


class ArrayFile(Mapping[str, NDArray[Any]]):
    """A mapped file. An array is checked against its checksum the first time that it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._checked: Arrays = {}
        with open_regular(path) as file:
            try:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                self._entries = self._read_header()
            except (ValueError, TypeError, AttributeError, OverflowError) as error:
                raise damaged(path, str(error)) from error

    def _read_header(self) -> dict[str, tuple[NDArray[Any], memoryview, str]]:
        at = 16 + int.from_bytes(self._map[8:16], "little")
        content = memoryview(self._map)
        is_intact = self.path.suffix == ".tmp" or xxh3_64_hexdigest(content[:at]) in self.path.name
        if content[:8] != MAGIC or not is_intact or at % _ALIGNMENT:
            raise ValueError("its header does not match its checksum")
        entries = {}
        for name, (dtype, shape, checksum) in orjson.loads(content[16:at]).items():
            if dtype not in _DTYPES or min(shape, default=0) < 0:
                raise ValueError(f"{name} has an unknown type or shape")
            size = math.prod(shape) * np.dtype(dtype).itemsize
            end = at + size + -size % _ALIGNMENT
            if end > len(content):
                raise ValueError("it is cut short")
            array = np.frombuffer(content[at : at + size], dtype).reshape(shape)
            entries[name] = array, content[at:end], checksum
            at = end
        if at != len(content):
            raise ValueError("it is longer than it was written")
        return entries

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._checked:
            array, content, checksum = self._entries[name]
            if xxh3_64_hexdigest(content) != checksum:
                raise damaged(self.path, f"its {name} do not match their checksum")
            self._checked[name] = array
        return self._checked[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def size(self) -> int:
        return len(self._map)

    def unchecked(self, name: str) -> NDArray[Any]:
        """Return an array whose parts carry checksums of their own, without reading all of it."""
        return self._entries[name][0]

    def check(self) -> None:
        for name in self:
            self[name]

    def json(self) -> Any:
        try:
            return orjson.loads(self["json"].tobytes())
        except (KeyError, ValueError) as error:
            raise damaged(self.path, "it holds no JSON") from error


class ArraysInMemory(ArrayFile):
    """Arrays that were never written, for a reader that expects a file."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.path = Path("(memory)")
        self._checked = {name: kernel_input(array) for name, array in arrays.items()}
        self._entries = {name: (array, memoryview(b""), "") for name, array in self._checked.items()}

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self._checked.values())
