"""Adding a folder again."""

import os
import shutil

import pytest

from senseir import DataError, Files, Index, UsageError
from senseir.formats.sources.reading import ReadOptions
from senseir.indexing.sync import ledger, scan
from senseir.indexing.sync.files import Changes
from tests.corpora import ambiguous_documents
from tests.indexing.sync.helpers import add, records, texts, write


def test_new_edited_and_removed_files_are_picked_up(index, notes):
    write(notes / "c.txt", "plum")
    write(notes / "rows.jsonl", records(r1="egret"))
    (notes / "trips" / "b.md").unlink()
    assert add(index, notes) == Changes(added=1, replaced=1, deleted=2, unchanged_files=1)
    assert texts(index) == {"a.txt": "river bank", "c.txt": "plum", "r1": "egret"}


def test_an_unchanged_folder_is_not_parsed_and_commits_nothing(index, notes, monkeypatch):
    (notes / "a.txt").touch()
    monkeypatch.delattr(scan, "read_file")
    assert add(index, notes) == Changes(unchanged_files=3) and index.info()["generation"] == 1


def test_files_with_settled_times_are_not_even_opened(notes, monkeypatch):
    monkeypatch.setattr(ledger, "_COARSEST_CLOCK_NS", 0)
    index = Index.build(Files(notes), notes.parent / "index")
    monkeypatch.delattr(scan, "digest_of")
    assert add(index, notes) == Changes(unchanged_files=3)


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(index, notes):
    before = (notes / "a.txt").stat()
    write(notes / "a.txt", "river tank")
    os.utime(notes / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert add(index, notes).replaced == 1 and index.search("tank").ids == ["a.txt"]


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
    assert len(index) == 4 and "--prune" in " ".join(sources.report.notes)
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


@pytest.mark.parametrize("litter", [".DS_Store", "Thumbs.db", "photo.jpg", "lost+found/.keep"])
def test_a_folder_with_no_documents_counts_as_empty(index, notes, litter):
    shutil.rmtree(notes)
    write(notes / litter, "\0\1\2\3")
    assert add(index, notes) == Changes() and len(index) == 4 and "--prune" in " ".join(index.notes)


def test_an_overwritten_file_of_numbered_records_replaces_only_when_told(index, tmp_path):
    path, numbered = tmp_path / "today.csv", ReadOptions(number_records=True)
    for rows in ("text\nmonday one\n", "text\nmonday one\nmonday two\n"):
        write(path, rows)
        add(index, path, numbered)
    write(path, "text\ntuesday\n")
    with pytest.raises(DataError, match="drop --number-records"):
        add(index, path, numbered)
    assert add(index, path, numbered, repeated_ids="newest") == Changes(replaced=1)
    assert {"tuesday", "monday two"} <= set(texts(index).values())


def test_the_folder_around_a_known_one_adds_no_second_copy(index, notes):
    write(notes.parent / "c.txt", "plum")
    assert add(index, notes.parent) == Changes(added=1, unchanged_files=3)
    (notes / "a.txt").unlink()
    assert add(index, notes.parent).deleted == 1 and "a.txt" not in index


@pytest.fixture
def letters(notes):
    write(notes.parent / "letters" / "x.txt", "dear sir")
    write(notes.parent / "letters" / "old" / "y.txt", "dear madam")
    write(notes.parent / "letters" / "z.csv", "sku,blurb,other\np1,red kettle,sold\n")
    return notes.parent / "letters"


@pytest.mark.parametrize("new_name", ["mail", "notes/mail"])
def test_one_of_several_sources_can_move_and_keeps_its_settings(notes, letters, tmp_path, new_name):
    index = Index.build(Files([notes, letters], ReadOptions(id_column="id")), tmp_path / "index")
    add(index, letters, ReadOptions(id_column="sku", text_columns=("blurb",)), exclude="draft*")
    mail = letters.rename(notes.parent / new_name)
    write(mail / "x.txt", "edited meanwhile")
    write(mail / "draft.txt", "unwanted")
    add(index, [notes, mail])
    kept = {"notes/a.txt", "notes/trips/b.md", "r1", "r2"}
    assert texts(index).keys() == kept | {f"{new_name}/x.txt", f"{new_name}/old/y.txt", "p1"}
    assert texts(index)["p1"] == "red kettle" and add(index, [notes, mail]) == Changes(unchanged_files=6)


def test_a_source_that_is_gone_stays_until_it_is_named_and_pruned(index, notes, letters):
    add(index, letters)
    shutil.rmtree(letters)
    assert add(index, notes, prune=True).deleted == 0 and f"senseir add {letters} --prune" in index.notes[0]
    with pytest.raises(DataError, match="pass --prune"):
        add(index, letters)
    assert add(index, letters, prune=True).deleted > 1 and len(index) == 4
    assert add(index, notes) == Changes(unchanged_files=3) and index.notes == []


@pytest.mark.parametrize("purge", [False, True])
def test_a_deleted_id_stays_out_until_its_file_is_named_or_it_is_added(index, notes, purge):
    index.delete(["a.txt", "trips/b.md", "r1"], purge=purge)
    (notes / "a.txt").touch()
    (notes / "trips" / "b.md").rename(notes / "b.md")
    write(notes / "rows.jsonl", records(r1="heron", r2="cable"))
    add(index, notes)
    assert texts(index) == {"r2": "cable"}
    write(notes / "rows.jsonl", records(r1="egret", r2="cable"))
    add(index, notes)
    assert texts(index) == {"r2": "cable"} and "Left out 1 deleted record of" in index.notes[0]
    add(index, notes / "a.txt")
    index.add([{"id": "r1", "text": "typed in"}])
    write(notes / "rows.jsonl", records(r1="egret", r2="cable", r3="reed"))
    add(index, notes)
    assert texts(index) == {"a.txt": "river bank", "r1": "typed in", "r2": "cable", "r3": "reed"}


def test_a_file_of_records_that_cannot_be_opened_is_reported_and_keeps_its_documents(
    index, notes, monkeypatch
):
    write(notes / "rows.jsonl", records(r1="egret"))
    write(notes / "c.txt", "plum")
    really_open = os.open

    def refuse(path, *arguments, **options):
        if str(path).endswith("rows.jsonl"):
            raise PermissionError(13, "Permission denied")
        return really_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        assert add(index, notes) == Changes(added=1, unchanged_files=2) and "rows.jsonl" in index.notes[0]
    assert texts(index)["r2"] == "winch" and add(index, notes).deleted == 1


def test_patterns_are_remembered_for_the_folder_and_apply_to_what_is_indexed(index, notes):
    assert add(index, notes, include=["*.md", "*.txt"], exclude="drafts/").deleted == 2
    for name in ("trips/drafts/c.md", "trips/d.md", "trips/e.html"):
        write(notes / name, "plum")
    assert add(index, notes / "trips").added == 1 and add(index, notes).added == 0
    assert add(index, notes, exclude="./trips") == Changes(deleted=2, unchanged_files=1)
    add(index, notes, include=[], exclude=[])
    assert len(index) == 7
    with pytest.raises(UsageError, match="gitignore"):
        add(index, notes, exclude="a\\")


def test_a_sphinx_site_is_indexed_once(index, notes):
    write(notes / "site" / "_sources" / "page.rst.txt", "plum")
    assert add(index, notes).added == 1
    for name in ("page.html", "genindex.html", "searchindex.js", "_static/notes.txt"):
        write(notes / "site" / name, "<html><p>plum")
    add(index, notes)
    assert index.search("plum").ids == ["site/page.html"]


def test_a_revision_takes_what_the_index_takes(index, notes):
    write(notes / "c.txt", "plum")
    with index.revision() as change:
        assert change.delete(index.search("heron winch"), purge=True) == 2
        assert change.add([{"id": 7, "text": "crane"}], threads=1) == change.add(Files(notes)) == 1
    assert texts(index).keys() == {"a.txt", "trips/b.md", "c.txt", "7"}
    assert index.info()["generation"] == 2 and index.info()["deleted_documents"] == 0


def test_python_gets_the_notes_that_the_command_prints(notes, tmp_path):
    write(notes / "photo.jpg", "\0\1\2\3")
    printed = " ".join(Index.build(Files(notes), tmp_path / "small").notes)
    assert "photo.jpg" in printed and "too small for senses" in printed
    documents = ambiguous_documents(60)
    index = Index.build(documents[:120], tmp_path / "large")
    index.add(documents[120:])
    assert "Retraining is due" in index.notes[0]


def test_a_named_file_without_ids_can_be_overwritten_every_day(index, tmp_path):
    for rows in ("text\nmonday\nheather\n", "text\ntuesday\nheather\n"):
        write(tmp_path / "today.csv", rows)
        add(index, tmp_path / "today.csv")
    assert [index.search(word).total for word in ("monday", "tuesday", "heather")] == [1, 1, 1]


def test_a_deleted_record_stays_out_when_its_file_is_only_read_in_another_way(index, notes):
    (notes / "rows.jsonl").unlink()
    write(notes / "shop.csv", "id,blurb,remark\np1,red kettle,sold\np2,blue mug,chipped\n")
    add(index, notes, ReadOptions(text_columns=("blurb",)))
    index.delete("p1", purge=True)
    add(index, notes, ReadOptions(text_columns=("remark",)))
    assert "p1" not in index and texts(index)["p2"] == "chipped"
    add(index, notes, repeated_ids="prefix")
    (notes / "shop.csv").rename(notes / "stock.csv")
    add(index, notes)
    assert [name for name in texts(index) if ":p" in name] == ["stock.csv:p2"]


@pytest.mark.parametrize("junk", [bytes(500), b"\x01\x02\xff" * 200], ids=["zeros", "binary"])
@pytest.mark.parametrize("name", ["rows.jsonl", "a.txt"])
def test_a_file_that_has_turned_to_junk_is_reported_and_its_documents_stay(index, notes, name, junk):
    (notes / name).write_bytes(junk)
    write(notes / "c.txt", "plum")
    add(index, notes)
    assert {"r1", "r2", "a.txt", "c.txt"} <= texts(index).keys()
    assert any(name in note for note in index.notes)


def test_a_folder_that_shares_one_file_with_a_missing_one_has_not_moved(tmp_path):
    for folder in ("disk", "home"):
        write(tmp_path / folder / "README.txt", "the same")
        write(tmp_path / folder / f"{folder}.txt", folder)
    index = Index.build(Files(tmp_path / "disk"), tmp_path / "index", senses=False)
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    add(index, tmp_path / "home")
    assert {"disk", "home"} <= set(texts(index).values())
