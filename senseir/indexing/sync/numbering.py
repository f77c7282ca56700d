"""Ids that only count rows. They say where a record stood, so an equal id need not mean the same record.

A file that is named replaces the documents that have its ids. These checks keep it from replacing unrelated
ones: those of another table that also counts from 1, or those that lay on the same lines yesterday.
"""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.records.ids import content_id
from senseir.formats.sources.folders import SourceFile, portable
from senseir.storage.snapshot import Snapshot

FIRST_ROW = "1"
NUMBERED_TABLE = "numbered_table"  # the path of the file that last gave the id FIRST_ROW

_SAMPLED_RECORDS = 100
_SHARED_WORDS = 1 / 3  # of all the words in two versions of one record, at least
_WORD = re.compile(r"\w+")

_Pairs = list[tuple[Document, Document]]  # a new record, and the document that has its id


def table_path(file: SourceFile) -> str:
    return portable(os.path.realpath(file.path))


def refuse_another_table(
    snapshot: Snapshot, file: SourceFile, documents: Iterator[Document]
) -> Iterator[Document]:
    """Pass on a file's records, unless they count from 1 and are mostly unlike those that they replace."""
    sample = list(islice(documents, _SAMPLED_RECORDS))
    first = next((document for document in sample if document.id == FIRST_ROW), None)
    if first and (earlier := snapshot.metadata(NUMBERED_TABLE)) != table_path(file):
        pairs = _clashes(snapshot, sample)
        if len(pairs) > 1 and 2 * sum(_are_alike(*pair) for pair in pairs) < len(pairs):
            raise DataError.at(
                file.name,
                first.line,
                f"the ids count from 1, as those of {earlier or 'the index'} do, but the records are others",
                "Pass --repeated-ids prefix to keep both, or --repeated-ids newest to replace them "
                "(in Python, repeated_ids= of Files).",
            )
    return chain(sample, documents)


def keep_earlier_lines(
    snapshot: Snapshot, file: SourceFile, documents: Iterator[Document]
) -> Iterator[Document]:
    """Extend FILE:LINE ids with an id from the content, if the file was overwritten and not just edited."""
    sample = list(islice(documents, _SAMPLED_RECORDS))
    pairs = _clashes(snapshot, [document for document in sample if document.id.startswith(f"{file.id}:")])
    earlier_texts = {(old.title, old.text) for _, old in pairs}
    is_overwritten = 2 * sum((new.title, new.text) in earlier_texts for new in sample) < len(pairs)
    for document in chain(sample, documents):
        if is_overwritten:
            document.id += f"#{content_id([document.title, document.text, document.fields])}"
        yield document


def _clashes(snapshot: Snapshot, documents: list[Document]) -> _Pairs:
    addresses = ((document, snapshot.address_of(document.id)) for document in documents)
    return [(new, snapshot.document(address)) for new, address in addresses if address is not None]


def _are_alike(new: Document, old: Document) -> bool:
    if new.title and new.title == old.title:
        return True
    ours, theirs = (set(_WORD.findall(f"{one.title} {one.text}".casefold())) for one in (new, old))
    return len(ours & theirs) >= _SHARED_WORDS * len(ours | theirs)
