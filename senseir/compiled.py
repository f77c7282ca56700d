"""The decorators that every compiled loop uses."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        compile_lazily = numba.njit(
            cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
        )
        return cast(Function, compile_lazily(function))

    return decorate


kernel = _compiler()
"""Compile on first use, cache on disk and release the GIL."""

vector_kernel = _compiler(fastmath={"reassoc", "contract", "nsz"})
"""A kernel whose floating-point sums may be reordered, so that dot products use SIMD."""

leaf_kernel = _compiler(_nrt=False)
"""A kernel that allocates nothing, and so needs no atomic reference counting of its arrays."""

inner_kernel = _compiler(_nrt=False, forceinline=True)
"""A step of a hot loop, inlined. Counting references would otherwise cost more than the step."""


def on_first_compilation(callback: Callable[[], None]) -> None:
    """Call back once, when a kernel that is not in the cache starts to compile."""
    pending = [callback]

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Listener())
