"""Machine instructions for use inside kernels. Each has a Python twin, for NUMBA_DISABLE_JIT=1."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

IS_INTERPRETED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]

BLOCK_BYTES = 16

Twin = TypeVar("Twin", bound=Callable[..., Any])


def compiled_as(definition: Callable[..., Any]) -> Callable[[Twin], Twin]:
    def decorate(twin: Twin) -> Twin:
        return twin if IS_INTERPRETED else cast(Twin, intrinsic(definition))

    return decorate


def _prefetch(context: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, into every cache, as data
        shape = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape), [address, *flags]
        )

    return numba.types.void(array, numba.types.int64), generate


@compiled_as(_prefetch)
def prefetch(array: Any, place: int) -> None:
    """Start to load array[place] without waiting for it. The place may lie outside the array."""


def _copy_block(context: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def block(kind: Any, array: Any, place: Any) -> Any:
            address = builder.gep(context.make_array(kind)(context, builder, array).data, [place])
            return builder.bitcast(address, ir.VectorType(ir.IntType(8), BLOCK_BYTES).as_pointer())

        loaded = builder.load(block(source, *arguments[:2]), align=1)
        builder.store(loaded, block(target, *arguments[2:]), align=1)

    return numba.types.void(source, numba.types.int64, target, numba.types.int64), generate


@compiled_as(_copy_block)
def copy_block(source: Any, start: int, target: Any, at: int) -> None:
    """Copy BLOCK_BYTES bytes with one load and one store. Both arrays must have that many from there on."""
    target[at : at + BLOCK_BYTES] = source[start : start + BLOCK_BYTES]


def _pointer(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return numba.types.voidptr(address), generate


@compiled_as(_pointer)
def pointer(address: int) -> Any:
    """Return a memory address in the form that numba.carray takes."""
    return ctypes.c_void_p(int(address))


def _trailing_zeros(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return numba.types.int64(numba.types.uint64), generate


@compiled_as(_trailing_zeros)
def trailing_zeros(word: Any) -> int:
    """Count the zero bits below the lowest set bit of a 64-bit word."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64
