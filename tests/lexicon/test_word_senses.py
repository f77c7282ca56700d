from collections import Counter

import numpy as np
import pytest

from senseir import Index, SenseSettings, UsageError
from tests.corpora import TINY, ambiguous_documents


@pytest.fixture(scope="module")
def changed_index(tmp_path_factory):
    """Several segments, deletions, and documents that use the word in two senses."""
    settings = SenseSettings(discourse_length=30)
    documents = ambiguous_documents()
    index = Index.build(documents, tmp_path_factory.mktemp("changed"), senses=settings)
    birds, machines = (" ".join(d["text"] for d in documents[first:40:4]) for first in (0, 1))
    index.add([{"id": f"both-{n}", "title": "Cranes", "text": f"{birds} {machines}"} for n in range(3)])
    index.delete([document["id"] for document in documents[::7]])
    return index


def tagged_uses(index):
    """The plain way: tag every document."""
    return [
        (document["id"], tag.in_title, tag.start, tag.sense)
        for document in index.documents()
        for tag in index.tag_document(document["id"])
        if tag.word.lower().startswith("crane") and tag.sense
    ]


def test_a_homonym_shows_one_sense_for_each_meaning(crane_index):
    topics = [{line.fields["topic"] for line in crane_index.senses("crane").lines(n)} for n in (1, 2)]
    assert len(crane_index.senses("crane")) == 2
    assert sorted(map(sorted, topics)) == [["bird"], ["machine"]]


@pytest.mark.parametrize("word", ["heron", "girder", "mortgage", "delta"])
def test_a_word_with_one_meaning_shows_one_sense(crane_index, word):
    assert [(sense.number, sense.share) for sense in crane_index.senses(word)] == [(1, 1)]


@pytest.mark.parametrize("spelling", ["Cranes", " CRANE ", "craning", "cráne", "crane's"])
def test_any_inflection_or_case_finds_the_same_senses(crane_index, spelling):
    assert crane_index.senses(spelling) == Index.open(crane_index.path).senses("crane")


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("the", "stop word"),
        ("crame", "Did you mean 'crane'"),
        ("crane bird", "single word"),
        ("", "single word"),
    ],
)
def test_a_word_without_senses_gives_an_empty_list_and_the_reason(crane_index, word, reason):
    senses = crane_index.senses(word)
    assert senses == []
    assert reason in senses.note
    assert senses.concordance() == senses.map() == senses.by("year") == []


def test_the_reason_tells_a_small_collection_from_senses_off_and_a_rare_word(build):
    assert "too small" in build(TINY).senses("bank").note
    assert "without senses" in build(TINY, senses=False).senses("bank").note
    index = build([*ambiguous_documents(), {"id": "rare", "text": "okapi"}])
    assert "in 1 document, and was too rare" in index.senses("okapi").note


def test_counts_agree_with_what_a_pin_matches_and_with_tagging(changed_index):
    senses, uses = changed_index.senses("crane"), tagged_uses(changed_index)
    assert sum(sense.share for sense in senses) == pytest.approx(1)
    for sense in senses:
        pinned = set(changed_index.search(f"crane#{sense.number}", k=1000).ids)
        assert "both-0" in pinned
        assert pinned == {name for name, *_, number in uses if number == sense.number}
        assert (sense.count, sense.uses) == (len(pinned), sum(use[3] == sense.number for use in uses))
        assert sum(cluster.uses for cluster in sense.clusters) == sense.uses


def test_pages_of_the_concordance_hold_each_use_once(changed_index):
    senses = changed_index.senses("crane")
    lines = [line for offset in range(0, senses[1].uses + 7, 7) for line in senses.concordance(2, offset, 7)]
    assert lines == list(senses.lines(2))
    found = [(line.id, line.in_title, line.start, line.sense) for line in lines]
    assert sorted(found) == sorted(use for use in tagged_uses(changed_index) if use[3] == 2)
    for line in lines:
        assert str(line).strip("… ") in changed_index.get(line.id)["title" if line.in_title else "text"]


def test_a_sense_that_the_word_lacks_is_refused(crane_index):
    with pytest.raises(UsageError, match="Its senses are 1, 2"):
        crane_index.senses("crane").concordance(3)


def test_examples_are_different_documents_of_that_sense(crane_index):
    for sense in crane_index.senses("bank"):
        ids = {line.id for line in sense.lines}
        assert len(ids) == len(sense.examples) == 3
        assert ids <= set(crane_index.search(f"bank#{sense.number}", k=1000).ids)
        assert all("bank" in example for example in sense.examples)


