"""Qdrant as the server of an index, through its sparse vectors."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from uuid import NAMESPACE_OID, uuid5

from xxhash import xxh32_intdigest

from senseir.errors import DataError
from senseir.extras import requires_extra
from senseir.integrations.export import records
from senseir.integrations.remote import RemoteSearcher, Scored, require_replaceable, stamp_of
from senseir.search.encoding.encoder import Encoder
from senseir.search.encoding.features import Vector

with requires_extra("qdrant"):
    from qdrant_client import QdrantClient, models

_VECTOR_PREFIX = "senseir-"
_BATCH_BYTES = 8 << 20
_REQUEST_BYTES = 32 << 20  # the server's default limit
_ENVELOPE_BYTES = 1 << 10  # what a request holds beside its points


def _sparse(encoder: Encoder, vector: Vector) -> models.SparseVector:
    """Feature numbers are offset by the encoder's stamp, so another encoder's queries match nothing."""
    shift = xxh32_intdigest(stamp_of(encoder).encode())
    shifted = sorted(
        ((number + shift) % 2**32, weight) for number, weight in encoder.numbered(vector).items()
    )
    return models.SparseVector(indices=[pair[0] for pair in shifted], values=[pair[1] for pair in shifted])


def vector_name(encoder: Encoder) -> str:
    """Return the name of load()'s vector. It holds the stamp, so the server refuses another encoder."""
    return _VECTOR_PREFIX + stamp_of(encoder)


def points(encoder: Encoder, using: str = "senseir", progress: bool = False) -> Iterator[models.PointStruct]:
    """Yield the index's documents. Qdrant takes only numbers and UUIDs as ids, so ours is in the payload."""
    for record in records(encoder, progress):
        vector, key = _sparse(encoder, record.pop("vector")), str(uuid5(NAMESPACE_OID, record["id"]))
        yield models.PointStruct(id=key, vector={using: vector}, payload=record)


def query_vector(encoder: Encoder, query: str, *, plain: bool = False) -> models.SparseVector:
    return _sparse(encoder, encoder.encode_query(query, plain=plain))


def _batches(every_point: Iterable[models.PointStruct]) -> Iterator[list[models.PointStruct]]:
    batch: list[models.PointStruct] = []
    total = 0
    for point in every_point:
        size = len(point.model_dump_json().encode())
        if size > _REQUEST_BYTES - _ENVELOPE_BYTES:
            raise DataError(
                f"The document {(point.payload or {})['id']!r} takes {size / 2**20:.0f} MiB with its vector, "
                f"and Qdrant takes {_REQUEST_BYTES >> 20} MiB in a request. Export passages instead."
            )
        if batch and total + size > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(point)
        total += size
    if batch:
        yield batch


def _stamps(client: QdrantClient, name: str) -> list[str | None]:
    if not client.collection_exists(name):
        return []
    vectors = client.get_collection(name).config.params.sparse_vectors or {}
    return [one.removeprefix(_VECTOR_PREFIX) for one in vectors if one.startswith(_VECTOR_PREFIX)] or [None]


def load(
    encoder: Encoder, client: QdrantClient, name: str, *, overwrite: bool = False, progress: bool = False
) -> int:
    """Fill a new collection, and only when it is whole point the alias `name` to it. Return its size."""
    earlier = {alias.alias_name: alias.collection_name for alias in client.get_aliases().aliases}.get(name)
    stamps = _stamps(client, earlier) if earlier else [None] * client.collection_exists(name)
    require_replaceable(stamps, overwrite, f"The Qdrant collection {name!r}")
    target, using, count = f"{name}-{secrets.token_hex(4)}", vector_name(encoder), 0
    # There is no IDF modifier, since a query's weights hold the idf.
    client.create_collection(target, sparse_vectors_config={using: models.SparseVectorParams()})
    try:
        for batch in _batches(points(encoder, using, progress)):
            client.upsert(target, batch, wait=True)
            count += len(batch)
    except BaseException:
        with suppress(Exception):  # the first failure is the one to report
            client.delete_collection(target)
        raise
    removal = models.DeleteAliasOperation(delete_alias=models.DeleteAlias(alias_name=name))
    alias = models.CreateAliasOperation(
        create_alias=models.CreateAlias(collection_name=target, alias_name=name)
    )
    client.update_collection_aliases([removal, alias] if earlier else [alias])
    if earlier:
        client.delete_collection(earlier)
    return count


class QdrantSearcher(RemoteSearcher):
    """Its filters are Qdrant's own, on keys such as "fields.year"."""

    kind = "Qdrant collection"
    client: QdrantClient

    def _stamps(self) -> list[str | None]:
        return _stamps(self.client, self.name)

    def _retrieve(self, vector: Vector, k: int, filter: models.Filter | None) -> list[Scored]:
        query, using = _sparse(self.encoder, vector), vector_name(self.encoder)
        try:
            found = self.client.query_points(self.name, query, using=using, query_filter=filter, limit=k)
        except Exception:  # each of the client's transports has its own exception for an unknown vector
            self._check_export()
            raise
        return [(point.payload or {}, point.score) for point in found.points]
