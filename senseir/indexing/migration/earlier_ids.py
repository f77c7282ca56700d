"""Giving records the ids that release 0.2.0 gave them, so that they are neither doubled nor undeleted.

This runs on every add to a migrated index. The migration cannot rename the documents once: it has only hashes
of deleted ids, and a named file or records from Python may be added again at any time.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice

from senseir.formats.document import Document
from senseir.formats.records.columns import id_like_columns, lift_nested
from senseir.formats.records.ids import content_id, is_content_id, suffixed_id, without_blanks
from senseir.formats.records.options import ReadOptions
from senseir.formats.records.survey import survey
from senseir.indexing.segments.duplicates import Version, text_hash
from senseir.indexing.sync.history import History, known_versions, stored_documents
from senseir.storage.snapshot import Snapshot

_CHUNK = 256  # records that are looked up at once
_NO_MATCH, _SAME_FILE, _SAME_RECORD = range(3)


class EarlierIds:
    """Renames the records of one call, or of one file whose present and former `origins` are given."""

    def __init__(
        self,
        snapshot: Snapshot,
        history: History,
        origins: Collection[int],
        prefix_of: Callable[[Document], str],
    ) -> None:
        self._segments, self._history = snapshot.segments, history
        self._origins, self._prefix_of = origins, prefix_of
        self._stored: dict[str, Document] = {}
        self._known: dict[str, list[Version]] = {}
        self._votes: Counter[str] = Counter()  # for the column that release 0.2.0 took for the id
        self._used_cells: dict[str, str] = {}  # by value of that column, the first record that has it

    def restore(self, documents: Iterator[Document]) -> Iterator[Document]:
        while chunk := list(islice(documents, _CHUNK)):
            records = [(one, list(_former_ids(one)), _id_cells(one)) for one in chunk if one.written]
            names = [
                self._prefix_of(document) + name
                for document, ids, cells in records
                for name in chain(ids, cells.values())
            ]
            self._stored = {old.id: old for old in stored_documents(self._segments, names)}
            self._known = known_versions(self._segments, self._history, names)
            for document, _, cells in records:
                self._votes.update({name: self._match(document, cell, name) for name, cell in cells.items()})
            for record in records:
                self._rename(*record)
            yield from chunk

    def _rename(self, document: Document, ids: list[str], cells: dict[str, str]) -> None:
        found = next((name for name in ids if self._match(document, name)), None)
        column = max(cells, key=self._votes.__getitem__, default="")
        if not found and column and self._match(document, cell := cells[column]):
            found = cell if self._used_cells.setdefault(cell, document.id) == document.id else None
        if not found:
            return
        document.has_key &= found.partition("#rec-")[0] == document.id.partition("#rec-")[0]
        document.id = found
        old = self._stored.get(self._prefix_of(document) + found)
        # Release 0.2.0 stored no field for the id's column, and adding one would look like an edit.
        if cells.get(column) == found and old and column not in (old.fields or {}):
            fields = {name: value for name, value in (document.fields or {}).items() if name != column}
            document.fields = fields or None

    def _match(self, document: Document, name: str, column: str = "") -> int:
        """Rate the evidence that the document once had this id, which came from `column` if that is given."""
        has_content_id, name = is_content_id(name.rpartition("#")[2]), self._prefix_of(document) + name
        old, versions = self._stored.get(name), self._known.get(name)
        if versions is None or (old and column in (old.fields or {})):
            return _NO_MATCH
        hashes = [version.text_hash for version in versions]
        if has_content_id or (_is_same(old, document) if old else text_hash(document) in hashes):
            return _SAME_RECORD
        return _SAME_FILE if any(version.origin in self._origins for version in versions) else _NO_MATCH


def _former_ids(document: Document) -> Iterator[str]:
    """Yield the ids that the record may have had, apart from those in its columns, the most exact first."""
    if document.former_id:
        yield suffixed_id(document, document.former_id)
    values = without_blanks(document.written) if isinstance(document.written, dict) else {}
    if sheet := (document.fields or {}).get("sheet"):
        yield content_id({"sheet": sheet} | values)
    yield document.id
    if document.has_key and values:
        yield content_id(values)
    if dict in map(type, values.values()) and document.text not in values.values():
        yield content_id(without_blanks(lift_nested(values, survey([values], ReadOptions()).options)))


def _id_cells(document: Document) -> dict[str, str]:
    """Return the values that release 0.2.0 may have taken for the id, by column."""
    values = without_blanks(document.written) if isinstance(document.written, dict) else {}
    cells = {name: values[name] for name in id_like_columns(tuple(values))}
    cells |= {"#former": document.former_id} if document.former_id else {}
    texts = {name: str(int(v) if type(v) is float and v.is_integer() else v) for name, v in cells.items()}
    return {name: text for name, text in texts.items() if "\0" not in text}


def _is_same(old: Document, new: Document) -> bool:
    """Compare the titles and texts, and each stored field with the new cell, converted or as written."""
    written, fields = new.written if isinstance(new.written, dict) else {}, new.fields or {}
    return (old.title, old.text) == (new.title, new.text) and all(
        str(value) in (str(written[name]), str(fields.get(name)))
        for name, value in (old.fields or {}).items()
        if name in written
    )
