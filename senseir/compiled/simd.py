"""Explicit SIMD for kernels: `Lanes` is a fixed number of float32 values that stay in vector registers.

numba vectorises a loop over a short row badly, since its checks of length and aliasing cost more than the
arithmetic. Lanes take + - * / with each other or with a number, and == and < give ones and zeros. LLVM maps
them to whatever the processor has. Under NUMBA_DISABLE_JIT=1 they are numpy arrays.

Nothing here checks bounds, so arrays must be padded to a whole number of loads.
"""

# mypy: allow-untyped-calls

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from senseir.arrays import Floats, on_cache_lines
from senseir.compiled import inner_kernel, kernel, signed
from senseir.compiled.intrinsics import compiled_as

Lanes = Any
Index = int | tuple[int, ...]

AXES = 64
"""The axes of a word or context vector that are loaded at once."""

LANES = 16
"""The scores, such as those of clusters, that are loaded at once."""

NEVER = np.float32(-1e30)
"""A score below all others."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FUSED = ("contract",)  # a product and a sum may become one instruction
_ONE_AS_BITS = 127 << 23


def padded(rows: NDArray[Any]) -> NDArray[Any]:
    """Return contiguous rows, with zeros added up to a multiple of AXES. Usually that needs no copy."""
    if rows.shape[-1] % AXES == 0:
        return np.ascontiguousarray(rows)
    wider = on_cache_lines((*rows.shape[:-1], -(-rows.shape[-1] // AXES) * AXES), rows.dtype.type)
    wider[..., : rows.shape[-1]], wider[..., rows.shape[-1] :] = rows, 0
    wider.flags.writeable = rows.flags.writeable
    return wider


@kernel
def zero_rows(count: int, least_width: int) -> Floats:
    """Return rows of zeros that start on cache lines, widened to a multiple of LANES."""
    width = (least_width + LANES - 1) // LANES * LANES
    buffer = np.zeros(count * width + LANES, np.float32)
    start = -signed(buffer.ctypes.data) // 4 % LANES
    return buffer[start : start + count * width].reshape(count, width)


# The type, and its operators


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes{count}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.count))


def _shuffled(builder: Any, one: Any, other: Any, picks: Any) -> Any:
    return builder.shuffle_vector(one, other, ir.VectorType(_INT, len(picks))(list(picks)))


def _repeated(builder: Any, number: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(number.type, 1)(None), number, _INT(0))
    return _shuffled(builder, single, single, [0] * count)


def _lane_by_lane(
    operation: Callable[..., Any], context: Any, builder: Any, signature: Any, values: Any
) -> Any:
    """Emit an operation on Lanes. A number among its arguments stands in every lane."""
    vectors = [
        value
        if isinstance(kind, _LanesType)
        else _repeated(
            builder, context.cast(builder, value, kind, types.float32), signature.return_type.count
        )
        for value, kind in zip(values, signature.args, strict=True)
    ]
    return operation(builder, *vectors)


def _comparison(symbol: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered(symbol, left, right), left.type)


def _result_type(left: Any, right: Any) -> _LanesType | None:
    return next((kind for kind in (left, right) if isinstance(kind, _LanesType)), None)


for _name, _operation in {
    **dict.fromkeys(("add", "iadd"), partial(ir.IRBuilder.fadd, flags=_FUSED)),
    **dict.fromkeys(("sub", "isub"), partial(ir.IRBuilder.fsub, flags=_FUSED)),
    **dict.fromkeys(("mul", "imul"), partial(ir.IRBuilder.fmul, flags=_FUSED)),
    "truediv": ir.IRBuilder.fdiv,
    "eq": partial(_comparison, "=="),
    "lt": partial(_comparison, "<"),
}.items():
    type_callable(getattr(operator, _name))(lambda context: _result_type)
    for _kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(getattr(operator, _name), *_kinds)(partial(_lane_by_lane, _operation))


# Loading and storing


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """Return a pointer to `count` elements. `index` is a list of 64-bit integers."""
    first = cgutils.get_item_pointer(
        context, builder, kind, context.make_array(kind)(context, builder, array), index
    )
    return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), count).as_pointer())


def _indexed(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    """Return the pointer for the first two arguments: an array, and an integer or a tuple of them."""
    array, index = signature.args[:2]
    pairs = (
        zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True)
        if array.ndim > 1
        else [(values[1], index)]
    )
    numbers = [context.cast(builder, number, kind, types.int64) for number, kind in pairs]
    return _address(context, builder, array, values[0], numbers, count)


def _run(array: NDArray[Any], index: Index, count: int) -> NDArray[Any]:
    *outer, start = index if isinstance(index, tuple) else (index,)
    row: NDArray[Any] = array[tuple(outer)]
    return row[start : start + count].reshape(count)


def _load(context: Any, array: Any, index: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral) or array.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_indexed(context, builder, signature, values, count.literal_value), align=1)
        if array.dtype == types.float32:
            return loaded
        convert = builder.sitofp if array.dtype.signed else builder.uitofp
        return convert(loaded, ir.VectorType(_FLOAT, count.literal_value))

    return _LanesType(count.literal_value)(array, index, count), generate


@compiled_as(_load)
def load(array: NDArray[Any], index: Index, count: int) -> Lanes:
    """Return a constant count of elements, from this index on along the last axis."""
    return _run(array, index, count).astype(np.float32)


def _store(context: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, stored = _indexed(context, builder, signature, values, lanes.count), values[2]
        if array.dtype != types.float32:
            whole = builder.fptosi(stored, ir.VectorType(_INT, lanes.count))
            stored = builder.trunc(whole, ir.VectorType(context.get_data_type(array.dtype), lanes.count))
        builder.store(stored, address, align=1)

    return types.void(array, index, lanes), generate


@compiled_as(_store)
def store(array: NDArray[Any], index: Index, lanes: Lanes) -> None:
    """Write lanes from this index on. For an array of small integers, round them first."""
    _run(array, index, len(lanes))[:] = lanes


# Functions of lanes


def _call(builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    function = builder.module.declare_intrinsic(f"llvm.{name}.v{values[-1].type.count}f32", (), shape)
    return builder.call(function, values, fastmath=flags)


def _elementwise(twin: Callable[..., Any], operation: Callable[..., Any]) -> Callable[..., Lanes]:
    def unary(context: Any, lanes: Any) -> Any:
        return lanes(lanes), partial(_lane_by_lane, operation)

    def binary(context: Any, lanes: Any, other: Any) -> Any:
        return lanes(lanes, other), partial(_lane_by_lane, operation)

    return compiled_as(binary if getattr(twin, "nin", 1) == 2 else unary)(twin)


def _chosen(symbol: str, builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(symbol, one, other), one, other)


def _bits_above_one(builder: Any, lanes: Any) -> Any:
    bits = builder.bitcast(lanes, ir.VectorType(_INT, lanes.type.count))
    return builder.sitofp(builder.sub(bits, bits.type([_ONE_AS_BITS] * lanes.type.count)), lanes.type)


maximum = _elementwise(np.maximum, partial(_chosen, ">"))
minimum = _elementwise(np.minimum, partial(_chosen, "<"))
absolute = _elementwise(np.abs, lambda builder, lanes: _call(builder, "fabs", lanes.type, lanes))
sqrt = _elementwise(np.sqrt, lambda builder, lanes: _call(builder, "sqrt", lanes.type, lanes))
rint = _elementwise(np.rint, lambda builder, lanes: _call(builder, "rint", lanes.type, lanes))
_bits = _elementwise(
    lambda x: (np.float32(x).view(np.int32) - _ONE_AS_BITS).astype(np.float32), _bits_above_one
)


@inner_kernel
def rough_log(lanes: Lanes) -> Lanes:
    """Return the natural logarithm to within 0.06. A float's bits are nearly its logarithm to base 2."""
    return _bits(lanes) * (np.log(2) / 2**23)


