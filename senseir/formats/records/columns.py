"""Which columns of a record hold its id, title and text, as far as their names tell."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from senseir.formats.records.options import ReadOptions

# Column names after `fold_name`, in order of preference.
ID_NAMES = ("id", "docid", "docno", "documentid", "passageid", "identifier", "uuid")
# Public keys, each with the form of its values. Anything else in such a column, such as "n/a", is no id.
PUBLIC_KEYS = {
    "pmid": re.compile(r"([1-9]\d*)(?:\.0)?"),  # pandas makes floats of a column with a gap
    "doi": re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi:)?(10\.\d+/\S+)"),
    "messageid": re.compile(r"<?([^\s<>@]+@[^\s<>]+)>?"),
    "guid": re.compile(r"(\S{8,})"),
    "corduid": re.compile(r"(\w{8})"),  # CORD-19
    "newid": re.compile(r"(\d+)"),  # Reuters-21578
}
# These often point to another record, or start again in each file, so they are never taken for the id.
_REFERENCE_NAMES = (
    *("uid", "pid", "pmid", "newid", "guid", "corduid"),
    *(f"{kind}id" for kind in ("record", "answer", "comment", "review", "message", "tweet", "question")),
    *(f"{kind}id" for kind in ("post", "article", "paper", "ticket", "note")),
)
ROW_LABELS = "column 1"  # pandas and R leave the first column unnamed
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
    is_guess: bool = False  # `texts` hold no prose, so they are stored as fields too
    prose: frozenset[str] = frozenset()  # other columns to search
    has_ids: bool = True  # the file has an id column, so a record with no id and no text is an error


@dataclass(frozen=True, slots=True)
class ColumnRoles:
    """The role of each column."""

    id: str | None  # None: the id is made from the record
    title: str | None
    texts: tuple[str, ...]
    fields: tuple[tuple[str, str], ...]  # each column that is stored, and the name that it is stored under
    searched: tuple[str, ...] = ()  # stored names of the fields that hold prose
    unsearched: tuple[str, ...] = ()  # the other fields, each searched only in records where it holds prose
    keys: tuple[tuple[str, re.Pattern[str]], ...] = ()  # without `id`, the fields that may give one


def fold_name(name: str) -> str:
    """Return a column's name without case, spaces and punctuation: "Doc ID" and "doc_id" are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def chosen_names(options: ReadOptions) -> list[str]:
    return [*filter(None, (options.id_column, options.title_column, *options.text_columns))]


def known_names(options: ReadOptions) -> list[str]:
    """Return the names that mark a row as the header."""
    return [*ID_NAMES, *_REFERENCE_NAMES, *TITLE_NAMES, *TEXT_NAMES, *PROSE_NAMES, *chosen_names(options)]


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
def roles_of(
    names: tuple[str, ...], options: ReadOptions, hints: Hints = Hints(), structured: tuple[str, ...] = ()
) -> ColumnRoles:
    """Return the role of each column. Any role may be unfilled, since a record may lack any column.

    The `structured` columns hold objects or truth values, so they are not guessed to be a title or a text.
    """

    def find_all(wanted: Sequence[str]) -> list[str]:
        return [*dict.fromkeys(filter(None, (find_column(names, name) for name in wanted)))]

    id_name = _id_column(names, options)
    texts = find_all(options.text_columns)
    title = find_column(names, *([options.title_column] if options.title_column else TITLE_NAMES))
    if not options.title_column and title in texts:
        title = None
    main = find_column(names, *TEXT_NAMES)
    copied: list[str] = []  # in the text, and stored as fields too
    if not options.text_columns:
        taken = (id_name, title, *structured)
        texts = [main] if main else [name for name in find_all(PROSE_NAMES) if name not in taken]
        texts = [name for name in texts if name != title]
        hinted = [] if texts else [name for name in hints.texts if name in names and name not in taken]
        if main:
            copied = [name for name in find_all(BODY_NAMES) if name not in (id_name, title, main)]
        elif hints.is_guess:
            copied = hinted
        else:
            texts += hinted
    others = [name for name in names if name not in (id_name, title, *texts)]
    if title is None and not main and (label := find_column(names, *LABEL_NAMES)) in others:
        title = None if label in structured else label
    stored = {name: stored_name(name, names) for name in others}
    rest = [] if options.text_columns else [name for name in others if name not in (title, *copied)]
    prose = {*hints.prose, *hints.texts, *find_all((*TEXT_NAMES, *PROSE_NAMES, *REMARK_NAMES))}
    keys = {} if id_name or options.number_records else dict(PUBLIC_KEYS)
    # A paper's passages, figures and reviews all carry its DOI, which is unique only among abstracts.
    if not find_column(names, "abstract") or find_column(names, "text", "passage", "segment", *BODY_NAMES):
        keys.pop("doi", None)
    return ColumnRoles(
        id_name,
        title,
        (*texts, *(name for name in copied if name != title)),
        tuple(stored.items()),
        tuple(stored[name] for name in rest if name in prose),
        tuple(stored[name] for name in rest if name not in prose),
        tuple((name, form) for key, form in keys.items() if (name := find_column(names, key))),
    )


@lru_cache(maxsize=1024)
def id_like_columns(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the columns that look like an id: a first one such as "Ticket ID", and well-known ones."""
    leading = [n for n in names[:1] if n == ROW_LABELS or re.search(r"(?i:(?:^|[ _-])id)$|[a-z]I[dD]$", n)]
    return (*leading, *filter(None, (find_column(names, name) for name in (*ID_NAMES, *_REFERENCE_NAMES))))


def is_structured(value: object) -> bool:
    """Tell a value that cannot be read as text."""
    if isinstance(value, list | tuple):
        return any(isinstance(item, bool | list | tuple | Mapping) for item in value)
    return type(value) is not str and isinstance(value, bool | Mapping)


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


def _id_column(names: tuple[str, ...], options: ReadOptions) -> str | None:
    if options.id_column:
        if (name := find_column(names, options.id_column)) is None:
            fault = f"there is no column {options.id_column!r}"
            raise RecordError(fault, f"Choose from {columns_phrase(names)}.")
        return name
    if options.number_records:
        return None
    # In MS MARCO and its kin, "pid" is a passage's id. In a log it is a process's.
    passage_id = ["pid"] if find_column(names, "passage", *TEXT_NAMES) else []
    own = [name for name in names if not re.search(r"\w\.\w", name)]  # "doc.id" belongs to a part
    return "_id" if "_id" in names else find_column(own, *ID_NAMES, *passage_id)


_folded = lru_cache(maxsize=4096)(fold_name)


@lru_cache(maxsize=64)
def _by_folded_name(names: tuple[str, ...]) -> dict[str, str]:
    return {_folded(name): name for name in reversed(names)}


def _taken_out(record: object, path: str) -> tuple[Any, dict[str, Any]]:
    """Return the value at a dotted path, and a copy of the record without it."""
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
