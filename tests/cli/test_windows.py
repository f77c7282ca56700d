"""Windows is simulated here: its shells pass patterns on, and it refuses to replace a file that is open."""

import json
import os
import sys
from types import SimpleNamespace

import click.core
import pytest

from senseir import Index, StorageError, cli
from senseir.cli import file_patterns
from senseir.storage import files


@pytest.fixture
def run_on_windows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(file_patterns, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(cli, "gc", SimpleNamespace(set_threshold=id, freeze=list))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["senseir", *words])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        assert ending.value.code == 0
        return capsys.readouterr().out

    return run


def test_only_the_names_of_files_are_expanded(tmp_path, run_on_windows):
    (tmp_path / "docs").mkdir()
    for name in ("README.md", "notes.txt", "docs/a.md", "docs/b.md", "docs/c.txt"):
        (tmp_path / name).write_text("a notebook")
    run_on_windows("add", "docs", "--include", "*.md")
    assert [document["id"] for document in Index.open("indexes/default").documents()] == ["a.md", "b.md"]
    assert json.loads(run_on_windows("search", "note*", "--json"))["query"] == "note*"
    run_on_windows("build-index", "docs/*.md", "--index", "expanded")
    assert len(Index.open("expanded")) == 2


def test_a_commit_waits_for_a_reader_to_close_the_manifest(build, monkeypatch):
    index, replace, refusals = build({"a": "heron", "b": "egret", "c": "stork"}), os.replace, [3]

    def refuse_at_first(source, target):
        if str(target).endswith("senseir.json") and refusals[0]:
            refusals[0] -= 1
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_at_first)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    assert index.delete("a") == 1 and refusals == [0]
    refusals[0] = 10**6
    with pytest.raises(StorageError, match="Access is denied"):
        index.delete("b")
    assert len(Index.open(index.path)) == 2
