import random

import ir_measures
import numpy as np
import pytest

from senseir.errors import DataError, UsageError
from senseir.evaluation import evaluate, scoring
from senseir.evaluation.measures import parse_measures
from senseir.formats.qrels import Judgment
from senseir.formats.runs import write_run


def test_a_judged_topic_with_no_hits_scores_zero_and_is_counted():
    qrels = {"1": {"a": 1}, "2": {"b": 1}}
    for run in ({"1": ["a"]}, {"1": ["a"], "2": {}}):
        result = evaluate(run, qrels, "AP Judged@10 NumQ NumRel 11pt_avg")
        assert result.measures == {"AP": 0.5, "Judged@10": 0.5, "NumQ": 2, "NumRel": 2, "11pt_avg": 0.5}
        assert result.empty == ["2"] and "1 judged topic (2)" in result.notes[0]


def test_a_topic_without_judgments_is_left_out_and_noted():
    result = evaluate({"1": ["a"], "9": ["a"]}, {"1": {"a": 1}}, "AP")
    assert result.measures == {"AP": 1} and result.unjudged == ["9"] and "1 topic (9)" in result.notes[0]


@pytest.mark.parametrize(("own", "judged"), [("051", "51"), ("51", "051"), (51, "51.0"), ("q1", "Q1")])
def test_topics_match_however_their_number_is_written(own, judged):
    assert evaluate({own: ["a"]}, {judged: {"a": 1}}, "AP").per_topic == {"AP": {judged: 1}}


def test_topics_that_both_sides_tell_apart_stay_apart():
    result = evaluate({"01": ["a"]}, {"01": {"a": 1}, "1": {"a": 1}}, "AP")
    assert result.per_topic["AP"] == {"01": 1, "1": 0}


def test_no_shared_topic_is_an_error_that_shows_both_sides():
    with pytest.raises(DataError, match=r"none of its 1 topic \(7\) is among the 1 judged topic \(1\)"):
        evaluate({"7": ["a"]}, {"1": {"a": 1}})


def test_ids_that_never_match_the_judged_ones_are_noted():
    assert "'CACM-1'" in evaluate({"1": ["1"], "2": ["3"]}, {"1": {"CACM-1": 1}, "2": {"x": 1}}).notes[-1]


def test_every_provider_breaks_ties_as_trec_eval_does():
    run = {"1": {"a": np.float32(1), "b": np.float32(1)}}
    assert evaluate(run, {"1": {"a": 1}}, "RR RR@10 Judged@1").measures == {
        "RR": 0.5,
        "RR@10": 0.5,
        "Judged@1": 0,
    }


def test_paths_work_and_escaped_ids_find_their_judgments(tmp_path):
    write_run(tmp_path / "run", [("1", ["my notes.txt", "x%20y", "doc#3"], [1, 1, 1])])
    (tmp_path / "qrels").write_text("1\t0\tmy notes.txt\t1\n1 0 x%20y 1\n1 0 doc#3 1\n")
    assert evaluate(tmp_path / "run", tmp_path / "qrels", "AP").measures == {"AP": 1}


def test_a_hit_with_its_topics_id_is_dropped_on_request_and_the_notes_say_so():
    run, qrels = {"q": ["q", "a"], "r": ["r", "a"]}, {"q": {"a": 1}, "r": {"a": 1}}
    kept, dropped = evaluate(run, qrels, "AP"), evaluate(run, qrels, "AP", depth=1, ignore_identical_ids=True)
    assert kept.measures == {"AP": 0.5} and "--ignore-identical-ids" in kept.notes[0]
    assert dropped.measures == {"AP": 1} and "dropped: 2" in dropped.notes[0]


@pytest.mark.parametrize("run", [{"1": ["a", "a"]}, {"1": {"a": float("nan")}}])
def test_a_repeated_document_or_a_score_of_nan_is_refused(run):
    with pytest.raises(DataError, match="topic '1'"):
        evaluate(run, {"1": {"a": 1}})


def test_interpolated_precision_rounds_to_the_nearest_number_of_documents():
    run, qrels = {"1": ["a", "x", "x2", "b"]}, {"1": {"a": 1, "b": 1, "c": 1}}
    values = evaluate(run, qrels, "IPrec@0 IPrec@0.4 IPrec@0.5 IPrec@0.8 IPrec@1 11pt_avg").measures
    assert list(values.values()) == [1, 1, 0.5, 0.5, 0, pytest.approx(7 / 11)]


def test_values_in_batches_equal_those_of_ir_measures_one_measure_at_a_time(monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_HITS", 100)
    chance, documents = random.Random(0), [f"d{number}" for number in range(60)]
    run = {str(topic): {one: chance.random() for one in chance.sample(documents, 30)} for topic in range(20)}
    qrels = {topic: {one: chance.randint(-1, 3) for one in chance.sample(documents, 15)} for topic in run}
    names = "nDCG(gains={1:5,2:1})@5 P(judged_only=True)@5 nDCG@10 AP(rel=2) RR@3 Bpref NumRet NumRelRet"
    result = evaluate(run, qrels, names)
    for name, measure in parse_measures(names).items():
        expected = {one.query_id: one.value for one in ir_measures.iter_calc([measure], qrels, run)}
        assert result.per_topic[name] == pytest.approx(expected), name


def test_a_topic_with_only_negative_grades_scores_zero():
    assert evaluate({"1": ["a"]}, {"1": {"a": -2}}, "AP nDCG").measures == {"AP": 0, "nDCG": 0}


def test_diversity_measures_read_subtopics_and_refuse_judgments_without_them():
    pytest.importorskip("pyndeval")
    judgments = [Judgment("1", "a", 1, "1"), Judgment("1", "b", 1, "1"), Judgment("1", "c", 1, "2")]
    values = evaluate({"1": ["a", "b", "c"]}, judgments, "StRecall@2 StRecall@3 alpha-nDCG@1 AP").measures
    assert values == {"StRecall@2": 0.5, "StRecall@3": 1, "alpha_nDCG@1": 1, "AP": 1}
    with pytest.raises(DataError, match="need subtopics"):
        evaluate({"1": ["a"]}, {"1": {"a": 1}}, "StRecall@10")


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("map, ndcg@10,mrr@10", ["AP", "nDCG@10", "RR@10"]),
        ("ndcg_cut.5,10 P_20,recall@100 recip_rank", ["nDCG@5", "nDCG@10", "P@20", "R@100", "RR"]),
        (["IPrec@1", "P(rel=2, judged_only=True)@5"], ["IPrec@1.0", "P(rel=2,judged_only=True)@5"]),
        ("AP,11pt_avg", ["AP", "11pt_avg"]),
    ],
)
def test_measures_are_named_as_either_tool_names_them(typed, names):
    assert list(parse_measures(typed)) == names


WRONG = "ndgc@10 P@0 P@-1 P@x P@10.5 IPrec@2.0 AP(rel=0) AP( G Judged(x=1) StRecall@50 nDCG(gains={1:'a'})"


@pytest.mark.parametrize(
    "typed", [*WRONG.split(), "", "P@" + "9" * 30, "nDCG(gains={1:99999999999})", "SetF(beta=-1.0)", "P@1@2"]
)
def test_a_wrong_measure_is_a_usage_error(typed):
    with pytest.raises(UsageError):
        evaluate({"1": ["a"]}, {"1": {"a": 1}}, typed)
