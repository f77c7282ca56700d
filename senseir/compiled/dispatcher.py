"""The object that stands for a kernel: Python calls it, and other kernels are compiled against it."""

from collections.abc import Callable
from typing import Any

from numba.core.registry import CPUDispatcher
from numba.core.typing import make_concrete_template


class Kernel(CPUDispatcher):
    """numba's dispatcher, with senseir's own compiler behind it. numba calls the methods."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True, **options})
        self._compiler._compile_core = self._compile_for_python

    def _compile_for_python(self, arguments: tuple[Any, ...], return_type: None) -> Any:
        from senseir.compiled.compiler.pipeline import compile_for_python

        return compile_for_python(self, arguments)

    def _as_callee(self, arguments: tuple[Any, ...]) -> Any:
        from senseir.compiled.compiler.pipeline import compile_for_kernels

        return compile_for_kernels(self, arguments)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        parameters, arguments = self._compiler.fold_argument_types(args, kws)
        signatures = [self._as_callee(arguments).signature]
        return make_concrete_template(self.__name__, self.__name__, signatures), parameters, arguments, {}

    def get_overload(self, sig: Any) -> Any:
        return self._as_callee(sig).library
