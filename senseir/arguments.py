"""Checking the values that a program passes to an Index, so that a wrong one gets a clear message."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from senseir.errors import UsageError
from senseir.formats.io.files import FilePath
from senseir.search.options import SearchOptions, search_options
from senseir.senses.settings import PRESETS, SenseSettings


def checked_whole(name: str, value: int, lowest: int = 0, highest: int = 2**40) -> int:
    if not (type(value) is int or isinstance(value, Integral)) or not lowest <= value <= highest:
        raise UsageError(f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r}.")
    return int(value)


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


def checked_options(options: dict[str, Any]) -> SearchOptions:
    """Settings often come from numpy, and what cannot be hashed must still get its message."""
    for name, value in options.items():
        if isinstance(value, np.generic):
            options[name] = value.item()
        elif name == "without" and isinstance(value, list | tuple | set):
            options[name] = ",".join(map(str, value))
        elif not isinstance(value, str | int | float) and name not in ("field_weights", "reranker_weight"):
            options[name] = repr(value) if name != "diversify" else bool(value)
    return search_options(**options)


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
