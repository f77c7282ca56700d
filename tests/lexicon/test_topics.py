import csv
import io
import re
from collections import Counter

import pytest

from senseir import Index, UsageError
from tests.topic_corpus import SUBJECTS, documents_with_topics

DOCUMENTS = documents_with_topics()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Index.build(DOCUMENTS, tmp_path_factory.mktemp("topics"))


@pytest.fixture
def index(build):
    return build(DOCUMENTS)


def subjects(index, query):
    return set(index.search(query, 0).counts("subject"))


def topic_of(index, subject, word="crane"):
    [topic] = [own for own in index.senses(word).topics if subjects(index, own.pin) == {subject}]
    return topic


def meanings(index):
    return {topic.pin: subjects(index, topic.pin) for topic in index.senses("crane").topics}


def test_a_senses_topics_share_out_its_uses_and_clusters(shared):
    for sense in shared.senses("crane"):
        assert [topic.number for topic in sense.topics] == [1, 2]
        assert sum(topic.uses for topic in sense.topics) == sense.uses
        beneath = [cluster.cluster for topic in sense.topics for cluster in topic.clusters]
        assert sorted(beneath) == sorted(cluster.cluster for cluster in sense.clusters)


@pytest.mark.parametrize("word", ["crane", "Cranes,", "winter"])
def test_every_sense_and_topic_reports_a_pin_that_finds_its_uses(shared, word):
    senses = shared.senses(word)
    assert len(senses.topics) > 1
    for group in [*senses, *senses.topics]:
        results = shared.search(group.pin)
        assert (results.total, results.notes) == (group.count, [])
        assert len(shared.concordance(group.pin)) == len(list(senses.lines(group.pin))) == group.uses


def test_a_topics_label_has_words_of_its_own_subject_alone(shared):
    for (kind, subject), words in SUBJECTS.items():
        if kind in ("bird", "machine"):
            assert set(topic_of(shared, subject).label.split(", ")) <= set(words.split())


def test_a_sole_sense_has_no_label_but_its_topics_do(shared):
    [sense] = shared.senses("winter")
    assert sense.label == "" and all(topic.label for topic in sense.topics)
    [part] = [part for part in shared.search("winter")[0].explanation if part.sense]
    assert not part.label


def test_a_share_is_of_uses_and_a_document_share_of_documents(shared):
    uses, documents = Counter(), Counter()
    for document in DOCUMENTS:
        uses[document["subject"]] += (count := document["text"].split().count("crane"))
        documents[document["subject"]] += count > 0
    topic = topic_of(shared, "tundra")
    assert topic.share == uses["tundra"] / uses.total() != topic.document_share
    assert topic.document_share == documents["tundra"] / documents.total()


def test_several_senses_and_topics_can_be_chosen_at_once(shared):
    senses, port, zoo = shared.senses("crane"), topic_of(shared, "port"), topic_of(shared, "zoo")
    pin = f"{port.sense}.{port.number}, {zoo.sense}"
    assert {line.fields["subject"] for line in senses.lines(pin)} == {"port", "zoo", "tundra"}
    assert subjects(shared, senses.query(pin)) == {"port", "zoo", "tundra"}
    assert senses.pinned("1,2") == list(senses)
    assert {sense.sense for sense in shared.search("crane#1,2").senses} == {1, 2}


def test_an_unknown_pin_is_answered_with_the_names_and_topics(index):
    index.rename_sense("crane", 1, 'the "big" lift, etc.')
    known = 'Its senses are 1 ("the big lift, etc."), 2, with the topics 1.1, 1.2, 2.1, 2.2.'
    results = index.search("crane#1.7")
    assert not results and results.notes == [f"crane#1.7 matches nothing: 'crane' has no such topic. {known}"]
    assert index.search('crane#"the big lift, etc."').total == index.senses("crane")[0].count
    assert [sense.number for sense in index.senses("crane").pinned('the "big" lift, etc.')] == [1]
    partly = index.search("crane#2,bird")
    assert partly.total == index.senses("crane")[1].count and "crane#bird matches nothing" in partly.notes[0]
    with pytest.raises(UsageError, match=r"no sense 'bird'\. Its senses are 1"):
        index.senses("crane").pinned("2,bird")


def test_any_name_is_pinned_as_the_note_writes_it(index):
    for name in ["import tax", "nation's", "a, b", ") y", "“ x", "x#y", "C++", "1.2a", "OR", "税 金", "t:x*"]:
        index.rename_sense("crane", 1, name)
        pin = re.search(r"are 1 \((.*)\), 2, with", index.search("crane#unknown").notes[0])[1]
        results = index.search(f"crane#{pin}")
        assert (results.total, results.notes) == (240, []), name


def test_topics_are_counted_by_a_field(shared):
    senses, zoo = shared.senses("crane"), topic_of(shared, "zoo")
    key = f"{zoo.sense}.{zoo.number}"
    of_1991 = [document for document in DOCUMENTS if document["year"] == 1991]
    uses = Counter(d["subject"] for d in of_1991 for word in d["text"].split() if word == "crane")
    row = senses.by("year", topics=True)[1]
    assert (row.value, row.uses[key], row.shares[key]) == (1991, uses["zoo"], uses["zoo"] / uses.total())
    assert (row.counts[key], row.document_shares[key]) == (40, 0.25)
    assert senses.by("year", sense=key)[1].shares == {key: row.shares[key]}
    table = csv.DictReader(io.StringIO(b"".join(senses.csv_by("year", sense=key)).decode("utf-8-sig")))
    cells = list(table)[1]
    assert (cells["topic"], cells["label"], cells["uses"]) == (str(zoo.number), zoo.label, str(uses["zoo"]))
    assert (float(cells["share of uses"]), cells["share of documents"]) == (row.shares[key], "0.25")


def test_a_topics_pin_finds_the_same_uses_through_edits_and_their_undoing(index):
    seen = meanings(index)
    zoo, port, city = (topic_of(index, subject) for subject in ("zoo", "port", "city"))

    def move(topic, sense):
        index.move_clusters("crane", topic.clusters, sense)

    edits = [
        lambda: move(zoo, None),
        lambda: index.undo_sense_edit("crane"),
        lambda: move(port, None),
        lambda: move(city, zoo.sense),
        lambda: index.undo_sense_edit("crane"),
        lambda: index.merge_senses("crane", zoo.sense, city.sense),
    ]
    for edit in edits:
        edit()
        now = meanings(index)
        assert sorted(map(len, now.values())) == [1, 1, 1, 1]
        assert all(subjects(index, pin) == meaning for pin, meaning in seen.items())
        seen |= now
    assert len(seen) > 4


def test_a_promoted_topics_pins_find_no_other_topic_after_retraining(index):
    before, zoo = meanings(index), topic_of(index, "zoo")
    index.promote_topic("crane", f"{zoo.sense}.{zoo.number}", "captive")
    seen = before | meanings(index)
    index.delete([f"tundra-{number}" for number in range(60)])
    index.retrain()
    assert subjects(index, "crane#captive") == {"zoo"}
    assert all(subjects(index, pin) <= meaning for pin, meaning in seen.items())
    index.undo_sense_edit("crane")
    assert all(subjects(index, pin) <= meaning for pin, meaning in seen.items())
