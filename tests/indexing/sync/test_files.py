"""Adding a folder again."""

import json
import os
import random
import shutil

import pytest

from senseir import DataError, Files, Index
from senseir.formats.sources.reading import ReadOptions, read_documents
from senseir.indexing.sync import files as refresh
from senseir.indexing.sync import ledger
from senseir.indexing.sync.files import Changes
from senseir.storage import files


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


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def records(**texts):
    return "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items())


def add(index, *arguments, **options):
    sources = Files(*arguments, **options)
    index.add(sources)
    return sources.changes


def texts(index):
    return {document["id"]: document["text"].strip() for document in index.documents()}


def test_new_edited_and_removed_files_are_picked_up(index, notes):
    write(notes / "c.txt", "plum")
    write(notes / "rows.jsonl", records(r1="egret"))
    (notes / "trips" / "b.md").unlink()
    assert add(index, notes) == Changes(added=1, replaced=1, deleted=2, unchanged_files=1)
    assert texts(index) == {"a.txt": "river bank", "c.txt": "plum", "r1": "egret"}


def test_an_unchanged_folder_is_not_parsed_and_commits_nothing(index, notes, monkeypatch):
    (notes / "a.txt").touch()
    monkeypatch.delattr(refresh, "read_file")
    assert add(index, notes) == Changes(unchanged_files=3) and index.info()["generation"] == 1


