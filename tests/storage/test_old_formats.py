"""An index of each format, kept as it was written. If one of these fails, users' indexes have broken too."""

import json
import shutil
from pathlib import Path

import pytest

from senseir import Files, Index
from tests.oracles import bm25_scores


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-[0-9]")), ids=lambda folder: folder.name)
def kept(request, tmp_path):
    folder = request.param
    index = Index.open(shutil.copytree(folder / "index", tmp_path / "index"))
    return index, json.loads((folder / "expected.json").read_text())


def pinned(index, pins):
    return {pin: sorted(index.search(pin, 1000).ids) for pin in pins}


def test_it_opens_whole(kept):
    index, expected = kept
    index.check()
    assert list(index.documents()) == expected["documents"]
    assert pinned(index, expected["pins"]) == expected["pins"] and all(expected["pins"].values())
    found = index.search("cranes heron cafe 銀行", 1000, mode="word")
    textbook = bm25_scores(index.snapshot.analyzer, expected["documents"], found.query)
    assert dict(zip(found.ids, found.scores, strict=True)) == pytest.approx(textbook, rel=1e-5)
    assert index.search('"heron stood"').ids == ["marsh.txt"]
    assert index.search("lodz", filter={"year": 2021}).ids == ["trips/Łódź.md"]
    assert index.search("crane wetland nest", mode="expanded").ids[0].startswith(("bird", "marsh"))


def test_its_model_tags_text_as_it_did(kept):
    index, expected = kept
    with index._writer() as writer:
        writer.merge()
    assert pinned(index, expected["pins"]) == expected["pins"]


def test_it_can_be_added_to_and_retrained(kept, tmp_path):
    index, expected = kept
    (tmp_path / "plum.txt").write_text("plum")
    index.add(Files(tmp_path / "plum.txt"))
    index.retrain()
    index.check()
    assert len(index) == len(expected["documents"]) + 1 and len(index.search("plum")) == 1
    assert "marsh.txt" in index.search("crane#bird", 1000).ids
