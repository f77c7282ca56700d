"""Which columns of a record hold its id, title and text, as far as their names tell."""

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
# These are the id too, unless their values repeat.
KEY_NAMES = (
    *("pmid", "newid", "guid", "corduid"),
    *(f"{kind}id" for kind in ("record", "answer", "comment", "review", "message", "tweet", "question")),
    *(f"{kind}id" for kind in ("post", "article", "paper", "ticket", "note")),
)
TITLE_NAMES = ("title", "headline", "articletitle")
LABEL_NAMES = ("subject", "name")  # a title for a record that has no "text"; still stored as a field
TEXT_NAMES = ("text", "contents")
# Without a column of TEXT_NAMES, all of these make up the text.
PROSE_NAMES = (
    *("abstract", "summary", "description", "content", "body", "fulltext", "passage", "document"),
    *("article", "pagecontent", "segment", "message", "question", "answer", "review", "comment"),
)
# These hold the document itself, so they join the text even beside a column of TEXT_NAMES.
BODY_NAMES = ("contents", "content", "body", "fulltext", "pagecontent")
# Searched, however short their values are.
REMARK_NAMES = ("notes", "note", "remarks", "comments", "details", "subtitle", "caption", "transcript")

_RESERVED = ("id", "title", "text")


class RecordError(Exception):
    """A fault and its remedy, raised where the record's place is not known."""


@dataclass(frozen=True, slots=True)
class Hints:
    """What the values of a file's first records add to the names of its columns."""

    texts: tuple[str, ...] = ()  # the text of a record that has no column with a usual name for it
    is_guess: bool = False  # those hold no prose, so they remain fields too
    prose: frozenset[str] = frozenset()  # other columns to search
    has_ids: bool = True  # so a record with neither an id nor a text is a stray one
    repeated: frozenset[str] = frozenset()  # named like keys, but two records share a value


@dataclass(frozen=True, slots=True)
class ColumnRoles:
    """The role of each column."""

    id: str | None  # None: the id is made from the record
    title: str | None
    texts: tuple[str, ...]
    fields: tuple[tuple[str, str], ...]  # each column that is stored, and the name that it is stored under
    searched: tuple[str, ...] = ()  # stored names of the fields that hold prose
    unsearched: tuple[str, ...] = ()  # those of the fields to search only in a record where they hold prose
    id_is_optional: bool = False


def fold_name(name: str) -> str:
    """Return a column's name without case, spaces and punctuation: "Doc ID" and "doc_id" are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def chosen_names(options: ReadOptions) -> list[str]:
    return [*filter(None, (options.id_column, options.title_column, *options.text_columns))]


def known_names(options: ReadOptions) -> list[str]:
    """Return the names that mark a row as the header."""
    return [*ID_NAMES, *KEY_NAMES, *TITLE_NAMES, *TEXT_NAMES, *PROSE_NAMES, *chosen_names(options)]


def find_column(names: Sequence[str], *wanted: str) -> str | None:
    """Return the first of the wanted columns that is there, under the name that it has."""
    folded = _by_folded_name(tuple(names))
    return next(filter(None, (w if w in names else folded.get(_folded(w)) for w in wanted)), None)


def lift_nested(record: Mapping[str, Any], options: ReadOptions) -> Mapping[str, Any]:
    """Return the record with each chosen column that lies in an object, such as "doc.body", at the top."""
    for name in (options.id_column, options.title_column, *options.text_columns):
        if name and "." in name and name not in record:
            with suppress(KeyError):
                value, rest = _taken_out(record, name)
                record = {**rest, name: value}
    return record


@lru_cache(maxsize=1024)
def layout_of(names: tuple[str, ...], options: ReadOptions, hints: Hints = Hints()) -> ColumnRoles:
    """Return the role of each column. Any role may be unfilled, since a record may lack any column."""

    def find_all(wanted: Sequence[str]) -> list[str]:
        return [*dict.fromkeys(filter(None, (find_column(names, name) for name in wanted)))]

    id_name, id_is_optional = _id_column(names, options, hints)
    texts = find_all(options.text_columns)
    title = find_column(names, *([options.title_column] if options.title_column else TITLE_NAMES))
    if not options.title_column and title in texts:
        title = None
    main = find_column(names, *TEXT_NAMES)
    copied: list[str] = []  # in the text, and stored as fields too
    if not options.text_columns:
        texts = [name for name in ([main] if main else find_all(PROSE_NAMES)) if name != title]
        hinted = [] if texts else [n for n in hints.texts if n in names and n not in (id_name, title)]
        if main:
            copied = [name for name in find_all(BODY_NAMES) if name not in (id_name, title, main)]
        elif hints.is_guess:
            copied = hinted
        else:
            texts += hinted
    others = [name for name in names if name not in (id_name, title, *texts)]
    if title is None and not main and (label := find_column(names, *LABEL_NAMES)) in others:
        title = label
    stored = {name: stored_name(name, names) for name in others}
    rest = [] if options.text_columns else [name for name in others if name not in (title, *copied)]
    prose = {*hints.prose, *hints.texts, *find_all((*TEXT_NAMES, *PROSE_NAMES, *REMARK_NAMES))}
    return ColumnRoles(
        id_name,
        title,
        (*texts, *(name for name in copied if name != title)),
        tuple(stored.items()),
        tuple(stored[name] for name in rest if name in prose),
        tuple(stored[name] for name in rest if name not in prose),
        id_is_optional,
    )


def key_columns(names: Sequence[str]) -> list[str]:
    """Return the columns that may be the id: a first one such as "Ticket ID", and those of KEY_NAMES."""
    leading = [name for name in names[:1] if re.search(r"(?i:[ _-]id)$|[a-z]I[dD]$", name)]
    return [*leading, *filter(None, (find_column(names, name) for name in KEY_NAMES))]


def stored_name(name: str, names: Sequence[str]) -> str:
    """Keep a field from hiding the id, title or text that came from another column."""
    stored = name
    while stored in _RESERVED or (stored != name and stored in names):
        stored = f"source_{stored}"
    return stored


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)


def columns_phrase(names: Sequence[str]) -> str:
    return f"the columns {listed(names)}" if names else "an empty record"


def _id_column(names: tuple[str, ...], options: ReadOptions, hints: Hints) -> tuple[str | None, bool]:
    """Return the id's column, and whether it is only a guess, so that a record may leave it empty."""
    if options.id_column:
        if (name := find_column(names, options.id_column)) is None:
            fault = f"there is no column {options.id_column!r}"
            raise RecordError(fault, f"Choose from {columns_phrase(names)}.")
        return name, False
    if options.number_records:
        return None, False
    if name := "_id" if "_id" in names else find_column(names, *ID_NAMES):
        return name, False
    return next((name for name in key_columns(names) if name not in hints.repeated), None), True


_folded = lru_cache(maxsize=4096)(fold_name)


@lru_cache(maxsize=64)
def _by_folded_name(names: tuple[str, ...]) -> dict[str, str]:
    return {_folded(name): name for name in reversed(names)}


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
