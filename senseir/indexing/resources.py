"""The threads and memory that a build may use, and running its steps in parallel within them."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import psutil
from tqdm import tqdm

from senseir.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

_USUAL_MEMORY = 2 << 30
_LEAST_MEMORY = 512 << 20
_MEMORY_FOR_SAMPLES = 1536 << 20
_MEMORY_BESIDE_SAMPLES = 460 << 20  # while senses are learned
_RESERVED_MEMORY = 300 << 20  # the interpreter, the compiler and the model
_LARGEST_BATCH = 48 << 20
_MEMORY_PER_BATCH_BYTE = 10


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _machine_memory() -> int:
    """Return the machine's memory, or its container's if that is less."""
    limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # "max" is no limit
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return int(min(limits))


@cache
def default_memory() -> int:
    """Return enough memory for a thread on each core, up to half of the machine's.

    A small machine gives up to three quarters, so that with 2 GB or more the training samples stay whole.
    """
    machine = _machine_memory()
    wanted = _RESERVED_MEMORY + (_cores() + 1) * _LARGEST_BATCH * _MEMORY_PER_BATCH_BYTE
    return max(min(wanted, machine // 2), min(_USUAL_MEMORY, machine * 3 // 4), _LEAST_MEMORY)


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # no background thread


# tqdm's own lock is shared with forked processes, and one that is killed would hold it for ever.
_Bar.set_lock(threading.RLock())


@dataclass(frozen=True, kw_only=True)
class Resources:
    """A build's threads and memory. Threads change no byte; only memory under 1.5 GB changes rankings."""

    threads: int | None = None  # all cores
    memory: int = field(default_factory=default_memory)
    progress: bool = False
    executor: Executor | None = None  # other machines, in place of threads

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Resources":
        if unknown := sorted(options.keys() - cls.__dataclass_fields__.keys()):
            raise UsageError(f"Unknown option {unknown[0]!r}. Did you mean threads, memory or progress?")
        return cls(**{name: value for name, value in options.items() if value is not None})

    def __post_init__(self) -> None:
        if self.threads is not None and not (isinstance(self.threads, Integral) and self.threads >= 1):
            raise UsageError(f"threads must be a whole number, 1 or more, not {self.threads!r}.")
        if not isinstance(self.memory, Integral):
            raise UsageError(f"memory must be a whole number of bytes, such as 2**31, not {self.memory!r}.")
        if self.memory < _LEAST_MEMORY:
            raise UsageError(f"A build needs at least {_LEAST_MEMORY >> 20} MB of memory.")

    @property
    def batch_bytes(self) -> int:
        """The bytes of text in one segment. Three batches fit in memory: two in progress, one being read."""
        return min(_LARGEST_BATCH, (self.memory - _RESERVED_MEMORY) // (3 * _MEMORY_PER_BATCH_BYTE))

    @property
    def sample_share(self) -> float:
        """The share of the training samples that fits in memory."""
        return min((self.memory - _MEMORY_BESIDE_SAMPLES) / (_MEMORY_FOR_SAMPLES - _MEMORY_BESIDE_SAMPLES), 1)

    @property
    def workers(self) -> int:
        fitting = (self.memory - _RESERVED_MEMORY) // (self.batch_bytes * _MEMORY_PER_BATCH_BYTE) - 1
        return min(self.threads or _cores(), fitting)

    def bar(self, activity: str, unit: str, total: int | None = None) -> _Bar:
        return _Bar(
            desc=activity, unit=f" {unit}", total=total, disable=not self.progress, delay=1, mininterval=0.5
        )

    def map(self, step: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield step(item) in order. With threads, items are read only one ahead of them, to bound memory."""
        with ExitStack() as stack:
            executor = self.executor or stack.enter_context(ThreadPoolExecutor(self.workers))
            ahead = 1_024 if self.executor else self.workers
            pending: deque[Future[R]] = deque()
            try:
                for item in items:
                    pending.append(executor.submit(step, item))
                    del item
                    if len(pending) > ahead:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                for future in pending:
                    future.cancel()