@inner_kernel
def log(lanes: Lanes) -> Lanes:
    """Return the natural logarithm to within 3e-6. A polynomial gives log(1 + fraction)."""
    rough = _bits(lanes) * 2.0**-23
    exponent = rint(rough - 0.5)
    fraction = rough - exponent
    mantissa = fraction * -0.0183386
    for coefficient in (0.0855691, -0.1937597, 0.3176483, -0.4978749, 0.9999016):
        mantissa = fraction * (mantissa + coefficient)
    return exponent * np.log(2) + mantissa


def _largest_of(builder: Any, lanes: Any) -> Any:
    return _call(builder, "vector.reduce.fmax", _FLOAT, lanes, flags=("nnan",))


def _total_of(builder: Any, lanes: Any) -> Any:
    return _call(builder, "vector.reduce.fadd", _FLOAT, _FLOAT(-0.0), lanes, flags=("reassoc",))


def _argmax_of(builder: Any, lanes: Any) -> Any:
    count = lanes.type.count
    is_largest = builder.fcmp_ordered("==", lanes, _repeated(builder, _largest_of(builder, lanes), count))
    bits = builder.or_(builder.bitcast(is_largest, ir.IntType(count)), ir.IntType(count)(1 << count - 1))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))


def _reduction(
    twin: Callable[..., Any], result: Any, operation: Callable[..., Any]
) -> Callable[[Lanes], Any]:
    def definition(context: Any, lanes: Any) -> Any:
        return result(lanes), partial(_lane_by_lane, operation)

    return compiled_as(definition)(twin)


total = _reduction(np.sum, types.float32, _total_of)
largest = _reduction(np.max, types.float32, _largest_of)
argmax = _reduction(np.argmax, types.int64, _argmax_of)


@inner_kernel
def keep_best(scores: Lanes, first: int, best: int, highest: np.float32) -> tuple[int, np.float32]:
    """Update a running argmax and maximum with the scores from number `first` on. Ties go to the earlier."""
    lane, score = argmax(scores), largest(scores)
    return first + lane if score > highest else best, max(highest, score)


