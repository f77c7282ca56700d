import gc
import os
import pickle
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import zstandard

from senseir import DataError, Index
from senseir.indexing import draft
from senseir.indexing.resources import Resources
from senseir.storage import files
from tests.corpora import TINY, TOPICS, ambiguous_documents
from tests.oracles import bm25_scores

WORDS = " ".join(TOPICS.values()).split()


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(files, "sync", lambda path: None)


def scores(index, query, **options):
    results = index.search(query, k=10_000, **options)
    return dict(zip(results.ids, results.scores, strict=True))


def disk_use(index):
    return sum(path.stat().st_size for path in index.path.iterdir())


def random_documents(chance):
    return [
        {
            "id": f"d{number}",
            "title": chance.choice(["", "", "Crane", "Łódź"]),
            "text": " ".join(chance.choices([*WORDS[:20], "crane", "the"], k=chance.choice([0, 1, 5, 30]))),
            "group": chance.randrange(3),
        }
        for number in chance.sample(range(60), chance.choice([0, 1, 1, 1, 3, 25]))
    ]


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_agree_with_a_dict(build, monkeypatch, seed):
    monkeypatch.setattr(Resources, "batch_bytes", 1_500 if seed % 2 else 1 << 20)
    chance = random.Random(seed)
    index, model = build([], senses=seed < 4), {}
    views = []
    for action in chance.choices(["add", "delete", "merge", "retrain", "reopen"], [12, 5, 1, 1, 2], k=45):
        documents = {document["id"]: document for document in random_documents(chance)}
        if action == "add":
            assert index.add(documents.values()) == len(documents)
            model = model | documents
        elif action == "delete":
            assert index.delete(documents.keys()) == len(model.keys() & documents)
            model = {name: document for name, document in model.items() if name not in documents}
        elif action == "merge":
            before, entries = scores(index, "crane bird steel"), index.snapshot.manifest.segments
            with index._writer() as writer:
                writer.merge([entry for entry in entries if chance.random() < 0.7])
            assert scores(index, "crane bird steel") == before  # senses too
        elif action == "retrain":
            index.retrain()
        else:
            index = Index.open(index.path)
        views.append((Index.open(index.path), model))
        for view, expected in (index, model), chance.choice(views):
            assert len(view) == len(expected)
            assert {document["id"]: document for document in view.documents()} == expected
            assert [view.get(name) for name in documents] == [expected.get(name) for name in documents]
            query = " ".join(chance.sample([*WORDS[:20], "crane"], 3))
            textbook = bm25_scores(view.snapshot.analyzer, expected.values(), query)
            assert scores(view, query, mode="word") == pytest.approx(textbook, rel=1e-5)
            assert scores(view, query, filter={"group": 1}).keys() == {
                name for name in textbook if expected[name]["group"] == 1
            }
    index.check()


def test_adding_one_by_one_scores_like_one_build(build):
    index = build([])
    for name, text in TINY.items():
        index.add([{"id": name, "text": text}])
    assert scores(index, "river bank pie") == scores(build(TINY), "river bank pie")


def test_an_added_document_gets_frozen_senses_and_its_new_words_are_found_at_once(build):
    index = build(ambiguous_documents(40))
    model = index.snapshot.manifest.model
    index.add([index.get("bird-3") | {"id": "twin"}, {"id": "new", "text": "zeppelin"}])
    found = scores(index, "crane wetland nest bird egg")
    assert found["twin"] == found["bird-3"] and index.snapshot.manifest.model == model
    assert index.search("zeppelin").ids == index.search("zepp*").ids == ["new"]


def test_an_index_grown_from_empty_gets_senses(build):
    index, documents = build([]), ambiguous_documents(60)
    for first in range(0, len(documents), 4):
        index.add(documents[first : first + 4])
    assert len(index.senses("crane")) >= 2 and not index.info()["retrain_due"]
    assert all(name.startswith("bird") for name in index.search("+crane wetland heron").ids)


