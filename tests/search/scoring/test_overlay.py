import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseir import Index, UsageError
from tests.oracles import bm25_scores

words = st.lists(st.sampled_from(["heron", "mud", "reed", "the"]), max_size=4).map(" ".join)


def scores(index, query, **options):
    results = index.search(query, 100, **{"mode": "word"} | options)
    return dict(zip(results.ids, results.scores, strict=True))


@given(
    st.lists(st.tuples(words, words, words), min_size=3, max_size=8),
    st.fixed_dictionaries({name: st.integers(0, 3) for name in ("title", "text", "tags")}),
)
@settings(max_examples=25)
def test_a_field_with_a_weight_scores_as_if_it_were_written_so_many_times(tmp_path_factory, parts, weights):
    documents = [{"id": str(n), **dict(zip(weights, texts, strict=True))} for n, texts in enumerate(parts)]
    documents[0]["text"] += " egg"  # so that the index has some word of its own
    index = Index.build(documents[:2], tmp_path_factory.mktemp("fields"), senses=False)
    index.add(documents[2:])
    index.delete(documents.pop()["id"])
    repeated = [
        {"id": d["id"], "text": " ".join(f"{d[name]} " * times for name, times in weights.items())}
        for d in documents
    ]
    expected = bm25_scores(index.snapshot.analyzer, repeated, "heron mud")
    assert scores(index, "heron mud", field_weights=weights) == pytest.approx(expected, rel=1e-5)


def test_a_title_weight_is_the_title_written_three_times(crane_index):
    documents = [d | {"title": f"{d['title']} " * 3} for d in crane_index.documents()]
    expected = bm25_scores(crane_index.snapshot.analyzer, documents, "wing nest")
    found = scores(crane_index, "wing nest", title_weight=3)
    assert found and found == pytest.approx({name: expected[name] for name in found}, rel=1e-5)


def test_senses_count_under_weights_as_they_do_without(crane_index):
    plain = scores(crane_index, "crane nest", mode="combined")
    assert scores(crane_index, "crane nest", mode="combined", field_weights={"absent": 2}) == plain


def test_a_counted_word_scores_as_a_term_with_its_counts_would(build):
    index = build({"a": "running " * 300 + "mud", "b": "running mud", "c": "mud"}, senses=False)
    assert scores(index, "=running") == scores(index, "runn*") == pytest.approx(scores(index, "running"))


@pytest.mark.parametrize("weights", ["tags", {"tags": -1}, {"tags": "x"}, {1: 2}, {"tags": float("nan")}])
def test_wrong_weights_are_refused(crane_index, weights):
    with pytest.raises(UsageError, match="field_weights"):
        crane_index.search("crane", field_weights=weights)
