"""Kernels' argument types as JSON, so that a kernel can be compiled before it is called."""

from pkgutil import resolve_name
from typing import Any

import numba

types: Any = numba.types


def encode_type(kind: Any) -> Any:
    """An array is "uint8 2C" or "uint8 2C const", a tuple is a list, and a named one has its class as key."""
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim}{kind.layout}" + " const" * (not kind.mutable)
    if isinstance(kind, types.BaseNamedTuple):
        return {qualified_name(kind.instance_class): [*map(encode_type, kind)]}
    if isinstance(kind, types.BaseTuple):
        return [*map(encode_type, kind)]
    return str(kind)


def decode_type(encoded: Any) -> Any:
    if isinstance(encoded, dict):
        [(name, members)] = encoded.items()
        return types.BaseTuple.from_types([*map(decode_type, members)], resolve_name(name))
    if isinstance(encoded, list):
        return types.BaseTuple.from_types([*map(decode_type, encoded)])
    scalar, *array = encoded.split()
    if not array:
        return getattr(types, scalar)
    return types.Array(getattr(types, scalar), int(array[0][:-1]), array[0][-1], readonly="const" in array)


def qualified_name(value: Any) -> str:
    return f"{value.__module__}:{value.__qualname__}"
