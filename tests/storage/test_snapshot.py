import psutil
import pytest

from senseir import Index
from senseir.indexing.resources import Resources
from senseir.storage import files, snapshot
from tests.corpora import TINY


def test_an_index_may_have_more_files_than_the_soft_limit_on_open_ones(build, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(files, "sync", lambda path: None)
    monkeypatch.setattr(Resources, "batch_bytes", 1)
    folder = build({str(number): "crane" for number in range(70)}, senses=False, threads=1).path
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (psutil.Process().num_fds() + 20, limits[1]))
    try:
        assert Index.open(folder).search("crane").total == 70
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_reader_that_a_commit_overtakes_while_it_opens_gets_that_commit(build, monkeypatch):
    writer, read_manifest = build(TINY), snapshot.read_manifest

    def overtaken(folder):
        manifest = read_manifest(folder)
        monkeypatch.undo()
        writer.delete("d1", purge=True)  # which removes every file that the manifest names
        return manifest

    monkeypatch.setattr(snapshot, "read_manifest", overtaken)
    assert Index.open(writer.path).search("bank").ids == ["d2"]
