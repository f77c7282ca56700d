import pytest

from senseir import Index, UsageError
from tests.corpora import ambiguous_documents


@pytest.fixture
def index(build):
    return build(ambiguous_documents())


def matches(index, query):
    return set(index.search(query, k=1000).ids)


def test_a_name_is_stored_shown_and_pins_its_sense(index):
    files = index.snapshot.manifest.segments, index.snapshot.manifest.model
    index.rename_sense("Cranes", 2, "Wading bird")
    reopened = Index.open(index.path)
    assert [sense.name for sense in reopened.senses("crane")] == [None, "Wading bird"]
    assert matches(reopened, "crane#wading-bird") == matches(reopened, "crane#2")
    assert reopened.search("crane#2").senses[0].name == "Wading bird"
    assert (reopened.snapshot.manifest.segments, reopened.snapshot.manifest.model) == files


def test_an_empty_name_takes_the_name_away(index):
    index.rename_sense("crane", 2, "wader")
    index.rename_sense("crane", "wader", "")
    assert index.senses("crane")[1].name is None


def test_both_numbers_and_the_old_name_pin_a_merged_sense(index):
    everything = matches(index, "crane")
    index.rename_sense("crane", 1, "first")
    index.merge_senses("crane", 2, "first")
    [sense] = Index.open(index.path).senses("crane")
    assert (sense.number, sense.name, sense.count) == (2, "first", len(everything))
    assert (
        matches(index, "crane#1") == matches(index, "crane#2") == matches(index, "crane#first") == everything
    )
    assert {
        tag.sense for tag in index.tag("crane nest") + index.tag("crane winch") if tag.word == "crane"
    } == {2}


def test_edits_from_two_handles_both_stay(index):
    Index.open(index.path).rename_sense("bank", 1, "one")
    index.rename_sense("crane", 1, "other")
    assert (index.senses("bank")[0].name, index.senses("crane")[0].name) == ("one", "other")


@pytest.mark.parametrize(
    ("word", "sense", "name", "message"),
    [
        ("crane", 3, "x", "no sense 3. Choose from: 1, 2"),
        ("the", 1, "x", "has no senses"),
        ("crane", 1, "2", "needs a letter"),
        ("crane", 1, "?!", "needs a letter"),
        ("crane", 1, "a\x1b[2J", "printable"),
        ("crane", 1, "WADER", "crane#2 is already named"),
    ],
)
def test_a_name_that_could_not_pin_one_sense_is_refused(index, word, sense, name, message):
    index.rename_sense("crane", 2, "wader")
    with pytest.raises(UsageError, match=message):
        index.rename_sense(word, sense, name)
    assert [sense.name for sense in Index.open(index.path).senses("crane")] == [None, "wader"]


def test_a_sense_cannot_be_merged_with_itself(index):
    with pytest.raises(UsageError, match="the same sense"):
        index.merge_senses("crane", 1, 1)


def test_an_unknown_name_matches_nothing(crane_index):
    results = crane_index.search("crane#nest")
    assert results == [] and "matches nothing" in results.notes[0]


@pytest.mark.parametrize("query", ["https://example.org/crane#nest", "C#m crane", "crane#12345", "crane #2"])
def test_a_hash_that_is_no_pin_leaves_plain_words(crane_index, query):
    assert crane_index.search(query).ids == crane_index.search(query, plain=True).ids != []


def test_the_number_of_an_undone_edit_is_not_used_again(index):
    index.rename_sense("crane", 1, "first")
    index.undo_sense_edit("crane")
    index.retrain()
    index.rename_sense("crane", 1, "second")
    assert index.senses("crane").edits == [(2, "Named #1 'second'.")]


@pytest.mark.parametrize("freeing", [lambda e: e.rename(1, "other"), lambda e: e.merge(2, 1)])
def test_an_undo_that_would_leave_two_senses_with_one_name_is_refused(index, freeing):
    with index.editing_senses("crane") as editor:
        editor.rename(1, "wader")
        freeing(editor)
        editor.rename(2, "Wader")
    with pytest.raises(UsageError, match=r"two senses named 'wader'. Undo edit 3 first"):
        index.undo_sense_edit("crane", 2)
