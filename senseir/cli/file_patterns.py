"""Expanding `*.jsonl` on Windows, whose shells leave that to the program."""

import glob
import os
import sys
from pathlib import Path

import click


def expand_on_windows(
    context: click.Context, parameter: click.Parameter, names: tuple[str, ...]
) -> tuple[str, ...]:
    """The callback of an argument that names files. Queries, ids and --include must never be expanded."""
    if sys.platform != "win32":
        return names
    return tuple(path for name in names for path in _expanded(name))


def _expanded(name: str) -> list[str]:
    path = os.path.expandvars(os.path.expanduser(name))  # noqa: PTH111, as a Path would rewrite "irds:a/b"
    if Path(path).exists():  # "notes [old]" is a name, not a pattern
        return [path]
    return sorted(glob.glob(path, recursive=True)) or [path]  # noqa: PTH207
