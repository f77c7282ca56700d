"""Give each array of an index wrong contents under right checksums: python -m tests.storage.forgery FOLDER N

Each array gets N forgeries. Nothing can tell such an index from one that was meant, so its answers may be
anything, but it may raise only senseir's errors. With NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR, this
also finds reads outside an array that happen not to crash.
"""

import json
import random
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np

from senseir import Index, SenseirError
from senseir.storage import files
from senseir.storage.array_file import ArrayFile, write_stored
from senseir.storage.manifest import MANIFEST, signed

QUESTIONS = [
    lambda index: index.search("crane wetland heron", 3).to_json(explain=True),
    lambda index: index.search("bank loan", mode="word", similarity="cosine", title_weight=2).scores,
    lambda index: index.search('"heron stood" wet* -title:steel', 3).to_json(),
    lambda index: index.search("crane#bird", filter={"year": 1991}).counts("topic"),
    lambda index: index.search("crane nest", mode="expanded").scores,
    lambda index: index.search("crane", diversify=True).ids,
    lambda index: index.search("herron").notes,
    lambda index: [(sense.number, sense.label, sense.share) for sense in index.senses("crane")],
    lambda index: [(tag.word, tag.sense) for tag in index.tag("A crane by the river bank, with a bass.")],
    lambda index: (list(index.documents()), index.info()["words"]),
]


def replace_arrays(path, changes):
    """Write the file again as senseir would, and point the manifest to it. None removes an array."""
    arrays = {name: array for name, array in {**ArrayFile(path), **changes}.items() if array is not None}
    name = write_stored(path.parent, 99, path.suffix[1:], arrays)
    content = json.loads((path.parent / MANIFEST).read_text("utf-8").replace(path.name, name))
    del content["checksum"]
    (path.parent / MANIFEST).write_bytes(signed(content))
    return path.parent / name


def forgeries(array, chance):
    def with_one(value):
        changed = array.copy()
        changed.flat[chance.randrange(array.size)] = value
        return changed

    whole = array.dtype.kind in "iu"
    extremes = (np.iinfo(array.dtype).min, np.iinfo(array.dtype).max, 1) if whole else (np.nan, np.inf, -1)
    yield from (None, array[:0], array[:-1], array[::-1], array[None], np.concatenate([array, array]))
    yield array.astype(np.float32 if whole else np.int64)
    yield np.frombuffer(chance.randbytes(array.nbytes), array.dtype).reshape(array.shape)
    for value in extremes if array.size else ():
        yield from (with_one(value), np.full_like(array, value))


def change_and_check(index):
    try:
        with index.revision(threads=1) as revision:
            revision.add(list(index.snapshot.documents())[:2])
            raise InterruptedError  # so that nothing is committed
    except InterruptedError:
        index.check(threads=1)


def faults_of(folder):
    try:
        index = Index.open(folder)
    except SenseirError:
        return
    for ask in [*QUESTIONS, change_and_check]:
        try:
            ask(index)
        except SenseirError:
            pass
        except Exception:
            yield traceback.format_exc(limit=-2)


def main(folder, count):
    warnings.simplefilter("ignore", RuntimeWarning)  # arithmetic on forged numbers
    files.sync = files.remove = lambda path: None  # the sound files must outlast each forgery
    chance, manifest, tried, failed = random.Random(0), (folder / MANIFEST).read_bytes(), 0, False
    largest = max(folder.glob("*.segment"), key=lambda path: path.stat().st_size)
    for path in [largest, *(p for kind in ("deleted", "model", "notes") for p in folder.glob(f"*.{kind}"))]:
        for name, array in ArrayFile(path).items():
            numbered = list(enumerate(forgeries(array, chance)))
            for number, forged in chance.sample(numbered, min(count, len(numbered))):
                print(path.suffix, name, number, flush=True)  # the last line names a crash
                replace_arrays(path, {name: forged})
                for fault in dict.fromkeys(faults_of(folder)):
                    print(path.suffix, name, number, fault, file=sys.stderr)
                    failed = True
                (folder / MANIFEST).write_bytes(manifest)
                tried += 1
    print(tried)
    return failed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
