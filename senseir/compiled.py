"""The decorators that every compiled loop uses."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from numbers import Number
from types import CodeType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


# Casts for use inside kernels, where every integer is a machine word. An unsigned index needs no check for
# counting from the end, which keeps hot loops short. Never mix the two in arithmetic: the result is a float.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)

_COMMON: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _ingredients(function: Callable[..., Any]) -> str:
    """Digest a kernel with the kernels, constants and named tuples that are compiled into it."""
    code = function.__code__
    constants = [value for value in code.co_consts if not isinstance(value, CodeType | frozenset)]
    parts: list[object] = [code.co_code, code.co_names, constants]
    for value in map(function.__globals__.get, code.co_names):
        if (callee := getattr(value, "py_func", function)) is not function:
            parts.append(_ingredients(callee))
        else:
            parts.append(value if isinstance(value, Number | tuple) else getattr(value, "_fields", None))
    return sha256(repr(parts).encode()).hexdigest()


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler. Cached code needs only the runtime."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """numba looks only at a kernel's own file, and would run stale code from the others."""
        return super()._index_key(sig, codegen), _ingredients(self._py_func)  # type: ignore[no-untyped-call]


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        compiled: Any = numba.njit(**_COMMON, **options)(function)
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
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


@intrinsic
def _prefetch(context: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, into every cache, as data
        shape = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape), [address, *flags]
        )

    return numba.types.void(array, numba.types.int64), generate


prefetch = cast(Callable[[Any, int], None], _prefetch)
"""Inside a kernel, start to load array[place] without waiting for it. The place may lie outside the array."""


def on_first_compilation(callback: Callable[[], None]) -> None:
    """Call back once, when a kernel that is not in the cache starts to compile."""
    pending = [callback]

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Listener())  # type: ignore[no-untyped-call]
