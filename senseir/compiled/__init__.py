"""The decorators that every compiled loop uses."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from senseir.compiled.cache import IS_TESTED_NUMBA, attach_cache, on_first_compilation
from senseir.compiled.intrinsics import IS_INTERPRETED, pointer, prefetch, trailing_zeros

__all__ = [
    "inner_kernel",
    "kernel",
    "leaf_kernel",
    "on_first_compilation",
    "pointer",
    "prefetch",
    "signed",
    "trailing_zeros",
    "unsigned",
    "vector_kernel",
    "view_kernel",
]

Function = TypeVar("Function", bound=Callable[..., Any])


# Casts for use inside kernels, where every integer is a machine word. An unsigned index needs no check for
# counting from the end, which keeps hot loops short. Never mix the two in arithmetic: the result is a float.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)

_COMMON: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        if IS_INTERPRETED:
            from senseir.compiled.interpreted import with_machine_integers

            return cast(Function, with_machine_integers(function))
        if IS_TESTED_NUMBA:
            from senseir.compiled.dispatcher import Kernel

            compiled: Any = Kernel(function, _COMMON | options)
        else:
            compiled = numba.njit(**_COMMON, **options)(function)
        attach_cache(compiled)
        return cast(Function, compiled)

    return decorate


kernel = _compiler()
"""Compile on first use, cache on disk and release the GIL."""

vector_kernel = _compiler(fastmath={"reassoc", "contract", "nsz"})
"""A kernel whose floating-point sums may be reordered, so that dot products use SIMD."""

leaf_kernel = _compiler(_nrt=False)
"""A kernel that allocates nothing, and so needs no atomic reference counting of its arrays."""

inner_kernel = _compiler(_nrt=False, forceinline=True)
"""A step of a hot loop, inlined. Counting references would otherwise cost more than the step."""

view_kernel = _compiler(_nrt=True, forceinline=True)
"""An inlined step that returns an array, which numba allows only with reference counting."""
