"""The one small file that says what an index is. Replacing it is the commit."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from senseir.errors import OlderFormatError, StorageError
from senseir.storage.array_file import STORED_PATTERN, damaged, open_regular

MANIFEST = "senseir.json"
FORMAT = 3
STATISTICS = "statistics"  # the metadata that a saved encoder has in place of segments

_LARGEST = 64 << 20
_METADATA_KEY = "notes"  # in the stored JSON; also the suffix of those files


@dataclass(frozen=True)
class SegmentEntry:
    file: str
    deleted: str | None = None  # a file that lists the documents deleted since
    retagged: str | None = None  # a file with the clusters that sense edits have changed since


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT
    generation: int  # counts the commits
    seed: int
    analyzer: dict[str, Any]
    senses: dict[str, Any] | None  # the settings; None for an index of words only
    stemmer: str = ""  # the fingerprint of a stemmer that gives the stored terms
    segments: tuple[SegmentEntry, ...] = ()
    model: str | None = None
    trained_words: int = 0  # the collection's size when senses were last looked for
    added_words: int = 0  # tagged since, with that model
    provisional: bool = True  # the senses are learned again whenever the index has doubled
    metadata: dict[str, str] = field(default_factory=dict)  # JSON files, by purpose

    @property
    def is_encoder(self) -> bool:
        return STATISTICS in self.metadata and not self.segments

    def files(self) -> set[str]:
        of_segments = (name for entry in self.segments for name in vars(entry).values())
        return {name for name in (*of_segments, self.model, *self.metadata.values()) if name is not None}

    def encode(self) -> bytes:
        content = asdict(self)
        content[_METADATA_KEY] = content.pop("metadata")
        return signed(content)


def _checksum(content: dict[str, Any]) -> str:
    # Not orjson, whose spelling of floats has changed between releases.
    return xxh3_64_hexdigest(json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode())


def signed(content: dict[str, Any]) -> bytes:
    return orjson.dumps({**content, "checksum": _checksum(content)}, option=orjson.OPT_INDENT_2)


def _is_well_formed(manifest: Manifest) -> bool:
    numbers = (manifest.generation, manifest.seed, manifest.trained_words, manifest.added_words)
    segments = [entry.file for entry in manifest.segments]
    names = {
        "segment": segments,
        "deleted": [entry.deleted for entry in manifest.segments if entry.deleted is not None],
        "retagged": [entry.retagged for entry in manifest.segments if entry.retagged is not None],
        "model": [] if manifest.model is None else [manifest.model],
        "notes": list(manifest.metadata.values()),
    }
    return (
        all(type(number) is int and 0 <= number < 2**62 for number in numbers)
        and type(manifest.format) is int
        and manifest.format >= 1
        and manifest.seed < 2**32
        and {"tokenized": bool} | {name: type(value) for name, value in manifest.analyzer.items()}
        == {"language": str, "stem": bool, "stop_words": list, "tokenized": bool}  # format 1 lacks the last
        and type(manifest.senses) in (dict, type(None))
        and (type(manifest.stemmer), type(manifest.provisional)) == (str, bool)
        and len(set(segments)) == len(segments)
        and all(re.fullmatch(STORED_PATTERN, n) and n.endswith(kind) for kind in names for n in names[kind])
    )


def has_index(folder: Path) -> bool:
    return (folder / MANIFEST).exists()


def _decode(data: bytes, path: Path) -> Manifest:
    content = orjson.loads(data)
    if content["format"] > FORMAT:  # before the checksum, which a later format may compute otherwise
        raise StorageError(
            f"The index in {path.parent} has format {content['format']}, which is newer than this senseir "
            f"reads ({FORMAT}). Upgrade senseir."
        )
    if content.pop("checksum") != _checksum(content):
        raise damaged(path, "it does not match its checksum")
    segments, content["metadata"] = content.pop("segments"), content.pop(_METADATA_KEY)
    manifest = Manifest(segments=tuple(SegmentEntry(**entry) for entry in segments), **content)
    if type(segments) is not list or not _is_well_formed(manifest):
        raise ValueError
    return manifest


def read_manifest(folder: Path, any_format: bool = False) -> Manifest:
    path = folder / MANIFEST
    try:
        with open_regular(path) as file:
            manifest = _decode(file.read(min(os.fstat(file.fileno()).st_size, _LARGEST)), path)
    except (FileNotFoundError, NotADirectoryError):
        raise StorageError(
            f"There is no index in {folder}: it has no {MANIFEST}. Name another folder, or build one: "
            "senseir build-index SOURCE"
        ) from None
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise damaged(path, "it is not a manifest") from error
    if manifest.format < FORMAT and not any_format:
        raise OlderFormatError(
            f"The index in {folder} has format {manifest.format}. Open it again to migrate it."
        )
    return manifest
