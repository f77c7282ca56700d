"""Checking what a caller gives as documents and as ids."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, runtime_checkable

from senseir.errors import UsageError
from senseir.formats.document import Document


@runtime_checkable
class Identified(Protocol):
    """A hit or a document."""

    @property
    def id(self) -> str: ...


Documents = Iterable[Mapping[str, Any] | Document]
Ids = Iterable[str | int | Identified] | str | int | Identified


def as_documents(records: Documents) -> Iterator[Document]:
    from senseir.formats.records.conversion import as_document  # late, so that a search starts quickly
    from senseir.formats.records.ids import with_distinct_keys

    if hasattr(records, "itertuples"):  # iterating a data frame would give its column names
        raise UsageError('Give a data frame\'s rows as dicts: frame.to_dict("records").')
    if isinstance(records, str | Mapping) or not (
        isinstance(records, Iterable) or hasattr(records, "__getitem__")
    ):
        raise UsageError(
            "Give an iterable of documents, such as a list of dicts. To read files, pass senseir.Files(path)."
        )
    return with_distinct_keys(
        record if type(record) is Document and record.source else as_document(record, f"document {number}", 0)
        for number, record in enumerate(records, start=1)
    )


def _as_id(value: object) -> str:
    """Return an id as a string. Containers and None are refused, or a deletion would silently do nothing."""
    if isinstance(value, str | int):
        return str(value)
    if isinstance(value, bytes | Mapping | list | tuple | None):
        raise UsageError(f"An id is a string or a whole number, not {type(value).__name__}.")
    return value.id if isinstance(value, Identified) else str(value)


def as_ids(ids: Ids) -> list[str]:
    is_several = isinstance(ids, Iterable) and not isinstance(ids, str | bytes | Mapping)
    return list(map(_as_id, ids if is_several else [ids]))  # type: ignore[arg-type]
