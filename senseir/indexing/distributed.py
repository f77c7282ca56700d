"""Running a build's steps on Dask workers that share a file system with this process.

Dask may run a step twice. That is safe: a step only adds files, and the commit removes all it does not name.
"""

import logging
import pickle
import time
from collections import Counter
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
_POLL_SECONDS = 5.0
_PIECE_BYTES = 4 << 20  # Dask warns of a larger task

_log = logging.getLogger("senseir")  # without a handler, Python prints warnings on standard error


def _run(pieces: list[bytes], item: bytes) -> bytes:
    return pickle.dumps(pickle.loads(b"".join(pieces))(pickle.loads(item)))


def _await(client: Any, future: Any) -> Any:
    """Return a task's result. Unlike Dask, give up on a cluster that has had no worker for a while."""
    empty_since = None
    while True:
        try:
            return future.result(timeout=_POLL_SECONDS)
        except TimeoutError:
            if future.status == "error":  # the task itself raised TimeoutError
                raise
        if client.nthreads():
            empty_since = None
        elif empty_since is None:
            empty_since = time.monotonic()
            _log.warning(f"The cluster has no worker. Waiting up to {_SECONDS_FOR_A_WORKER} seconds for one.")
        elif time.monotonic() - empty_since >= _SECONDS_FOR_A_WORKER:
            raise StorageError(
                f"The cluster has had no worker for {_SECONDS_FOR_A_WORKER} seconds. Start one with "
                "`dask worker ADDRESS`, and build again. An index that was there is whole."
            )


class _Result(NamedTuple):
    """The part of Future's interface that Resources.map uses."""

    client: Any
    future: Any

    def result(self) -> Any:
        return pickle.loads(_await(self.client, self.future))

    def cancel(self) -> None:
        self.future.cancel()


class _DaskExecutor(Executor):
    """Runs steps on Dask. A step is uploaded once for all its items, since it may hold the whole word space.

    The upload is a set of tasks, because scattered data would be lost with its worker. Values are pickled,
    so that Dask neither searches them for futures nor returns unaligned arrays.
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


def _probe_worker(probe: Path) -> tuple[bool, str]:
    return probe.exists(), ", ".join(f"{name} {version(name)}" for name in ("senseir", "PyStemmer"))


def _check_workers(client: Any, folder: Path) -> None:
    probe = files.scratch_path(folder)
    files.write(probe, [])
    # A task, so that a cluster which scales with its work starts a worker.
    _await(client, client.submit(_probe_worker, probe))
    _, ours = _probe_worker(probe)
    for worker, (sees_folder, theirs) in client.run(_probe_worker, probe, on_error="raise").items():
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


def _stage_shard(
    folder: Path, analyzer: Analyzer, batch_bytes: int, policy: ReadPolicy, shard: Shard
) -> tuple[list[Staged], Counter[str], ReadReport]:
    """Return a shard's staged batches, the number of documents that each file id owns, and the report."""
    owned, report, known = Counter[str](), ReadReport(), KnownForms(analyzer)

    def documents() -> Iterator[Document]:
        for file, records in read_shard(shard, report):
            for document in policy.with_origins(file, records):
                owned[file.id] += document.origin != 0
                yield document

    return (
        [stage_batch(folder, known, batch) for batch in batches_of(documents(), batch_bytes)],
        owned,
        report,
    )


def stage_shards(folder: Path, analyzer: Analyzer, scan: Scan, resources: Resources) -> list[Staged]:
    """The first pass, with each worker reading its own part of the sources."""
    staged, owned = list[Staged](), Counter[str]()
    step = partial(_stage_shard, folder, analyzer, resources.batch_bytes, scan.policy(None))
    spool = partial(files.scratch_path, folder)
    with resources.bar("Reading", "documents") as bar:
        shards = plan_shards(scan.listed, scan.options, resources.batch_bytes, spool=spool)
        for batches, counts, report in resources.map(step, shards):
            staged += batches
            owned.update(counts)
            scan.files.report.extend(report)
            bar.update(sum(batch.document_count for batch in batches))
    unread = dict(scan.files.report.not_indexed)
    for file in scan.listed:
        scan.record(file, scan.policy_of(file), owned[file.id] if file.stamp else 0, file.name in unread)
    scan.finish(sum(batch.document_count for batch in staged))
    return staged
