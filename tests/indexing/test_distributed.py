import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from senseir import DataError, Files, Index, StorageError, UsageError
from senseir.cli import command
from senseir.formats.records.options import ReadOptions
from senseir.indexing import distributed as cluster_module
from senseir.indexing.resources import Resources
from tests.corpora import ambiguous_documents

distributed = pytest.importorskip("distributed")

DOCUMENTS = ambiguous_documents()
QUERIES = ["crane", "crane nest", "bank loan steel", "crane#1", '"river water"']


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=50,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(Resources, "batch_bytes", 10_000)


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "documents.jsonl"
    path.write_text("".join(json.dumps(document) + "\n" for document in DOCUMENTS))
    return path


def assert_ranks_alike(built, local):
    assert len(built.snapshot.segments) > 4
    assert built.search_many(QUERIES) == local.search_many(QUERIES)
    assert built.search_many(QUERIES, mode="sense") == local.search_many(QUERIES, mode="sense")
    assert built.senses("crane") and built.encoder().fingerprint == local.encoder().fingerprint
    names = {path.name for path in built.path.iterdir()} - {"senseir.json", "senseir.lock"}
    assert names == built.snapshot.manifest.files()


def test_the_command_on_two_workers_ranks_as_a_local_build(
    client, source, tmp_path, crane_index, monkeypatch
):
    for step in ("staging.batch_arrays", "writing.invert"):  # the client must do neither
        monkeypatch.setattr(f"senseir.indexing.segments.{step}", None)
    arguments = [str(source), "--index", str(tmp_path / "index"), "--cluster", client.scheduler.address]
    result = CliRunner().invoke(command, ["build-index", *arguments])
    assert result.exit_code == 0, result.output
    assert_ranks_alike(Index.open(tmp_path / "index"), crane_index)


def test_records_from_python_can_be_built_on_a_cluster(client, tmp_path, crane_index):
    assert_ranks_alike(Index.build(iter(DOCUMENTS), tmp_path, cluster=client), crane_index)
    assert client.status == "running"


def test_standard_input_is_shared_out(client, source, tmp_path, crane_index, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(source.read_bytes())))
    assert_ranks_alike(Index.build(Files("-"), tmp_path / "index", cluster=client), crane_index)


def test_the_next_build_clears_what_a_dead_client_left(client, source, tmp_path, monkeypatch):
    def die_here(*_):
        shutil.copytree(tmp_path / "index", tmp_path / "left")
        raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(source.read_bytes())))
    monkeypatch.setattr("senseir.indexing.sync.scan.Scan.finish", die_here)
    with pytest.raises(KeyboardInterrupt):
        Index.build(Files("-"), tmp_path / "index", cluster=client)
    left = set((tmp_path / "left").iterdir())
    Index.build(DOCUMENTS[:1], tmp_path / "left")
    assert len(left) > 4 and [path.name for path in left if path.exists()] == ["senseir.lock"]


def test_a_folder_built_on_a_cluster_is_reported_and_can_be_refreshed(client, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for document in DOCUMENTS[:30]:
        (folder / f"{document['id']}.txt").write_text(document["text"])
    (folder / "more.jsonl").write_text('{"id": "good", "text": "crane"}\n{"id": \n')
    files = Files([folder, folder / "bird-1.txt"], ReadOptions(skip_bad=True))
    index = Index.build(files, tmp_path / "index", cluster=client)
    assert len(index) == 31 and len(files.report.skipped) == 1
    (folder / "bird-0.txt").unlink()
    (folder / "more.jsonl").unlink()
    index.add(again := Files(folder))
    assert (len(index), again.changes.deleted, again.changes.unchanged_files) == (29, 2, 29)


@pytest.mark.parametrize(
    ("line", "message"),
    [("{broken", "line 401"), (json.dumps(DOCUMENTS[0] | {"text": "x"}), "line 401.*line 1")],
)
def test_a_fault_on_a_worker_names_its_line_and_commits_nothing(client, source, tmp_path, line, message):
    source.write_text(source.read_text() + line + "\n")
    with pytest.raises(DataError, match=message):
        Index.build(Files(source), tmp_path / "index", cluster=client)
    assert not (tmp_path / "index" / "senseir.json").exists()


def test_workers_must_see_the_index_folder(client, source, tmp_path, monkeypatch):
    client_id = os.getpid()
    monkeypatch.setattr(cluster_module, "_probe_worker", lambda probe: (os.getpid() == client_id, ""))
    with pytest.raises(StorageError, match="does not see"):
        Index.build(Files(source), tmp_path / "index", cluster=client)


@pytest.mark.parametrize("address", ["", "nonsense://here"])
def test_a_bad_address_is_refused(tmp_path, address):
    with pytest.raises(UsageError, match="address"):
        Index.build(DOCUMENTS, tmp_path, cluster=address)


def test_a_worker_that_is_killed_midway_changes_nothing(client, source, tmp_path, crane_index):
    mark = str(tmp_path / "killed")

    def die_once_while_writing_a_segment():
        from senseir.storage import files

        rename = files.rename

        def dying(scratch, target):
            if target.suffix == ".segment" and len(list(target.parent.glob("*.segment"))) >= 2:
                try:
                    Path(mark).touch(exist_ok=False)
                except FileExistsError:
                    return rename(scratch, target)
                os._exit(9)
            return rename(scratch, target)

        files.rename = dying

    client.run(die_once_while_writing_a_segment)
    before = set(client.run(os.getpid).values())
    built = Index.build(Files(source), tmp_path / "index", cluster=client)
    assert Path(mark).exists() and len(before - set(client.run(os.getpid).values())) == 1
    assert_ranks_alike(built, crane_index)


def test_a_cluster_that_loses_every_worker_says_so_and_gives_up(source, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(cluster_module, "_SECONDS_FOR_A_WORKER", 0.3)
    monkeypatch.setattr(cluster_module, "_POLL_SECONDS", 0.1)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as lonely:
        monkeypatch.setattr(cluster_module, "_check_workers", lambda *_: lonely.scale(0))
        with pytest.raises(StorageError, match="has had no worker"):
            Index.build(Files(source), tmp_path / "index", cluster=lonely.scheduler_address)
    assert "The cluster has no worker" in caplog.text and not (tmp_path / "index" / "senseir.json").exists()
