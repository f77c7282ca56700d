"""Kill writers at random moments: python -m tests.storage.kills FOLDER KILLS

Each writer is forked from this warm process, and takes the index through numbered steps until it is killed.
"""

import os
import random
import signal
import sys
import time
import traceback
from functools import cache
from itertools import count
from pathlib import Path

from senseir import Index
from tests.corpora import ambiguous_documents

KINDS = ("overwrite", "add", "add", "delete", "merge", "add", "retrain")


@cache
def documents_after(step):
    kind = KINDS[step % len(KINDS)]
    if kind == "overwrite":
        return {document["id"]: document for document in ambiguous_documents(30, seed=step)}
    earlier = documents_after(step - 1)
    if kind == "add":
        return earlier | {document["id"]: document for document in ambiguous_documents(2, seed=step)}
    return {name: earlier[name] for name in earlier if kind != "delete" or not name.startswith("bird")}


def take(step, folder):
    """Make commit number step + 1."""
    kind = KINDS[step % len(KINDS)]
    if kind == "overwrite":
        Index.build(documents_after(step).values(), folder, overwrite=True, threads=1)
        return
    index = Index.open(folder)
    if kind == "add":
        index.add(ambiguous_documents(2, seed=step), threads=1)
    elif kind == "delete":
        index.delete(documents_after(step - 1).keys() - documents_after(step).keys())
    else:
        with index._writer(threads=1) as writer:
            getattr(writer, kind)()


def write_until_killed(first, folder, pipe):
    try:
        for step in count(first):
            os.write(pipe, b".")
            take(step, folder)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def main(folder, kills):
    chance, with_debris, durations = random.Random(0), 0, []
    for step in range(2 * len(KINDS)):
        start = time.monotonic()
        take(step, folder)
        durations.append(time.monotonic() - start)
    for _ in range(kills):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            write_until_killed(step + 1, folder, writer)
        os.close(writer)
        with os.fdopen(reader, "rb", 0) as pipe:
            pipe.read(1)
            time.sleep(chance.uniform(0, 2.5 * durations[len(KINDS) + (step + 1) % len(KINDS)]))
            os.kill(child, signal.SIGKILL)
            assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the writer failed by itself"
            finished = step + len(pipe.read())
        index = Index.open(folder)
        index.check(threads=1)
        step = index.info()["generation"] - 1
        assert step in (finished, finished + 1)
        assert {document["id"]: document for document in index.documents()} == documents_after(step)
        with_debris += len(list(folder.iterdir())) > len(index.snapshot.files) + 2
    take(step + 1, folder)
    assert len(list(folder.iterdir())) <= len(Index.open(folder).snapshot.files) + 2  # manifest and lock
    print(kills, with_debris)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
