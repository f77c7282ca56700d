"""The one small file that says what an index is. Replacing it is the commit."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from senseir.errors import StorageError
from senseir.storage.array_file import STORED_PATTERN, damaged

MANIFEST = "senseir.json"
FORMAT = 1


@dataclass(frozen=True)
class SegmentEntry:
    file: str
    deleted: str | None = None  # a file that lists the documents deleted since


@dataclass(frozen=True, kw_only=True)
class Manifest:
    generation: int  # counts the commits
    seed: int
    analyzer: dict[str, Any]
    senses: dict[str, Any] | None  # the settings; None for an index of words only
    segments: tuple[SegmentEntry, ...] = ()
    model: str | None = None
    trained_words: int = 0  # the collection's size when senses were last looked for
    added_words: int = 0  # tagged since, with that model
    provisional: bool = True  # senses that nobody asked to freeze are learned again as the index grows
    notes: dict[str, str] = field(default_factory=dict)  # JSON files, by purpose

    def files(self) -> set[str]:
        segment_files = (name for entry in self.segments for name in (entry.file, entry.deleted))
        return {name for name in (*segment_files, self.model, *self.notes.values()) if name is not None}

    def encode(self) -> bytes:
        content = {"format": FORMAT, **asdict(self)}
        return orjson.dumps({**content, "checksum": _checksum(content)}, option=orjson.OPT_INDENT_2)


def _checksum(content: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(orjson.dumps(content))


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = orjson.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise StorageError(
                f"The index in {folder} has format {content['format']}, which is newer than this senseir "
                f"reads ({FORMAT}). Upgrade senseir."
            )
        if content.pop("checksum") != _checksum(content):
            raise damaged(path, "it does not match its checksum")
        del content["format"]
        segments = tuple(SegmentEntry(**entry) for entry in content.pop("segments"))
        manifest = Manifest(segments=segments, **content)
        if not all(re.fullmatch(STORED_PATTERN, name) for name in manifest.files()):
            raise damaged(path, "it names a file that is no part of an index")
    except (FileNotFoundError, NotADirectoryError):
        raise StorageError(
            f"There is no index in {folder}. Name another folder, or build one: senseir build-index SOURCE"
        ) from None
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise damaged(path, "it is not a manifest") from error
    return manifest
