"""Writing less of LLVM's intermediate code, since every later step takes time in proportion to it."""

from collections import Counter
from typing import Any

from numba.core import ir, lowering, types
from numba.core.compiler_machinery import register_pass
from numba.core.datamodel import default_manager, models
from numba.core.typed_passes import NativeLowering


class _Lower(lowering.Lower):
    """Uses an argument that is never reassigned as it came, without a variable or a reference of its own."""

    def pre_lower(self) -> None:
        super().pre_lower()
        assignments = [one for block in self.blocks.values() for one in block.find_insts(ir.Assign)]
        counts = Counter(one.target.name for one in assignments)
        arguments = [one.target.name for one in assignments if isinstance(one.value, ir.Arg)]
        self._borrowed: dict[str, Any] = {name: None for name in arguments if counts[name] == 1}

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._borrowed:
            self._borrowed[name] = value
            self.decref(self.typeof(name), value)  # the caller's reference outlives the call
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._borrowed[name] if name in self._borrowed else super().loadvar(name)

    def delvar(self, name: str) -> None:
        is_counted = self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo()
        if is_counted and self.context.enable_nrt and name not in self._borrowed:
            super().delvar(name)


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(NativeLowering):
    _name = "senseir_lowering"
    lowering_class = _Lower


class _WholeTuple(models.TupleModel):
    """Passes a named tuple as one value. numba would take it apart, into seven values for each array."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    get_return_type = get_argument_type
    from_argument = as_return = from_return = as_argument


def _named_tuple_model(manager: Any, kind: Any) -> Any:
    is_ours = kind.instance_class.__module__.startswith("senseir.")
    return (_WholeTuple if is_ours else models.TupleModel)(manager, kind)


default_manager.register(types.NamedTuple, _named_tuple_model)
