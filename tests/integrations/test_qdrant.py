import pytest

from senseir import DataError, StorageError
from senseir.search.encoding import Encoder
from tests.corpora import TINY, ambiguous_documents

models = pytest.importorskip("qdrant_client").models

from qdrant_client import QdrantClient  # noqa: E402

from senseir.integrations import qdrant  # noqa: E402
from senseir.integrations.qdrant import QdrantSearcher, load, points, query_vector  # noqa: E402


@pytest.fixture
def client():
    return QdrantClient(":memory:")


def scores(hits):
    return {hit.id: hit.score for hit in hits}


def test_qdrant_scores_and_filters_as_the_index_does(crane_index, client):
    assert load(crane_index.encoder(), client, "news") == len(crane_index)
    searcher = QdrantSearcher(crane_index.encoder(), client, "news")
    for query in ("crane", "crane nest", "bank#1 steel", "title:crane", "zzz"):
        expected = scores(crane_index.search(query, 400, mode="combined"))
        assert scores(searcher.search(query, 400)) == pytest.approx(expected, rel=1e-5)
    year = models.Filter(must=[models.FieldCondition(key="fields.year", match=models.MatchValue(value=1995))])
    assert set(scores(searcher.search("crane", 400, filter=year))) == set(
        crane_index.search("crane", 400, filter={"year": 1995}).ids
    )


def test_a_running_searcher_never_scores_another_encoders_export(crane_index, build, client):
    old = build(ambiguous_documents(50)).encoder()
    with pytest.raises(StorageError, match="does not exist"):
        QdrantSearcher(old, client, "news")
    load(old, client, "news")
    searcher = QdrantSearcher(old, client, "news")
    with pytest.raises(StorageError, match="overwrite"):
        load(crane_index.encoder(), client, "news")
    load(crane_index.encoder(), client, "news", overwrite=True)
    assert len(client.get_collections().collections) == 1
    with pytest.raises(StorageError, match="other senses"):
        searcher.search("crane")


def test_points_in_a_collection_of_ones_own_match_only_their_encoder(crane_index, build, client):
    client.create_collection("own", sparse_vectors_config={"senseir": models.SparseVectorParams()})
    client.upload_points("own", points(crane_index.encoder()), wait=True)
    for encoder, expected in ((crane_index.encoder(), 10), (build(ambiguous_documents(50)).encoder(), 0)):
        found = client.query_points("own", query_vector(encoder, "crane nest"), using="senseir")
        assert len(found.points) == expected
    with pytest.raises(StorageError, match="not an export"):
        load(crane_index.encoder(), client, "own", overwrite=True)


def test_batches_are_bounded_and_applied_before_the_next(crane_index, client, monkeypatch):
    upsert, sizes = client.upsert, []

    def measured(name, batch, wait):
        assert wait
        sizes.append(sum(len(point.model_dump_json()) for point in batch))
        return upsert(name, batch)

    monkeypatch.setattr(client, "upsert", measured)
    monkeypatch.setattr(qdrant, "_BATCH_BYTES", 20_000)
    load(crane_index.encoder(), client, "news")
    assert len(sizes) > 5 and max(sizes) <= 20_000 and client.count("news").count == len(crane_index)


def test_a_document_past_the_servers_limit_is_named_and_the_earlier_export_stays(build, client, monkeypatch):
    earlier = build(TINY).encoder()
    load(earlier, client, "news")
    monkeypatch.setattr(qdrant, "_REQUEST_BYTES", 5_000)
    with pytest.raises(DataError, match="'long'"):
        load(build({"long": "bank " * 1_000}).encoder(), client, "news", overwrite=True)
    assert len(client.get_collections().collections) == 1
    assert len(QdrantSearcher(earlier, client, "news").search("bank")) == 2


def test_context_mode_ranks_as_the_index_does_and_passages_can_be_served(
    crane_index, manual, client, tmp_path
):
    for index in (crane_index, manual):
        index.encoder().save(tmp_path)
        load(index.encoder(), client, "news", overwrite=True)
        searcher = QdrantSearcher(Encoder.load(tmp_path), client, "news")
        for query, k in (("crane nest", 10), ("machine notes zebra1", 30), ("zzz", 10)):
            expected = index.search(query, k, mode="context", correct=False)
            found = searcher.search(query, k, mode="context")
            assert [hit.score for hit in found] == pytest.approx(expected.scores, rel=0.02)
    load(manual.encoder(unit="passage"), client, "news", overwrite=True)
    for mode in ("combined", "context"):
        hits = searcher.search("winch", 5, mode=mode)
        assert [hit.passage["anchor"] for hit in hits] == ["machine-notes"] * 5
