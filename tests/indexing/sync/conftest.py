import pytest

from senseir import Files, Index
from senseir.storage import files
from tests.indexing.sync.helpers import records, write


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(files, "sync", lambda path: None)


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "home" / "notes"
    write(folder / "a.txt", "river bank")
    write(folder / "trips" / "b.md", "apple pie")
    write(folder / "rows.jsonl", records(r1="heron", r2="winch"))
    return folder


@pytest.fixture
def index(notes):
    return Index.build(Files(notes), notes.parent / "index", senses=False)