def _take(context: Any, lanes: Any, picks: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = builder.fptosi(values[1], ir.VectorType(_INT, picks.count))
        numbers, taken = builder.and_(numbers, numbers.type([lanes.count - 1] * picks.count)), values[1]
        for lane in map(_INT, range(picks.count)):
            value = builder.extract_element(values[0], builder.extract_element(numbers, lane))
            taken = builder.insert_element(taken, value, lane)
        return taken

    return picks(lanes, picks), generate


@compiled_as(_take)
def take(lanes: Lanes, picks: Lanes) -> Lanes:
    """Return the lanes with these numbers."""
    return lanes[picks.astype(np.int64)]


_NUMBERS = np.arange(LANES, dtype=np.float32)


@inner_kernel
def numbers_from(first: int) -> Lanes:
    """Return `first` and the numbers after it, LANES in all."""
    return load(_NUMBERS, 0, LANES) + first


# Dot products


def _pair_sums(builder: Any, add: Callable[..., Any], one: Any, other: Any) -> Any:
    """Return the sum of each two neighbouring lanes, first of one vector and then of the other."""
    return add(*(_shuffled(builder, one, other, range(side, 2 * one.type.count, 2)) for side in (0, 1)))


def _partial_products(builder: Any, left: Any, right: Any) -> Any:
    """Multiply two runs of AXES elements, and add up the products as far as LANES sums."""
    is_float, parts = left.type.element == _FLOAT, []
    step = LANES if is_float else 2 * LANES
    for start in range(0, AXES, step):
        pair = [_shuffled(builder, side, side, range(start, start + step)) for side in (left, right)]
        if is_float:
            parts.append(builder.fmul(*pair, flags=_FUSED))
        else:  # LLVM turns this pattern into one multiply-add of 16-bit integers
            wide = builder.mul(*(builder.sext(side, ir.VectorType(_INT, step)) for side in pair))
            parts.append(builder.add(*(_shuffled(builder, wide, wide, range(n, step, 2)) for n in (0, 1))))
    return reduce(partial(builder.fadd, flags=_FUSED) if is_float else builder.add, parts)


def _block_products(context: Any, left: Any, row: Any, right: Any, first: Any, last: Any, axis: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        own, row, others, first, last, axis = values
        vector, sums = builder.load(_address(context, builder, left, own, [row, axis], AXES), align=1), []
        start, end = (_address(context, builder, right, others, [n, axis], AXES) for n in (first, last))
        at, limit = (builder.ptrtoint(address, row.type) for address in (start, end))
        stride = builder.extract_value(context.make_array(right)(context, builder, others).strides, 0)
        for _ in range(LANES):
            loaded = builder.load(builder.inttoptr(at, start.type), align=1)
            sums.append(_partial_products(builder, vector, loaded))
            at = builder.add(at, stride)
            at = builder.select(builder.icmp_unsigned("<", at, limit), at, limit)
        is_float = left.dtype == types.float32
        while len(sums) > 1:  # reducing all rows together takes a third of the steps of reducing each alone
            add = builder.fadd if is_float else builder.add
            sums = [_pair_sums(builder, add, *pair) for pair in zip(sums[::2], sums[1::2], strict=True)]
        return sums[0] if is_float else builder.sitofp(sums[0], ir.VectorType(_FLOAT, LANES))

    whole = types.int64
    return _LanesType(LANES)(left, whole, right, whole, whole, whole), generate


@compiled_as(_block_products)
def _products_at(
    left: NDArray[Any], row: int, right: NDArray[Any], first: int, last: int, axis: int
) -> Lanes:
    others = right[np.minimum(np.arange(first, first + LANES), last), axis : axis + AXES]
    return others.astype(np.float32) @ _run(left, (row, axis), AXES).astype(np.float32)


@inner_kernel
def products(left: NDArray[Any], row: int, right: NDArray[Any], first: int, end: int) -> Lanes:
    """Return the dot products of one row on the left with LANES rows on the right, from `first` on.

    The lanes from row `end` on are NEVER. Both sides are float32, or both are int8.
    """
    sums = (end - 1 - first < numbers_from(0)) * NEVER
    for axis in range(0, left.shape[1], AXES):
        sums += _products_at(left, row, right, first, end - 1, axis)
    return sums


@inner_kernel
def write_products(left: Floats, row: int, right: Floats, out: Floats) -> None:
    """Write the dot products of one row on the left with all rows on the right."""
    for first in range(0, len(right), LANES):
        store(out, first, products(left, row, right, first, len(right)))


@inner_kernel
def length(rows: NDArray[Any], row: int) -> np.float32:
    squares = np.float32(0)
    for axis in range(0, rows.shape[1], AXES):
        values = load(rows, (row, axis), AXES)
        squares += total(values * values)
    return np.float32(np.sqrt(squares))


@inner_kernel
def add_row(target: Floats, row: int, source: Floats, other: int) -> None:
    for axis in range(0, target.shape[1], AXES):
        store(target, (row, axis), load(target, (row, axis), AXES) + load(source, (other, axis), AXES))
