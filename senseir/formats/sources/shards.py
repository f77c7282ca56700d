"""Cutting sources into parts that separate processes can read."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.encodings import encoding_of
from senseir.formats.io.files import CHUNK_BYTES, STANDARD_INPUT, InputFile, format_suffix, unreadable
from senseir.formats.readers.jsonl import read_json_lines, survey_json_lines
from senseir.formats.readers.libraries import IR_DATASETS, WHOOSH
from senseir.formats.records.ids import with_distinct_keys
from senseir.formats.records.options import ReadContext, ReadOptions, ReadReport
from senseir.formats.sources.detection import detect_format
from senseir.formats.sources.folders import SourceFile
from senseir.formats.sources.reading import read_file

_OPENING_COST = 1024  # bytes added to each file's size, which bounds the number of files in a shard


@dataclass(frozen=True)
class Shard:
    """Whole files, or a run of whole lines of one JSON Lines file."""

    files: tuple[SourceFile, ...]
    options: ReadOptions
    span: tuple[int, int] | None = None  # byte offsets
    first_line: int = 1


def plan_shards(
    files: list[SourceFile], options: ReadOptions, target_bytes: int, spool: Callable[[], Path]
) -> list[Shard]:
    """Return shards that, read in order, give exactly the documents of the listed files.

    Standard input and pipes are first copied to a new path from `spool`, which every reader can reach.
    """
    shards: list[Shard] = []
    group: list[SourceFile] = []
    size = 0
    for file in files:
        if file.stamp is None and not file.path.startswith((IR_DATASETS, WHOOSH)):
            file = _spooled(file, spool().resolve())
        weight = file.stamp[0] + _OPENING_COST if file.stamp else target_bytes
        if group and size + weight > target_bytes:
            shards.append(Shard(tuple(group), options))
            group, size = [], 0
        cuts = _cuts(file, options, target_bytes) if file.stamp and weight > target_bytes else []
        shards += [Shard((file,), options, (start, end), line) for (start, line), (end, _) in pairwise(cuts)]
        if not cuts:
            group.append(file)
            size += weight
    return [*shards, Shard(tuple(group), options)] if group else shards


def read_shard(shard: Shard, report: ReadReport) -> Iterator[tuple[SourceFile, Iterator[Document]]]:
    """Yield each of the shard's files with its documents."""
    for file in shard.files:
        yield file, _read_span(file, shard, report) if shard.span else read_file(file, shard.options, report)


def _read_span(file: SourceFile, shard: Shard, report: ReadReport) -> Iterator[Document]:
    assert shard.span
    start, end = shard.span
    context = ReadContext(shard.options, report, file.id)
    try:
        with Path(file.path).open("rb") as stream:
            status = os.fstat(stream.fileno())
            if (status.st_size, status.st_mtime_ns) != file.stamp:
                raise DataError.at(file.name, None, "the file changed during the build", "Build again.")
            # Every shard surveys the file's first records, so that all agree on the columns.
            whole = InputFile(file.name, stream.read(CHUNK_BYTES), stream, "utf-8")
            converter = survey_json_lines(whole.line_blocks(), file.name, context)
            stream.seek(start)
            content = InputFile(file.name, stream.read(end - start), encoding="utf-8")
    except OSError as error:
        raise unreadable(file.name, error) from error
    if converter and not start:
        converter.report_columns(file.name)
    blocks = content.line_blocks(shard.first_line)
    yield from with_distinct_keys(read_json_lines(blocks, file.name, converter, context))


def _cuts(file: SourceFile, options: ReadOptions, target_bytes: int) -> list[tuple[int, int]]:
    """Return the offset and line of each shard's start and of the end, or [] if the file must stay whole.

    Counting line ends takes one pass over the bytes, and lets every message name its true line.
    """
    try:
        with Path(file.path).open("rb") as stream:
            opened = InputFile(file.name, stream.read(CHUNK_BYTES), stream, options.encoding)
            context = ReadContext(options, ReadReport(), file.id, file.folder is not None)
            is_plain = opened.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
            kind = is_plain and (options.format or detect_format(opened, format_suffix(file.name), context))
            converter = kind == "jsonl" and survey_json_lines(opened.line_blocks(), file.name, context)
            # A key that repeats goes to its first record, which only a reader of the whole file knows.
            if not converter or converter.survey.keys:
                return []
            stream.seek(0)
            cuts, offset, line, encoding = [(0, 1)], 0, 1, options.encoding
            while chunk := stream.read(min(CHUNK_BYTES, target_bytes)) + stream.readline(CHUNK_BYTES):
                if encoding is None and (b"\0" in chunk or not chunk.isascii()):
                    encoding = encoding_of(chunk + stream.read(CHUNK_BYTES))
                    stream.seek(offset + len(chunk))
                has_bare_returns = b"\r" in chunk and chunk.count(b"\r") != chunk.count(b"\r\n")
                is_too_long = offset - cuts[-1][0] > target_bytes + 64 * CHUNK_BYTES
                if encoding not in (None, "utf-8") or has_bare_returns or is_too_long:
                    return []
                offset, line = offset + len(chunk), line + chunk.count(b"\n")
                if offset - cuts[-1][0] >= target_bytes and chunk.endswith(b"\n"):
                    cuts.append((offset, line))
    except (OSError, DataError):
        return []  # reading it whole reports the fault in the usual way
    return cuts if cuts[-1][0] == offset else [*cuts, (offset, line)]


def _spooled(file: SourceFile, path: Path) -> SourceFile:
    with path.open("xb") as copy:
        if file.path == STANDARD_INPUT:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with Path(file.path).open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
    status = path.stat()
    return file._replace(path=str(path), stamp=(status.st_size, status.st_mtime_ns))
