import random
from collections import Counter

import pytest

from senseir import Index
from senseir.search.stages import collapsing


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """One thread has most of the documents, and the best of them."""
    chance, documents = random.Random(0), []
    for number in range(150):
        thread = "big" if number < 90 else chance.choice([5, "5.0", "a", "A", ["a", "b"], "b", "c", None])
        sections = [
            " ".join(["heron"] * (3 if number < 90 else 1) + ["mud"] * chance.randint(1, 30))
            for _ in range(3)
        ]
        text = "".join(f"## Part\n\n{section}\n\n" for section in sections)
        documents.append({"id": number, "text": text, "thread": thread, "year": 2200 - number // 7})
    built = Index.build(documents[:100], tmp_path_factory.mktemp("collapsing"), senses=False)
    built.add(documents[100:])
    return built


def plainly_collapsed(results, field, size):
    counts, kept = Counter(), []
    for hit, name in zip(results, results.run_ids, strict=True):
        value = hit.id if field == "id" else hit.fields.get(field)
        values = (
            value if isinstance(value, list) else [] if value is None else [5 if value == "5.0" else value]
        )
        if all(counts[one] < size for one in values):
            counts.update(values)
            kept.append(name)
    return kept


OPTIONS = [
    {},
    {"mode": "word"},
    {"mode": "expanded"},
    {"unit": "passage"},
    {"sort": "-year"},
    {"boost": "year"},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("field", "size"), [("thread", 1), ("thread", 3), ("id", 2)])
def test_the_hits_are_the_whole_ranking_without_the_surplus_of_each_group(index, options, field, size):
    expected = plainly_collapsed(index.search("heron", 1000, **options), field, size)
    for k in (1, 10, 1000):
        assert index.search("heron", k, collapse=field, per_group=size, **options).run_ids == expected[:k]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("field", ["thread", "id"])
def test_a_group_that_fills_the_first_round_hides_no_other_and_pages_fit(index, monkeypatch, options, field):
    expected = plainly_collapsed(index.search("heron", 1000, **options), field, 2)
    monkeypatch.setattr(collapsing, "ROUND", 25)
    monkeypatch.setattr("senseir.search.searcher._EARLY_HITS", 20)
    options = options | {"collapse": field, "per_group": 2}
    whole = index.search("heron", 1000, **options)
    assert plainly_collapsed(whole, field, 2) == whole.run_ids and len(set(whole.run_ids)) == len(whole)
    assert {hit.id for hit in index.search("heron", 1000) if not hit.fields.get("thread")} <= set(whole.ids)
    if options.keys() & {"sort"} or options.get("mode") == "word":
        assert whole.run_ids == expected
    pages = [index.search("heron", 7, offset=first, **options).run_ids for first in range(0, 35, 7)]
    assert [name for page in pages for name in page] == whole.run_ids[:35]
    assert "sort" in options or whole.scores == sorted(whole.scores, reverse=True)
    for hit in whole[:40]:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-3)


def test_a_batch_and_a_query_without_words_are_collapsed_too(index):
    queries = ["heron", "mud", "zzz"]
    batch = index.search_many(queries, 5, collapse="thread")
    assert batch == [index.search(query, 5, collapse="thread") for query in queries]
    assert index.search("", 2, sort="-year", collapse="year").ids == ["0", "7"]
