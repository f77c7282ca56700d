import pickle

import numpy as np
import pytest

from senseir import Index, UsageError
from tests.corpora import TINY

MISTAKES = {
    "constructor": lambda index, _: Index(index.path),
    "no folder": lambda *_: Index.open(None),
    "empty folder name": lambda *_: Index.build([], ""),
    "no documents": lambda _, folder: Index.build(None, folder),
    "name of a stop list": lambda _, folder: Index.build([], folder, stop_words="english"),
    "settings as a dict": lambda _, folder: Index.build([], folder, senses={"dimensions": 5}),
    "no language": lambda _, folder: Index.build([], folder, language=None),
    "misspelt filter": lambda index, _: index.search_many(["bank"], filters={"year": 1998}),
    "topics for queries": lambda index, _: index.search_many({"1": "bank"}),
    "results for another process": lambda index, _: pickle.dumps(index.search("bank")[0]),
    "one query for many": lambda index, _: index.search_many("bank"),
    "no word": lambda index, _: index.senses(None),
    "words to tag": lambda index, _: index.tag(["bank"]),
    "no prefix": lambda index, _: index.complete(None),
    "documents for ids": lambda index, _: index.delete([{"id": "d1"}]),
    "bytes for an id": lambda index, _: index.delete(b"d1"),
    "unknown resource": lambda index, _: index.check(cores=2),
}


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_an_argument_of_the_wrong_kind_is_a_usage_error(build, tmp_path, monkeypatch, mistake):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError):
        mistake(build(TINY, senses=False), tmp_path / "new")


def test_hits_and_numbers_name_documents(build):
    index = build([{"id": n, "text": text} for n, text in enumerate(["river bank", "bank loan", "pie"])])
    hits = index.search("bank")
    assert index.search("", relevant=0).ids == index.search("", relevant=np.array([0, 0])).ids == ["1"]
    assert (index.delete(hits), index.delete(2), len(index)) == (2, 1, 0)


def test_options_may_be_numpy_numbers(crane_index):
    results = crane_index.search("crane", k1=np.float32(0.25), title_weight=np.int64(7))
    assert results == crane_index.search("crane", k1=0.25, title_weight=7)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert Index.build([], "~/index").path == tmp_path / "home" / "index"


def test_a_page_past_the_end_says_where_the_hits_end(build):
    assert build(TINY, senses=False).search("bank", offset=2).notes == [
        "The hits end at number 2, before this page."
    ]
