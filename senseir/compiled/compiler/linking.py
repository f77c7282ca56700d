"""Turning a kernel and everything that it calls into one piece of machine code.

numba optimises each function and makes machine code of it, then does both again inside every caller. Here a
called function stays as LLVM's intermediate code, and only a kernel that Python calls is optimised.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary

_WRAPPER_PREFIX = "_ZN7cpython"  # of the function that unpacks Python's arguments


def _defined(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


class _Library(JITCodeLibrary):
    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._tidy(module)
        self._final_module.link_in(module)

    def _tidy(self, module: Any) -> None:
        """Inline, turn variables into registers, and cancel reference counts, which hinder the optimiser."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())

    def _callees(self, seen: set[Any]) -> Iterator[Any]:
        """Yield each library that this one needs, after those that it needs in turn."""
        for callee in self._linking_libraries:
            if callee not in seen:
                seen.add(callee)
                yield from callee._callees(seen) if isinstance(callee, _Library) else ()
                yield callee

    def _link_callees(self, module: Any) -> None:
        # The linker leaves out a function that nothing calls yet, so callers go first.
        for callee in reversed([*self._callees(set())]):
            part = callee._final_module if isinstance(callee, _Library) else callee._get_module_for_linking()
            module.link_in(part, preserve=True)


class _NoMachineCode:
    def set_env(self, name: str, environment: object) -> None:
        """The caller's library does this, once there is an address to write to."""


class CalleeLibrary(_Library):
    """A function that only compiled code calls."""

    codegen = _NoMachineCode()

    def finalize(self) -> None:
        """Let callers drop what they have inlined or never use."""
        for value in (*self._final_module.functions, *self._final_module.global_variables):
            if not value.is_declaration and value.linkage in (llvm.Linkage.external, llvm.Linkage.common):
                value.linkage = "linkonce_odr"
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        """Serve a program's own numba functions, which may call a kernel or share a part of numpy with it."""
        module = self._final_module.clone()
        self._link_callees(module)
        return module


class KernelLibrary(_Library):
    """A function that Python calls."""

    def finalize(self) -> None:
        module = self._final_module
        self._codegen._check_llvm_bugs()
        for function in _defined(module):
            is_wrapper = function.name.startswith(_WRAPPER_PREFIX)
            if is_wrapper or function.linkage == llvm.Linkage.external:
                function.add_function_attribute("noinline")  # or the wrapper holds a second copy
            if is_wrapper:
                function.add_function_attribute("optnone")  # it is long, and only calls Python's C interface
        self._link_callees(module)
        self._tidy(module)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(module, builder)
        module.verify()
        self._finalize_final_module()

    def _get_module_for_linking(self) -> Any:
        """The cache stores this beside the machine code, and loading reads only the wrapper's name in it."""
        names = [function.name for function in _defined(self._final_module)]
        [wrapper] = [name for name in names if name.startswith(_WRAPPER_PREFIX)]
        return llvm.parse_assembly(f'@"{wrapper}" = global i8 0')
