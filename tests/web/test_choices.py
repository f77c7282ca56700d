import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from senseir.search.query.syntax import parse
from senseir.web.choices import _written, sense_choices


@pytest.mark.parametrize(
    ("query", "pinned", "unpinned"),
    [
        ("crane", "crane#1", "crane"),
        ("Cranes,", "cranes#1", "cranes"),
        ("crane#2", "crane#1", "crane"),
        ("crane nest", "+crane#1 nest", "crane nest"),
        ('"the crane"', '"the crane" +crane#1', '"the crane"'),
        ("title:crane -mud fea*", "+title:crane#1 -mud fea*", "title:crane -mud fea*"),
    ],
)
def test_a_choice_pins_the_word_and_can_be_undone(crane_index, query, pinned, unpinned):
    offered = sense_choices(crane_index, query, "crane", {})
    assert offered["senses"][0]["query"] == pinned
    chosen = sense_choices(crane_index, pinned, None, {})
    assert [sense["number"] for sense in chosen["senses"] if sense["pinned"]] == [1]
    assert chosen["unpinned"] == unpinned


@pytest.mark.parametrize("query", ["crane", "crane#1", "crane nest steel", "crane -nest", '"the crane"'])
@pytest.mark.parametrize("conditions", [{}, {"year": 1993}])
def test_a_choice_finds_as_many_documents_as_it_promises_all_in_its_sense(crane_index, query, conditions):
    senses = sense_choices(crane_index, query, "crane", conditions)["senses"]
    assert len(senses) > 1
    for sense in senses:
        ids = crane_index.search(sense["query"], 1000, filter=conditions).ids
        assert len(ids) == sense["count"]
        used = {
            tag.sense for id in ids for tag in crane_index.tag_document(id) if tag.word.lower() == "crane"
        }
        assert used <= {sense["number"]}


def test_the_word_asked_for_comes_before_the_pinned_one(crane_index):
    assert sense_choices(crane_index, "crane bank#1", None, {})["word"] == "bank"
    offered = sense_choices(crane_index, "crane bank#1", "crane", {})
    assert (offered["words"], offered["word"]) == (["crane", "bank"], "crane")


@pytest.mark.parametrize("query", ["", "the", "zzz", "-crane", "crane*"])
def test_nothing_is_offered_without_an_ambiguous_word_to_search_for(crane_index, query):
    assert sense_choices(crane_index, query, None, {})["senses"] == []


@example('"x"-ray')
@given(st.lists(st.sampled_from(["a", "b c", " ", "+", "-", "*", "#2", "title:", '"', "5"])).map("".join))
def test_rewriting_a_query_keeps_its_other_clauses(query):
    def meaning(text):
        return [replace(clause, text=re.findall(r"\w+", clause.text)) for clause in parse(text)]

    assert meaning(_written(parse(query))) == meaning(query)
