"""The four rules of syncing, on the cases that once lost or revived a record."""

import json
import os
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from senseir import Files, Index
from senseir.formats.sources import ReadOptions, folders
from senseir.indexing.sync.files import Changes
from tests.indexing.sync.helpers import add, texts, write

SKIP_BAD = ReadOptions(skip_bad=True)
STAMP = ("st_size", "st_mtime_ns", "st_ctime_ns")
ARRAY = json.dumps([{"id": number, "text": f"bird {number}"} for number in range(100)], indent=1)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.json", ARRAY, ARRAY[: len(ARRAY) // 4]),
        ("a.json", ARRAY, ARRAY[: ARRAY.index("},") + 2]),
        ("a.jsonl", '{"id": "O\'Brien", "text": "a"}\n', '{"id": 1, "text": "b"}\n{"id": "O\'Brien", "te\n'),
        ("a.csv", "text,paid,id\nheron,1,7\nreed,1,8\n", "text,paid,id\nheron,1,7,x\n"),
    ],
    ids=["cut", "cut between records", "quote", "cells"],
)
def test_a_file_with_any_fault_deletes_nothing_and_a_note_says_so(index, notes, name, good, bad):
    write(notes / name, good)
    add(index, notes)
    before = texts(index)
    write(notes / name, bad)
    assert add(index, notes, SKIP_BAD).deleted == 0 and before.items() <= texts(index).items()
    assert f"{notes / name} has a fault, so none of its documents were deleted." in index.notes
    write(notes / name, "")
    add(index, notes)
    assert len(index) == 4


@pytest.mark.parametrize("id_column", ["id", "customer_id", "doi"])
@pytest.mark.parametrize(
    "row", ["egret,007,01/02/2024", "egret,5,25/12/2024", "egret,it was seen by the mill at dawn,", None]
)
def test_no_other_row_and_no_absence_brings_a_purged_record_back(index, notes, id_column, row):
    table = f"{id_column},name,code,seen\n10.1/a,secret,5,01/02/2024\n10.1/b,a nest in the old reeds,6,\n"
    write(notes / "birds.csv", table.replace("name", "title"))
    add(index, notes)
    [purged], [kept] = index.search("secret").ids, index.search("nest").ids
    index.delete(purged, purge=True)
    if row is None:
        (notes / "birds.csv").unlink()
        add(index, notes)
    write(notes / "birds.csv", table.replace("name", "title") + (f"10.1/c,{row}\n" if row else ""))
    add(index, notes)
    assert not index.search("secret", correct=False) and index.search("nest").ids == [kept]


@pytest.mark.parametrize("deleted", ["first", "second"])
@pytest.mark.parametrize("rows", [["second"], ["first"], ["third", "second", "first"]])
def test_a_deleted_record_stays_out_wherever_its_repeated_key_goes(index, notes, deleted, rows):
    def sync(words):
        write(notes / "quotes.csv", "pmid,text\n" + "".join(f"101,{word}\n" for word in words))
        add(index, notes)

    sync(["first", "second"])
    index.delete(index.search(deleted))
    sync(rows)
    found = set(texts(index).values())
    assert deleted not in found and set(rows) - {deleted} <= found


KEYED = {
    "a.csv": ("pmid,text\n", "101,{}\n"),
    "a.jsonl": ("", '{{"pmid": 101, "text": "{}"}}\n'),
    "a.ris": ("", "TY  - JOUR\nAB  - {}\nDO  - 10.1000/x\nER  - \n"),
    "a.mbox": ("", "From a Mon Jan  1 10:00:00 2024\nMessage-ID: <m@example.org>\nTo: {0}\n\nsame\n\n"),
}


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("name", KEYED)
def test_a_record_keeps_its_id_wherever_others_with_its_key_are_put(index, notes, name, is_named):
    ids, (header, row) = {}, KEYED[name]
    for words in (["heron"], ["egret", "heron"], ["stork", "heron", "egret", "stork"]):
        write(notes / name, header + "".join(map(row.format, words)))
        add(index, notes / name if is_named else notes)
        for word in words:
            [found] = [one["id"] for one in index.documents() if word in str(one) and one["id"] != "r1"]
            assert ids.setdefault(word, found) == found


def test_a_sentence_with_a_time_and_a_year_starts_no_message(index, notes):
    body = "From 9:30 on 3 May 2024 we meet.\nPlace: the hall\n"
    write(notes / "a.mbox", f"From a Mon Jan  1 10:00:00 2024\nFrom: a\nTo: b\n\nHello.\n\n{body}")
    assert add(index, notes).added == 1


