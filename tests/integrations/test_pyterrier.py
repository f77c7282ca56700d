import pickle

import pytest

from senseir import DataError, UsageError
from senseir.evaluation import Retrieved, evaluate
from tests.corpora import ambiguous_documents

pt = pytest.importorskip("pyterrier")

import pandas as pd  # noqa: E402

from senseir.integrations.pyterrier import Indexer, Reranker, Retriever, TextLoader  # noqa: E402

TOPICS = {"bird": "crane -nest", "money": "bank: loan?", "river": "the of"}
QRELS = {topic: {f"{topic}-{number}": 1 for number in range(100)} for topic in TOPICS}
topics = pd.DataFrame(TOPICS.items(), columns=["qid", "query"])
qrels = pd.DataFrame([(t, d, 1) for t in QRELS for d in QRELS[t]], columns=["qid", "docno", "label"])


def scores(frame):
    return {(row.qid, row.docno): row.score for row in frame.itertuples()}


def test_the_indexer_reads_a_one_shot_iterator_at_the_end_of_a_pipeline(crane_index, tmp_path):
    records = ({"docno": record.pop("id"), **record} for record in ambiguous_documents())
    index = (pt.apply.text(lambda row: row["text"]) >> Indexer(tmp_path)).index(records)
    assert list(index.documents()) == list(crane_index.documents())
    assert index.search("crane nest") == crane_index.search("crane nest")


def test_the_retriever_gives_the_hits_of_a_search_with_ranks_from_zero(crane_index):
    frame = Retriever(crane_index.path, 20)(topics.assign(extra="kept"))
    assert list(frame[["qid", "docno", "score", "rank", "extra"]].itertuples(index=False, name=None)) == [
        (topic, hit.id, hit.score, rank, "kept")
        for topic, query in TOPICS.items()
        for rank, hit in enumerate(crane_index.search(query, 20, plain=True))
    ]


def test_each_way_to_rerank_gives_the_scores_of_retrieval(crane_index, tmp_path):
    crane_index.encoder().save(tmp_path)
    words, expected = (
        Retriever(crane_index, mode="word"),
        scores(Retriever(crane_index, mode="combined")(topics)),
    )
    for pipeline in (
        words >> Retriever(crane_index),
        words >> TextLoader(crane_index) >> Reranker(crane_index),
        words >> pt.text.get_text(words, ["title", "text"]) >> Reranker(tmp_path),
    ):
        frame = pickle.loads(pickle.dumps(pipeline))(topics)
        assert scores(frame) == expected != scores(words(topics))
        for _, rows in frame.groupby("qid"):
            assert list(rows["rank"]) == list(range(len(rows))) and rows["score"].is_monotonic_decreasing


def test_compiling_a_pipeline_never_changes_its_rows(crane_index):
    a, b = Retriever(crane_index, 30, mode="word"), Retriever(crane_index)
    for pipeline in ((a >> b) % 5, a % 5, (a % 10 >> b) % 5, (a >> b % 5) % 20, (a >> b >> a) % 3):
        expected = pipeline(topics).reset_index(drop=True)
        pd.testing.assert_frame_equal(pipeline.compile()(topics).reset_index(drop=True), expected)
        assert 0 < len(expected) <= 10


def test_an_experiment_validates_the_pipelines_and_measures_what_senseir_does(crane_index):
    words = Retriever(crane_index, mode="word")
    systems = [words, Retriever(crane_index), words >> TextLoader(crane_index) >> Reranker(crane_index)]
    table = pt.Experiment(systems, topics, qrels, ["map"], validate="error")
    modes = ("word", "combined", "combined")
    own = [evaluate(Retrieved(crane_index, TOPICS, mode=mode), QRELS, "AP").measures["AP"] for mode in modes]
    assert list(table["map"]) == pytest.approx(own, rel=0.01)  # trec_eval breaks ties its own way
    assert own[0] < 0.95 * own[1]


def test_pipelines_can_be_inspected_and_compiled(crane_index):
    pipeline = Retriever(crane_index) % 3 >> TextLoader(crane_index)
    columns = pt.inspect.transformer_outputs(pipeline, ["qid", "query"])
    assert set(columns) == {"qid", "query", "docno", "score", "rank", "title", "text", "topic", "year"}
    assert (Retriever(crane_index) % 3).compile().num_results == 3
    with pytest.raises(pt.validate.InputValidationError):
        Reranker(crane_index)(Retriever(crane_index)(topics))


def test_a_grid_search_tunes_the_ranking_options(crane_index):
    retriever = Retriever(crane_index, mode="combined", sense_weight=0.0)
    pt.GridSearch(retriever, {retriever: {"sense_weight": [0.0, 1.0]}}, topics, qrels, "map")
    assert retriever.get_parameter("sense_weight") == 1


def test_unknown_options_fields_and_documents_are_errors(crane_index):
    with pytest.raises(UsageError, match="wmodel"):
        Retriever(crane_index, wmodel="BM25")
    with pytest.raises(UsageError, match=r"'body'.*title, text, topic, year"):
        TextLoader(crane_index, "body")
    with pytest.raises(DataError, match="no document 'elsewhere'"):
        Retriever(crane_index)(topics.assign(docno="elsewhere"))


def test_bytes_are_read_and_a_repeated_docno_is_reported(tmp_path):
    page = '<html><meta charset="iso-8859-2"><title>Miasto</title><body><p>Łódź <b>leży</b> tu'
    records = [
        {
            "docno": "page",
            "body": page.encode("iso-8859-2"),
            "logo": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\x01",
        },
        {"docno": b"note", "body": "Un café près de la rivière".encode("cp1252")},
        {"docno": "page", "body": b"again"},
    ]
    with pytest.warns(UserWarning) as warned:
        index = Indexer(tmp_path).index(iter(records))
    assert [(one["id"], one["title"], one["text"]) for one in index.documents()] == [
        ("page", "Miasto", "Łódź leży tu"),
        ("note", "", "Un café près de la rivière"),
    ]
    assert "'logo'" in str(warned[0].message) and "1 left out" in str(warned[1].message)


def test_query_toks_replace_the_query_in_retrieval_and_reranking(crane_index):
    weights = {"crane": 1.0, "winch": 3.0}
    expected = {("1", hit.id): hit.score for hit in crane_index.search(weights, 400, mode="combined")}
    retriever = Retriever(crane_index, mode="combined")
    for columns in ({}, {"query": "bank"}):
        frame = pd.DataFrame([{"qid": "1", "query_toks": weights, **columns}])
        assert scores(retriever(frame)) == expected == scores((retriever >> retriever)(frame))


def test_passages_are_named_for_max_passage(crane_index):
    passages = Retriever(crane_index, 5, unit="passage")
    assert passages(topics)["docno"][0].endswith("%p0")
    assert all(docno in crane_index for docno in (passages >> pt.text.max_passage())(topics)["docno"])
