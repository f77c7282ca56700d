"""Documents that another library holds: "irds:NAME" and "whoosh:FOLDER"."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from senseir.errors import DataError, SenseirError
from senseir.extras import requires_extra
from senseir.formats.document import Document
from senseir.formats.records.columns import ID_NAMES, fold_name
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.options import ReadContext

IR_DATASETS, WHOOSH = "irds:", "whoosh:"


def load_ir_dataset(source: str) -> Any:
    """Return the dataset that "irds:NAME" names."""
    with requires_extra("irds"):
        import ir_datasets

    try:
        return ir_datasets.load(source.removeprefix(IR_DATASETS))
    except KeyError:
        remedy = "See https://ir-datasets.com for the names."
        raise DataError.at(source, None, "ir_datasets has no dataset of this name", remedy) from None


def read_ir_dataset(source: str, context: ReadContext) -> Iterator[Document]:
    dataset = load_ir_dataset(source)
    if not dataset.has_docs():
        raise DataError.at(source, None, "this dataset has no documents", "Name one of its subsets.")
    records = map(_ir_record, _ir_items(dataset), repeat(context.options.text_columns))
    if not context.options.text_columns and hasattr(dataset.docs_cls(), "default_text"):
        # Published results search the default text, and no other field.
        context = replace(context, options=replace(context.options, text_columns=("text",)))
    yield from first_of_each_id(_documents(records, source, context), source, context.report.notes)


def _ir_items(dataset: Any) -> Iterator[Any]:
    yield from dataset.docs_iter()  # a generator, so the download starts inside `_documents`' try block


def first_of_each_id(documents: Iterator[Document], source: str, notes: list[str]) -> Iterator[Document]:
    """Leave out a document whose id came before, as in CORD-19. Judgments know only one of each id."""
    repeats = 0
    # A temporary database keeps millions of ids on disk.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")
        for document in documents:
            if seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", (document.id,)).rowcount:
                yield document
            else:
                repeats += 1
    if repeats:
        notes.append(f"{source} repeats ids. The first record of each was kept, and {repeats:,} left out.")


def _ir_record(item: Any, text_columns: tuple[str, ...]) -> dict[str, Any]:
    record = {name: value for name, value in item._asdict().items() if not isinstance(value, bytes)}
    if text_columns or not hasattr(item, "default_text"):
        return record
    text, title = item.default_text(), record.get("title")
    if title and isinstance(title, str):
        text = text.removeprefix(title).lstrip()  # most datasets put the title first; it must count once
    searched = ("text", "body", "abstract", "contents")
    return {**{name: value for name, value in record.items() if name not in searched}, "text": text}


def read_whoosh(source: str, context: ReadContext) -> Iterator[Document]:
    """Read stored fields. Whoosh unpickles its files, so this runs only when the user asks for it by name."""
    with requires_extra("whoosh"):
        from whoosh import index

    folder = Path(source.removeprefix(WHOOSH)).expanduser()
    try:
        opened = index.open_dir(str(folder), readonly=True)
    except Exception as error:  # unpickling can raise anything
        fault = f"there is no readable Whoosh index here ({error})"
        raise DataError.at(source, None, fault, "Name the folder that holds its .toc file.") from error
    options, stored = context.options, opened.schema.stored_names()
    if not (options.id_column or options.number_records or set(map(fold_name, stored)) & set(ID_NAMES)):
        unique = [name for name in stored if getattr(opened.schema[name], "unique", False)]
        keys = unique or [name for name in stored if type(opened.schema[name]).__name__ == "ID"]
        if len(keys) == 1:
            context = replace(context, options=replace(options, id_column=keys[0]))

    def records() -> Iterator[dict[str, Any]]:
        with opened.reader() as reader:
            for _, fields in reader.iter_docs():  # deleted documents are left out
                yield dict.fromkeys(stored) | fields

    for document in _documents(records(), source, context):
        document.fields = {name: v for name, v in (document.fields or {}).items() if v is not None} or None
        yield document


def _documents(records: Iterator[dict[str, Any]], source: str, context: ReadContext) -> Iterator[Document]:
    try:
        placed = (PlacedRecord(source, number, number, record) for number, record in enumerate(records, 1))
        yield from convert_records(placed, source, context)
    except SenseirError:
        raise
    except Exception as error:  # the other library's: a failed download, a missing or damaged file
        fault = f"the documents could not be read ({type(error).__name__}: {error})"
        raise DataError.at(source, None, fault, "Check that its own library can read it.") from error
