"""An id that stands twice, and random histories of a folder against a plain model."""

import random
import shutil

import pytest

from senseir import DataError, Files, Index
from senseir.indexing.sync.files import Changes
from senseir.indexing.sync.ledger import LEDGER
from tests.indexing.sync.helpers import add, records, texts, write


@pytest.fixture(params=["build", "add"])
def shop(request, tmp_path):
    """Index two tables with the same ids, at once or one after the other."""
    write(tmp_path / "data" / "faq.csv", "id,text\n1,how to pay\n2,how to return\n")

    def index_both(**options):
        if request.param == "add":
            index = Index.build(Files(tmp_path / "data"), tmp_path / "index", senses=False)
        write(tmp_path / "data" / "products.csv", "id,text\n1,red kettle\n2,blue mug\n")
        if request.param == "add":
            add(index, tmp_path / "data", **options)
            return index
        return Index.build(Files(tmp_path / "data", **options), tmp_path / "index", senses=False)

    return index_both


def test_an_id_in_two_files_is_refused_and_both_are_named(shop):
    with pytest.raises(DataError, match=r"products\.csv, line 2: the id '1' .*faq\.csv.*--repeated-ids"):
        shop()


def test_ids_can_start_with_their_files(shop, tmp_path):
    index = shop(repeated_ids="prefix")
    assert texts(index).keys() == {"faq.csv:1", "faq.csv:2", "products.csv:1", "products.csv:2"}
    assert add(index, tmp_path / "data") == Changes(unchanged_files=2)
    write(tmp_path / "data" / "staff.csv", "id,text\n1,ann\n")
    add(index, tmp_path / "data" / "staff.csv")
    add(index, tmp_path / "data")
    assert index.search("ann").ids == ["staff.csv:1"]


def test_the_newest_can_win_and_stays_the_winner(shop, tmp_path):
    index = shop(repeated_ids="newest")
    write(tmp_path / "data" / "faq.csv", "id,text\n1,how to pay\n2,how to return\n3,how to ask\n")
    add(index, tmp_path / "data")
    assert texts(index) == {"1": "red kettle", "2": "blue mug", "3": "how to ask"}


def test_files_that_arrive_together_count_in_the_order_of_their_numbers(tmp_path):
    for day in (2, 10):
        write(tmp_path / "feed" / f"d{day}.jsonl", records(a="first") + records(a=f"day {day}"))
    index = Index.build(Files(tmp_path / "feed", repeated_ids="newest"), tmp_path / "index", senses=False)
    assert texts(index) == {"a": "day 10"}


@pytest.mark.parametrize("senses", [False, True])
def test_an_exactly_repeated_record_is_no_error(build, senses):
    index = build([{"id": "a", "text": "crane", "n": 1}, {"n": 1, "text": "crane", "id": "a"}], senses=senses)
    assert index.add([{"id": "b", "text": "heron"}] * 3) == 1 and len(index) == 2
    index.check()


def test_a_folder_does_not_overwrite_what_was_added_by_name(index, notes):
    index.add([{"id": "n1", "text": "typed in"}])
    write(notes / "more.jsonl", records(n1="another thing"))
    with pytest.raises(DataError, match="added by name"):
        add(index, notes)


def test_a_named_file_says_whose_documents_it_replaced(index, tmp_path):
    write(tmp_path / "today.jsonl", records(r1="egret"))
    assert add(index, tmp_path / "today.jsonl").replaced == 1 and "rows.jsonl" in " ".join(index.notes)


def test_a_ledger_of_the_first_release_keeps_working(index, notes):
    write(notes.parent / "letters" / "x.txt", "dear sir")
    add(index, notes.parent / "letters")
    index.delete("r1")
    index.add([{"id": "r2", "text": "corrected"}])
    with index.revision() as revision:  # it had no sources, withheld nothing, and counted documents
        stored = revision.snapshot.metadata(LEDGER)
        del stored["sources"]
        for name, row in stored["files"].items():
            row[3] = 2 if name == "rows.jsonl" else 1
        revision.set_metadata(LEDGER, stored)
        revision.set_metadata("withheld", [{}, {}])
    assert add(index, notes) == Changes(unchanged_files=3)
    write(notes / "rows.jsonl", records(r1="heron", r2="winch", r3="cable"))
    add(index, [notes, (notes.parent / "letters").rename(notes.parent / "mail")])
    assert texts(index).keys() == {"a.txt", "trips/b.md", "r2", "r3", "../mail/x.txt"}
    assert texts(index)["r2"] == "corrected"


