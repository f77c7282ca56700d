"""The vectors in Qdrant's types. Give the collection no IDF modifier: a query's weights hold the idf."""

from collections.abc import Iterator
from uuid import NAMESPACE_OID, uuid5

from senseir.extras import requires_extra
from senseir.integrations.export import records
from senseir.search.encoding.encoder import Encoder
from senseir.search.encoding.features import Vector

with requires_extra("qdrant"):
    from qdrant_client.models import PointStruct, SparseVector


def _sparse(encoder: Encoder, vector: Vector) -> SparseVector:
    numbered = encoder.numbered(vector)
    return SparseVector(indices=list(numbered), values=list(numbered.values()))


def points(encoder: Encoder, using: str = "senseir") -> Iterator[PointStruct]:
    """Yield the index's documents. Qdrant takes only numbers and UUIDs as ids, so ours is in the payload."""
    for record in records(encoder):
        vector = _sparse(encoder, record.pop("vector"))
        yield PointStruct(id=str(uuid5(NAMESPACE_OID, record["id"])), vector={using: vector}, payload=record)


def query_vector(encoder: Encoder, query: str, *, plain: bool = False) -> SparseVector:
    return _sparse(encoder, encoder.encode_query(query, plain=plain))
