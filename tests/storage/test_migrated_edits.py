"""format-2-edits was written by senseir 0.2.0. expected.json has what that release showed after each undo."""

import json
import shutil
from pathlib import Path

import pytest

from senseir import Index

SAMPLE = Path(__file__).parent / "format-2-edits"
EXPECTED = json.loads((SAMPLE / "expected.json").read_text())


@pytest.fixture
def index(tmp_path):
    return Index.open(shutil.copytree(SAMPLE / "index", tmp_path / "index"))


def state(index, word):
    senses, lines = (
        index.senses(word),
        sorted(index.concordance(word), key=lambda o: (o.id, o.source, o.start)),
    )
    return {
        "edits": [edit.number for edit in senses.edits],
        "names": [[sense.number, sense.name] for sense in senses],
        "senses": [line.sense for line in lines],
    }


@pytest.mark.parametrize("rewrite", [False, True])
def test_edits_keep_their_uses_names_and_numbers_and_are_undone_as_before(index, rewrite):
    assert index.encoder().fingerprint == EXPECTED["fingerprint"]
    index.check()
    if rewrite:
        with index._writer() as writer:
            writer.merge()
    for word, states in EXPECTED["words"].items():
        for expected in states:
            assert state(index, word) == expected
            if expected["edits"]:
                index.undo_sense_edit(word)
    index.rename_sense("crane", 1, "later")
    assert [edit.number for edit in index.senses("crane").edits] == [5]


def test_old_senses_take_later_documents_and_outlive_retraining(index):
    index.add([{"id": "paper", "text": "bank fold origami sheet"}, {"id": "e", "text": "zoom loan mortgage"}])
    for _ in range(2):
        assert "paper" in index.search("bank#paper", 100).ids
        assert sorted(index.search("zoom#economic").ids) == ["c", "d", "e"]
        assert {"fish-0", "fish-1"} <= set(index.search("crane#fishing,part", 100).ids)
        index.retrain()
