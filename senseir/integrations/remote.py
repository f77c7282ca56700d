"""What the searchers of other engines' servers share."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from senseir.errors import StorageError
from senseir.search.encoding.encoder import Encoder

_LAYOUT = 2  # of an export. Raise it when a searcher can no longer read the earlier ones.


class Found(NamedTuple):
    id: str
    score: float
    title: str
    text: str
    fields: dict[str, Any]

    @classmethod
    def of(cls, record: Mapping[str, Any], score: float) -> "Found":
        return cls(record["id"], score, record["title"], record["text"], record["fields"])


def stamp_of(encoder: Encoder) -> str:
    """Return the mark of an export. A query must meet only vectors with the mark of its own encoder."""
    return f"{_LAYOUT}-{encoder.fingerprint}"


def require_stamp(encoder: Encoder, found: Collection[str | None], place: str) -> None:
    """Refuse an export that another encoder made. `found` is empty if there is no export."""
    if not found:
        raise StorageError(f"{place} does not exist. Export this encoder's index to it.")
    if set(found) != {stamp_of(encoder)}:
        raise StorageError(
            f"{place} was filled with other senses, another similarity or an older senseir. Load the "
            "encoder that was saved with that export, or export this encoder's index again."
        )


def require_replaceable(found: Collection[str | None], overwrite: bool, place: str) -> None:
    """`found` has the stamp of each thing that stands under the name, or None for what is no export."""
    if not all(found):
        raise StorageError(f"{place} exists, and is not an export. Choose another name.")
    if found and not overwrite:
        raise StorageError(f"{place} exists. To replace it, pass --overwrite (in Python, overwrite=True).")
