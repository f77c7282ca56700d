"""Indexes that release 0.2.0 made from the files beside them keep their ids and deletions.

The first record of each file in `files` was purged, and two other records were corrected by id.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from senseir import Index
from senseir.formats.records.ids import content_id
from senseir.formats.sources.reading import read_file
from senseir.indexing.migration import ledger
from senseir.indexing.sync import scan
from senseir.indexing.sync.files import Changes
from senseir.indexing.sync.history import HISTORY
from senseir.indexing.sync.ledger import LEDGER
from senseir.storage.array_file import json_arrays
from senseir.storage.transaction import transaction
from tests.indexing.sync.helpers import add, records, texts, write

NEW = "a new note that came today"
# What is appended, and before which closing tag. Most repeat a deleted key or change a column's type.
APPENDED = {
    "plain.csv": (f"p4,{NEW},007\n", ""),
    "content.csv": (f"{NEW},007\n", ""),
    "tickets.csv": (f"t1,{NEW},5\n", ""),
    "frame.csv": (f"1,{NEW},008\n", ""),
    "pmids.csv": (f"104,{NEW},5\n", ""),
    "quotes.csv": (f"200,{NEW},007\n", ""),
    "dois.csv": (f"10.1000/4,{NEW},007\n", ""),
    "answers.jsonl": (json.dumps({"user_id": 11, "answer_id": 14, "text": NEW}), ""),
    "nested.jsonl": (json.dumps({"_source": {"body": NEW}}), ""),
    "papers.ris": (f"TY  - JOUR\nID  - r1\nAB  - {NEW}\nDO  - 10.2000/4\nER  - \n", ""),
    "bare.ris": (f"TY  - JOUR\nAB  - {NEW}\nER  - \n", ""),
    "books.xml": (f"<book><title>Book</title><text>{NEW}</text></book>", "</books>\n"),
    "orders.xml": (f'<order order_id="o1"><text>{NEW}</text></order>', "</orders>\n"),
    "feed.rss": (f"<item><description>{NEW}</description></item>", "</channel></rss>\n"),
    "mail.mbox": (f"From a@example.org Mon Jan  1 10:00:00 2024\nFrom: a@example.org\nTo: b\n\n{NEW}\n", ""),
}


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "sample")


@pytest.fixture
def old(root):
    return Index.open(root / "index")


@pytest.fixture
def expected(root):
    return json.loads((root / "expected.json").read_text())


def append(path):
    record, end = APPENDED[path.name]
    write(path, path.read_text().removesuffix(end) + record + end)


def without_new(index):
    return {name: text for name, text in texts(index).items() if text != NEW}


def test_unchanged_files_are_not_read(root, old, expected):
    assert add(old, root / "files") == Changes(unchanged_files=17) and texts(old) == expected
    old.check()


@pytest.mark.parametrize("name", APPENDED)
def test_an_appended_file_adds_one_record_and_changes_no_other(root, old, expected, name):
    append(root / "files" / name)
    add(old, root / "files")
    assert without_new(old) == expected and len(old) == len(expected) + 1


@pytest.mark.parametrize("name", ["bare.ris", "content.csv"])
def test_a_deletion_holds_when_a_reader_gives_its_record_other_content(root, expected, monkeypatch, name):
    def read_more(file, *arguments):
        for number, document in enumerate(read_file(file, *arguments)):
            if file.id == name and not number:
                document.id, document.written = content_id("more"), ["more"]
            yield document

    for module in (ledger, scan):
        monkeypatch.setattr(module, "read_file", read_more)
    index = Index.open(root / "index")
    append(root / "files" / name)
    add(index, root / "files")
    assert without_new(index) == expected


def test_deletions_hold_through_renaming_absence_and_later_deletions(root, old, expected):
    files = root / "files"
    add(old, files)
    old.delete(["t2", "r2"])
    del expected["t2"], expected["r2"]
    for path in list(files.iterdir()):
        path.rename(path.with_stem(path.stem if path.name == "page.txt" else f"{path.stem}-2024"))
    add(old, files)
    assert texts(old) == expected
    old.delete(["t3", "103"])
    files.rename(root / "away")
    write(files / "other.txt", NEW)
    add(old, files)
    shutil.copytree(root / "away", files, ignore=shutil.ignore_patterns("*.txt"), dirs_exist_ok=True)
    add(old, files)
    assert set(texts(old).values()) - {NEW} <= set(expected.values())


def test_a_named_file_is_not_doubled_and_its_next_version_replaces_nothing(root, old, expected):
    today = root / "named" / "today.jsonl"
    add(old, today)
    old.add(map(json.loads, today.read_text().splitlines()))
    assert texts(old) == expected
    old.delete("c2")
    del expected["c2"]
    add(old, today.parent, include="*.jsonl")
    assert texts(old) == expected
    write(root / "tomorrow.jsonl", json.dumps({"customer_id": "c1", "text": NEW}))
    assert add(old, root / "tomorrow.jsonl") == Changes(added=1)


def test_a_file_that_has_its_absolute_path_for_an_id_keeps_it(root):
    path, index = root / "named" / "a.xml", Index.open(root / "index-of-one-file")
    [stored] = texts(index)
    with index._writer() as writer:  # the sample was made elsewhere
        known = writer.snapshot.metadata(LEDGER)
        known["files"] = {path.as_posix(): known["files"][stored]}
        writer.set_metadata(LEDGER, known)
        writer.delete(stored)
    add(index, path)
    add(index, path.parent, include="*.xml")
    assert list(texts(index)) == [path.as_posix()]
    path.rename(path.with_name("b.xml"))
    add(index, path.parent)
    assert list(texts(index)) == ["b.xml"]


def test_the_deletions_that_the_first_release_only_counted_are_found(index, notes):
    write(notes / "rows.jsonl", records(r1="heron", r2="winch", r3="reed"))
    add(index, notes)
    index.delete(["r1", "a.txt"])
    index.add([{"id": "r2", "text": "corrected"}])
    stored, manifest = index.snapshot.metadata(LEDGER), index.snapshot.manifest
    del stored["sources"], manifest.metadata[HISTORY]
    stored["folders"] = {}
    for name, row in stored["files"].items():
        row.insert(3, 3 if name == "rows.jsonl" else 1)
    with transaction(index.path) as change:
        manifest.metadata[LEDGER] = change.write("notes", json_arrays(stored))
        change.commit(replace(manifest, format=2))
    write(notes / "rows.jsonl", records(r1="heron", r2="winch", r3="reed", r4="cable"))
    write(notes / "a.txt", "edited")
    add(index := Index.open(index.path), notes)
    assert texts(index) == {"trips/b.md": "apple pie", "r2": "corrected", "r3": "reed", "r4": "cable"}