def test_files_with_settled_times_are_not_even_opened(notes, monkeypatch):
    monkeypatch.setattr(ledger, "_COARSEST_CLOCK_NS", 0)
    index = Index.build(Files(notes), notes.parent / "index")
    monkeypatch.delattr(refresh, "digest_of")
    assert add(index, notes) == Changes(unchanged_files=3)


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(index, notes):
    before = (notes / "a.txt").stat()
    write(notes / "a.txt", "river tank")
    os.utime(notes / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert add(index, notes).replaced == 1 and index.search("tank").ids == ["a.txt"]


@pytest.mark.parametrize("seed", range(4))
def test_after_random_edits_the_index_holds_what_the_folder_does(index, notes, seed):
    chance = random.Random(seed)
    for step in range(25):
        path = notes / chance.choice(["", "trips", "trips/old"]) / f"{chance.choice('xyz')}.txt"
        others = sorted(set(notes.rglob("*.txt")) - {notes / "a.txt", path})
        action = chance.choice(["write", "write", "rename", "remove", "records", "delete", "merge"])
        if action == "records":  # which move from one file to the other
            names = chance.sample(["r1", "r2", "r3", "r4"], 3)
            write(notes / "rows.jsonl", records(**dict.fromkeys(names[:2], f"word{step}")))
            write(notes / "more.jsonl", records(**{names[2]: "winch"}))
        elif action == "delete":
            index.delete(chance.choice(sorted(texts(index))))
        elif action == "merge":
            with index.revision() as revision:
                revision.merge()
        elif action == "remove" and others:
            chance.choice(others).unlink()
        else:
            write(path, f"word{step}")
            if action == "rename" and others:
                chance.choice(others).replace(path)
        add(index, notes)
        assert texts(index) == {document.id: document.text.strip() for document in read_documents(notes)}


def test_a_subfolder_or_one_file_keeps_its_ids_and_leaves_the_rest_alone(index, notes):
    write(notes / "trips" / "b.md", "cherry pie")
    write(notes / "a.txt", "mud")
    assert add(index, notes / "trips") == add(index, notes / "a.txt") == Changes(replaced=1)
    assert texts(index) == {"a.txt": "mud", "trips/b.md": "cherry pie", "r1": "heron", "r2": "winch"}


def test_another_folder_with_the_same_names_replaces_and_deletes_nothing(index, notes):
    write(notes.parent / "letters" / "a.txt", "dear sir")
    assert add(index, notes.parent / "letters") == Changes(added=1)
    assert add(index, notes) == Changes(unchanged_files=3)
    assert texts(index)["../letters/a.txt"] == "dear sir"


def test_a_named_file_of_records_adds_and_replaces_but_never_deletes(index, tmp_path):
    for day in ("monday", "tuesday"):
        write(tmp_path / "today.jsonl", records(**{day: "news"}))
        assert add(index, tmp_path / "today.jsonl") == Changes(added=1)
    assert len(index.search("news")) == 2


def test_a_document_replaced_by_id_no_longer_belongs_to_its_file(index, notes):
    index.add([{"id": "a.txt", "text": "corrected"}])
    add(index, notes)
    (notes / "a.txt").unlink()
    add(index, notes)
    assert texts(index)["a.txt"] == "corrected"


@pytest.mark.parametrize("moved", ["home", "home/notes"])
def test_a_folder_that_has_moved_keeps_its_ids(index, tmp_path, moved):
    (tmp_path / moved).rename(tmp_path / "elsewhere")
    together = moved == "home"
    index = Index.open(tmp_path / "elsewhere" / "index") if together else index
    assert add(index, tmp_path / "elsewhere" / ("notes" if together else "")) == Changes(unchanged_files=3)


def test_a_folder_that_looks_unmounted_keeps_its_documents_until_told(index, notes):
    shutil.rmtree(notes)
    with pytest.raises(DataError, match="no such file or folder"):
        add(index, notes)
    notes.mkdir()
    sources = Files(notes)
    index.add(sources)
    assert len(index) == 4 and "--prune" in sources.report.notes[0]
    assert add(index, notes, prune=True).deleted == 4


def test_pruning_can_be_put_off(index, notes):
    (notes / "a.txt").unlink()
    assert [add(index, notes, prune=prune).deleted for prune in (False, None)] == [0, 1]


def test_a_file_that_has_gone_bad_keeps_its_last_good_documents(index, notes):
    before = texts(index)
    write(notes / "rows.jsonl", records(r1="egret") + '{"id": "r2", "te')
    with pytest.raises(DataError, match=r"rows\.jsonl, line 2"):
        add(index, notes)
    assert texts(Index.open(index.path)) == before
    add(index, notes, ReadOptions(skip_bad=True))
    assert texts(index) == before | {"r1": "egret"}
    write(notes / "rows.jsonl", records(r1="egret"))
    assert add(index, notes).deleted == 1


def test_a_folder_is_read_again_with_the_options_that_it_was_given(tmp_path):
    write(tmp_path / "shop" / "a.csv", "sku,blurb,notes\np1,red kettle,sold out\n")
    options = ReadOptions(id_column="sku", text_columns=("blurb",))
    index = Index.build(Files(tmp_path / "shop", options), tmp_path / "index")
    write(tmp_path / "shop" / "b.csv", "sku,blurb,notes\np2,blue mug,chipped\n")
    add(index, tmp_path / "shop")
    assert texts(index) == {"p1": "red kettle", "p2": "blue mug"}
    add(index, tmp_path / "shop", ReadOptions(id_column="sku", text_columns=("notes",)))
    assert texts(index) == {"p1": "sold out", "p2": "chipped"}


def test_an_index_inside_its_own_folder_is_not_indexed(notes):
    index = Index.build(Files(notes), notes / "index")
    assert add(index, notes) == Changes(unchanged_files=3) and len(index) == 4


def test_files_still_own_their_documents_after_retraining(index, notes):
    index.retrain()
    (notes / "rows.jsonl").unlink()
    assert add(index, notes) == Changes(deleted=2, unchanged_files=2)


def test_a_new_file_replaces_by_id_and_the_first_version_returns_when_it_goes(index, notes):
    write(notes / "copy.jsonl", records(r1="egret"))
    assert add(index, notes).replaced == 1 and texts(index)["r1"] == "egret"
    (notes / "copy.jsonl").unlink()
    add(index, notes)
    assert texts(index)["r1"] == "heron"
