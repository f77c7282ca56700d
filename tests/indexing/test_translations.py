import pytest

from senseir.errors import UsageError
from senseir.indexing.translations import labels_from_translations

TABLE = {
    "sentence": {"judicial": ["peine", "condamnation"], "grammar": "phrase"},
    "mean": {"say": "veut dire"},
}


def labels(*pair):
    return [(label.word, label.sense) for label in labels_from_translations([pair], TABLE, "en", "fr")]


def test_a_translation_in_any_inflection_labels_the_sentence():
    assert labels("Long sentences", "De longues PEINES") == [("sentence", "judicial")]
    assert labels("This sentence means it", "Cette phrase veut dire cela") == [
        ("sentence", "grammar"),
        ("mean", "say"),
    ]


@pytest.mark.parametrize(
    "pair",
    [
        ("A sentence on the sentence", "Une phrase sur la peine"),
        ("The sentence", "La paraphrase"),
        ("The penalty", "La peine"),
        ("It means", "Il veut le dire"),
    ],
)
def test_a_pair_that_does_not_show_exactly_one_sense_gives_no_label(pair):
    assert labels(*pair) == []


def test_a_sense_without_a_translation_is_refused():
    with pytest.raises(UsageError, match="'bird' of 'crane'"):
        list(labels_from_translations([], {"crane": {"bird": [""]}}, "en", "fr"))
