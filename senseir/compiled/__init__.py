"""The decorators that turn a function into a kernel, and the rules for writing a fast one.

- Call a kernel from Python with one set of argument types. A read-only array and a writable one differ, and
  each set is compiled anew.
- Allocate in the outer kernel, and put hot loops in inner kernels. Where allocating is allowed, each slice or
  array taken from a record may cost two atomic updates of its reference count.
- An inner kernel may reorder floating-point sums if its caller may. It sees a constant argument as a plain
  number, so it cannot use one to index a tuple of mixed types.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from senseir.compiled.cache import on_first_compilation, with_cache
from senseir.compiled.intrinsics import (
    BLOCK_BYTES,
    IS_INTERPRETED,
    copy_block,
    pointer,
    prefetch,
    trailing_zeros,
)

__all__ = [
    "BLOCK_BYTES",
    "copy_block",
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


# Casts for use inside kernels, where every integer has 64 bits. An unsigned index needs no check for a
# negative value, which keeps hot loops short. Never mix the two in arithmetic: the result is a float.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def _decorator(compile_with: Callable[..., Any], **options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        if IS_INTERPRETED:
            from senseir.compiled.interpreted import with_machine_integers

            return cast(Function, with_machine_integers(function))
        return cast(Function, compile_with(function, error_model="numpy", **options))

    return decorate


def _entry_point(function: Callable[..., Any], **options: Any) -> Any:
    # An option that is not given would be inherited from whichever kernel happened to call this one first.
    defaults: dict[str, Any] = {"nogil": True, "fastmath": False, "forceinline": False, "_nrt": True}
    return with_cache(numba.njit(**defaults | options)(function))


def _inlined(function: Any, **options: Any) -> Any:
    function.py_func, function.targetoptions = function, options  # the cache reads these of every kernel
    return register_jitable(forceinline=True, **options)(function)


kernel = _decorator(_entry_point)
"""Compile on first use, cache on disk and release the GIL."""

vector_kernel = _decorator(_entry_point, fastmath={"reassoc", "contract", "nsz"})
"""A kernel whose floating-point sums may be reordered, so that dot products use SIMD."""

leaf_kernel = _decorator(_entry_point, _nrt=False)
"""A kernel that allocates nothing, and so needs no atomic reference counting of its arrays."""

inner_kernel = _decorator(_inlined, _nrt=False)
"""A part of other kernels, which is inlined and allocates nothing. Called from Python, it runs as Python."""

view_kernel = _decorator(_inlined, _nrt=True)
"""An inner kernel that allocates or returns an array, which numba allows only with reference counting."""
