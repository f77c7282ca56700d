import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from senseir import Files, Index, SenseirError, StorageError
from senseir.indexing.merge_policy import MERGE_FACTOR
from senseir.storage import files
from senseir.storage.manifest import MANIFEST, has_index
from tests.corpora import TINY, ambiguous_documents
from tests.storage.faults import FullDisk, VolatileDisk, files_in

OLD, NEW = ambiguous_documents(30), ambiguous_documents(32, seed=1)
ONE = {"threads": 1}


def merge(folder):
    with Index.open(folder)._writer(**ONE) as writer:
        writer.merge()


def add_folder(folder):
    Index.open(folder).add(Files(folder.parent / "notes"), **ONE)


CHANGES = {
    "build": lambda folder: Index.build(NEW, folder, **ONE),
    "overwrite": lambda folder: Index.build(NEW, folder, overwrite=True, **ONE),
    "add and merge": lambda folder: Index.open(folder).add(NEW[:1], **ONE),
    "add a folder": add_folder,
    "delete": lambda folder: Index.open(folder).delete(["bird-1", "extra-0"]),
    "merge": merge,
    "retrain": lambda folder: Index.open(folder).retrain(**ONE),
}


@pytest.fixture(scope="module")
def old_index(tmp_path_factory):
    """With senses, a deletion, and so many small segments that one more starts a merge."""
    index = Index.build(OLD, tmp_path_factory.mktemp("old"))
    for number in range(MERGE_FACTOR - 1):
        index.add([{"id": f"extra-{number}", "text": "crane bird"}])
    index.delete("river-0")
    assert index.info()["clusters"]
    return index


def prepared(name, old_index, parent):
    (parent / "notes").mkdir(parents=True)
    (parent / "notes" / "a.txt").write_text("river bank")
    if name != "build":
        shutil.copytree(old_index.path, parent / "index")
    return parent / "index"


def committed(folder):
    """The manifest and every file that it names, which is all there is to an index."""
    if not has_index(folder):
        return None
    names = {MANIFEST, *Index.open(folder).snapshot.files}
    return {name: content for name, content in files_in(folder).items() if name in names}


def restored(image, folder):
    folder.mkdir()
    for name, content in image.items():
        (folder / name).write_bytes(content)
    return folder


def assert_writable_without_cleanup(folder):
    index = Index.open(folder) if has_index(folder) else Index.build([], folder)
    with index._writer() as writer:
        writer.set_metadata("test", 1)
    assert files_in(folder) == committed(folder)


@pytest.mark.parametrize("name", CHANGES)
def test_a_power_loss_at_any_operation_leaves_the_old_index_or_the_new(
    name, old_index, tmp_path, monkeypatch
):
    folder = prepared(name, old_index, tmp_path)
    old = committed(folder)
    with monkeypatch.context() as patch:
        disk = VolatileDisk(folder, patch)
        CHANGES[name](folder)
    new = committed(folder)
    Index.open(folder).check()
    monkeypatch.setattr(files, "sync", lambda path: None)
    outcomes = set()
    for number, image in enumerate(dict.fromkeys(tuple(image.items()) for image in disk.images)):
        survivor = restored(dict(image), tmp_path / str(number))
        outcomes.add([old, new].index(committed(survivor)))
        assert_writable_without_cleanup(survivor)
    assert outcomes == {0, 1}
    for image in disk.possible_images():  # once the call has returned, the commit is there to stay
        assert image.items() >= new.items()


@pytest.mark.parametrize("ignores_sync", [Path.is_dir, Path.is_file])
def test_the_simulation_notices_a_missing_sync(ignores_sync, old_index, tmp_path, monkeypatch):
    folder = prepared("delete", old_index, tmp_path)
    disk = VolatileDisk(folder, monkeypatch, ignores_sync)
    CHANGES["delete"](folder)
    with pytest.raises(SenseirError, match="damaged"):
        for number, image in enumerate(disk.images):
            committed(restored(image, tmp_path / str(number)))


