"""What is worded from the vocabulary equals what an index of only the visible documents gives."""

from random import Random

import pytest

from senseir import Index

STEMS = [
    "zentrix",
    "zentrax",
    "zentry",
    "note",
    "book",
    "notebook",
    "crane",
    "crate",
    "craft",
    "ice",
    "cream",
]
WORDS = [
    *STEMS,
    *(stem + "s" for stem in STEMS),
    "Crane",
    "CRATE",
    "crâne",
    "pg_dump",
    "pg_dumb",
    "the",
    "zen9",
]
QUERIES = [
    *WORDS, "zentrex", "zentrixe", "cranr note", "crale ice", "note book", "icecream", "cranecraft",
    "pg_dumq", "zen", "cra",
    "note cra", "ice c", "zentr*", "=cranes", "title:zentrix", "title:zen", "+zentrix", "baxter",
    "boook craet", "zentrixx zentrax",
]  # fmt: skip


def _documents(seed):
    chance = Random(seed)
    vocabularies = {tenant: chance.sample(WORDS, 12) for tenant in "ab"}
    for number in range(40):
        tenant = "a" if chance.random() < (0.2, 0.8)[seed % 2] else "b"
        words = chance.choices(vocabularies[tenant], [1 / rank**1.5 for rank in range(1, 13)], k=8)
        title, text, author = " ".join(words[:2]), " ".join(words[2:]), chance.choice(["Baxter", *WORDS])
        yield {"id": f"d{number}", "title": title, "text": text, "author": author, "tenant": tenant}


def _wording(index, **options):
    for query in QUERIES:
        for settings in ({}, {"as_you_type": True}, {"correct": False}):
            results = index.search(query, 40, **options, **settings)
            notes = [note.removeprefix("Within the filter, ").lower() for note in results.notes]
            yield query, settings, results.corrected, results.suggestion, notes, sorted(results.ids)
        yield query, index.complete(query, 3, **options), index.complete(query + " ", **options)


@pytest.mark.parametrize(("seed", "counts_few_words"), [*enumerate([True] * 4), (0, False), (1, False)])
def test_hidden_and_deleted_documents_leave_no_trace(tmp_path, monkeypatch, seed, counts_few_words):
    if counts_few_words:  # as completion does in a large index
        monkeypatch.setattr("senseir.lexicon.dictionary._DOCUMENTS_PER_COUNT", 0)
    documents = list(_documents(seed))
    settings = {"senses": False, "language": "de" if seed == 3 else "en"}
    alone = Index.build([one for one in documents if one["tenant"] == "a"], tmp_path / "a", **settings)
    shared = Index.build(documents[:25], tmp_path / "both", **settings)
    shared.add(documents[25:])
    expected = list(_wording(alone))
    assert any(row[2] for row in expected[::4])
    assert list(_wording(shared, filter={"tenant": "a"})) == expected
    shared.delete([one["id"] for one in documents if one["tenant"] == "b"][:4])
    assert list(_wording(shared, filter={"tenant": "a"})) == expected
    shared.delete([one["id"] for one in documents if one["tenant"] == "b"][4:])
    assert list(_wording(shared)) == expected


def test_added_words_are_counted_and_spelled_in_the_visible_documents(tmp_path):
    texts = {"a": ["crane nesting zentrix", "crane nesting", "other"], "b": ["nests zentrix"] * 200}
    documents = [
        {"id": f"{tenant}{number}", "text": text, "tenant": tenant}
        for tenant, listed in texts.items()
        for number, text in enumerate(listed)
    ]
    index = Index.build(documents, tmp_path)
    results = index.search("crane", mode="expanded", filter={"tenant": "a"})
    assert results.added_words == ["nesting"]
    assert [part.word for part in results[0].explanation if part.kind == "added"] == ["nesting"]
