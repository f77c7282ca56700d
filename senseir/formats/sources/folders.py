"""Listing the files that sources stand for, and giving each its id."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from senseir.errors import UsageError
from senseir.formats.io.files import STANDARD_INPUT, display_name, format_suffix, unreadable
from senseir.formats.readers.libraries import IR_DATASETS, WHOOSH
from senseir.formats.records.options import ReadContext, ReadOptions
from senseir.formats.registry import FORMAT_OF_SUFFIX, RECORD_FORMATS
from senseir.formats.sources.selection import Selection

INDEX_MARKER = "senseir.json"
_HIDDEN = (".", "~$", "__MACOSX")  # Word keeps "~$name.docx" beside an open file


class SourceFile(NamedTuple):
    """One thing to read: a file, standard input, or another library's collection."""

    path: str  # absolute, or "-", "irds:NAME" or "whoosh:FOLDER"
    name: str  # as the user would write it, for messages
    id: str  # its path from the base folder: the id of its document, if it has no ids inside
    stamp: tuple[int, int] | None = None  # size and modification time in ns; None if it is no regular file
    folder: str | None = None  # the source folder that it was found in, absolute
    changed_ns: int = 0  # its ctime, which an edit changes even if the modification time is put back
    device: int = 0


def base_folder(sources: Sequence[str], options: ReadOptions, for_records: bool = False) -> str | None:
    """Return the folder that file ids start from, or None if no source needs one.

    It is `options.base_folder`, or else the deepest folder that holds all the sources. An index keeps its
    first base, so that ids stay stable and unique. A file of records affects the base only if there is no
    other source, or if its records' ids contain its path: with `for_records`, or when they are numbered.
    """
    if options.base_folder is not None:
        return options.base_folder
    folders, of_records = [], []
    for source in filter(_is_path, sources):
        path = Path(_absolute(source))
        kind = options.format or FORMAT_OF_SUFFIX.get(format_suffix(source))
        if path.is_dir():
            folders.append(path)
        elif for_records or options.number_records or kind not in RECORD_FORMATS:
            folders.append(path.parent)
        else:
            of_records.append(path.parent)
    folders = folders or of_records  # an XML file may turn out to be one document
    # On Windows, sources may lie on several drives.
    return os.path.commonpath([f for f in folders if f.drive == folders[0].drive]) if folders else None


def source_files(
    sources: Sequence[str], context: ReadContext, selection: Selection | None = None
) -> Iterator[SourceFile]:
    base = base_folder(sources, context.options)
    for source in sources:
        if not source:  # as an unset shell variable leaves
            raise UsageError("A source's name is empty. For the current folder, write a dot.")
        if not _is_path(source):
            yield SourceFile(source, display_name(source), display_name(source))
            continue
        try:
            status = Path(source).stat()
        except (OSError, ValueError) as error:
            raise unreadable(source, error) from error
        path = _absolute(source)
        if stat.S_ISDIR(status.st_mode):
            yield from _walk(path, source, base, context, selection or Selection())
        else:
            stamp = (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None
            file_id, opened = portable(relative_path(path, base)), path if stamp else source
            yield SourceFile(opened, source, file_id, stamp, None, status.st_ctime_ns, status.st_dev)


def _is_path(source: str) -> bool:
    return source != STANDARD_INPUT and not source.startswith((IR_DATASETS, WHOOSH))


def _absolute(source: str) -> str:
    """Resolve links to folders, but keep a linked file's own name, which tells its format."""
    path = Path(source)
    return os.path.realpath(path) if path.is_dir() else str(Path(os.path.realpath(path.parent), path.name))


def relative_path(path: str, base: str | None) -> str:
    """Return a path from the base, with slashes. On another drive of Windows, it stays absolute."""
    same_drive = base is not None and Path(base).drive == Path(path).drive
    return Path(os.path.relpath(path, base) if same_drive else path).as_posix()


def id_prefix(folder: str, base: str | None) -> str:
    """Return what the ids of a folder's files start with."""
    inner = relative_path(folder, base)
    return "" if inner == "." else f"{inner}/"


def portable(path: str) -> str:
    """Spell a path the same in every locale, with escapes for bytes that are not UTF-8."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")


def _walk(
    root: str, root_name: str, base: str | None, context: ReadContext, selection: Selection
) -> Iterator[SourceFile]:
    """Yield files in the order of their names, each folder's own before those of its subfolders."""
    left_out = context.report.not_indexed
    excluded = {os.path.realpath(path) for path in context.options.exclude}
    pending = [(root, root_name.rstrip(os.sep) + os.sep, id_prefix(root, base))]
    while pending:
        folder, shown, prefix = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
            device = Path(folder).stat().st_dev  # on Windows, an entry's own is always zero
        except OSError as error:
            if folder == root:
                raise unreadable(root_name, error) from error
            left_out.append((shown, f"cannot be read ({error.strerror})"))
            continue
        if INDEX_MARKER in entries or (folder in excluded and folder != root):
            left_out.append((shown, "a senseir index"))
            continue
        corpus = _beir_corpus(list(entries))
        subfolders = []
        for name, entry in sorted(entries.items()):
            try:
                if reason := _reason_to_skip(entry, corpus) or selection.reason_to_skip(entry, entries):
                    left_out.append((shown + name, reason))
                elif entry.is_dir():
                    # A walk from above the base re-enters it, and must drop the "../" there.
                    inner = id_prefix(entry.path, base) if prefix.endswith("../") else f"{prefix}{name}/"
                    subfolders.append((entry.path, shown + name + os.sep, inner))
                else:
                    status = entry.stat()
                    stamp = (status.st_size, status.st_mtime_ns)
                    file_id = portable(prefix + name)
                    yield SourceFile(
                        entry.path, shown + name, file_id, stamp, root, status.st_ctime_ns, device
                    )
            except OSError as error:
                left_out.append((shown + name, f"cannot be read ({error.strerror})"))
        pending += reversed(subfolders)


def _beir_corpus(names: list[str]) -> str | None:
    """Return the corpus file of a test collection, whose queries and judgments must not be indexed."""
    corpora = [name for name in names if name.startswith(("corpus.jsonl", "corpus.parquet"))]
    is_collection = corpora and any(name.startswith(("queries.", "qrels")) for name in names)
    return min(corpora) if is_collection else None


def _reason_to_skip(entry: os.DirEntry[str], corpus: str | None) -> str | None:
    if entry.name.startswith(_HIDDEN):
        return "hidden"
    if corpus:
        return None if entry.name == corpus and entry.is_file() else "not the corpus of this test collection"
    if entry.is_symlink():
        return "a link, which may lead out of the folder (name it as a source to index it)"
    return None if entry.is_file() or entry.is_dir() else "not a regular file"
