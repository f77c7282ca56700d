"""The commands that change and inspect an index."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from senseir import Index
from senseir.cli import command
from tests.corpora import TINY, ambiguous_documents


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiny.jsonl").write_text(lines({"id": name, "text": text} for name, text in TINY.items()))


def lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def senseir(*arguments, status=0, documents=None):
    result = CliRunner().invoke(command, arguments, documents and lines(documents), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def info():
    return json.loads(senseir("info", "--json").stdout)


def hits(query):
    return [hit["id"] for hit in json.loads(senseir("search", query, "--json").stdout)["hits"]]


def test_add_creates_an_index_and_then_replaces_by_id():
    assert "Indexed 3 documents" in senseir("add", "tiny.jsonl").stdout
    result = senseir("add", "-", documents=[{"id": "d1", "text": "plum"}, {"id": "d4", "text": "plum jam"}])
    assert result.stdout == "Added 1, replaced 1, deleted 0. The index holds 4 documents.\n"
    assert (hits("plum"), hits("river")) == (["d1", "d4"], [])


def test_adding_a_folder_again_says_what_changed_and_what_was_left_out():
    Path("notes").mkdir()
    for name in ("kept.txt", "edited.txt", "removed.txt", "photo.jpg"):
        Path("notes", name).write_text("river")
    senseir("build-index", "notes")
    Path("notes/edited.txt").write_text("plum")
    Path("notes/removed.txt").rename("notes/new.txt")
    result = senseir("add", "notes")
    assert result.stdout.startswith("Added 1, replaced 1, deleted 1; 1 file unchanged.")
    assert "photo.jpg" in result.stderr and sorted(hits("river")) == ["kept.txt", "new.txt"]


def test_a_bad_record_stops_the_add_unless_it_may_be_skipped():
    senseir("add", "tiny.jsonl")
    Path("new.jsonl").write_text('{"id": "d4", "text": "plum"}\n{"id": "d5"\n')
    assert "new.jsonl, line 2" in senseir("add", "new.jsonl", status=1).stderr and not hits("plum")
    assert "Skipped new.jsonl, line 2" in senseir("add", "new.jsonl", "--skip-bad").stderr
    assert hits("plum") == ["d4"]


def test_add_keeps_the_language_of_the_index():
    senseir("add", "tiny.jsonl", "--language", "German")
    senseir("add", "-", "--language", "de", documents=[{"id": "h", "text": "Häuser"}])
    assert "language is de" in senseir("add", "tiny.jsonl", "--language", "fr", status=2).stderr
    assert hits("Haus") == ["h"]


def test_an_index_grown_by_add_alone_gets_senses():
    documents = ambiguous_documents(60)
    senseir("add", "-", documents=documents[:4])
    assert "too small for senses" in senseir("info").stdout
    for first in range(4, len(documents), 20):
        senseir("add", "-", documents=documents[first : first + 20])
    assert len(Index.open("indexes/default").senses("crane")) == 2 and not info()["retrain_due"]


def test_add_and_info_ask_for_retraining_until_it_is_done():
    documents = ambiguous_documents(60)
    senseir("build-index", "-", documents=documents[:120])
    assert "senseir retrain" in senseir("add", "-", documents=documents[120:]).stderr
    assert "senseir retrain" in senseir("info").stdout
    assert "240 documents" in senseir("retrain").stdout
    assert "senseir retrain" not in senseir("info").stdout and info()["words_added_since_training"] == 0


def test_delete_counts_what_it_deleted_and_names_what_was_not_there():
    senseir("add", "tiny.jsonl")
    result = senseir("delete", "d1", "d1", "d9")
    assert result.stdout == "Deleted 1. The index holds 2 documents.\n" and "'d9'" in result.stderr
    assert hits("bank") == ["d2"]
    senseir("delete", "d2", "d3", "--purge")
    assert (info()["documents"], info()["segments"], hits("bank")) == (0, 0, [])
    senseir("check")


def test_info_gives_the_same_facts_as_text_and_as_json():
    senseir("add", "-", documents=ambiguous_documents(3))
    senseir("delete", "bird-0")
    assert info().items() >= {"documents": 11, "deleted_documents": 1, "fields": ["topic", "year"]}.items()
    shown = {" ".join(line.split()) for line in senseir("info").stdout.splitlines()}
    assert shown >= {"documents 11", "deleted documents 1", "fields topic, year", "language en"}


def test_check_passes_a_sound_index_and_names_a_damaged_file():
    senseir("add", "tiny.jsonl")
    assert "is sound: 3 documents" in senseir("check").stdout
    [segment] = Path("indexes/default").glob("*.segment")
    segment.write_bytes(segment.read_bytes()[:-1] + b"!")
    assert f"{segment.name} is damaged" in senseir("check", status=1).stderr


@pytest.mark.parametrize("arguments", [["delete", "d1"], ["retrain"], ["check"], ["info"]])
def test_a_missing_index_is_an_error_that_creates_nothing(arguments):
    assert "There is no index in" in senseir(*arguments, status=1).stderr
    assert not Path("indexes").exists()


@pytest.mark.parametrize("name", ["build-index", "add"])
def test_no_documents_is_an_error_that_says_where_it_looked(name):
    Path("empty").mkdir()
    Path("empty.jsonl").touch()
    assert "no documents in empty, empty.jsonl" in senseir(name, "empty", "empty.jsonl", status=1).stderr
    senseir("info", status=1)


def test_empty_documents_are_built_and_reported():
    documents = [{"id": number, "text": text} for number, text in enumerate(["", "  ", "!!!"])]
    assert "3 empty documents" in senseir("build-index", "-", documents=documents).stderr


def test_a_repeated_id_names_both_files_and_lines():
    Path("more.csv").write_text("id,text\nd7,plum\nd2,pear\n")
    error = senseir("build-index", "tiny.jsonl", "more.csv", status=1).stderr
    assert "more.csv, line 3" in error and "tiny.jsonl, line 2" in error


def test_adding_nothing_to_an_index_says_where_it_looked():
    senseir("add", "tiny.jsonl")
    assert "no documents in standard input" in senseir("add", "-").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([""], 2, "name is empty"),
        (["tiny.jsonl", "--index", ""], 2, "name is empty"),
        (["tiny.jsonl", "--id-column", "id", "--number-records"], 2, "only one"),
        (["tiny.jsonl", "--index", "tiny.jsonl"], 1, "that is a file"),
        (["notes.zip"], 1, "Unpack it"),
    ],
)
def test_a_slip_on_the_command_line_is_explained_and_builds_nothing(arguments, status, message):
    Path("notes.zip").write_bytes(b"PK\5\6" + bytes(18))
    assert message in senseir("add", *arguments, status=status).stderr
    assert not list(Path().rglob("senseir.json"))


def test_delete_takes_a_filter_but_never_nothing():
    senseir("add", "tiny.jsonl")
    for arguments in ([], ["--filter", ""], ["--filter-json", "{}"]):
        senseir("delete", *arguments, status=2)
    mistyped = senseir("delete", "--filter", "knd!=x")
    assert mistyped.stdout.startswith("Deleted 0.") and "That field is unknown" in mistyped.stderr
    assert senseir("delete", "--filter", "id=d1").stdout.startswith("Deleted 1.")
    assert senseir("delete", "--filter-json", '{"$not": {"id": "d3"}}').stdout.startswith("Deleted 1.")
    assert hits("bank apple") == ["d3"]


def test_add_extends_the_index_that_another_process_made_first(monkeypatch):
    build = Index.build

    def build_second(files, path, **options):
        build([{"id": "first", "text": "plum"}], path)
        return build(files, path, **options)

    monkeypatch.setattr(Index, "build", build_second)
    assert "The index holds 4 documents" in senseir("add", "tiny.jsonl").stdout
