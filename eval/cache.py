"""Where the experiments keep what is slow to make. It is outside the repository."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_path(*parts: str) -> Path:
    """Return a path in SENSEIR_CACHE, or else in the user's cache folder. Its parent exists."""
    path = Path(os.environ.get("SENSEIR_CACHE") or platformdirs.user_cache_dir("senseir"), *parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def completing(path: Path) -> Iterator[Path]:
    """Give a path to write, and rename it to `path` at the end, so that half a result is never found."""
    partial = path.with_name(f"partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
