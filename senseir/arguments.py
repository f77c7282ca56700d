"""Checking the values that a program passes to an Index, so that a wrong one gets a clear message."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from senseir.errors import UsageError
from senseir.formats.io.files import FilePath
from senseir.indexing.arguments import Ids, as_ids
from senseir.search.options import BOOST_WEIGHT, is_number, search_options
from senseir.search.query.synonyms import Synonyms, SynonymSource
from senseir.search.reader import Reader
from senseir.search.request import INDEX_ORDER, Request
from senseir.search.rerankers import Reranker, checked_reranker
from senseir.search.results.stored_passages import require
from senseir.senses.settings import PRESETS, SenseSettings

_BOOLEANS = (bool, np.bool_)


def checked_whole(name: str, value: int, lowest: int = 0, highest: int = 2**40) -> int:
    if (
        not (type(value) is int or (isinstance(value, Integral) and type(value) is not bool))
        or not lowest <= value <= highest
    ):
        raise UsageError(f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r}.")
    return int(value)


def checked_switch(name: str, value: bool) -> bool:
    """A string such as "false" would count as true."""
    if not isinstance(value, _BOOLEANS):
        raise UsageError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def checked_text(what: str, value: str) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{what} must be a string, not {type(value).__name__}.")
    return value


def checked_list(name: str, values: Iterable[Any]) -> Iterable[Any]:
    """A string would pass for its letters, and a mapping for its keys."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        remedy = " Pass its values()." if isinstance(values, Mapping) else ""
        raise UsageError(f"{name} must be a list, even of one, not {type(values).__name__}.{remedy}")
    return values


def checked_folder(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or not path:  # Path would read "" as the current folder
        raise UsageError(f"Name the index's folder with a string or a Path, not {path!r:.60}.")
    return Path(path).expanduser() if Path(path).parts[:1] == ("~",) else Path(path)


def checked_request(
    reader: Reader, k: int, options: dict[str, Any], *, plain: bool, correct: bool | None,
    synonyms: SynonymSource | None, reranker: Reranker | None, sort: str | Sequence[str] | None,
    collapse: str | None, per_group: int, boost: str | None, boost_weight: float, relevant: Ids | None = None,
    as_you_type: bool = False,
) -> Request:  # fmt: skip
    """Return a search's options as one request. `reader` is under the filter already."""
    marked = [] if relevant is None else [*dict.fromkeys(require(reader, one)[0] for one in as_ids(relevant))]
    if marked and options.get("mode") not in (None, "expanded"):
        raise UsageError("Documents marked as relevant need the mode 'expanded'.")
    ranking = search_options(**options | {"mode": "expanded"} if marked else options)
    for name, field in (("collapse", collapse), ("boost", boost)):
        if field is not None and not (isinstance(field, str) and field.strip()):
            raise UsageError(f"{name} takes a field's name, not {field!r}.")
    if checked_whole("per_group", per_group, lowest=1) > 1 and collapse is None:
        raise UsageError("per_group needs collapse, which names the field that makes the groups.")
    if (keys := _checked_sort(sort)) is not None and boost is not None:
        raise UsageError("boost changes the order by relevance, so it cannot be used with sort.")
    if boost_weight is not BOOST_WEIGHT and not is_number(boost_weight, 0, 1000):
        raise UsageError(f"boost_weight must be a number from 0 to 1000, not {boost_weight!r}.")
    return Request(
        k, ranking, checked_switch("plain", plain), marked, keys,
        ranking.mode != "word" if correct is None else checked_switch("correct", correct),
        checked_switch("as_you_type", as_you_type),
        None if synonyms is None else Synonyms.of(reader.snapshot.analyzer, synonyms),
        checked_reranker(reranker), collapse, int(per_group), boost, float(boost_weight),
    )  # fmt: skip


def _checked_sort(sort: str | Sequence[str] | None) -> Sequence[str] | None:
    if sort is None or isinstance(sort, str):
        return sort if sort is None else (sort,) if sort else INDEX_ORDER
    if not isinstance(sort, list | tuple) or not all(isinstance(key, str) for key in sort):
        raise UsageError(f'sort takes a field\'s name, or a list such as ["-year", "title"], not {sort!r}.')
    return tuple(sort) or None


def checked_senses(senses: SenseSettings | str | bool | None) -> SenseSettings | None:
    if isinstance(senses, str):
        if senses not in PRESETS:
            raise UsageError(f"Unknown preset {senses!r}. Choose from: {', '.join(PRESETS)}.")
        return PRESETS[senses]
    if isinstance(senses, SenseSettings | None):
        return senses
    if senses not in (True, False):
        raise UsageError(
            f"senses must be True, False, a preset's name or SenseSettings(...), not {senses!r}."
        )
    return SenseSettings() if senses else None