def test_what_is_shown_does_not_depend_on_the_order_of_the_documents(crane_index, build):
    reversed_index = build(ambiguous_documents()[::-1])
    assert reversed_index.senses("crane").to_json() == crane_index.senses("crane").to_json()


def test_a_sense_whose_documents_are_deleted_is_not_listed(build):
    index = build(ambiguous_documents())
    index.delete(index.search("crane#1", k=1000).ids)
    assert [(sense.number, sense.share) for sense in index.senses("crane")] == [(2, 1)]


def test_shares_by_field_count_each_senses_documents_in_the_order_of_the_values(build):
    index = build([d | {"day": f"{d['year'] - 1985} May 2020"} for d in ambiguous_documents()])
    rows = index.senses("crane").by("Day")
    assert [row.value for row in rows] == [f"{day} May 2020" for day in range(5, 15)]
    for number in (1, 2):
        expected = Counter(hit.fields["day"] for hit in index.search(f"crane#{number}", k=1000))
        assert {row.value: row.counts[number] for row in rows} == expected
    assert all(sum(row.shares.values()) == pytest.approx(1) for row in rows)


def test_counts_among_a_querys_matches_are_what_choosing_the_sense_finds(changed_index):
    only = {"year": [1991, 1992]}
    counts = changed_index.senses("crane").counts(changed_index.search("crane -nest", filter=only))
    assert counts == {n: changed_index.search(f"+crane#{n} -nest", filter=only).total for n in (1, 2)}


def test_the_map_puts_a_use_next_to_others_of_its_sense(crane_index):
    points = crane_index.senses("crane").map(100)
    places = np.array([(point.x, point.y) for point in points])
    assert places.shape == (100, 2)
    assert 0 <= places.min() < places.max() <= 1
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    assert [points[other].line.sense for other in nearest] == [point.line.sense for point in points]


@pytest.mark.parametrize("size", [0, 1, 2, 3])
def test_a_map_may_have_very_few_points(crane_index, size):
    points = crane_index.senses("crane").map(size)
    assert len(points) == size
    assert all(0 <= point.x <= 1 and 0 <= point.y <= 1 for point in points)


def test_documents_with_two_senses_lower_the_discourse_statistic(crane_index, changed_index):
    assert crane_index.senses("crane").discourse().share > 0.95
    assert changed_index.senses("crane").discourse().share < 0.8


def test_tags_slice_the_text_and_are_none_for_words_without_senses(crane_index):
    text = "Ééé the Crane hoists steel cable"
    tags = crane_index.tag(text)
    assert [text[tag.start : tag.end] for tag in tags] == [tag.word for tag in tags] == text.split()
    assert [(tag.sense, tag.cluster) for tag in tags[:2]] == [(None, None)] * 2
    assert [tag.word for tag in tags if tag.ambiguous] == ["Crane"]
    assert crane_index.search(f"crane#{tags[2].sense}").ids[0].startswith("machine")
    assert crane_index.tag("") == []


def test_a_title_is_context_for_the_text(crane_index):
    senses = {crane_index.tag("crane", title)[-1].sense for title in ("heron nest", "steel winch")}
    assert senses == {1, 2}


def test_an_index_without_senses_tags_nothing(build):
    assert [(tag.word, tag.sense) for tag in build(TINY).tag("river bank")] == [
        ("river", None),
        ("bank", None),
    ]


def test_a_value_counts_each_document_once_and_gives_uses_per_million_words(build):
    index = build([d | {"shelf": ["all", d["topic"], "all"]} for d in ambiguous_documents()])
    index.add([{"id": "both", "text": "nest egg crane " * 150 + "steel winch crane " * 150, "shelf": "all"}])
    index.delete("bird-1")
    senses = index.senses("crane")
    row = senses.by("shelf")[0]
    words = sum(len(f"{d['title']} {d['text']}".split()) for d in index.documents())
    assert (row.value, row.documents, row.words) == ("all", index.search("crane", mode="word").total, words)
    assert sum(row.counts.values()) == row.documents + 1
    assert row.per_million == pytest.approx({sense.number: sense.uses * 1e6 / words for sense in senses})


def test_collocates_are_the_words_drawn_to_a_sense(build):
    near = {"bird": "whooping old crane", "machine": "crane of the quay"}
    index = build(
        [d | {"text": d["text"].replace("crane", near.get(d["topic"], ""))} for d in ambiguous_documents()]
    )
    found = {sense.lines[0].fields["topic"]: sense.collocates for sense in index.senses("crane")}
    assert {near.word for near in found["bird"][:2]} == {"whooping", "old"}
    assert (found["machine"][0].word, found["machine"][0].uses) == ("quay", len(index.concordance("quay")))
