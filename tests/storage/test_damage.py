"""Whatever has happened to an index's files, it answers rightly or says that it cannot."""

import json
import os
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from senseir import Index, StorageError
from senseir.errors import DamagedIndexError
from senseir.storage import array_file, drift
from senseir.storage.manifest import FORMAT, MANIFEST, signed
from senseir.storage.transaction import LOCK
from senseir.text.analyzer import Analyzer
from tests.storage.forgery import QUESTIONS, replace_arrays
from tests.storage.sample_index import make_sample


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sound"))


@pytest.fixture
def folder(sound, tmp_path):
    return Path(shutil.copytree(sound.path, tmp_path / "index"))


def stored_files(folder):
    return sorted(path for path in folder.iterdir() if path.name != LOCK)


def rewrite_manifest(folder, **changes):
    content = json.loads((folder / MANIFEST).read_bytes())
    del content["checksum"]
    (folder / MANIFEST).write_bytes(signed(content | changes))


def places_in_every_array(path, chance):
    content = path.read_bytes()
    if path.name == MANIFEST:
        return chance.sample(range(len(content)), 20)
    at = 16 + int.from_bytes(content[8:16], "little")
    places = [0, 8, 15, chance.randrange(16, at), len(content) - 1]
    for array in array_file.ArrayFile(path).values():
        places += [at + chance.randrange(array.nbytes)] if array.nbytes else []
        at += array.nbytes + -array.nbytes % 64
    return places


def test_a_flipped_bit_in_any_array_fails_the_check_and_never_changes_an_answer(sound, folder):
    chance, right = random.Random(0), [ask(sound) for ask in QUESTIONS]
    for path in stored_files(folder):
        content = path.read_bytes()
        for place in places_in_every_array(path, chance):
            flipped = bytearray(content)
            flipped[place] ^= 1 << chance.randrange(7)
            path.write_bytes(flipped)
            with pytest.raises(StorageError, match=path.name):
                Index.open(folder).check()
            try:
                index = Index.open(folder)
            except DamagedIndexError:
                continue
            for number in chance.sample(range(len(QUESTIONS)), 3):
                try:
                    assert QUESTIONS[number](index) == right[number]
                except DamagedIndexError as error:
                    assert path.name in str(error)
        path.write_bytes(content)


@pytest.mark.parametrize(
    "harm",
    [
        lambda content: b"",
        lambda content: content[:10],
        lambda content: content[: len(content) // 2],
        lambda content: content[:-1],
        lambda content: content + b"\0" * 64,
        lambda content: bytes(len(content)),
    ],
    ids=["emptied", "ten bytes", "half", "one byte short", "longer", "zeroed"],
)
def test_a_file_of_the_wrong_length_or_of_zeros_is_refused_on_opening(folder, harm):
    for path in stored_files(folder):
        content = path.read_bytes()
        path.write_bytes(harm(content))
        with pytest.raises(DamagedIndexError, match=f"{path.name} is damaged.*backup"):
            Index.open(folder)
        path.write_bytes(content)


def test_a_missing_file_is_named_and_so_is_one_that_took_its_place(folder):
    first, second = sorted(folder.glob("*.segment"))[:2]
    first.unlink()
    with pytest.raises(DamagedIndexError, match=f"{first.name} is damaged: it is missing"):
        Index.open(folder)
    shutil.copy(second, first)
    with pytest.raises(DamagedIndexError, match=first.name):
        Index.open(folder)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_in_place_of_a_file_is_refused_without_waiting(folder):
    for path in (next(folder.glob("*.model")), folder / MANIFEST):
        path.unlink()
        os.mkfifo(path)
        with pytest.raises(DamagedIndexError, match="not a regular file"):
            Index.open(folder)


def test_a_newer_format_is_refused_and_none_of_its_files_is_touched(folder):
    index = Index.open(folder)
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT + 1, "layout": "unknown"}))
    before = {path: path.read_bytes() for path in stored_files(folder)}
    for attempt in (lambda: Index.open(folder), index.refresh, index.retrain, lambda: index.delete("bird-1")):
        with pytest.raises(StorageError, match=f"format {FORMAT + 1}.*Upgrade senseir"):
            attempt()
    with pytest.raises(StorageError, match="already an index"):
        Index.build([], folder)
    assert {path: path.read_bytes() for path in stored_files(folder)} == before


