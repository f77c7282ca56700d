import gzip
import io
import json
import pickle

import pytest

from senseir.errors import DataError
from senseir.formats.sources.reading import ReadOptions, ReadReport, list_files, read_documents
from senseir.formats.sources.shards import plan_shards, read_shard

LINES = [
    json.dumps({"id": f"d{n}", "text": "un café crème " * (n % 7)}, ensure_ascii=False) for n in range(200)
]
JSONL = "\n".join([*LINES[:150], "", "broken", *LINES[150:]])


def plan(sources, target_bytes, spool=None):
    return plan_shards(list_files(sources), ReadOptions(), target_bytes, spool)


def read_all(shards, report=None):
    files = (file for shard in shards for file in read_shard(shard, report or ReadReport()))
    return [document for _, documents in files for document in documents]


@pytest.mark.parametrize("target", [1, 500, 5000, 10**9])
def test_shards_give_exactly_the_documents_and_the_report_of_a_full_read(save, tmp_path, target):
    save("plain.jsonl", JSONL)
    save("windows.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n"))
    save("mac.jsonl", JSONL.replace("\n", "\r"))
    save("legacy.jsonl", JSONL.encode("cp1252"))
    save("wide.jsonl", JSONL.encode("utf-16"))
    save("packed.jsonl.gz", gzip.compress(JSONL.encode()))
    for number in range(20):
        save(f"notes/{number}.txt", "river")
    options, whole, parts = ReadOptions(skip_bad=True), ReadReport(), ReadReport()
    shards = pickle.loads(
        pickle.dumps(plan_shards(list_files(tmp_path, options, parts), options, target, None))
    )
    found = read_all(shards, parts)
    assert found == list(read_documents(tmp_path, options, whole))
    assert (len(found), parts) == (6 * 200 + 20, whole)


def test_a_large_file_is_cut_and_small_files_are_grouped(save):
    assert len(plan(save("a.jsonl", JSONL), len(JSONL) // 4)) in (4, 5)
    assert len(plan([save(f"{number}.txt", "river") for number in range(20)], 2**20)) == 1


def test_a_file_that_changes_after_planning_is_refused(save):
    shards = plan(save("a.jsonl", JSONL), 500)
    save("a.jsonl", JSONL[5:])
    with pytest.raises(DataError, match="changed during the build"):
        read_all(shards[1:2])


def test_standard_input_is_spooled_for_other_processes(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(LINES).encode())))
    shards = plan("-", 500, spool=lambda: tmp_path / "copy")
    places = [(document.source, document.line) for document in read_all(shards)]
    assert places == [("standard input", line) for line in range(1, 201)]


def test_a_file_whose_keys_may_repeat_is_not_cut(save):
    path = save("a.jsonl", "".join(f'{{"pmid": {1 + n % 50}, "text": "quote {n}"}}\n' for n in range(100)))
    shards = plan(path, 500)
    assert len({document.id for document in read_all(shards)}) == 100
