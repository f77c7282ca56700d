import numpy as np
import orjson
import pytest

from eval.datasets import THE_SEVEN, Collection
from eval.ranking import comparison, constants
from eval.ranking.bench import MEASURES, Bench, index_of, reported_bench
from eval.ranking.rm3 import rm3
from eval.ranking.tuning import choose
from senseir.evaluation import evaluate
from senseir.search.options import SearchOptions
from tests.corpora import ambiguous_documents


@pytest.fixture
def collection(tmp_path, monkeypatch):
    monkeypatch.setenv("SENSEIR_CACHE", str(tmp_path / "cache"))
    documents = [{"_id": row["id"], **row} for row in ambiguous_documents(40)]
    topics = [{"_id": "bird", "text": "crane nest"}, {"_id": "money", "text": "bank river loan"}]
    for name, rows in ("corpus", documents), ("queries", topics):
        (tmp_path / f"{name}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    judged = (f"{row['_id']} 0 {row['_id']}-{n} {n % 3}\n" for row in topics for n in range(40))
    (tmp_path / "qrels.txt").write_text("".join(judged))
    return Collection("cranes", tmp_path)


@pytest.mark.parametrize("mode", ["word", "combined", "context", "expanded"])
def test_the_bench_ranks_as_the_index_does_and_scores_as_ir_measures_does(collection, mode):
    bench = Bench(collection, index_of(collection, 0, None))
    ranking = bench.rank(SearchOptions(mode=mode))
    answers = bench.index.search_many(bench.queries, mode=mode)
    assert [hits.tolist() for hits in ranking] == [results.addresses.tolist() for results in answers]
    run = {topic: results.ids for topic, results in zip(bench.topics, answers, strict=True)}
    expected = evaluate(run, collection.qrels, MEASURES).measures
    assert bench.score(ranking).mean(axis=0) == pytest.approx([expected[name] for name in MEASURES])


def test_tuning_prefers_a_small_gain_everywhere_to_a_large_one_with_a_loss():
    assert choose(np.array([[1.0], [2.0]]), np.array([[0.3, -0.1], [0.02, 0.02]]), np.ones(2)) == [2.0]


def test_a_steady_loss_is_marked_and_reported():
    word = np.random.default_rng(0).uniform(0.3, 0.6, (1, 30, 3))
    ours = (comparison.COMBINED, comparison.CONTEXT, comparison.EXPANDED)
    measured = {comparison.WORD: word} | dict.fromkeys(ours, word * 1.1)
    results = dict.fromkeys(THE_SEVEN, measured)
    assert comparison.losses(results) == []
    assert "▼" not in comparison.main_table(results, 0)
    assert comparison.gains(results, "npl", comparison.CONTEXT, 0) == pytest.approx(0.1)
    results["npl"] = measured | {comparison.CONTEXT: word * 0.9}
    assert comparison.losses(results) == ["`context` on npl, AP", "`context` on npl, nDCG@10"]
    assert comparison.main_table(results, 0).count("▼") == 1


def test_the_shipped_constants_are_those_that_were_fitted_on_all_topics():
    fitted, shipped = constants.held_out()[constants.ALL], constants.shipped()
    assert fitted[:2] == shipped[:2] and fitted.weights.to_json() == shipped.weights.to_json()


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SENSEIR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.mark.data
@pytest.mark.usefixtures("data_dir", "cache")
@pytest.mark.parametrize(
    ("name", "measure", "floors"),
    [
        (
            "cranfield",
            "AP",
            {"word": 0.31, "sense": 0.345, "combined": 0.355, "context": 0.38, "expanded": 0.385},
        ),
        ("medline", "AP", {"word": 0.52, "combined": 0.59, "context": 0.65, "expanded": 0.68}),
        ("homonyms", "AP", {"word": 0.46, "sense": 0.74, "combined": 0.82, "context": 0.83}),
        ("xquad-wiki", "nDCG@10", {"word": 0.86, "context": 0.905, "expanded": 0.9}),
        ("rules", "nDCG@10", {"word": 0.69, "context": 0.73}),
        ("python-docs", "P@1", {"word": 0.8, "context": 0.97}),
    ],
)
def test_every_mode_keeps_its_quality(name, measure, floors):
    bench = reported_bench(name, 0)
    for mode, floor in floors.items():
        ranking = bench.rank(SearchOptions(mode=mode), 1000 if measure == "AP" else 10)
        assert bench.score(ranking)[:, MEASURES.index(measure)].mean() > floor, mode


@pytest.mark.data
@pytest.mark.usefixtures("data_dir", "cache")
def test_rm3_keeps_its_gain_on_medline():
    bench = reported_bench("medline", 0)
    assert bench.score(bench.ranking_of(rm3(bench.collection)))[:, 0].mean() > 0.6
