import pytest

qdrant_client = pytest.importorskip("qdrant_client")

from senseir.integrations.qdrant import points, query_vector  # noqa: E402


def test_qdrant_scores_as_the_index_does_and_a_second_upload_replaces_the_first(crane_index):
    encoder, client = crane_index.encoder(), qdrant_client.QdrantClient(":memory:")
    client.create_collection(
        "c", sparse_vectors_config={"senseir": qdrant_client.models.SparseVectorParams()}
    )
    for _ in range(2):
        client.upload_points("c", points(encoder))
    assert client.count("c").count == len(crane_index)
    for query in ("crane", "crane nest", "bank#1 steel", "title:crane", "zzz", "the"):
        found = client.query_points("c", query_vector(encoder, query), using="senseir", limit=400).points
        expected = {hit.id: hit.score for hit in crane_index.search(query, 400)}
        assert {point.payload["id"]: point.score for point in found} == pytest.approx(expected, rel=1e-5)
