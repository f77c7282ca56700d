import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

from senseir import DataError, Index, UsageError
from senseir.cli import command
from senseir.evaluation import compare_modes
from senseir.fitting.learning import Restraint, fit_table
from senseir.fitting.lists import Lists
from senseir.search import evidence as column
from senseir.search.encoding import Encoder

WORDS = [a + b + c for a in "bdgkmp" for b in ("al", "or", "um") for c in ("ta", "vo", "zi", "nu", "fe")]


def collection():
    """Each pair of words has three documents. People want the one in which they are a phrase, though late."""
    chance, documents, topics, qrels = random.Random(0), [], {}, {}
    for number in range(80):
        a, b = chance.sample(WORDS, 2)
        filler = " ".join(chance.choices([f"w{n}" for n in range(50)], k=12))
        texts = {
            "early": f"{b} {b} w1 {a} {a} {filler}",
            "late": f"{filler} w1 w2 w3 {a} {b}",
            "one": f"{a} {filler}",
        }
        documents += [{"id": f"{kind}-{number}", "text": text} for kind, text in texts.items()]
        topics[str(number)], qrels[str(number)] = f"{a} {b}", {f"late-{number}": 1}
    return documents, topics, qrels


DOCUMENTS, TOPICS, QRELS = collection()
SEEN, UNSEEN = dict([*TOPICS.items()][:50]), dict([*TOPICS.items()][50:])


@pytest.fixture
def index(build):
    return build(DOCUMENTS, senses=False)


def quality(index):
    found = index.search_many(UNSEEN.values(), 10)
    ranks = [
        [*one.ids, f"late-{topic}"].index(f"late-{topic}") for topic, one in zip(UNSEEN, found, strict=True)
    ]
    return np.mean(1 / (1 + np.array(ranks)))


def knows_better(query, passages):
    """For half of the queries it prefers the early document, which nothing else can tell."""
    a, b = query.split()
    return [float(text.startswith(f"{b} {b} w1 {a}") if a < b else text.endswith(query)) for text in passages]


def test_a_fit_helps_other_queries_and_stays_until_it_is_forgotten(index):
    shipped, before = index.search(UNSEEN["70"]), quality(index)
    report = index.fit(SEEN, QRELS)
    assert report.adopted and report.queries == 50 and report.gain > 0 and report.p < 0.05
    assert quality(Index.open(index.path)) > before
    fitted = index.search(UNSEEN["70"])
    assert sum(part.score for part in fitted[0].explanation) == pytest.approx(fitted[0].score, rel=1e-4)
    index.add([DOCUMENTS[0]])
    index.retrain()
    index.check()
    assert index.search(UNSEEN["70"]) == fitted != shipped and index.info()["fit"]["queries"] == 50
    assert index.forget_fit() and not index.forget_fit()
    assert index.search(UNSEEN["70"]) == shipped and index.info()["fit"] is None


def test_the_shipped_weights_stay_where_they_cannot_be_beaten(index):
    shipped = index.search(UNSEEN["70"])
    report = index.fit(
        SEEN, {topic: {index.search(query, correct=False).ids[0]: 1} for topic, query in SEEN.items()}
    )
    assert not report.adopted and "shipped weights stay" in str(report)
    assert index.search(UNSEEN["70"]) == shipped


def test_a_fit_calibrates_the_confidence(index):
    index.fit(SEEN, QRELS)
    hits = [(hit, topic) for topic, query in UNSEEN.items() for hit in index.search(query, 10)]
    expected, actual = (
        sum(hit.confidence for hit, _ in hits),
        sum(hit.id in QRELS[topic] for hit, topic in hits),
    )
    assert expected == pytest.approx(actual, rel=0.25)


def test_a_log_of_choices_fits_as_judgments_do(index, tmp_path):
    rows = "".join(f"2027-01-02;{query};late-{topic}\n" for topic, query in SEEN.items())
    (tmp_path / "log.csv").write_text(f"Time;Query;Clicked ID\n{rows}{rows}2027-01-03;no choice;\n")
    records = (json.dumps({"query": query, "chosen": [f"late-{topic}"]}) for topic, query in SEEN.items())
    (tmp_path / "log.jsonl").write_text("\n".join(records))
    logs = tmp_path / "log.csv", tmp_path / "log.jsonl", [(query, f"late-{n}") for n, query in SEEN.items()]
    assert [index.fit(log=log) for log in logs] == [index.fit(SEEN, QRELS)] * 3


def test_a_rerankers_score_becomes_evidence_only_for_that_reranker(index):
    def other(query, passages):
        return knows_better(query, passages)

    qrels = {n: {f"{'early' if query < query.split()[1] else 'late'}-{n}": 1} for n, query in TOPICS.items()}
    without = index.fit(SEEN, qrels)
    plain, unfitted = index.search(UNSEEN["70"]), index.search(UNSEEN["70"], reranker=other)
    report = index.fit(SEEN, qrels, reranker=knows_better)
    assert report.reranker == "knows_better" and report.fitted > without.fitted
    found = index.search_many(UNSEEN.values(), 1, reranker=knows_better)
    assert sum(hits.ids[0] in qrels[topic] for topic, hits in zip(UNSEEN, found, strict=True)) >= 27
    [hit] = found[20]
    assert {"reranker", "word"} <= {part.kind for part in hit.explanation}
    assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)
    assert (index.search(UNSEEN["70"]), index.search(UNSEEN["70"], reranker=other)) == (plain, unfitted)


