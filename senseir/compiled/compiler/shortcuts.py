"""Writing min, max, np.empty and np.zeros in place. numba compiles a function for each mix of arguments."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl, _parse_empty_args


def _extreme(beats: Callable[[Any, Any], Any]) -> Any:
    def extreme(context: Any, *values: Any) -> Any:
        kinds = [*map(types.unliteral, values)]

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return do_minmax(context, builder, kinds, cgutils.unpack_tuple(builder, arguments[0]), beats)

        return context.unify_types(*kinds)(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(extreme)


def _allocator(is_zeroed: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = _empty_nd_impl(context, builder, *_parse_empty_args(context, builder, signature, arguments))
        if is_zeroed:
            cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
        return array._getvalue()

    def allocate(context: Any, shape: Any, dtype: Any) -> Any:
        return types.Array(parse_dtype(dtype), parse_shape(shape), "C")(shape, dtype), generate

    return intrinsic(allocate)


_SHORTCUTS = (
    (min, _extreme(operator.lt)),
    (max, _extreme(operator.gt)),
    (np.empty, _allocator(is_zeroed=False)),
    (np.zeros, _allocator(is_zeroed=True)),
)


def _global_value(function: Any, variable: Any) -> object:
    """Return what a name such as `min` or `np.empty` stands for, or None."""
    definition = guard(get_definition, function, variable)
    if isinstance(definition, ir.Expr) and definition.op == "getattr":
        return getattr(_global_value(function, definition.value), definition.attr, None)
    return definition.value if isinstance(definition, ir.Global) else None


@register_pass(mutates_CFG=False, analysis_only=False)
class TakeShortcuts(FunctionPass):
    """Redirects the calls that have two or more positional arguments and no others."""

    _name = "senseir_shortcuts"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        for block in function.blocks.values():
            for call in [*block.find_exprs("call")]:
                if len(call.args) < 2 or call.kws or call.vararg:
                    continue
                called = _global_value(function, call.func)
                for original, shortcut in _SHORTCUTS:
                    if called is original:
                        call.func = block.scope.redefine("$shortcut", call.loc)
                        value = ir.Global("shortcut", shortcut, call.loc)
                        block.prepend(ir.Assign(value, call.func, call.loc))
        function._definitions = build_definitions(function.blocks)
        return True