class Model:
    """Each record has the time at which the index first met it. The latest that is not deleted is shown."""

    def __init__(self):
        self.clock = 0
        self.met = {}  # {(file, id, text): time, or None once it is deleted}; no file if added by id

    def meet(self, record):
        self.clock += 1
        self.met = {old: time for old, time in self.met.items() if old[:2] != (None, record[1])}
        self.met[record] = self.clock

    def delete(self, name):
        self.met = {r: None if r[1] == name else t for r, t in self.met.items() if r[:2] != (None, name)}

    def sync(self, files):
        held = [(file, name, text) for file in sorted(files) for name, text in files[file].items()]
        before, self.met = self.met, {r: t for r, t in self.met.items() if r[0] is None or r in held}
        left = {record[1:]: time for record, time in before.items() if record not in self.met}
        deleted = {record[1:] for record, time in before.items() if time is None}
        for record in (record for record in held if record not in before):
            if record[1:] in deleted:
                self.met[record] = None
            elif record[1:] in left:
                self.met[record] = left.pop(record[1:])
            else:
                self.meet(record)

    def texts(self):
        shown = sorted((time, name, text) for (_, name, text), time in self.met.items() if time)
        return {name: text for _, name, text in shown}


def change_files(chance, files, text):
    """Edit, copy, rename or remove a file or a record. `files` is {path: {id: text}}."""
    one, other = (f"{chance.choice(['', 'old/'])}{letter}.jsonl" for letter in chance.sample("abc", 2))
    name, held = chance.choice("pqrs"), files.setdefault(one, {})
    match chance.choice(["write", "write", "write", "drop", "copy", "move", "rename", "remove"]):
        case "write":
            held[name] = text
        case "drop":
            held.pop(name, None)
        case "copy" if name in held:
            files.setdefault(other, {})[name] = held[name]
        case "move" if name in held:
            files.setdefault(other, {})[name] = held.pop(name)
        case "rename":
            files[other] = files.pop(one)
        case "remove":
            del files[one]


def lay_out(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    for path, held in files.items():
        write(folder / path, records(**held))


@pytest.mark.parametrize("seed", range(6))
def test_a_random_history_of_a_feed_gives_what_the_model_does(tmp_path, seed):
    chance, model, folder = random.Random(seed), Model(), tmp_path / "feed"
    files = {
        "always.jsonl": {"z": "stays"},
        "a.jsonl": {"p": "first", "q": "first"},
        "b.jsonl": {"p": "later"},
    }
    lay_out(folder, files)
    index = Index.build(Files(folder, repeated_ids="newest"), tmp_path / "index", senses=False)
    model.sync(files)
    for step in range(40):
        name = chance.choice("pqrs")
        match chance.choice([*["files"] * 7, "delete", "correct", "merge", "move"]):
            case "delete" if name in index:
                index.delete(name, purge=chance.random() < 0.3)
                model.delete(name)
            case "correct":
                index.add([{"id": name, "text": f"corrected {step}"}])
                model.meet((None, name, f"corrected {step}"))
            case "merge":
                with index.revision() as revision:
                    revision.merge()
            case "move":
                folder = folder.rename(tmp_path / f"feed{step}")
                add(index, folder)
            case _:
                for edit in range(chance.randint(1, 2)):
                    change_files(chance, files, f"text {step} {edit}")
                lay_out(folder, files)
                before, changes = len(index), add(index, folder)
                model.sync(files)
                assert len(index) == before + changes.added - changes.deleted
        assert texts(index) == model.texts(), step
    index.check()


@pytest.mark.parametrize("seed", range(4))
def test_by_default_an_add_refuses_exactly_what_a_build_would_and_else_holds_every_record(tmp_path, seed):
    chance, folder, files = random.Random(seed), tmp_path / "data", {"always.jsonl": {"z": "stays"}}
    lay_out(folder, files)
    index, refusals = Index.build(Files(folder), tmp_path / "index", senses=False), 0
    for step in range(50):
        changed = {path: dict(held) for path, held in files.items()}
        for _ in range(chance.randint(1, 2)):
            change_files(chance, changed, f"text {step}")
        lay_out(folder, changed)
        distinct = {record for held in changed.values() for record in held.items()}
        if len(dict(distinct)) < len(distinct):
            refusals += 1
            with pytest.raises(DataError, match="already used"):
                add(index, folder)
        else:
            files = changed
            add(index, folder)
        assert texts(index) == {name: text for held in files.values() for name, text in held.items()}
    assert refusals
