"""What a command does when it finds that its kernels are not compiled yet."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from senseir.cli.terminal import warn

Stage = Literal["words", "senses", "search", "other"]
"""The uses of kernels: any build, a build with senses, a first search, and all the rest."""


@cache
def _announce() -> None:
    warn("Compiling the engine for this machine. This happens once.")


def compile_when_needed(*stages: Stage, options: Mapping[str, Any] | None = None) -> None:
    """At the first kernel that the cache lacks, compile these stages, within --threads and --memory."""
    from senseir.compiled import on_first_compilation

    limits = {name: value for name, value in (options or {}).items() if name in ("threads", "memory")}

    def compile_stages() -> None:
        from senseir.compiled.ahead import compile_ahead
        from senseir.indexing.resources import Resources

        _announce()
        compile_ahead(stages, Resources.of(limits).workers)

    on_first_compilation(compile_stages)
