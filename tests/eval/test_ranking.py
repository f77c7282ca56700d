import numpy as np
import orjson
import pytest

from eval.datasets import THE_SEVEN, Collection, load
from eval.ranking import comparison
from eval.ranking.bench import COLLECTIONS, MEASURES, Bench, System, cached_index
from eval.ranking.rm3 import rm3
from eval.ranking.tuning import ALL, choose, read_choices, system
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


@pytest.mark.parametrize("mode", ["word", "combined", "expanded"])
def test_the_bench_ranks_as_the_index_does_and_scores_as_ir_measures_does(collection, mode):
    bench = Bench(collection, cached_index(collection.name, collection.documents, 0))
    ranking = bench.rank(System(SearchOptions(mode=mode)))
    answers = bench.index.search_many(bench.queries, mode=mode)
    assert [hits.tolist() for hits in ranking] == [results.addresses.tolist() for results in answers]
    run = {topic: results.ids for topic, results in zip(bench.topics, answers, strict=True)}
    expected = evaluate(run, collection.qrels, MEASURES).measures
    assert bench.score(ranking).mean(axis=0) == pytest.approx([expected[name] for name in MEASURES])


def test_the_shipped_constants_are_those_that_tuning_chose():
    choices = read_choices()
    assert choices.keys() == {ALL, *COLLECTIONS}
    assert system("expanded", choices[ALL]) == System(SearchOptions(mode="expanded"))


def test_tuning_prefers_a_small_gain_everywhere_to_a_large_one_with_a_loss():
    assert choose(np.array([[1.0], [2.0]]), np.array([[0.3, -0.05], [0.02, 0.02]])) == [2.0]


def test_a_steady_loss_is_marked_and_reported():
    word = np.random.default_rng(0).uniform(0.3, 0.6, (1, 30, 2))
    measured = {comparison.BM25: word, comparison.WORD: word} | dict.fromkeys(
        comparison.OUR_MODES, word * 1.1
    )
    results = dict.fromkeys(THE_SEVEN, measured)
    assert comparison.losses(results) == []
    assert "▼" not in comparison.main_table(results)
    assert comparison.gains(results, comparison.COMBINED, comparison.WORD) == pytest.approx(0.1)
    results["npl"] = measured | {comparison.COMBINED: word * 0.9}
    assert comparison.losses(results) == ["`combined` on npl, AP", "`combined` on npl, nDCG@10"]
    assert comparison.main_table(results).count("▼") == 2


@pytest.mark.data
@pytest.mark.usefixtures("data_dir")
def test_the_modes_and_rm3_keep_their_gains_on_medline(tmp_path, monkeypatch):
    monkeypatch.setenv("SENSEIR_CACHE", str(tmp_path))
    medline = load("medline")
    bench = Bench(medline, cached_index("medline", medline.documents, 0))
    rankings = [bench.rank(System(SearchOptions(mode=mode))) for mode in ("word", "combined", "expanded")]
    word, combined, expanded, feedback = (
        bench.score(ranking)[:, 0].mean() for ranking in (*rankings, bench.ranking_of(rm3(bench.collection)))
    )
    assert combined > 1.1 * word
    assert expanded > 1.25 * word
    assert feedback > 1.05 * word
