"""Running kernels as Python under NUMBA_DISABLE_JIT=1, so that a debugger can step through them.

numba computes with 64-bit integers, where numpy would keep a byte a byte and overflow. So a kernel's syntax
tree is rewritten to widen each small integer that it reads, and to truncate what it stores. Line numbers
stay as they are.
"""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from textwrap import dedent
from types import CodeType, FunctionType
from typing import Any

import numpy as np

_WORD_MASK = 2**64 - 1


def _widened(value: Any) -> Any:
    """Python's integers combine with both int64 and uint64, as numba's small ones do."""
    if isinstance(value, np.integer) and value.dtype != np.uint64:
        return int(value)
    return tuple(map(_widened, value)) if type(value) is tuple else value


def _widened_items(values: Iterable[Any]) -> Iterator[Any]:
    return map(_widened, values)


def _truncated(kind: Any, value: Any) -> Any:
    """Convert an integer to an array's integer type by dropping its high bits, where numpy would raise."""
    if isinstance(value, int | np.integer) and np.issubdtype(kind, np.integer):
        return np.uint64(int(value) & _WORD_MASK).astype(kind)
    return value


def _called(function: Any) -> Any:
    """Make a cast such as np.uint64(-1) wrap around."""
    if isinstance(function, type) and issubclass(function, np.integer):
        return lambda value: function(_truncated(function, value))
    return function


class _Stored:
    """The target of an assignment to an array's element."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __getitem__(self, place: Any) -> Any:
        return _widened(self._array[place])

    def __setitem__(self, place: Any, value: Any) -> None:
        self._array[place] = _truncated(getattr(self._array, "dtype", object), value)


_HELPERS = {f"_machine{one.__name__}": one for one in (_widened, _widened_items, _called, _Stored)}


def _through(helper: Callable[..., Any], node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(f"_machine{helper.__name__}", ast.Load()), [node], []), node)


class _MachineIntegers(ast.NodeTransformer):
    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            return _through(_widened, node)
        node.value = _through(_Stored, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = _through(_called, node.func)
        return _through(_widened, node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.Attribute:
        self.generic_visit(node.value)  # its owner keeps its type, for np.int32(x).view(np.float32)
        return node

    def visit_For(self, node: ast.For) -> ast.For:
        self.generic_visit(node)
        node.iter = _through(_widened_items, node.iter)
        return node


def with_machine_integers(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a kernel as a Python function that computes with integers as its compiled form does."""
    lines, first_line = inspect.getsourcelines(function)
    tree = ast.increment_lineno(ast.parse(dedent("".join(lines))), first_line - 1)
    tree = ast.fix_missing_locations(_MachineIntegers().visit(tree))
    constants = compile(tree, function.__code__.co_filename, "exec").co_consts
    [code] = (one for one in constants if isinstance(one, CodeType) and one.co_name == function.__name__)
    function.__globals__.update(_HELPERS)
    rewritten = FunctionType(code, function.__globals__, argdefs=function.__defaults__)

    @wraps(function)
    def run(*arguments: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):  # hashes overflow on purpose
            return rewritten(*map(_widened, arguments), **named)

    run.py_func = function  # type: ignore[attr-defined]  # as a compiled kernel has it
    return run
