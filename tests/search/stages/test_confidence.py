import pytest

from senseir import UsageError

FOREIGN = "who won the football cup in a tower last summer"


@pytest.mark.parametrize("unit", ["document", "passage"])
@pytest.mark.parametrize("mode", ["word", "sense", "combined", "context", "expanded"])
def test_a_hit_has_one_confidence_on_any_page_and_in_any_batch(crane_index, mode, unit):
    options = {"mode": mode, "unit": unit, "correct": False}
    long = [hit.confidence for hit in crane_index.search("crane nest", 150, **options)]
    assert all(0 <= value <= 1 for value in long) and long[0] > long[-1]
    page = crane_index.search("crane nest", 5, offset=95, **options)
    assert [hit.confidence for hit in page] == pytest.approx(long[95:100], abs=1e-5)
    _, batched = crane_index.search_many(["bank", "crane nest"], 5, **options)
    assert [hit.confidence for hit in batched] == pytest.approx(long[:5], abs=1e-5)


@pytest.mark.parametrize("mode", ["word", "combined", "context"])
def test_a_passage_has_one_confidence_at_any_k_where_few_documents_match(build, mode):
    sections = [f"# Part {n}\n\nA kestrel {' '.join(f'word{n * m}' for m in range(60))}." for n in range(12)]
    index = build({str(n): "\n\n".join(sections[n::4]) for n in range(4)}, senses=False)
    long = [hit.confidence for hit in index.search("kestrel word6", 12, mode=mode, unit="passage")]
    assert len(long) == 12
    for k in (1, 3):
        short = index.search("kestrel word6", k, mode=mode, unit="passage")
        assert [hit.confidence for hit in short] == pytest.approx(long[:k], abs=1e-5)


def test_a_query_on_another_subject_gets_a_low_confidence(crane_index):
    own, foreign = (crane_index.search(query, correct=False)[0] for query in ("crane nest", FOREIGN))
    assert own.confidence > 0.3 > 0.1 > foreign.confidence


@pytest.mark.parametrize("mode", ["word", "context"])
def test_the_threshold_keeps_the_confident_hits_and_counts_only_those(crane_index, mode):
    hits = crane_index.search("crane nest", 100, mode=mode)
    least = sorted(hit.confidence for hit in hits)[-15] - 1e-6
    kept = [hit.id for hit in hits if hit.confidence >= least]
    results = crane_index.search("crane nest", 10, min_confidence=least, mode=mode)
    assert (results.ids, results.total, sum(results.counts("topic").values())) == (
        kept[:10],
        len(kept),
        len(kept),
    )
    assert all(hit.confidence >= least for hit in results)
    assert crane_index.search("crane nest", 50, offset=10, min_confidence=least, mode=mode).ids == kept[10:]
    assert sorted(
        crane_index.search("crane nest", 99, min_confidence=least, mode=mode, sort="id").ids
    ) == sorted(kept)
    assert crane_index.search_many([FOREIGN, "crane nest"], 10, min_confidence=least, mode=mode) == [
        [],
        results,
    ]


def test_a_note_says_when_no_hit_is_confident(crane_index):
    results = crane_index.search(FOREIGN, min_confidence=0.3)
    assert results == [] and any("No hit has a confidence of 0.3" in note for note in results.notes)


def test_hits_that_no_word_found_have_a_confidence_too(crane_index):
    for results in (
        crane_index.search("", sort="id"),
        crane_index.search("", relevant=["bird-1"]),
        crane_index.search("crane", sort="-id"),
        crane_index.search("cran* -steel", collapse="topic"),
    ):
        assert results and all(0 <= hit["confidence"] <= 1 for hit in results.to_json()["hits"])


@pytest.mark.parametrize("value", [-0.1, 2, "0.3", True])
def test_a_threshold_is_a_number_from_0_to_1(crane_index, value):
    with pytest.raises(UsageError, match="min_confidence"):
        crane_index.search("crane", min_confidence=value)


def test_a_hit_that_a_wildcard_finds_is_about_as_confident_as_by_its_word(crane_index):
    spelled, cut = (crane_index.search(query)[0].confidence for query in ("feather", "fea*"))
    assert cut > spelled / 2 > 0.1
