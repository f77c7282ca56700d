"""Keeping compiled kernels on disk.

numba's own cache runs stale code when a kernel in another file changes, raises on a truncated file or a
read-only install, and imports the whole compiler before it loads anything. It has no public way to be
replaced, so this is the one module that uses numba's private interface. Whatever goes wrong here, a change in
numba included, counts as a miss: the kernel is then compiled, which is slower but right.
"""

import os
import pickle
import secrets
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from importlib import import_module
from numbers import Number
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakSet

import llvmlite
import numba
import numpy as np

_TOOLS = (
    sys.implementation.cache_tag,
    numba.__version__,
    llvmlite.__version__,
    os.environ.get("NUMBA_BOUNDSCHECK"),
)
_DIGEST_BYTES = sha256().digest_size

KERNELS: WeakSet[Any] = WeakSet()
"""The kernels that Python can call, in the modules that have been imported."""

_before_compiling: list[Callable[[], None]] = []


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


@cache
def _source_digest(path: str) -> str:
    return sha256(Path(path).read_bytes()).hexdigest()


def _describe_value(value: Any) -> object:
    """Describe what a global contributes to the machine code of a kernel that names it."""
    if hasattr(value, "py_func"):
        options = {name: _describe_value(option) for name, option in value.targetoptions.items()}
        return _ingredients(value.py_func), sorted(options.items())
    if hasattr(value, "_defn"):  # an intrinsic, whose code comes from anywhere in its module
        return _source_digest(value._defn.__code__.co_filename), value._defn.__name__
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, sha256(value.tobytes()).digest()
    if isinstance(value, tuple):
        return [*map(_describe_value, value)], getattr(value, "_fields", None)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, type):
        return value.__module__, value.__qualname__, getattr(value, "_fields", None)
    return value if isinstance(value, Number | str | bytes) else None


def _named_values(function: Callable[..., Any], code: CodeType) -> list[Any]:
    """Return the globals that a function's code names, directly or as members of senseir's modules."""
    values = [function.__globals__.get(name) for name in code.co_names]
    own_modules = [one for one in values if isinstance(one, ModuleType) and "senseir" in one.__name__]
    values += [getattr(module, name, None) for module in own_modules for name in code.co_names]
    return [value for value in values if getattr(value, "py_func", None) is not function]


@cache
def callees(kernel: Any) -> frozenset[Any]:
    """Return the kernels that a kernel calls, directly or through others."""
    named = _named_values(kernel.py_func, kernel.py_func.__code__)
    direct = frozenset(value for value in named if hasattr(value, "py_func"))
    return direct.union(*map(callees, direct))


@cache
def _ingredients(function: Callable[..., Any]) -> str:
    """Digest a kernel with the kernels, constants and named tuples that are compiled into it."""
    parts: list[object] = [_describe_value(function.__defaults__)]
    for code in _code_objects(function.__code__):
        named = _named_values(function, code)
        parts += [code.co_code, code.co_names, _describe_value((*code.co_consts, *named))]
    return sha256(repr(parts).encode()).hexdigest()


def _describe_type(kind: Any) -> object:
    """Describe an argument's type, with the fields of its named tuples, which str() leaves out."""
    members = [_describe_type(member) for member in getattr(kind, "types", ())]
    return str(kind), _describe_value(getattr(kind, "instance_class", None)), members


@cache
def _warn_once(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=1)


class _Cache:
    """One file for each signature of a kernel, so that processes can compile side by side.

    A file starts with a digest of its contents and the kernel's ingredients, which tells a damaged or stale
    one. numba's dispatcher calls the methods.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher, self._function = dispatcher, dispatcher.py_func

    @cached_property
    def cache_path(self) -> Path | None:
        """The folder that numba would write to, or None if none is writable."""
        try:
            locator = import_module("numba.core.caching").CompileResultCacheImpl(self._function).locator
        except RuntimeError:
            return None
        return Path(locator.get_cache_path())

    def _folders(self) -> Iterator[Path]:
        """Yield where to look. The later ones may have been filled before they became read-only."""
        if self.cache_path:
            yield self.cache_path
        source = self._function.__code__.co_filename
        yield Path(source).with_name("__pycache__")
        if import_module("numba.core.config").CACHE_DIR:
            locator = import_module("numba.core.caching").UserProvidedCacheLocator(self._function, source)
            yield Path(locator.get_cache_path())

    def _file_name(self, signature: Any, codegen: Any) -> str:
        arguments = [*map(_describe_type, getattr(signature, "args", signature))]
        key = sha256(repr([arguments, codegen.magic_tuple(), _TOOLS]).encode()).hexdigest()
        return f"{Path(self._function.__code__.co_filename).stem}.{self._function.__name__}.{key[:16]}.kernel"

    def _digest(self, payload: bytes) -> bytes:
        return sha256(repr(_describe_value(self._dispatcher)).encode() + payload).digest()

    def read(self, signature: Any, context: Any) -> bytes | None:
        with suppress(Exception):
            name = self._file_name(signature, context.codegen())
            for folder in self._folders():
                with suppress(OSError):
                    stored = (folder / name).read_bytes()
                    if stored[:_DIGEST_BYTES] == self._digest(stored[_DIGEST_BYTES:]):
                        return stored[_DIGEST_BYTES:]
        return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        while not (payload := self.read(signature, context)) and _before_compiling:
            _before_compiling.pop()()
        with suppress(Exception):
            return payload and _rebuild(context, payload)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            if not self.cache_path:
                raise PermissionError("no folder for them is writable")
            if compiled.library.has_dynamic_globals:  # it holds addresses of this process
                return
            payload = import_module("numba.core.serialize").dumps(compiled._reduce())
            name = self._file_name(signature, compiled.codegen)
            _write_whole(self.cache_path / name, self._digest(payload) + payload)
        except OSError as error:
            _warn_once(
                f"senseir cannot keep its compiled kernels ({error.strerror or error}), so each process "
                "compiles them again. Set NUMBA_CACHE_DIR to a writable folder, or run `senseir compile` "
                "when installing."
            )
        except Exception:
            _warn_once(
                f"senseir cannot keep its compiled kernels with numba {numba.__version__}, so each process "
                "compiles them again. Upgrade senseir, or install an earlier numba."
            )

    def flush(self) -> None:
        """Nothing is kept in memory."""


def _rebuild(context: Any, payload: bytes) -> Any:
    import_module("numba.core.runtime.nrt").rtsys.initialize(context)
    return import_module("numba.core.compiler").CompileResult._rebuild(context, *pickle.loads(payload))


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{secrets.token_hex(8)}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def with_cache(dispatcher: Any) -> Any:
    dispatcher._cache = _Cache(dispatcher)
    KERNELS.add(dispatcher)
    return dispatcher


def on_first_compilation(callback: Callable[[], None]) -> None:
    """Run a callback at the next cache miss, before compiling. It replaces any earlier callback."""
    _before_compiling[:] = [callback]


def is_missing(kernel: Any, arguments: tuple[Any, ...]) -> bool:
    """Tell whether the cache lacks a kernel, and could keep it."""
    return bool(kernel._cache.cache_path) and not kernel._cache.read(arguments, kernel.targetctx)