def test_passages_that_share_a_doi_are_all_kept(index, tmp_path):
    index.add([{"doi": "10.1000/x", "title": "Herons", "text": "first"}])
    index.add([{"doi": "10.1000/x", "title": "Herons", "abstract": "All of it", "text": "second"}])
    write(tmp_path / "more.csv", "doi,title,chunk\n10.1000/x,Herons,third\n")
    add(index, tmp_path / "more.csv")
    assert len(index) == 7


def test_another_sheet_changes_no_id_and_brings_no_purged_row_back(index, notes):
    book = pytest.importorskip("openpyxl").Workbook()
    for text in ("text", "secret", "egret"):
        book.active.append([text])
    book.save(notes / "a.xlsx")
    add(index, notes)
    index.delete(index.search("secret"), purge=True)
    before = texts(index)
    book.create_sheet("More").append(["text"])
    book.save(notes / "a.xlsx")
    add(index, notes)
    assert texts(index) == before


def test_a_replacement_outlasts_its_files_absence(index, notes, tmp_path):
    index.add([{"id": "r1", "text": "corrected"}])
    (notes / "rows.jsonl").rename(tmp_path / "away")
    add(index, notes)
    (tmp_path / "away").rename(notes / "rows.jsonl")
    add(index, notes)
    assert (texts(index)["r1"], texts(index)["r2"]) == ("corrected", "winch")


@pytest.mark.parametrize("first_row", ["", "101,first,too many\n"])
def test_a_record_does_not_take_over_its_key_from_one_that_is_gone_or_bad(index, notes, first_row):
    write(notes / "quotes.csv", "pmid,text\n101,first\n101,second\n")
    add(index, notes)
    second = index.search("second").ids
    write(notes / "quotes.csv", f"pmid,text\n{first_row}101,second\n")
    add(index, notes, SKIP_BAD)
    assert index.search("second").ids == second and texts(index).get("101") == (
        "first" if first_row else None
    )


@pytest.mark.parametrize("column", ["customer_id", "question_id", "message_id", "uid", "pid"])
def test_a_column_that_only_looks_like_an_id_replaces_nothing(index, tmp_path, column):
    for message in ("my kettle leaks", "where is my refund"):
        write(tmp_path / "today.jsonl", json.dumps({column: "c7", "message": message}))
        assert add(index, tmp_path / "today.jsonl") == Changes(added=1)
    assert f"if {column!r} identifies a record" in index.notes[0]
    assert index.search("", filter={column: "c7"}).total == 2


@pytest.mark.parametrize(
    ("column", "key"), [("doc_id", "7"), ("PMID", "7"), ("DOI", "10.1000/x"), ("Message-ID", "a@example.org")]
)
def test_an_id_that_its_name_makes_unique_replaces(index, tmp_path, column, key):
    for text in ("draft", "final"):
        write(tmp_path / "today.csv", f"{column},abstract\n{key},{text}\n")
        add(index, tmp_path / "today.csv")
    assert len(index) == 5 and texts(index)[key] == "final"


def test_a_placeholder_in_a_column_of_keys_is_no_id(index):
    for text in ("monday", "tuesday"):
        index.add([{"doi": "n/a", "abstract": text}])
    assert len(index) == 6


def test_a_file_that_was_named_is_not_stored_again_with_its_folder(tmp_path):
    write(tmp_path / "d" / "a.xml", "<report><p>Herons nest in the reeds.</p></report>")
    index = Index.build(Files(tmp_path / "d" / "a.xml"), tmp_path / "index", senses=False)
    add(index, tmp_path / "d")
    assert list(texts(index)) == ["a.xml"]


def test_a_record_that_was_deleted_from_a_named_file_stays_out_of_its_folder(tmp_path):
    write(tmp_path / "d" / "a.csv", "id,text\n1,heron\n2,egret\n")
    index = Index.build(Files(tmp_path / "d" / "a.csv"), tmp_path / "index", senses=False)
    index.delete("1")
    add(index, tmp_path / "d")
    assert texts(index) == {"2": "egret"}


def test_a_removal_is_seen_where_a_listing_gives_no_device(notes, monkeypatch):
    """On Windows, DirEntry.stat() has zero for st_dev."""

    class Entry:
        def __init__(self, entry):
            self._entry = entry

        def __getattr__(self, name):
            return getattr(self._entry, name)

        def stat(self):
            status = self._entry.stat()
            return SimpleNamespace(st_dev=0, **{name: getattr(status, name) for name in STAMP})

    @contextmanager
    def scandir(folder):
        with os.scandir(folder) as listing:
            yield map(Entry, listing)

    monkeypatch.setattr(folders, "os", SimpleNamespace(**vars(os) | {"scandir": scandir}))
    index = Index.build(Files(notes), notes.parent / "index", senses=False)
    (notes / "trips" / "b.md").unlink()
    assert add(index, notes).deleted == 1
