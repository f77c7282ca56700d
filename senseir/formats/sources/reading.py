"""Reading documents from whatever the user names."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pkgutil import resolve_name

from senseir.errors import DataError, MissingExtraError
from senseir.formats.document import Document
from senseir.formats.io.files import STANDARD_INPUT, FilePath, InputFile, format_suffix, open_file
from senseir.formats.readers.libraries import IR_DATASETS, WHOOSH, read_ir_dataset, read_whoosh
from senseir.formats.records.ids import with_distinct_keys
from senseir.formats.records.options import FORMATS, NotDocumentsError, ReadContext, ReadOptions, ReadReport
from senseir.formats.sources.detection import RECORD_FORMATS, detect_format
from senseir.formats.sources.folders import SourceFile, base_folder, source_files

__all__ = [
    "ReadOptions",
    "ReadReport",
    "SourceFile",
    "base_folder",
    "list_files",
    "read_documents",
    "read_file",
]

Sources = FilePath | Iterable[FilePath]
Reader = Callable[[InputFile, ReadContext], Iterator[Document]]

_EVERYDAY_FORMATS = ("xlsx", "xml", "ris", "mbox")  # these lie in any folder, and may be no collection at all
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar")

# Imported when first needed: most builds read one format.
_READERS = {
    "jsonl": "readers.jsonl:read_jsonl",
    "json": "readers.json_records:read_json",
    "csv": "readers.tables:read_csv",
    "xlsx": "readers.xlsx:read_xlsx",
    "xml": "readers.xml_records:read_xml",
    "ris": "readers.references:read_references",
    "parquet": "readers.parquet:read_parquet",
    "trec": "readers.trec:read_trec",
    "smart": "readers.smart:read_smart",
    "mbox": "prose.message:read_mbox",
    "eml": "prose.message:read_message",
    "text": "prose.plain:read_plain_text",
    "rst": "prose.plain:read_restructured_text",
    "markdown": "prose.markdown:read_markdown",
    "html": "prose.html:read_html",
    "docx": "prose.docx:read_docx",
    "pdf": "prose.pdf:read_pdf",
    "epub": "prose.epub:read_epub",
    "ipynb": "prose.notebook:read_notebook",
}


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
            if opened.head.startswith(b"\0\0\0\0") and not opened.head.strip(b"\0"):  # not an emptied file
                remedy = "A crash or an unfinished copy leaves that. Restore it, or remove it."
                raise DataError.at(file.name, None, "the file starts with nothing but zero bytes", remedy)
            if opened.head or file.path != STANDARD_INPUT:
                kind = context.options.format or _format_of(opened, context)
                documents = with_distinct_keys(_reader(kind)(opened, context))
                yield from islice(documents, 1)
                has_started = True
                yield from documents
            is_known = opened.encoding in (None, context.options.encoding, opened.declared)
            if not is_known and not str(opened.encoding).startswith("utf"):
                context.report.guessed_encodings.append((file.name, str(opened.encoding)))
    except (DataError, MissingExtraError) as error:
        # A folder holds all sorts. Only a fault among a collection's records stops the build.
        is_among_records = kind in RECORD_FORMATS and (has_started or kind not in _EVERYDAY_FORMATS)
        if context.in_folder and (not is_among_records or isinstance(error, NotDocumentsError | ImportError)):
            context.report.not_indexed.append((file.name, _reason(error, file.name, kind)))
        elif context.options.skip_bad and not isinstance(error, NotDocumentsError | MissingExtraError):
            context.pass_over(error, ends_file=True)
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
    reader: Reader = resolve_name(f"senseir.formats.{_READERS[kind]}")
    return reader


def _reason(error: Exception, name: str, kind: str | None) -> str:
    """Return an error without its place, so that files can be counted by reason."""
    if isinstance(error, NotDocumentsError):
        if kind:
            return "no records with a text (name the file as a source to see why)"
        return f"not a known format ({format_suffix(name) or 'binary'})"
    return str(error).removeprefix(name).lstrip(",: ").removesuffix(".")
