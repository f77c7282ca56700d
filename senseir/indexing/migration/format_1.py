"""Reading the parts of format 1 that cannot be recomputed: its documents and its stop list."""

import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import orjson
from xxhash import xxh3_64_hexdigest

from senseir.formats.document import Document
from senseir.storage.array_file import ArrayFile
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.blocks import Blocks
from senseir.storage.segment.reader import reading
from senseir.text.strings import unpack

# A digest of each language's default stop list.
_DEFAULT_STOP_LISTS = """
    ar:f118dbc0 ca:f344ce81 cs:e4a23faa da:50dafef0 de:dc6d24e6 el:ba42e9b8 en:cf8ff8f4 eo:75673e09
    es:4ed05960 et:81491c61 eu:7ad11a09 fa:97e641e9 fi:266ae0c7 fr:0a04e7d2 ga:2db6708e hi:464d1c04
    hu:09c04c3f hy:849c8013 id:3575e4ec it:0485789d lt:d95d02eb ne:3fa0fc29 nl:47856996 no:d3dc0e00
    pl:8cf70987 pt:ceae85f5 ro:a78bc481 ru:631b1ce4 sr:2b1b0efe st:a819de5c sv:bda6cc0d ta:6681e7ed
    tr:0555c80b yi:fded2171
"""


def is_default_stop_list(language: str, stop_words: list[str]) -> bool:
    return f"{language}:{xxh3_64_hexdigest(' '.join(stop_words).encode())[:8]}" in _DEFAULT_STOP_LISTS


def live_documents(folder: Path, entry: SegmentEntry) -> Iterator[Document]:
    """Yield a segment's live documents. A block has three uint32 sizes for each, then the three strings."""
    file = ArrayFile(folder / entry.file)
    with reading(file):
        deleted = set(ArrayFile(folder / entry.deleted)["documents"].tolist()) if entry.deleted else set()
        ids, blocks = unpack(file["ids.packed"]), Blocks(file, "text")
        origins = file["ids.origins"].tolist() if "ids.origins" in file else []
        for place, (first, end) in enumerate(pairwise(file["text.firsts"].tolist())):
            block, count = blocks[place], 3 * (end - first)
            offsets = accumulate(struct.unpack_from(f"<{count}I", block), initial=4 * count)
            parts = (block[start:stop] for start, stop in pairwise(offsets))
            for number, title, text, fields in zip(range(first, end), parts, parts, parts, strict=True):
                if number not in deleted:
                    values, origin = orjson.loads(fields or b"{}"), origins[number] if origins else 0
                    yield Document(ids[number], title.decode(), text.decode(), values, origin=origin)