def test_a_saved_encoder_keeps_the_fit(index, tmp_path):
    before = index.rerank(UNSEEN["70"], DOCUMENTS, mode="context")
    index.fit(SEEN, QRELS)
    index.encoder().save(tmp_path / "encoder")
    saved = Encoder.load(tmp_path / "encoder", mode="context").rerank(UNSEEN["70"], DOCUMENTS)
    assert saved != before and np.argmax(saved) == np.argmax(
        index.rerank(UNSEEN["70"], DOCUMENTS, mode="context")
    )


def test_evaluation_says_which_topics_were_fitted_on(index):
    index.fit(SEEN, QRELS)
    word, context = compare_modes(index, TOPICS, QRELS, "AP", modes=["word", "context"]).runs
    assert "fitted on 50 of these 80 topics" in " ".join(context.notes) and "fitted" not in " ".join(
        word.notes
    )
    assert "fitted" not in " ".join(compare_modes(index, UNSEEN, QRELS, "AP").notes)
    assert not any(TOPICS["0"].encode() in path.read_bytes() for path in index.path.glob("*.notes"))


def test_the_command_fits_reports_and_forgets(index, tmp_path):
    def run(*words):
        result = CliRunner().invoke(command, [*map(str, words)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    topics, qrels, at = tmp_path / "topics.tsv", tmp_path / "qrels.txt", ("--index", index.path)
    topics.write_text("".join(f"{int(topic):03}\t{query}\n" for topic, query in SEEN.items()))
    qrels.write_text("".join(f"{topic} 0 late-{topic} 1\n{topic} 0 gone 1\n" for topic in TOPICS))
    output = run("fit", "--topics", topics, "--qrels", qrels, *at)
    assert "on 50 queries" in output and "p = " in output and "lacks: 1, such as 'gone'" in output
    assert "fitted on 50 queries" in run("info", *at)
    run("run", "--topics", topics, "--output", tmp_path / "a.run", *at)
    assert json.loads((tmp_path / "a.run.settings.json").read_text())["index"]["fit"]["adopted"]
    assert "fitted on 50 of these 50" in run("evaluate", "--qrels", qrels, tmp_path / "a.run")
    run("fit", "--forget", *at)
    assert "the shipped weights" in run("info", *at)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"topics": SEEN}, UsageError, "topics and qrels"),
        ({"topics": SEEN, "qrels": QRELS, "log": []}, UsageError, "topics and qrels"),
        ({"log": ["query"]}, UsageError, "pairs"),
        ({"topics": SEEN, "qrels": {"other": {"late-1": 1}}}, DataError, "belong together"),
        ({"topics": SEEN, "qrels": {"1": {"LATE-1": 1}}}, DataError, "LATE-1"),
        ({"topics": SEEN, "qrels": {"1": {"late-1": 1}}}, DataError, "at least 10"),
        ({"log": [(f"zzz{n}", "late-1") for n in range(20)]}, DataError, "No query finds"),
    ],
)
def test_judgments_that_cannot_be_used_are_refused_and_change_nothing(index, arguments, error, message):
    with pytest.raises(error, match=message):
        index.fit(**arguments)
    assert Index.open(index.path).info()["fit"] is None


def test_learning_finds_the_evidence_that_tells_and_the_trait_that_scales_it():
    chance, size = np.random.default_rng(0), 600
    evidence = chance.random((size, 64, column.COLUMNS), np.float32)
    traits = chance.random((size, len(column.TRAITS)), np.float32)
    truth = evidence[..., column.RETRIEVAL] + np.exp(2 * traits[:, :1] - 1) * evidence[..., column.TITLE]
    gains = (truth == truth.max(axis=1, keepdims=True)).astype(np.float32)
    start = np.zeros((column.WEIGHTED, 1 + len(column.TRAITS)), np.float32)
    start[column.RETRIEVAL, 0] = 1
    lists = Lists(evidence, gains, np.full(size, 64), traits, np.ones(size))
    table = fit_table(lists, np.full(size, 1 / size), start, Restraint(0.003, 0.003, 0.1))
    assert {*(-table[:, 0]).argsort()[:2]} == {column.RETRIEVAL, column.TITLE}
    assert table[column.TITLE, 1] - table[column.RETRIEVAL, 1] == pytest.approx(2, abs=0.7)
    held = fit_table(lists, np.full(size, 1 / size), start, Restraint(1e4, 1e4, 0.1))
    assert held == pytest.approx(start, abs=0.01)
