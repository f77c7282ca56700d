import random

import pytest

from senseir import Index
from tests.corpora import ambiguous_documents

PAPER = "paper fold origami crease square craft wish thousand pleat sheet corner diagonal"


def documents(*topics, per_topic=100, seed=0):
    made = ambiguous_documents(per_topic, seed)
    return [document | {"id": f"{document['id']}-{seed}"} for document in made if document["topic"] in topics]


def paper_cranes(count):
    chance = random.Random(1)
    texts = (" ".join(["crane", *chance.choices(PAPER.split(), k=10)]) for _ in range(count))
    return [{"id": f"paper-{number}", "text": text} for number, text in enumerate(texts)]


def pinned_topics(index, pin, word="crane"):
    return {name.partition("-")[0] for name in index.search(f"+{word}#{pin}", k=10_000).ids}


def meanings(index, word="crane"):
    return {sense.number: pinned_topics(index, sense.number, word) for sense in index.senses(word)}


def number_of(index, topic, word="crane"):
    [number] = [number for number, topics in meanings(index, word).items() if topics == {topic}]
    return number


def delete_topic(index, topic):
    index.delete([document["id"] for document in index.documents() if document["id"].startswith(topic)])


@pytest.fixture
def index(build):
    return build(ambiguous_documents())


def test_numbers_stay_when_the_rarer_sense_becomes_the_commoner(index):
    before = meanings(index)
    assert sorted(map(sorted, before.values())) == [["bird"], ["machine"]]
    index.add(documents(*before[2], per_topic=400, seed=1))
    index.retrain()
    assert meanings(index) == before
    assert index.senses("crane")[1].share > 0.7


def test_a_new_meaning_gets_a_fresh_number_although_the_old_model_gave_it_an_old_one(index):
    before = meanings(index)
    known = " river water"  # so that the old model has something to go by
    index.add([document | {"text": document["text"] + known} for document in paper_cranes(400)])
    assert any("paper" in topics for topics in meanings(index).values())
    index.retrain()
    assert meanings(index) == before | {3: {"paper"}}


def test_a_lone_sense_does_not_hand_its_number_to_the_meaning_that_replaced_it(build):
    others = [
        d | {"text": d["text"].replace("crane", "jib"), "title": ""} for d in documents("machine", seed=2)
    ]
    index = build(documents("bird", "river", "money") + others)
    assert meanings(index) == {1: {"bird"}}
    delete_topic(index, "bird")
    index.add(documents("machine"))
    index.retrain()
    assert meanings(index) == {2: {"machine"}}
    assert not index.search("crane#1")


def test_a_retired_number_is_not_used_again_several_retrainings_later(index):
    [kept], [retired] = meanings(index).values()
    delete_topic(index, retired)
    index.retrain()
    index.retrain()
    index.add(paper_cranes(100))
    index.retrain()
    assert meanings(index) == {1: {kept}, 3: {"paper"}}


def test_numbers_are_not_used_again_after_the_index_has_been_empty(index):
    index.delete([document["id"] for document in index.documents()])
    index.retrain()
    index.add(documents("river", "money") + paper_cranes(100))  # learns senses again by itself
    assert meanings(Index.open(index.path)) == {3: {"paper"}}


def test_an_index_that_grows_by_add_never_moves_a_number(build):
    index, seen = build([]), {}
    for seed, topics in enumerate(
        [("bird", "river"), ("bird", "money"), ("machine",), ("machine",), ("machine",)]
    ):
        trained = index.snapshot.manifest.model
        index.add(documents(*topics, per_topic=80 * 2**seed, seed=seed))
        if index.snapshot.manifest.model != trained:
            for number, topics_now in meanings(index).items():
                assert seen.setdefault(number, topics_now) == topics_now
    assert {"bird", "machine"} == set().union(*seen.values())


def test_names_and_merges_outlive_retraining(index):
    index.rename_sense("crane", number_of(index, "bird"), "wader")
    index.merge_senses("bank", 2, 1)
    index.add(documents("bird", "money", seed=1))
    index.retrain()
    assert pinned_topics(index, "wader") == {"bird"}
    assert meanings(index, "bank") == {2: {"river", "money"}}
    assert pinned_topics(index, 1, "bank") == {"river", "money"}


def test_a_name_goes_with_its_meaning_and_the_user_is_told(index):
    index.rename_sense("crane", number_of(index, "bird"), "wader")
    delete_topic(index, "bird")
    index.add(paper_cranes(100))
    index.retrain()
    assert any("'wader'" in note for note in index.notes)
    assert [sense.name for sense in index.senses("crane")] == [None, None]
    assert not index.search("crane#wader")


def test_a_name_does_not_pass_to_a_meaning_that_the_old_model_mistook_for_its_own(index):
    index.rename_sense("crane", number_of(index, "bird"), "wader")
    before = index.search("crane#wader", k=1000).ids
    index.add(
        [document | {"text": document["text"] + " wing feather bird"} for document in paper_cranes(400)]
    )
    assert pinned_topics(index, "wader") == {"bird", "paper"}
    index.retrain()
    assert sorted(index.search("crane#wader", k=1000).ids) == sorted(before)


def test_a_named_sense_outlives_becoming_too_small_for_a_cluster(index):
    index.rename_sense("crane", number_of(index, "bird"), "wader")
    birds = sorted(index.search("crane#wader", k=1000).ids)
    index.delete(birds[8:])
    index.add(documents("machine", per_topic=1500, seed=1))
    index.retrain()
    assert sorted(index.search("crane#wader", k=1000).ids) == birds[:8]


def test_named_senses_outlive_their_word_becoming_too_rare_for_senses(index):
    for topic in ("bird", "machine"):
        index.rename_sense("crane", number_of(index, topic), topic)
    found = {topic: sorted(index.search(f"crane#{topic}", k=1000).ids) for topic in ("bird", "machine")}
    index.delete(found["bird"][2:] + found["machine"][3:])
    for _ in range(2):
        index.retrain()
        assert sorted(index.search("crane#bird").ids) == found["bird"][:2]
        assert sorted(index.search("crane#machine").ids) == found["machine"][:3]


def test_a_name_follows_its_meaning_when_all_its_documents_are_replaced(index):
    index.rename_sense("crane", number_of(index, "bird"), "wader")
    delete_topic(index, "bird")
    index.add(documents("bird", seed=1))
    index.retrain()
    assert pinned_topics(index, "wader") == {"bird"}


def test_labelled_senses_keep_the_numbers_of_their_file(build, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(
        "word,sense,text\ncrane,lifter,crane steel hoist cable\ncrane,wader,crane nest egg wing\n"
    )
    index = build(ambiguous_documents(), labelled=labels)
    index.add(documents("bird", per_topic=300, seed=1))
    index.retrain()
    assert [(sense.number, sense.name) for sense in index.senses("crane")] == [(1, "lifter"), (2, "wader")]


def test_thesaurus_names_follow_their_senses(build, tmp_path):
    thesaurus = tmp_path / "thesaurus.tsv"
    thesaurus.write_text(
        "animals\tcrane, heron, bird, wing, beak\nengines\tcrane, winch, hoist, machine, boom\n"
    )
    index = build(ambiguous_documents(), thesaurus=thesaurus)
    index.add(documents(*meanings(index)[2], per_topic=400, seed=1))
    index.retrain()
    assert (pinned_topics(index, "animals"), pinned_topics(index, "engines")) == ({"bird"}, {"machine"})
