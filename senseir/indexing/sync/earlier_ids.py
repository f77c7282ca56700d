"""Recognising a record that the index knows under another id, so that it is neither doubled nor revived.

That happens where release 0.2.0 gave the id, and where a key such as a DOI stands twice in a file.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import chain, compress, islice

from senseir.formats.document import Document
from senseir.formats.records.columns import id_like_columns, lift_nested
from senseir.formats.records.conversion import filled_values
from senseir.formats.records.ids import content_id, is_content_id
from senseir.formats.records.options import ReadOptions
from senseir.formats.records.survey import survey
from senseir.indexing.segments.duplicates import Version
from senseir.indexing.sync.history import History
from senseir.indexing.sync.versions import stored_documents
from senseir.storage.snapshot import Snapshot

_CHUNK = 256  # records that are looked up at once
_NO_MATCH, _SAME_FILE, _SAME_RECORD = range(3)


class EarlierIds:
    """Follows the records of one file, whose present and former `origins` are given, or of one call."""

    def __init__(self, snapshot: Snapshot, history: History, origins: Collection[int] = ()) -> None:
        self._segments, self._history, self._origins = snapshot.segments, history, origins
        self._stored: dict[str, Document] = {}
        self._remembered: set[str] = set()
        self._votes: Counter[str] = Counter()  # for the column that release 0.2.0 took for the id
        self._takers: dict[str, str] = {}  # each id from that column goes to the first record that has it

    def restore(
        self, documents: Iterator[Document], prefix_of: Callable[[Document], str] = lambda document: "",
        may_repeat: bool = False,
    ) -> Iterator[Document]:  # fmt: skip
        """Yield the documents under the ids that the index has for them, but for their prefixes."""
        while chunk := list(islice(documents, _CHUNK)):
            doubtful = [
                (
                    document,
                    prefix_of(document),
                    list(_content_ids(document, may_repeat)),
                    self._keys(document),
                )
                for document in chunk
                if document.written or may_repeat
            ]
            names = [prefix + name for _, prefix, ids, keys in doubtful for name in chain(ids, keys.values())]
            self._stored = {old.id: old for old in stored_documents(self._segments, names)}
            self._remembered = set(compress(names, self._history.knows(names)))
            for document, prefix, _, keys in doubtful:
                for column, key in keys.items():
                    old = self._stored.get(prefix + key)
                    is_field = old and column in (old.fields or {})  # which the id's column was not
                    self._votes[column] += 0 if is_field else self._match(document, prefix + key)
            for document, prefix, ids, keys in doubtful:
                self._rename(document, prefix, ids, keys)
            yield from chunk

    def _rename(self, document: Document, prefix: str, ids: list[str], keys: dict[str, str]) -> None:
        known = next((name for name in ids if self._match(document, prefix + name)), None)
        column = max(keys, key=self._votes.__getitem__, default=None)
        if not known and column and self._match(document, prefix + (key := keys[column])):
            known = key if self._takers.setdefault(key, document.id) == document.id else None
        if not known and "#rec-" in document.id:  # a new record with the same key may have come before it
            versions, is_deleted = self._history.get(prefix + document.id.rpartition("#rec-")[0])
            if is_deleted and Version.wording_of(document) in (version.wording for version in versions):
                self._history.set(prefix + document.id, [], True)
        document.id = known or document.id
        old = self._stored.get(prefix + document.id)
        # Release 0.2.0 stored no field for the id's column, and adding one would look like an edit.
        if column and keys[column] == known and old and column not in (old.fields or {}):
            document.fields = {
                n: value for n, value in (document.fields or {}).items() if n != column
            } or None

    def _keys(self, document: Document) -> dict[str, str]:
        """Return the values that release 0.2.0 may have taken for the id, by column."""
        written = document.written if document.written and self._history.is_migrated else {}
        columns = id_like_columns(tuple(name for name in written if name != "sheet"))
        values = filled_values({name: written[name] for name in columns})
        keys = {name: str(int(v) if type(v) is float and v.is_integer() else v) for name, v in values.items()}
        return {name: key for name, key in keys.items() if "\0" not in key}

    def _match(self, document: Document, name: str) -> int:
        old = self._stored.get(name)
        if not old and name not in self._remembered:
            return _NO_MATCH
        if is_content_id(name[name.rfind("rec-") :]) or (old and _is_same(old, document)):
            return _SAME_RECORD
        versions, _ = self._history.get(name)
        if not old and Version.wording_of(document) in (version.wording for version in versions):
            return _SAME_RECORD
        origins = [old.origin if old else 0, *(version.origin for version in versions)]
        return _SAME_FILE if any(origin in self._origins for origin in origins) else _NO_MATCH


def _content_ids(document: Document, may_repeat: bool) -> Iterator[str]:
    """Yield the record's id, and those that its content may have been given, the most exact first."""
    written, has_key = document.written, not is_content_id(document.id)
    keys = [document.id] * (may_repeat and has_key) + ([written["ID"]] if written and "ID" in written else [])
    yield from (f"{key}#{content_id([document.title, document.text, document.fields])}" for key in keys)
    # A workbook's only sheet is not named, and release 0.2.0 dropped nested attributes such as "author.name".
    later = [name for name in written or () if name == "sheet" or "." in name]
    values = filled_values(written) if written and (has_key or later) else {}
    if values and may_repeat and has_key:
        yield f"{document.id}#{content_id(values)}"
    yield document.id
    if values:
        yield content_id(values)
        yield content_id({name: value for name, value in values.items() if name not in later})
    strings = (value for value in (written or {}).values() if type(value) is str)
    if written and dict in map(type, written.values()) and document.text not in strings:
        yield content_id(filled_values(lift_nested(written, survey([written], ReadOptions()).options)))


def _is_same(old: Document, new: Document) -> bool:
    """Compare the wording, and the cells as they are typed now or as they are written."""
    written, fields = new.written or {}, new.fields or {}
    return (old.title, old.text) == (new.title, new.text) and all(
        str(value) in (str(written[name]), str(fields.get(name)))
        for name, value in (old.fields or {}).items()
        if name in written
    )