def test_info_says_when_retraining_is_due(build):
    documents = ambiguous_documents(60)
    index = build(documents[:120])
    index.add(documents[120:130])
    assert not index.info()["retrain_due"]
    index.add(documents[130:])
    assert index.info()["retrain_due"]
    index.retrain()
    assert not index.info()["retrain_due"]
    assert scores(index, "crane egg") == scores(build(documents), "crane egg")


def test_one_document_updated_200_times_keeps_disk_and_open_files_bounded(build):
    index = build(ambiguous_documents(20))
    first, descriptors = disk_use(index), []
    gc.disable()  # old snapshots must go without waiting for the collector
    try:
        for number in range(200):
            index.add([{"id": "bird-0", "text": f"crane version{number} " * 20}])
            assert index.search(f"version{number}")[0].snippet
            assert disk_use(index) < first + 20_000
            descriptors.append(len(list(Path("/dev/fd").glob("*"))))
    finally:
        gc.enable()
    assert len(index) == 80 and max(descriptors) <= descriptors[0] + 60


def test_segments_merge_by_themselves_and_rewrite_each_document_a_few_times(build, monkeypatch):
    index, written = build([], senses=False), []
    stage = draft.stage

    def counting(*arguments):
        staged = stage(*arguments)
        written.extend(batch.document_count for batch in staged)
        return staged

    monkeypatch.setattr(draft, "stage", counting)
    for number in range(150):
        index.add([{"id": number, "text": " ".join(WORDS * 10)}])
        assert index.info()["segments"] <= 16
    assert sum(written) <= 4 * 150
    assert len(list(index.path.iterdir())) <= index.info()["segments"] + 2


def test_a_small_add_leaves_the_segments_of_a_build_alone(build, monkeypatch):
    monkeypatch.setattr(Resources, "batch_bytes", 100_000)
    index = build([{"id": n, "text": "crane", "blob": "x" * 10_000} for n in range(40)], senses=False)
    built = set(index.snapshot.manifest.segments)
    monkeypatch.setattr(Resources, "batch_bytes", 1 << 20)
    index.add([{"id": "new", "text": "crane"}])
    assert len(built) > 10 and built < set(index.snapshot.manifest.segments)


def test_deleting_most_documents_gives_their_space_back(build):
    index = build(ambiguous_documents(200), senses=False)
    before = disk_use(index)
    index.delete(document["id"] for document in ambiguous_documents(180))
    assert disk_use(index) < before / 3 and index.info()["deleted_documents"] == 0


def test_a_change_that_changes_nothing_commits_nothing(build):
    index = build(TINY)
    assert (index.add([]), index.delete(["absent", "a\0b", "\ud800"])) == (0, 0)
    assert index.info()["generation"] == 1


def test_a_stale_handle_builds_on_the_latest_commit(build):
    stale = build(TINY)
    Index.open(stale.path).add([{"id": "d4", "text": "plum"}])
    assert "d4" not in stale
    stale.delete("d1")
    assert sorted(document["id"] for document in stale.documents()) == ["d2", "d3", "d4"]


def test_threads_that_share_an_index_lose_no_change(build):
    index = build([], senses=False)

    def change(number):
        index.add([{"id": number, "text": f"crane word{number}"}])
        index.refresh()
        return index.search(f"word{number}").ids

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(change, range(24))) == [[str(number)] for number in range(24)]
    assert len(index) == 24


def test_readers_keep_their_snapshot_while_another_process_commits(build):
    documents = ambiguous_documents(20)
    reader = build(documents)
    untouched, expected = Index.open(reader.path), reader.search("crane bird").to_json()
    program = """
import sys, senseir
index = senseir.Index.open(sys.argv[1])
for step in range(40):
    index.add([{"id": f"{half}-{step}", "text": "crane pair"} for half in "ab"])
index.delete(f"bird-{number}" for number in range(20))
index.retrain()
"""
    with subprocess.Popen([sys.executable, "-c", program, reader.path]) as writer:
        while writer.poll() is None:
            assert Index.open(reader.path).search("pair").total % 2 == 0  # whole commits, and no missing file
            time.sleep(0.01)
    assert writer.returncode == 0
    assert not reader.snapshot.manifest.files() & {path.name for path in reader.path.iterdir()}
    assert untouched.search("crane bird").to_json() == expected and list(untouched.documents()) == documents
    assert reader.refresh() and len(reader) == 140 and not reader.refresh()


