"""Thin adapters to other tools. Each module imports its own library, and nothing else in senseir does."""

import os

from senseir.index import Index

IndexLike = Index | str | os.PathLike[str]


def opened(index: IndexLike) -> Index:
    return index if isinstance(index, Index) else Index.open(index)
