"""The decorators that every compiled loop uses."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))

    return decorate


kernel = _compiler()
"""Compile on first use, cache on disk and release the GIL."""

vector_kernel = _compiler(fastmath={"reassoc", "contract", "nsz"})
"""A kernel whose floating-point sums may be reordered, so that dot products use SIMD."""
