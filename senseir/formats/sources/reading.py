"""Reading documents from whatever the user names."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from pkgutil import resolve_name

from senseir.errors import DataError, MissingExtraError
from senseir.formats.document import Document
from senseir.formats.io.files import STANDARD_INPUT, FilePath, InputFile, format_suffix, open_file
from senseir.formats.readers.libraries import IR_DATASETS, WHOOSH, read_ir_dataset, read_whoosh
from senseir.formats.records.ids import with_distinct_keys
from senseir.formats.records.options import NotDocumentsError, ReadContext, ReadOptions, ReadReport
from senseir.formats.registry import FORMATS, RECORD_FORMATS
from senseir.formats.sources.detection import detect_format
from senseir.formats.sources.folders import SourceFile, source_files

Sources = FilePath | Iterable[FilePath]
Reader = Callable[[InputFile, ReadContext], Iterator[Document]]

# In a folder, such a file may be no collection at all, so a fault before its first record is only reported.
_EVERYDAY_FORMATS = ("xlsx", "xml", "ris", "mbox")
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar")


def read_documents(
    sources: Sources, options: ReadOptions | None = None, report: ReadReport | None = None
) -> Iterator[Document]:
    """Yield the documents of files, folders, "-", "irds:NAME" and "whoosh:FOLDER", in the order given.

    The sources are listed at once, so a wrong path fails before any work starts, and files that a build
    writes meanwhile are not read. A bad record raises DataError, unless the options skip such records.
    """
    files = list_files(sources, options, report)
    return chain.from_iterable(read_file(file, options, report) for file in files)


def list_files(
    sources: Sources, options: ReadOptions | None = None, report: ReadReport | None = None
) -> list[SourceFile]:
    """Return what `read_documents` would read, each with a stamp that changes when the file does."""
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    context = ReadContext(options or ReadOptions(), report or ReadReport())
    return list(source_files([os.fspath(path) for path in paths], context))


def read_file(
    file: SourceFile,
    options: ReadOptions | None = None,
    report: ReadReport | None = None,
    take_bytes: Callable[[bytes], object] | None = None,
) -> Iterator[Document]:
    """Yield one listed file's documents, with the ids that a full read gives them.

    `take_bytes` gets the content of a small, plain file, which saves opening it again for its hash.
    """
    context = ReadContext(options or ReadOptions(), report or ReadReport(), file.id, file.folder is not None)
    kind, has_started = None, False
    try:
        if file.path.startswith((IR_DATASETS, WHOOSH)):
            read = read_whoosh if file.path.startswith(WHOOSH) else read_ir_dataset
            yield from with_distinct_keys(read(file.path, context))
            return
        with open_file(file.path, context.options.encoding, file.name) as opened:
            if take_bytes and isinstance(opened.rest, io.BytesIO):
                take_bytes(opened.head)
            if opened.head.startswith(b"\0\0\0\0") and not opened.head.strip(b"\0"):
                remedy = "A crash or an unfinished copy leaves that. Restore it, or remove it."
                raise DataError.at(file.name, None, "the file starts with nothing but zero bytes", remedy)
            if opened.head or file.path != STANDARD_INPUT:
                kind = context.options.format or _format_of(opened, context)
                for document in with_distinct_keys(_reader(kind)(opened, context)):
                    has_started = True
                    yield document
            is_known = opened.encoding in (None, context.options.encoding, opened.declared)
            if not is_known and not str(opened.encoding).startswith("utf"):
                context.report.guessed_encodings.append((file.name, str(opened.encoding)))
    except (DataError, MissingExtraError) as error:
        # An unreadable file in a folder is only reported. A bad record in a collection stops the build.
        is_among_records = kind in RECORD_FORMATS and (has_started or kind not in _EVERYDAY_FORMATS)
        if context.in_folder and (not is_among_records or isinstance(error, NotDocumentsError | ImportError)):
            context.report.not_indexed.append((file.name, _reason(error, file.name, kind)))
        elif context.options.skip_bad and not isinstance(error, NotDocumentsError | MissingExtraError):
            context.report_fault(error, ends_file=True)
        else:
            raise


def _format_of(file: InputFile, context: ReadContext) -> str:
    suffix = format_suffix(file.name)
    kind = detect_format(file, suffix, context)
    # Prose on standard input is more likely a mistake than a document, and it has no name for an id.
    if kind is None or (context.file_id == "standard input" and kind not in RECORD_FORMATS):
        what = f"this {suffix} file" if suffix else "this"
        remedy = f"Convert it, or choose with --format: {', '.join(FORMATS)}."
        if suffix in _ARCHIVES:
            remedy = "Unpack it, and name the folder."
        raise NotDocumentsError.at(file.name, None, f"{what} is in no format that senseir knows", remedy)
    return kind


@cache
def _reader(kind: str) -> Reader:
    reader: Reader = resolve_name(f"senseir.formats.{FORMATS[kind].reader}")
    return reader


def _reason(error: Exception, name: str, kind: str | None) -> str:
    """Return an error without its place, so that files can be counted by reason."""
    if isinstance(error, NotDocumentsError):
        if kind:
            return "no records with a text (name the file as a source to see why)"
        return f"not a known format ({format_suffix(name) or 'binary'})"
    return str(error).removeprefix(name).lstrip(",: ").removesuffix(".")
