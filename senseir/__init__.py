"""A search engine that learns the senses of words from your own documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from senseir.errors import DamagedIndexError, DataError, SenseirError, StorageError, UsageError

if TYPE_CHECKING:
    from senseir.filtering.conditions import parse_filters
    from senseir.filtering.tree import restricted
    from senseir.index import Index
    from senseir.indexing.sync.files import Files
    from senseir.lexicon.editing.examples import Use
    from senseir.search.fusion import fuse
    from senseir.search.rerankers import load_reranker
    from senseir.senses.settings import PRESETS, SenseSettings

__all__ = [
    "PRESETS",
    "DamagedIndexError",
    "DataError",
    "Files",
    "Index",
    "SenseSettings",
    "SenseirError",
    "StorageError",
    "UsageError",
    "Use",
    "fuse",
    "load_reranker",
    "parse_filters",
    "restricted",
]

# Imported on first use, so that `senseir --help` loads neither numpy nor numba.
_MODULES = {
    "Files": "indexing.sync.files",
    "Index": "index",
    "PRESETS": "senses.settings",
    "SenseSettings": "senses.settings",
    "Use": "lexicon.editing.examples",
    "fuse": "search.fusion",
    "load_reranker": "search.rerankers",
    "parse_filters": "filtering.conditions",
    "restricted": "filtering.tree",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'senseir' has no attribute {name!r}")
    return getattr(import_module(f"senseir.{_MODULES[name]}"), name)
