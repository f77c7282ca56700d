"""What a file's first records show about its columns: which hold prose, and which are only fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from senseir.formats.records.columns import (
    BODY_NAMES,
    PROSE_NAMES,
    REMARK_NAMES,
    TEXT_NAMES,
    TITLE_NAMES,
    ColumnRoles,
    Hints,
    RecordError,
    columns_phrase,
    find_column,
    fold_name,
    id_like_columns,
    is_structured,
    lift_nested,
    listed,
    roles_of,
)
from senseir.formats.records.options import ReadOptions
from senseir.formats.values import has_short_year, readings

SAMPLE_RECORDS = 1000
SHORTEST_PROSE = 12  # characters

_UNSPACED_RUN = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff，]{12}")
_WORD = re.compile(r"[^\W\d_]{2}")
_CODE_OR_LINK = re.compile(r"\S*[\d/@]\S*")
_DEEPEST_TEXT = 3  # objects inside a record


@dataclass(frozen=True)
class Survey:
    options: ReadOptions  # the user's, and the paths of a text that lies inside an object
    hints: Hints
    roles: ColumnRoles  # of a record that has every column of the sample
    has_prose: bool  # a title or text was found by its name or its values, and not guessed
    keys: list[str]  # the columns in which some record has a public key
    short_years: list[str]  # the fields with dates such as 25/12/55, which are stored as written

    def description(self) -> str:
        """Say which column was taken for what, or return "" if the names say it themselves."""
        roles = self.roles
        searched = [name for name, stored in roles.fields if stored in roles.searched]
        is_plain = roles.id in ("id", "_id") and roles.title in (None, "title") and not searched
        if is_plain and roles.texts == ("text",):
            return ""
        ids = [roles.id] if roles.id else self.keys
        made = "FILE:LINE" if self.options.number_records else "made from each record's content"
        if not self.options.number_records and (alike := id_like_columns(tuple(dict(roles.fields)))):
            made += f" (if {alike[0]!r} identifies a record, pass it as --id-column)"
        shown = (*ids, roles.title, *roles.texts, *searched)
        columns = {
            "title": [roles.title] if roles.title else [],
            "text": roles.texts,
            "also searched": searched,
            "fields": [n for n, _ in roles.fields if n not in shown],
        }
        parts = [f"{role} {listed(names)}" for role, names in columns.items() if names]
        return "; ".join([f"id {listed(ids) or made}", *parts])


def is_prose(value: object) -> bool:
    """Tell a sentence from a name, a code or a date: it has several words, and not all with a capital."""
    if type(value) is list:
        return any(type(item) is str and is_prose(item) for item in value[:20])
    if type(value) is not str or len(value) < SHORTEST_PROSE:
        return False
    start = value[:400]
    if len(words := start.split()) >= 4:
        words = [word for word in words if _WORD.match(word)]
        if len(words) >= 12 or sum(not word[0].isupper() for word in words) >= 3:
            return True
    return not start.isascii() and _UNSPACED_RUN.search(start) is not None


def nested_prose(path: str, value: object, depth: int = 0) -> Iterator[str]:
    """Yield the dotted names of objects' members that hold prose, if they or the object are named so."""
    for item in value if type(value) is list else (value,):
        for name, inner in item.items() if type(item) is dict and depth < _DEEPEST_TEXT else ():
            if type(inner) in (dict, list):
                yield from nested_prose(f"{path}.{name}", inner, depth + 1)
            if (_is_named_like_prose(name) or _is_named_like_prose(path)) and is_prose(inner):
                yield f"{path}.{name}"


@lru_cache(maxsize=4096)
def _is_named_like_prose(name: str) -> bool:
    return fold_name(name) in (*TEXT_NAMES, *PROSE_NAMES, *REMARK_NAMES)


