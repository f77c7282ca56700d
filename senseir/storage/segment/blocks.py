"""Lists of byte strings, each compressed alone so that one can be read without the rest."""

import threading
from collections.abc import Sequence

import numpy as np
import zstandard

from senseir.arrays import Arrays
from senseir.storage.array_file import ArrayFile, damaged

_LEVEL = 1  # on Wikipedia, 4% larger than level 3 and 40% faster
_LARGEST_BLOCK = 1 << 31


def _dictionary(shared: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(shared, zstandard.DICT_TYPE_RAWCONTENT) if shared else None


def compress_blocks(name: str, blocks: Sequence[bytes], shared: bytes = b"") -> Arrays:
    """No block may be empty. `shared` is typical content: it lets small blocks compress like large ones."""
    compressor = zstandard.ZstdCompressor(_LEVEL, _dictionary(shared), write_checksum=True)
    # One call for all blocks: taking the GIL back after each would stall behind the other threads.
    collection = compressor.multi_compress_to_buffer(list(blocks))
    frames = [collection[number] for number in range(len(blocks))]
    return {
        f"{name}.frames": np.frombuffer(b"".join(frames), np.uint8),  # type: ignore[arg-type]
        f"{name}.offsets": np.cumsum([0, *map(len, frames)]),
        f"{name}.shared": np.frombuffer(shared, np.uint8),
    }


class Blocks:
    def __init__(self, file: ArrayFile, name: str) -> None:
        self._file, self._name = file, name
        self._frames = file.unchecked(f"{name}.frames").data
        self._offsets = file[f"{name}.offsets"]
        self._thread = threading.local()  # a decompressor is not thread-safe

    def __getitem__(self, number: int) -> bytes:
        if not hasattr(self._thread, "decompressor"):
            shared = self._file[f"{self._name}.shared"].tobytes()
            self._thread.decompressor = zstandard.ZstdDecompressor(_dictionary(shared))
        try:
            frame = self._frames[self._offsets[number] : self._offsets[number + 1]]
            header = zstandard.get_frame_parameters(frame)
            if not header.has_checksum or not 0 < header.content_size <= _LARGEST_BLOCK:
                raise zstandard.ZstdError("bad frame header")
            block: bytes = self._thread.decompressor.decompress(frame)
        except (zstandard.ZstdError, IndexError, TypeError) as error:
            raise damaged(self._file.path, f"block {number} of its {self._name} cannot be read") from error
        return block