def test_a_repeated_id_in_one_add_names_both_places_and_adds_nothing(build):
    index = build(TINY)
    with pytest.raises(DataError, match=r"document 3: the id 'x' was already used at document 1"):
        index.add([{"id": name, "text": f"plum {number}"} for number, name in enumerate("xyx")])
    assert len(Index.open(index.path)) == 3


def test_empty_documents_are_kept_and_give_no_nan(build):
    index = build({"a": "", "b": "  ", "c": "!!!"})
    assert index.info()["empty_documents"] == 3 and index.search("bank").ids == []
    index.add([{"id": "d", "text": "bank"}])
    for similarity in ("bm25", "cosine"):
        assert 0 < scores(index, "bank", similarity=similarity)["d"] < 10
    index.retrain()
    index.check()
    assert index.get("c")["text"] == "!!!"


def test_awkward_ids_are_kept_whole_through_changes(build):
    ids = ["my notes.txt", "doc#3", "x" * 5_000 + "a", "x" * 5_000 + "b", " padded ", "Łódź\n"]
    index = build(dict.fromkeys(ids, "bank"))
    index.delete(ids[2])
    index.retrain()
    assert sorted(index.search("bank").ids) == sorted(ids[:2] + ids[3:])


def test_a_new_process_in_the_c_locale_gets_the_same_text_scores_and_senses(build):
    index = build([*ambiguous_documents(30), {"id": "Łódź", "text": "Łódź cranes"}], stem=False)
    question = (
        "[(r.ids, r.scores) for r in index.search_many(['crane egg', 'cranes'])], "
        "[sense.label for sense in index.senses('crane')], index.get('\\u0141\\xf3d\\u017a')"
    )
    program = f"import sys, pickle, senseir; index = senseir.Index.open(sys.argv[1]); answer = {question}"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", program + "; pickle.dump(answer, sys.stdout.buffer)", index.path]
    answer = pickle.loads(subprocess.run(command, env=os.environ | locale, capture_output=True).stdout)
    assert answer == eval(question)
    assert answer[0][1][0] == ["Łódź"] and answer[2]["text"] == "Łódź cranes"


def all_bytes_of(index):
    """Every file as it is, and every compressed block in it unpacked."""
    found = [path.read_bytes() for path in index.path.iterdir()]
    for file in index.snapshot.files.values():
        for name in (name for name in file if name.endswith(".frames")):
            found.append(
                zstandard.ZstdDecompressor()
                .stream_reader(file[name].tobytes(), read_across_frames=True)
                .readall()
            )
    return b"".join(found)


def test_deleted_text_lingers_until_it_is_purged(build):
    secret = {"id": "payroll", "title": "hunter2", "text": "hunter2 crane " * 30, "note": "hunter2"}
    index = build([*ambiguous_documents(30), secret])
    index.delete("payroll")
    assert b"hunter2" in all_bytes_of(index)
    assert (index.search("hunter2").ids, index.complete("hunt"), index.search("hunter3").suggestion) == (
        [],
        [],
        None,
    )
    assert index.delete("payroll", purge=True) == 0
    assert b"hunter2" not in all_bytes_of(index) and b"payroll" not in all_bytes_of(index)


def test_a_revision_offers_only_add_and_delete_and_commits_them_once(build):
    index = build([{"id": "a", "text": "mud", "year": 1}, {"id": "b", "text": "pie", "year": 2}])
    generation = index.snapshot.manifest.generation
    with index.revision() as change:
        assert [name for name in dir(change) if not name.startswith("_")] == ["add", "delete"]
        assert change.add([{"id": "c", "text": "fig", "year": 2}]) == 1
        assert change.delete(filter={"year": 2}) == 2
    assert [document["id"] for document in index.documents()] == ["a"]
    assert index.snapshot.manifest.generation == generation + 1
