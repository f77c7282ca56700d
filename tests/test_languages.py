"""Senses in other scripts: the made-up collection, with each word respelled."""

import pytest

from tests.corpora import AMBIGUOUS, TOPICS, ambiguous_documents

WORDS = [*" ".join(TOPICS.values()).split(), *dict.fromkeys(AMBIGUOUS.values()), "the"]


def spelled_from(first_letter):
    return lambda word: "".join(chr(ord(first_letter) + (ord(letter) - ord("a")) % 16) for letter in word)


@pytest.mark.parametrize(
    ("language", "spell", "space"),
    [
        ("ru", spelled_from("а"), " "),
        ("ar", spelled_from("ت"), " "),
        ("zh", lambda word: chr(0x6C40 + WORDS.index(word)), ""),
    ],
    ids=["ru", "ar", "zh"],
)
def test_senses_are_learned_and_lift_the_meaning_of_the_query(build, language, spell, space):
    def respelled(text):
        return space.join(map(spell, text.lower().rstrip(".").split()))

    documents = {document["id"]: respelled(document["text"]) for document in ambiguous_documents(60)}
    index = build(documents, language=language)

    def birds_first(mode):
        results = index.search(f"+{spell('crane')} {spell('heron')}", 40, mode=mode)
        return sum(name.startswith("bird") for name in results.ids)

    assert len(index.senses(spell("crane"))) >= 2
    assert birds_first("combined") > birds_first("word")
