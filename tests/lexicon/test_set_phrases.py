import pytest

from tests.corpora import ambiguous_documents


def phrases_by_topic(build, **written):
    """Write "crane" in another way in each topic's texts."""
    documents = [
        d | {"text": d["text"].replace("crane", written.get(d["topic"], "crane"))}
        for d in ambiguous_documents()
    ]
    return {sense.lines[0].fields["topic"]: sense.phrases for sense in build(documents).senses("crane")}


def test_each_sense_leads_with_its_own_phrase_as_it_is_written(build):
    found = phrases_by_topic(build, bird="Whooping Crane", machine="crane on the quay")
    assert (found["bird"][0], found["machine"][0]) == ("Whooping Crane", "crane on the quay")


def test_a_longer_name_is_shown_whole_and_once(build):
    found = phrases_by_topic(build, bird="; Great Crane Count;", machine="; Red Iron Crane;")
    assert found == {"bird": ["Great Crane Count"], "machine": ["Red Iron Crane"]}


@pytest.mark.parametrize(
    "written",
    ["grey. Crane, tall", "grey (crane) tall", "grey\n\ncrane - tall", "abbot 's crane.", "5,000 crane."],
)
def test_a_phrase_does_not_cross_punctuation(build, written):
    assert phrases_by_topic(build, bird=written)["bird"] == []
