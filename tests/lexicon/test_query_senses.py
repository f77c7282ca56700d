import pickle

import numpy as np
import pytest

from senseir import Index
from senseir.lexicon.occurrences import count_documents, find_used_clusters
from tests.topic_corpus import documents_with_topics


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.build(documents_with_topics(), tmp_path_factory.mktemp("query_senses"))


def test_a_label_is_found_only_when_it_is_asked_for(index, monkeypatch):
    index = Index.open(index.path)
    with monkeypatch.context() as patch:
        patch.delattr("senseir.lexicon.inventory.label_groups")
        results = index.search("crane hoist")
        sense, described = results.senses[0], results.to_json(labels=False)["senses"][0]
    assert described == {"word": "crane", "sense": sense.sense, "weight": sense.weight, "name": None}
    assert sense.label == index.senses("crane").pinned(sense.sense)[0].label != ""
    assert results.to_json(labels=True)["senses"][0] == described | {"label": sense.label}
    assert pickle.loads(pickle.dumps(sense)) == sense


def test_a_late_label_has_no_word_from_outside_the_filter(index):
    index = Index.open(index.path)
    hidden = index.search("crane#1").senses[0].label.split(", ")[0]
    shown = [own["id"] for own in documents_with_topics() if hidden not in own["text"].lower()]
    senses = index.search("crane#1,2", filter={"id": shown}).senses
    assert len(senses) == 2 and all(own.label and hidden not in own.label for own in senses)


@pytest.mark.parametrize("filter", [None, {"subject": "port"}, {"subject": "nowhere"}])
def test_the_clusters_in_use_are_those_of_the_visible_uses(index, filter):
    inventory, snapshot = index.reader.inventory, index.search("crane", filter=filter).lexicon.snapshot
    clusters = len(inventory.sense_numbers(inventory.word_id("crane")))
    pairs = {(line.id, line.cluster) for line in index.concordance("crane", filter=filter)}
    expected = np.bincount([cluster for _, cluster in pairs], minlength=clusters)
    assert count_documents(snapshot, "crane", clusters).tolist() == expected.tolist()
    assert find_used_clusters(snapshot, "crane", clusters).tolist() == (expected > 0).tolist()