def survey(sample: Sequence[Mapping[str, Any]], options: ReadOptions) -> Survey:
    """Return how to read records like these, or raise RecordError if they lack a column that was chosen."""
    columns = _columns([lift_nested(record, options) for record in sample])
    names = tuple(columns)
    # A long file may have a rare column, so there it is enough that one of those for the text is found.
    texts = [name for name in options.text_columns if not find_column(names, name)]
    is_enough = len(sample) >= SAMPLE_RECORDS and len(texts) < len(options.text_columns)
    for name in filter(None, (*(() if is_enough else texts), options.title_column)):
        if not find_column(names, name):
            raise RecordError(f"there is no column {name!r}", f"Choose from {columns_phrase(names)}.")
    structured = tuple(name for name in names if _holds_no_text(columns[name]))
    roles = roles_of(names, options, Hints(), structured)
    keys = [name for name, form in roles.keys if any(map(form.fullmatch, map(str, columns[name])))]
    hints = Hints(has_ids=roles.id is not None or len(sample) == 1)
    id_like = (*id_like_columns(names), *keys)
    searchable = (*roles.searched, *roles.unsearched)
    others = [name for name, stored in roles.fields if stored in searchable and name not in id_like]
    prose = [
        name for name, stored in roles.fields if stored in searchable and any(map(is_prose, columns[name]))
    ]
    remarks = [name for name, stored in roles.fields if stored in roles.searched and name not in structured]
    has_title = roles.title is not None and (roles.title not in dict(roles.fields) or not others)
    has_prose = bool(roles.texts or prose or remarks or has_title)
    prose = [
        name for name in prose if not _is_typed(columns[name])
    ]  # a rare sentence there is still searched
    if roles.texts:
        hints = replace(hints, prose=frozenset(prose))
    elif prose or remarks:
        longest = max(prose or remarks, key=lambda name: _size(columns[name]))
        texts = [name for name in prose or remarks if 4 * _size(columns[name]) >= _size(columns[longest])]
        hints = replace(hints, texts=tuple(texts), prose=frozenset(prose))
    elif (inner := _nested_columns(sample, options, roles)) != options:
        return survey(sample, inner)
    elif len(sample) > 1 or roles.title is None:
        worded = [
            name for name in others if any(map(_has_words, columns[name])) and not _is_typed(columns[name])
        ]
        texts = [] if roles.title else sorted(worded, key=lambda name: -_size(columns[name]))[:1]
        hints = replace(hints, texts=tuple(texts), prose=frozenset(worded), is_guess=True)
    short_years = [name for name, _ in roles.fields if any(map(_lacks_century, columns[name]))]
    return Survey(options, hints, roles_of(names, options, hints, structured), has_prose, keys, short_years)


def is_record(value: Mapping[str, Any], options: ReadOptions) -> bool:
    """Tell an object that is surely one record from one that may be a wrapper around many."""
    names = tuple(lift_nested(value, options))
    try:
        roles = roles_of(names, options)
    except RecordError:
        return False
    if roles.id or id_like_columns(names):
        return bool(roles.texts or roles.title)
    return bool(find_column(names, *(options.text_columns or (*TEXT_NAMES, *BODY_NAMES))))


def _columns(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    for record in records:
        for name, value in record.items():
            columns.setdefault(name, []).append(value)
    return columns


def _holds_no_text(values: list[Any]) -> bool:
    return not any(isinstance(value, str) for value in values) and any(map(is_structured, values))


def _is_typed(values: list[Any]) -> bool:
    """Tell whether most of a column's values are numbers or dates."""
    filled = [value for value in values if value not in (None, "")]
    scalars = (str(value) for value in filled if not isinstance(value, list | dict))
    return 2 * sum(readings(text) != (None, None) for text in scalars) > len(filled)


def _lacks_century(value: object) -> bool:
    if type(value) is not str:
        return False
    return any(isinstance(one, datetime) and has_short_year(value, one) for one in readings(value))


def _size(values: list[Any]) -> int:
    return sum(len(str(value)) for value in values if value)


def _has_words(value: object) -> bool:
    return type(value) is str and re.search(r"[^\W\d_]", _CODE_OR_LINK.sub("", value[:200])) is not None


def _nested_columns(
    sample: Sequence[Mapping[str, Any]], options: ReadOptions, roles: ColumnRoles
) -> ReadOptions:
    """Return options that choose the title and text inside an object, as in Elasticsearch's "_source"."""
    paths = dict.fromkeys(path for record in sample for path in _string_paths(record, "") if "." in path)
    last = {path: fold_name(path.rpartition(".")[2]) for path in paths}
    texts = tuple(path for path in paths if last[path] in (*TEXT_NAMES, *PROSE_NAMES))
    if not texts or options.text_columns or len(texts) > len(PROSE_NAMES):
        return options
    title = None if roles.title else next((path for path in paths if last[path] in TITLE_NAMES), None)
    return replace(options, text_columns=texts, title_column=options.title_column or title)


def _string_paths(record: Mapping[str, Any], prefix: str, depth: int = 0) -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, str):
            yield f"{prefix}{name}"
        elif isinstance(value, Mapping) and depth < _DEEPEST_TEXT and "." not in str(name):
            yield from _string_paths(value, f"{prefix}{name}.", depth + 1)
