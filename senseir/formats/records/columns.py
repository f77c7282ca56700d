"""Which columns of a record hold its id, title and text."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from senseir.formats.records.options import ReadOptions

# As `fold_name` leaves them, best first.
ID_NAMES = ("id", "docid", "docno", "documentid", "pid", "passageid", "identifier", "uid", "uuid")
TITLE_NAMES = ("title", "headline")
LABEL_NAMES = ("subject", "name")  # a title for a record that has no "text"; still stored as a field
TEXT_NAMES = ("text", "contents")
# Without a column of TEXT_NAMES, all of these are searched.
PROSE_NAMES = (
    *("abstract", "summary", "description", "content", "body", "fulltext", "passage", "document"),
    *("article", "pagecontent", "segment", "message", "question", "answer", "review", "comment"),
)

_RESERVED = ("id", "title", "text")


class RecordError(Exception):
    """A fault and its remedy, raised where the record's place is not known."""


@dataclass(frozen=True, slots=True)
class Layout:
    id: str | None  # None: records are numbered
    title: str | None
    texts: tuple[str, ...]
    fields: tuple[tuple[str, str], ...]  # each other column, and the name that it is stored under


def fold_name(name: str) -> str:
    """Return a column's name without case, spaces and punctuation: "Doc ID" and "doc_id" are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def known_names(options: ReadOptions) -> list[str]:
    """Return the names that mark a row as the header."""
    chosen = (options.id_column, options.title_column, *options.text_columns)
    return [*ID_NAMES, *TITLE_NAMES, *TEXT_NAMES, *PROSE_NAMES, *filter(None, chosen)]


def lift_nested(record: Mapping[str, Any], options: ReadOptions) -> Mapping[str, Any]:
    """Return the record with each chosen column that lies in an object, such as "doc.body", at the top."""
    for name in (options.id_column, options.title_column, *options.text_columns):
        if name and "." in name and name not in record:
            with suppress(KeyError):
                value, rest = _taken_out(record, name)
                record = {**rest, name: value}
    return record


def _taken_out(record: object, path: str) -> tuple[Any, dict[str, Any]]:
    if not isinstance(record, Mapping):
        raise KeyError(path)
    rest = dict(record)
    if path in rest:
        return rest.pop(path), rest
    outer, _, inner = path.partition(".")
    value, rest[outer] = _taken_out(rest[outer], inner)
    if not rest[outer]:
        del rest[outer]
    return value, rest


@lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...], options: ReadOptions) -> Layout:
    """Return the role of each column, or raise RecordError."""
    folded = {fold_name(name): name for name in reversed(names)}

    def find(*wanted: str) -> str | None:
        return next(filter(None, (w if w in names else folded.get(fold_name(w)) for w in wanted)), None)

    def require(wanted: str) -> str:
        if (name := find(wanted)) is None:
            raise RecordError(f"there is no column {wanted!r}", f"Choose from {_listed(names)}.")
        return name

    if options.id_column:
        id_name: str | None = require(options.id_column)
    elif options.number_records:
        id_name = None
    elif (id_name := "_id" if "_id" in names else find(*ID_NAMES) or _leading_key(names)) is None:
        remedy = 'Add an "id", name its column with --id-column, or use --number-records.'
        raise RecordError(f"there is no id among {_listed(names)}", remedy)

    texts = [require(name) for name in options.text_columns]
    title = require(options.title_column) if options.title_column else find(*TITLE_NAMES)
    if not options.title_column and title in texts:
        title = None
    if not texts:
        found = [main] if (main := find(*TEXT_NAMES)) else filter(None, map(find, PROSE_NAMES))
        texts = [name for name in found if name != title]
    others = [name for name in names if name not in (id_name, title, *texts)]
    if title is None and not find(*TEXT_NAMES) and (label := find(*LABEL_NAMES)) in others:
        title = label
    if not texts and (others or title is None):
        remedy = 'Add a "text", or name its column with --text-column.'
        raise RecordError(f"there is no text among {_listed(names)}", remedy)
    return Layout(id_name, title, tuple(texts), tuple((name, stored_name(name, names)) for name in others))


def _leading_key(names: Sequence[str]) -> str | None:
    """Return the first column if it is named like "article_id", "Ticket ID" or "postId"."""
    return names[0] if names and re.search(r"(?i:[ _-]id)$|[a-z]I[dD]$", names[0]) else None


def stored_name(name: str, names: Sequence[str]) -> str:
    """Keep a field from hiding the id, title or text that came from another column."""
    stored = name
    while stored in _RESERVED or (stored != name and stored in names):
        stored = f"source_{stored}"
    return stored


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:12])
    return f"the columns {shown}{', ...' if len(names) > 12 else ''}" if names else "an empty record"
