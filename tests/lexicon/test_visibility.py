"""Senses are worded from the visible documents, whether a filter or a deletion hides the rest."""

import json
import re

import pytest

from senseir import Index, UsageError
from tests.corpora import ambiguous_documents
from tests.topic_corpus import SUBJECTS, documents_with_topics

HIDDEN_SUBJECTS = ("port", "city", "tundra")
HIDDEN_WORDS = {
    *(
        word
        for (_, subject), words in SUBJECTS.items()
        if subject in HIDDEN_SUBJECTS
        for word in words.split()
    ),
    *HIDDEN_SUBJECTS,
    *("hoist", "girder", "winch", "keepers", "feathers"),
}


def planted():
    """The hidden documents also have the commonest spellings of some visible words."""
    documents = documents_with_topics()
    for own in documents:
        own["tenant"] = "other" if own["subject"] in HIDDEN_SUBJECTS else "acme"
        if own["tenant"] == "other":
            own["text"] += " keepers feathers"
    return documents


class View:
    def __init__(self, index, conditions):
        self.index, self.conditions = index, conditions
        self.senses = lambda word: index.senses(word, filter=conditions)
        self.search = lambda query: index.search(query, filter=conditions)


@pytest.fixture(scope="module", params=["filter", "deletion"])
def view(request, tmp_path_factory):
    index = Index.build(planted(), tmp_path_factory.mktemp("visible"))
    assert len(index.senses("crane").to_json(clusters=True)["senses"]) == 2  # this fills every cache
    if request.param == "filter":
        index.rename_sense("crane", index.search("crane hoist").senses[0].sense, "girder")
        return View(index, {"tenant": "acme"})
    index.delete([own["id"] for own in planted() if own["tenant"] == "other"])
    return View(index, None)


def words_in(answer):
    return set(re.findall(r"[a-z]+", json.dumps(answer, default=repr).lower()))


@pytest.mark.parametrize("word", ["crane", "winter", "nest", "cage"])
def test_senses_show_no_word_of_a_hidden_document(view, word):
    senses = view.senses(word)
    shown = [senses.to_json(5, True), senses.map(), senses.by("subject", topics=True), list(senses.lines())]
    assert "keeper" in words_in(shown) and not words_in(shown) & HIDDEN_WORDS


def test_counts_are_of_visible_documents(view):
    [sense] = view.senses("crane")
    assert (sense.count, sense.share, sense.label, len(sense.topics)) == (120, 1, "", 1)
    visible = [own for own in planted() if own["tenant"] == "acme" and own["year"] == 1990]
    assert view.senses("crane").by("year")[0].words == sum(len(own["text"].split()) for own in visible)
    assert view.senses("crane").counts(view.search("crane")) == {sense.number: 120}


@pytest.mark.parametrize(
    "query", ["crane nest", "crane steel", "crane#1", "crane#2.1", "crane#1,2", "crane#9"]
)
def test_a_search_names_no_hidden_sense(view, query):
    answer = view.search(query).to_json(explain=True)
    assert answer["senses"] == [] and not words_in(answer) & HIDDEN_WORDS


def test_a_hidden_sense_is_like_one_that_never_was(view):
    [sense] = view.senses("crane")
    hidden = 3 - sense.number
    for pin, unknown in [(hidden, 7), (f"{hidden}.1", "7.1"), ("girder", "qqq")]:
        answers = [json.dumps(view.search(f"crane#{own} nest").to_json()) for own in (pin, unknown)]
        assert answers[0].replace(f"#{pin}", f"#{unknown}") == answers[1]
        with pytest.raises(UsageError, match=f"Its one sense is {sense.number}\\.$"):
            view.senses("crane").pinned(pin)


@pytest.mark.parametrize("pin", ["1", "1.1", "nest"])
def test_a_hidden_word_is_like_one_that_never_was(view, pin):
    inventory = view.index.reader.inventory
    assert len(inventory.sense_numbers(inventory.word_id("harbour")))
    for ask in (
        lambda word: view.senses(word).to_json(),
        lambda word: view.search(f"{word}#{pin}").to_json(),
    ):
        assert json.dumps(ask("harbour")).replace("harbour", "zqxjkv") == json.dumps(ask("zqxjkv"))


def test_the_ambiguous_words_are_ambiguous_in_the_visible_documents(view):
    assert "crane" not in [own.word for own in view.index.ambiguous_words(filter=view.conditions)]


def test_listed_words_are_spelled_as_visible_documents_spell_them(tmp_path):
    documents = [own | {"tenant": "other"} for own in ambiguous_documents(60)]
    for number, own in enumerate(documents):
        if number % 7 < 3:
            own["tenant"] = "acme"
        else:
            own["text"], own["title"] = (own[key].replace("crane", "cranes") for key in ("text", "title"))
    index = Index.build(documents, tmp_path)
    for filter, spelling in ((None, "cranes"), ({"tenant": "acme"}, "crane")):
        for listed in (index.ambiguous_words(filter=filter), index.shifting_words("topic", filter=filter)):
            assert [own.word for own in listed if own.word.startswith("crane")] == [spelling]
