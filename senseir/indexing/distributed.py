"""Running a build's steps on Dask workers that share a file system with this process.

Dask may run a step twice. That is safe: a step only adds files, and the commit removes all it does not name.
"""

import logging
import pickle
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from senseir.errors import StorageError, UsageError
from senseir.extras import requires_extra
from senseir.formats.document import Document
from senseir.formats.records.options import ReadReport
from senseir.formats.sources.shards import Shard, plan_shards, read_shard
from senseir.indexing.resources import Resources
from senseir.indexing.segments.staging import Staged, batches_of, stage_batch
from senseir.indexing.sync.scan import ReadPolicy, Scan
from senseir.storage import files
from senseir.text.analyzer import Analyzer
from senseir.text.forms import KnownForms

_SECONDS_FOR_A_WORKER = 120
_SECONDS_BETWEEN_LOOKS = 5.0
_PIECE_BYTES = 4 << 20  # Dask warns of a larger task

_log = logging.getLogger("senseir")  # without a handler, Python prints warnings on standard error


def _run(pieces: list[bytes], item: bytes) -> bytes:
    return pickle.dumps(pickle.loads(b"".join(pieces))(pickle.loads(item)))


def _await(client: Any, future: Any) -> Any:
    """Return a task's result. Dask would wait for ever for a cluster that has lost all its workers."""
    alone_since = None
    while True:
        try:
            return future.result(timeout=_SECONDS_BETWEEN_LOOKS)
        except TimeoutError:
            if future.status == "error":  # the task's own
                raise
        if client.nthreads():
            alone_since = None
        elif alone_since is None:
            alone_since = time.monotonic()
            _log.warning(f"The cluster has no worker. Waiting up to {_SECONDS_FOR_A_WORKER} seconds for one.")
        elif time.monotonic() - alone_since >= _SECONDS_FOR_A_WORKER:
            raise StorageError(
                f"The cluster has had no worker for {_SECONDS_FOR_A_WORKER} seconds. Start one with "
                "`dask worker ADDRESS`, and build again. An index that was there is whole."
            )


class _Result(NamedTuple):
    """As much of a future as Resources.map uses."""

    client: Any
    future: Any

    def result(self) -> Any:
        return pickle.loads(_await(self.client, self.future))

    def cancel(self) -> None:
        self.future.cancel()


class _DaskExecutor(Executor):
    """Sends a step once, since it may hold the whole word space.

    It goes as tasks: scattered data would be lost with its worker. Values go as bytes, which Dask neither
    searches for futures nor hands back as unaligned arrays.
    """

    def __init__(self, client: Any) -> None:
        self._client = client
        self._step: object = None
        self._pieces: list[Any] = []

    def submit(self, step: Callable[..., Any], /, *items: Any, **_: Any) -> Any:
        submit = partial(self._client.submit, pure=False)
        if step is not self._step:
            data = pickle.dumps(step)
            pieces = (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
            self._step, self._pieces = step, [submit(bytes, piece) for piece in pieces]
        name = getattr(step, "func", step).__name__.strip("_")
        return _Result(
            self._client, submit(_run, self._pieces, pickle.dumps(*items), key=f"{name}-{uuid4().hex}")
        )


def _look_around(probe: Path) -> tuple[bool, str]:
    return probe.exists(), ", ".join(f"{name} {version(name)}" for name in ("senseir", "PyStemmer"))


def _check_workers(client: Any, folder: Path) -> None:
    probe = files.scratch_path(folder)
    files.write(probe, [])
    # A task, so that a cluster which scales with its work starts a worker.
    _await(client, client.submit(_look_around, probe))
    _, ours = _look_around(probe)
    for worker, (sees_folder, theirs) in client.run(_look_around, probe, on_error="raise").items():
        if not sees_folder:
            raise StorageError(
                f"The worker {worker} does not see {folder}. Mount it at that path everywhere."
            )
        if theirs != ours:
            raise StorageError(f"The worker {worker} has {theirs}. Install what this machine has: {ours}.")


@contextmanager
def on_dask(scheduler: Any, resources: Resources, folder: Path) -> Iterator[Resources]:
    """Yield resources that use a scheduler's address, or a distributed.Client, which stays open."""
    if scheduler is None:
        yield resources
        return
    with requires_extra("cluster"):
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError

    with ExitStack() as stack:
        try:
            if not scheduler:
                raise ValueError("it is empty")  # or Dask would start a cluster of its own
            client = scheduler
            if not isinstance(scheduler, Client):
                client = stack.enter_context(Client(scheduler, set_as_default=False))  # type: ignore[no-untyped-call]
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"{scheduler!r} is no scheduler's address ({error}). Try tcp://HOST:8786."
            ) from None
        except OSError:
            raise StorageError(
                f"No Dask scheduler answers at {scheduler}. Start one: dask scheduler"
            ) from None
        try:
            _check_workers(client, folder)
            yield replace(resources, executor=_DaskExecutor(client))
        except KilledWorker as error:
            raise StorageError(
                "Several workers died on one step, most likely for want of memory. Give them more, or pass a "
                "smaller --memory. An index that was there is whole."
            ) from error
        except FutureCancelledError as error:
            raise StorageError(
                "The cluster dropped the build. See its scheduler's log. An index that was there is whole."
            ) from error


class _ReadShard(NamedTuple):
    staged: list[Staged]
    owned: Counter[str]  # documents, by their file's id
    reports: dict[str, ReadReport]


def _stage_shard(
    folder: Path, analyzer: Analyzer, batch_bytes: int, policy: ReadPolicy, shard: Shard
) -> _ReadShard:
    read = _ReadShard([], Counter(), {file.id: ReadReport() for file in shard.files})

    def documents() -> Iterator[Document]:
        for file in shard.files:
            for document in read_shard(replace(shard, files=(file,)), read.reports[file.id]):
                read.owned[file.id] += policy.claim(file, document)
                yield document

    known = KnownForms(analyzer)
    read.staged.extend(stage_batch(folder, known, batch) for batch in batches_of(documents(), batch_bytes))
    return read


def stage_shards(folder: Path, analyzer: Analyzer, scan: Scan, resources: Resources) -> list[Staged]:
    """The first pass, with each worker reading its own part of the sources."""
    staged: list[Staged] = []
    owned: Counter[str] = Counter()
    reports: defaultdict[str, ReadReport] = defaultdict(ReadReport)
    step = partial(_stage_shard, folder, analyzer, resources.batch_bytes, scan.policy(None))
    spool = partial(files.scratch_path, folder)
    with resources.bar("Reading", "documents") as bar:
        shards = plan_shards(scan.listed, scan.options, resources.batch_bytes, spool=spool)
        for read in resources.map(step, shards):
            staged += read.staged
            owned.update(read.owned)
            for name, report in read.reports.items():
                reports[name].extend(report)
            bar.update(sum(batch.document_count for batch in read.staged))
    for file in scan.listed:
        scan.files.report.extend(reports[file.id])
        scan.record(file, owned[file.id] if file.stamp else 0, reports[file.id])
    scan.finish(sum(batch.document_count for batch in staged))
    return staged
