"""A document's address in a snapshot: its segment's place, and its number in that segment.

These work on numbers and on arrays, in Python and inside kernels.
"""

from typing import Any, TypeVar

from senseir.compiled import inner_kernel

T = TypeVar("T", bound=Any)


@inner_kernel
def address_of(segment: Any, document: Any) -> Any:
    return segment << 16 | document


@inner_kernel
def segment_of(address: T) -> T:
    return address >> 16  # type: ignore[no-any-return]


@inner_kernel
def document_of(address: T) -> T:
    return address & 0xFFFF  # type: ignore[no-any-return]
