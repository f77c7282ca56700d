"""Random histories of a folder, against a plain model of the rules."""

import json
import random
import shutil

import pytest

from senseir import DataError, Files, Index
from senseir.formats.sources import ReadOptions
from tests.indexing.sync.helpers import add, records, texts, write

SKIP_BAD = ReadOptions(skip_bad=True)
IDS = "pqrs"


class Model:
    """Each record has the time at which the index first met it. The latest of an id is shown."""

    def __init__(self):
        self.clock, self.deleted = 0, set()
        self.met = {}  # {(file, id, text): time}; no file if it was added by id

    def meet(self, record):
        self.clock += 1
        self.forget(lambda file, name: name == record[1] and file in (None, record[0]))
        self.met[record] = self.clock

    def forget(self, test):
        self.met = {record: time for record, time in self.met.items() if not test(*record[:2])}

    def delete(self, name):
        self.deleted.add(name)
        self.forget(lambda file, other: (file, other) == (None, name))

    def name(self, file, held):
        for name, text in held.items():
            self.deleted.discard(name)
            self.meet((file, name, text))

    def sync(self, files, faulty=()):
        held = [(file, name, text) for file in sorted(files) for name, text in files[file].items()]
        before = self.met
        corrected = {name for file, name, _ in before if file is None}
        self.forget(lambda file, name: file and not (file in faulty and name not in files[file]))
        self.met |= {record: before[record] for record in held if record in before}
        left = {
            record[1:]: before[record] for record in sorted(before, key=before.get) if record not in self.met
        }
        for record in (record for record in held if record not in before):
            if record[1:] in left:  # it has moved
                self.met[record] = left.pop(record[1:])
            else:
                self.meet(record)
        corrected &= {name for file, name, _ in self.met if file is None}
        self.met |= {  # a replacement outlasts its file's absence
            record: time
            for record, time in before.items()
            if record[0] not in files and record[1] in corrected and left.get(record[1:]) == time
        }

    def texts(self):
        return {
            name: text for _, name, text in sorted(self.met, key=self.met.get) if name not in self.deleted
        }


def change_files(chance, files, text):
    """Edit, copy, rename or remove a file or a record. `files` is {path: {id: text}}."""
    one, other = (f"{chance.choice(['', 'old/'])}{letter}.jsonl" for letter in chance.sample("abc", 2))
    name, held = chance.choice(IDS), files.setdefault(one, {})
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


@pytest.mark.parametrize("seed", range(8))
def test_a_feed_with_ids_follows_the_model(tmp_path, seed):
    chance, model, folder = random.Random(seed), Model(), tmp_path / "feed"
    files = {"always.jsonl": {"z": "stays"}, "a.jsonl": {"p": "old", "q": "old"}, "b.jsonl": {"p": "later"}}
    lay_out(folder, files)
    index = Index.build(Files(folder, repeated_ids="newest"), tmp_path / "index", senses=False)
    model.sync(files)

    def sync(shown, faulty=()):
        lay_out(folder, shown)
        for path in faulty:
            write(folder / path, records(**shown[path]) + '{"id": "p", "te')
        before, changes = len(index), add(index, folder, SKIP_BAD)
        model.sync(shown, faulty)
        assert len(index) == before + changes.added - changes.deleted and texts(index) == model.texts()

    for step in range(30):
        name, path = chance.choice(IDS), chance.choice([path for path in sorted(files) if files[path]])
        match chance.choice([*["edit"] * 6, "delete", "correct", "name", "cut", "away", "merge", "move"]):
            case "delete" if name in index:
                index.delete(name, purge=chance.random() < 0.3)
                model.delete(name)
            case "correct":
                index.add([{"id": name, "text": f"corrected {step}"}])
                model.name(None, {name: f"corrected {step}"})
            case "name":
                add(index, folder / path)
                model.name(path, files[path])
            case "cut":
                sync(files | {path: dict(list(files[path].items())[: chance.randint(0, 2)])}, [path])
                sync(files)
            case "away" if path != "always.jsonl":
                sync({other: held for other, held in files.items() if other != path})
                sync(files)
            case "merge":
                with index._writer() as writer:
                    writer.merge()
            case "move":
                folder = folder.rename(tmp_path / f"feed{step}")
                add(index, folder)
            case _:
                for edit in range(chance.randint(1, 2)):
                    change_files(chance, files, f"text {step} {edit}")
                sync(files)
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


def table(path, rows):
    names = ("customer_id", "title", "code")
    if path.endswith(".json"):
        return json.dumps([dict(zip(names, row, strict=True)) for row in rows], indent=1)
    return "".join(",".join(row) + "\n" for row in (names, *rows))


@pytest.mark.parametrize("seed", range(6))
def test_records_without_ids_keep_theirs_whatever_the_other_rows_do(tmp_path, seed):
    """The codes change their column's type and role, and the customers repeat."""
    chance, folder = random.Random(seed), tmp_path / "data"
    codes = ["5", "6", "007", "01/02/2024", "25/12/2024", "it was seen by the mill at dawn"]
    files, held, deleted, ids = {"a.csv": [], "b.json": []}, {}, set(), {}
    write(folder / "always.txt", "stays")
    index = Index.build(Files(folder), tmp_path / "index", senses=False)
    for step in range(30):
        rows = files[path := chance.choice(list(files))]
        action = chance.choice([*["insert"] * 4, "drop", "delete", "fault", "away", "rename", "name"])
        if action == "insert" or not rows:
            rows.insert(chance.randint(0, len(rows)), (chance.choice("xy"), f"w{step}", chance.choice(codes)))
        elif action == "drop":
            rows.pop(chance.randrange(len(rows)))
        elif action == "delete" and (title := chance.choice(rows)[1]) in ids:
            deleted |= {title} if index.delete(ids[title], purge=chance.random() < 0.3) else set()
        elif action == "rename":
            (folder / path).unlink(missing_ok=True)
            held.pop(path, None)
            del files[path]
            files[path := f"{step}{path}"] = rows
        write(folder / path, table(path, rows))
        earlier, held[path] = held.get(path, set()), {row[1] for row in rows}
        if action == "fault":
            write(folder / path, table(path, rows[:1]) + "{,,,,x")
            held[path] = earlier | {rows[0][1]}
        elif action == "away":
            (folder / path).unlink()
            held[path] = set()
        elif action == "name":
            add(index, folder / path)
            deleted -= held[path]
        add(index, folder, SKIP_BAD)
        found = {one["title"]: one["id"] for one in index.documents() if one["id"] != "always.txt"}
        assert found.keys() == set().union(*held.values()) - deleted and len(index) == len(found) + 1, step
        assert all(ids.setdefault(title, name) == name for title, name in found.items())
