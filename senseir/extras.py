"""Importing optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from senseir.errors import MissingExtraError


@contextmanager
def requires_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which is not installed. Run: pip install 'senseir[{extra}]' "
            f"(in a clone: pip install '.[{extra}]')"
        ) from error