def test_a_damaged_index_can_be_built_again_in_place(folder):
    (folder / MANIFEST).write_text("{")
    assert Index.build([{"id": "a", "text": "plum"}], folder, overwrite=True).search("plum").ids == ["a"]
    assert len(stored_files(folder)) == 2


def test_a_merge_never_gives_damaged_text_a_fresh_checksum(folder):
    path = max(folder.glob("*.segment"), key=lambda path: path.stat().st_size)
    content = bytearray(path.read_bytes())
    content[content.index(array_file.ArrayFile(path)["tokens.codes"].tobytes()) + 200] ^= 1
    path.write_bytes(content)
    with pytest.raises(DamagedIndexError, match=path.name), Index.open(folder)._writer() as writer:
        writer.merge()
    assert path.exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"model": "../1-0123456789abcdef.model"},
        {"segments": [{"file": "/1-0123456789abcdef.segment"}]},
        {"segments": {}},
        {"notes": []},
        {"generation": -1},
        {"seed": "0"},
        {"format": 0},
        {"analyzer": {"language": "klingon", "stem": True, "stop_words": [], "tokenized": False}},
        {"analyzer": {"language": "en", "stem": True, "stop_words": [[]], "tokenized": False}},
        {"senses": {"dimensions": 10**9}},
        {"unknown": 1},
    ],
    ids=str,
)
def test_a_manifest_with_a_right_checksum_and_wrong_contents_is_refused(folder, changes):
    rewrite_manifest(folder, **changes)
    with pytest.raises(DamagedIndexError, match=MANIFEST):
        Index.open(folder).check()


def test_arrays_with_right_checksums_and_wrong_contents_raise_only_our_own_errors(folder):
    """In a process of its own, so that a crash in compiled code is a failure like any other."""
    command = [sys.executable, "-m", "tests.storage.forgery", str(folder), "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert int(done.stdout.split()[-1]) > 50


def test_check_finds_postings_that_match_their_checksum_but_not_the_text(folder):
    path = max(folder.glob("*.segment"), key=lambda path: path.stat().st_size)
    replace_arrays(path, {"documents": array_file.ArrayFile(path)["documents"][::-1]})
    with pytest.raises(DamagedIndexError, match="not those of its stored text"):
        Index.open(folder).check()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_among_the_arrays_is_never_loaded(folder, tmp_path):
    payload = pickle.dumps(Trap(tmp_path / "ran"))

    class Objects(np.ndarray):
        dtype = np.dtype(object)  # what the header will say

    disguised = np.frombuffer(payload.ljust(512, b"."), np.uint64).view(Objects)
    replace_arrays(next(folder.glob("*.model")), {"centroids": disguised})
    with pytest.raises(DamagedIndexError, match="centroids has an unknown type"):
        Index.open(folder)
    assert not (tmp_path / "ran").exists()
    pickle.loads(payload)
    assert (tmp_path / "ran").exists()


def test_using_an_index_unpickles_and_runs_nothing_from_its_folder(sound, folder, monkeypatch):
    right = [ask(sound) for ask in QUESTIONS]  # numba loads its own cache, which is pickled
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, name)
    for name in ("__init__.py", "Stemmer.py", "sitecustomize.py"):
        (folder / name).write_text("raise SystemExit('ran')")
    assert [ask(Index.open(folder)) for ask in QUESTIONS] == right


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_lock_file_that_links_elsewhere_is_not_written_through(folder, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    (folder / LOCK).unlink(missing_ok=True)
    (folder / LOCK).symlink_to(tmp_path / "thesis.txt")
    with pytest.raises(StorageError, match="Cannot write"):
        Index.open(folder).delete("bird-1")
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_another_stemmer_is_accepted_if_it_agrees_on_the_stored_words(sound, folder):
    rewrite_manifest(folder, stemmer="0.1 another")
    index = Index.open(folder)
    assert index.search("cranes").ids == sound.search("cranes").ids
    index.delete("bird-1")
    assert index.snapshot.manifest.stemmer == drift.stemmer_fingerprint(Analyzer("en"))


def test_a_stemmer_that_disagrees_is_refused_until_retraining(build):
    folder = build({"a": "herons nesting"}, stem=False).path
    rewrite_manifest(folder, analyzer=Analyzer("en").settings())
    index = Index.open(folder)
    with pytest.raises(StorageError, match=r"Snowball.*senseir retrain"):
        index.search("herons")
    index.retrain()
    assert index.search("heron").ids == ["a"]
