"""Compiling a kernel for Python to call, or for another kernel to."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from numba.core import compiler, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

from senseir.compiled.compiler.linking import CalleeLibrary, KernelLibrary
from senseir.compiled.compiler.lowering import Lowering
from senseir.compiled.compiler.shortcuts import TakeShortcuts


class Callee(NamedTuple):
    signature: Any
    library: Any
    environment: Any  # numba holds it only weakly


class _Flags(compiler.Flags):
    """numba compares flags whenever it looks up an operator, and lists all their defaults to do so."""

    __slots__ = ()

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values

    def values(self) -> dict[str, Any]:
        return {**_DEFAULT_FLAGS, **self._values}


_DEFAULT_FLAGS = compiler.Flags().values()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Rewrites(typed_passes.NopythonRewrites):
    """Fuses arithmetic on whole arrays. A function of plain loops, as most are, has nothing for it to do."""

    _name = "senseir_rewrites"

    def run_pass(self, state: Any) -> bool:
        operators = {"binop", "inplace_binop", "unary"}
        results = (
            signature.return_type
            for expression, signature in state.calltypes.items()
            if getattr(expression, "op", None) in operators
        )
        return any(isinstance(kind, types.Array) for kind in results) and super().run_pass(state)


_REPLACED_STEPS = {typed_passes.NativeLowering: Lowering, typed_passes.NopythonRewrites: _Rewrites}


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(TakeShortcuts, untyped_passes.InlineClosureLikes)
        needless = {typed_passes.AnnotateTypes, untyped_passes.WithLifting}
        if not any(isinstance(constant, CodeType) for constant in self.state.func_id.code.co_consts):
            needless.add(untyped_passes.InlineClosureLikes)
        pipeline.passes = [
            (_REPLACED_STEPS.get(step, step), description)
            for step, description in pipeline.passes
            if step not in needless
        ]
        pipeline.finalize()
        return [pipeline]


_operations: dict[object, Any] = {}


def _remembering(resolve: Callable[..., Any]) -> Callable[..., Any]:
    """Type each operation on numbers and arrays once. numba tries every overload at every use."""

    def remembered(function: Any, arguments: Any, named: Any) -> Any:
        is_operator = getattr(function, "__module__", None) == "_operator"
        if named or not (is_operator or isinstance(function, types.NumberClass)):
            return resolve(function, arguments, named)
        key = function, *arguments, ConfigStack().top().nrt
        if not _operations.get(key):
            _operations[key] = resolve(function, arguments, named)
        return _operations[key]

    return remembered


@contextmanager
def _lean_compiler() -> Iterator[None]:
    """Change numba's shared objects, and change them back before its lock lets other code be compiled."""
    typing, target = cpu_target.typing_context, cpu_target.target_context
    target.refresh()  # numba's run-time library needs machine code of its own
    changes = (
        (target.codegen(), "_library_class", CalleeLibrary),
        (target, "create_cfunc_wrapper", lambda *_, **__: None),
        (typing, "resolve_function_type", _remembering(typing.resolve_function_type)),
    )
    with ExitStack() as undo:
        for owner, name, value in changes:
            if name not in vars(owner):
                setattr(owner, name, value)
                undo.callback(delattr, owner, name)
        if gc.isenabled():  # it would visit the compiler's millions of objects again and again
            gc.disable()
            undo.callback(gc.enable)
        yield


def _flags(kernel: Any) -> Any:
    """Combine the kernel's options with those of the caller that is being compiled, such as `fastmath`."""
    flags = _Flags()
    cpu_target.options.parse_as_flags(flags, kernel.targetoptions)
    return flags


def _compile(kernel: Any, arguments: tuple[Any, ...], flags: Any, library: Any) -> Any:
    with _lean_compiler():
        contexts = cpu_target.typing_context, cpu_target.target_context
        return _Pipeline(*contexts, library, arguments, None, flags, {}).compile_extra(kernel.py_func)


def compile_for_python(kernel: Any, arguments: tuple[Any, ...]) -> Any:
    """Return numba's CompileResult, with machine code that includes all that the kernel calls."""
    flags, codegen = _flags(kernel), cpu_target.target_context.codegen()
    flags.forceinline = False
    library = KernelLibrary(codegen, kernel.__name__)
    library.enable_object_caching()
    result = _compile(kernel, arguments, flags, library)
    for environment in result._find_referenced_environments():
        codegen.set_env(environment.env_name, environment)
    return result


def compile_for_kernels(kernel: Any, arguments: tuple[Any, ...]) -> Callee:
    """Compile for the kernel that is being compiled. A constant argument counts as any other of its type."""
    flags = _flags(kernel)
    flags.no_cpython_wrapper = flags.no_compile = True
    return _callee(kernel, tuple(map(types.unliteral, arguments)), flags)


@cache
def _callee(kernel: Any, arguments: tuple[Any, ...], flags: Any) -> Callee:
    target = cpu_target.target_context
    result = _compile(kernel, arguments, flags, CalleeLibrary(target.codegen(), kernel.__name__))
    result.fndesc.typemap = result.fndesc.calltypes = None
    target.insert_user_function(result.library, result.fndesc, [result.library])
    return Callee(result.signature, result.library, result.environment)