@pytest.mark.parametrize("name", CHANGES)
def test_a_full_disk_at_any_operation_leaves_the_old_index_or_the_new(name, old_index, tmp_path, monkeypatch):
    def state(folder):
        if has_index(folder):
            index = Index.open(folder)
            index.check()
            return (
                index.info() | {"path": "", "bytes": 0},
                list(index.documents()),
                index.search("crane egg").scores,
            )

    monkeypatch.setattr(files, "sync", lambda path: None)
    folder = prepared(name, old_index, tmp_path / "whole")
    old = state(folder)
    CHANGES[name](folder)
    new = state(folder)
    outcomes = []
    for failing in count():
        folder = prepared(name, old_index, tmp_path / str(failing))
        with monkeypatch.context() as patch:
            disk = FullDisk(patch, failing)
            try:
                CHANGES[name](folder)
                assert state(folder) == new  # only clearing up has failed
            except StorageError as error:
                assert "No space left" in str(error) and str(folder) in str(error)
                outcomes.append([old, new].index(state(folder)))
                assert files_in(folder) == (committed(folder) or {})  # the space is given back
        if not disk.has_failed:
            break
        assert_writable_without_cleanup(folder)
    assert len(outcomes) >= 8 and outcomes == [0] * (len(outcomes) - 1) + [
        1
    ]  # only the last sync is too late


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_hundred_kills_each_leave_a_commit_whole_and_the_lock_free(tmp_path):
    command = [sys.executable, "-m", "tests.storage.kills", str(tmp_path / "index"), "100"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    kills, with_debris = map(int, done.stdout.split())
    assert kills == 100 and with_debris >= 10


def test_a_second_writer_waits_until_the_first_one_dies(build, monkeypatch, caplog):
    index = build(TINY)
    program = (
        "import sys, pathlib, senseir.storage.transaction as t\n"
        "with t.transaction(pathlib.Path(sys.argv[1])): print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    monkeypatch.setattr("senseir.storage.transaction._QUIET_SECONDS", 0)
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen([sys.executable, "-c", program, index.path], **pipes) as writer,
    ):
        writer.stdout.readline()
        deletion = pool.submit(index.delete, "d1")
        while "Waiting for another writer" not in caplog.text and not deletion.done():
            time.sleep(0.001)
        assert not deletion.done() and Index.open(index.path).search("river").ids == ["d1"]
        writer.kill()
        assert deletion.result() == 1


def test_processes_that_add_at_once_all_succeed(build):
    index = build(TINY)
    program = (
        "import sys, senseir\n"
        "index = senseir.Index.open(sys.argv[1])\n"
        "for n in range(40): index.add([{'id': f'{sys.argv[2]}{n}', 'text': 'plum'}])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", program, index.path, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert Index.open(index.path).search("plum").total == 120


def test_a_thread_never_waits_for_itself(build, monkeypatch):
    index = build(TINY)
    monkeypatch.setattr("senseir.storage.transaction._QUIET_SECONDS", 0)
    with index.revision(), pytest.raises(StorageError, match="already changing"):
        Index.open(index.path).delete("d1")


def test_files_that_senseir_did_not_write_are_never_removed(tmp_path):
    theirs = dict.fromkeys(("notes.txt", "a.tmp", "1.segment", "1-abc.model", "senseir-x.tmp"), b"mine")
    folder = restored(theirs, tmp_path / "index")
    (folder / "photos").mkdir()
    index = Index.build(OLD, folder)
    index.add(NEW)
    index.retrain()
    Index.build([], folder, overwrite=True)
    (folder / "photos").rmdir()
    assert files_in(folder) == theirs | committed(folder)


@pytest.mark.parametrize("error", [ConnectionError("their server"), KeyboardInterrupt()])
def test_a_failed_build_or_add_passes_the_error_on_and_changes_nothing(build, error):
    def documents():
        yield from NEW
        raise error

    index = build(TINY)
    before = files_in(index.path)
    with pytest.raises(type(error)):
        Index.build(documents(), index.path, overwrite=True)
    with pytest.raises(type(error)):
        index.add(documents())
    assert files_in(index.path) == before and len(index) == 3


def test_a_change_to_an_index_that_lost_its_manifest_removes_nothing(build):
    index = build(TINY)
    (index.path / MANIFEST).unlink()
    before = files_in(index.path)
    with pytest.raises(StorageError, match="no index"):
        index.delete("d1")
    assert files_in(index.path) == before


def test_a_file_in_place_of_the_folder_is_a_clear_error(tmp_path):
    (tmp_path / "taken").write_text("mine")
    for path in (tmp_path / "taken", tmp_path / "taken" / "inner"):
        with pytest.raises(StorageError, match="Cannot write the index"):
            Index.build([], path)
    assert (tmp_path / "taken").read_text() == "mine"
