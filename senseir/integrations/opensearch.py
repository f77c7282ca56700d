"""OpenSearch as the server of an index: the vectors are rank features, and a query sums them linearly.

A score needs no statistics from the server, so it is the same on any number of shards.
"""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from senseir.errors import StorageError, UsageError
from senseir.extras import requires_extra
from senseir.integrations.export import records
from senseir.search.encoding.encoder import Encoder
from senseir.search.encoding.features import CLUSTER
from senseir.storage.segment.columns import leaves

with requires_extra("opensearch"):
    from opensearchpy import OpenSearch, OpenSearchException, TransportError
    from opensearchpy.helpers import streaming_bulk

_BULK_DOCUMENTS, _BULK_BYTES = 500, 10 << 20
_PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_PASSING_FAULTS = (429, 502, 503, 504, "N/A", "TIMEOUT")  # the last two are the client's, for no answer
_LONGEST_ID = 512  # bytes
_LARGEST_WINDOW = 10_000

_KEYWORD = {"type": "keyword", "ignore_above": 8_191}  # Lucene refuses a longer term
_MAPPINGS = {
    "_source": {"excludes": ["vector", "keywords", "numbers"]},
    "date_detection": False,
    "dynamic_templates": [
        {"keywords": {"path_match": "keywords.*", "mapping": _KEYWORD}},
        {"numbers": {"path_match": "numbers.*", "mapping": {"type": "double"}}},
    ],
    "properties": {
        "id": _KEYWORD,
        "title": {"type": "text"},
        "text": {"type": "text"},
        "fields": {"type": "object", "enabled": False},
        "vector": {"type": "rank_features"},
    },
}


def connect(
    url: str, *, user: str | None = None, password: str | None = None, ca_certs: str | None = None
) -> tuple[OpenSearch, str]:
    """Return a client and the index's name. No message repeats the address, since it may hold a password."""
    try:
        parts = urlsplit(url)
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        port, secure = parts.port, parts.scheme == "https"
        if not (parts.scheme in ("http", "https") and parts.hostname and name):
            raise ValueError
        if url.count("@") != parts.netloc.count("@"):  # a password with a bare "/" would pass for a path
            raise ValueError
    except ValueError:
        raise UsageError(
            "Give the OpenSearch index as https://HOST:PORT/NAME, and credentials in OPENSEARCH_USER and "
            "OPENSEARCH_PASSWORD."
        ) from None
    user, password = unquote(parts.username or "") or user, unquote(parts.password or "") or password
    if password and not secure and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise UsageError("Over http:// the password would cross the network in clear. Use https://.")
    host = {"host": parts.hostname, "port": port or (443 if secure else 9200), "url_prefix": prefix}
    credentials = (user, password or "") if user else None
    return OpenSearch([host], use_ssl=secure, ca_certs=ca_certs, http_auth=credentials, timeout=120), name


def _reason(error: Any) -> str:
    if isinstance(error, TransportError):
        if error.status_code in (401, 403):
            return f"it refused this user ({error.status_code})"
        error = error.info.get("error", error.error) if isinstance(error.info, dict) else error.error
    if isinstance(error, dict):
        error = (error.get("root_cause") or [error.get("caused_by", error)])[0].get("reason")
    return str(error)[:300].rstrip(".")


@contextmanager
def _asking(activity: str) -> Iterator[None]:
    try:
        yield
    except OpenSearchException as error:
        raise StorageError(
            f"OpenSearch could not {activity}: {_reason(error)}. Check the address, the credentials and the "
            "server's log."
        ) from error


def _field_name(name: str) -> str:
    return name.replace(".", "_").strip() or "_"  # a dot would start an inner object


def _action(target: str, record: dict[str, Any]) -> dict[str, Any]:
    """Values are indexed apart by kind, so that a field of mixed types can never reject a document."""
    source: dict[str, Any] = record | {"keywords": {}, "numbers": {}}
    source["vector"] = {_field_name(feature): weight for feature, weight in record["vector"].items()}
    for name, value in leaves("", record["fields"]):
        source["keywords"].setdefault(_field_name(name), []).append(value)
        if type(value) in (int, float):
            source["numbers"].setdefault(_field_name(name), []).append(value)
    key = record["id"].encode()
    short_id = record["id"] if len(key) <= _LONGEST_ID else sha256(key).hexdigest()
    return {"_index": target, "_id": short_id, "_source": source}


def _send(client: OpenSearch, actions: list[dict[str, Any]]) -> None:
    """Send again only what failed for a passing reason. That is safe, since each action names its id."""
    for pause in (*_PAUSES, None):
        answers = streaming_bulk(
            client, actions, _BULK_DOCUMENTS, _BULK_BYTES, raise_on_error=False, raise_on_exception=False
        )
        failed = [(one, item["index"]) for one, (ok, item) in zip(actions, answers, strict=True) if not ok]
        if not failed:
            return
        lasting = [pair for pair in failed if pair[1].get("status") not in _PASSING_FAULTS]
        if lasting or pause is None:
            action, item = (lasting or failed)[0]
            raise StorageError(
                f"OpenSearch did not take {len(lasting or failed):,} of a batch's documents, the first being "
                f"{action['_source']['id']!r}: {_reason(item.get('exception') or item.get('error'))}. "
                "Nothing was published; mend that and export again."
            )
        actions = [action for action, _ in failed]
        time.sleep(pause)


def _exports(client: OpenSearch, name: str) -> dict[str, Any]:
    """Return the indexes behind a name, each with its encoder's fingerprint if it is an export."""
    if not name or any(sign in name for sign in "*,:") or name[0] in "_-<":
        raise UsageError("Name one OpenSearch index, without wildcards.")
    found = client.indices.get_mapping(index=name, params={"ignore_unavailable": "true"})
    return {index: about["mappings"].get("_meta", {}).get("senseir") for index, about in found.items()}


def load(
    encoder: Encoder, client: OpenSearch, name: str, *, shards: int | None = None, overwrite: bool = False,
    progress: bool = False,
) -> int:  # fmt: skip
    """Fill a new index, and only when it is whole point the alias `name` to it. Return its documents."""
    with _asking("load the index"):
        earlier = _exports(client, name)
        if name in earlier or not all(earlier.values()):
            raise StorageError(
                f"OpenSearch has an index {name!r} that is not an export. Choose another name."
            )
        if earlier and not overwrite:
            raise StorageError(
                f"OpenSearch already has {name!r}. To replace it, pass --overwrite (in Python, "
                "overwrite=True)."
            )
        target = f"{name}-{secrets.token_hex(4)}"
        mappings = _MAPPINGS | {"_meta": {"senseir": encoder.fingerprint}}
        settings = {"number_of_shards": shards} if shards else {}
        client.indices.create(index=target, body={"settings": settings, "mappings": mappings})
        try:
            actions = (_action(target, record) for record in records(encoder, progress))
            while batch := list(islice(actions, _BULK_DOCUMENTS)):
                _send(client, batch)
            client.indices.refresh(index=target)
            count, expected = int(client.count(index=target)["count"]), encoder.snapshot.document_count
            if count != expected:
                raise StorageError(f"OpenSearch holds {count:,} of {expected:,} documents. Export again.")
        except BaseException:
            with suppress(OpenSearchException):
                client.indices.delete(index=target)
            raise
        removals = [{"remove_index": {"index": index}} for index in earlier]
        client.indices.update_aliases(
            body={"actions": [{"add": {"index": target, "alias": name}}, *removals]}
        )
    return count


class Found(NamedTuple):
    id: str
    score: float
    title: str
    text: str
    fields: dict[str, Any]


class OpenSearchSearcher:
    """Searches what load() wrote. `max_clauses` leaves a filter some of the server's 1,024."""

    def __init__(self, encoder: Encoder, client: OpenSearch, name: str, max_clauses: int = 1_000) -> None:
        self.encoder, self.client, self.name, self.max_clauses = encoder, client, name, max_clauses
        with _asking("describe the index"):
            fingerprints = set(_exports(client, name).values())
        if fingerprints != {encoder.fingerprint}:
            fault = "was filled with other senses or another similarity" if fingerprints else "does not exist"
            raise StorageError(f"The OpenSearch index {name!r} {fault}. Export this encoder's index to it.")

    def body(
        self, query: str, k: int = 10, *, filter: Mapping[str, Any] | None = None, plain: bool = False
    ) -> dict[str, Any]:
        """Return the request. `filter` is an OpenSearch query.

        Past the limit on clauses, the words and the strongest clusters find candidates, and the other
        clauses are added to their scores in rounds of rescoring.
        """
        vector = self.encoder.encode_query(query, plain=plain)
        clauses = [
            {"rank_feature": {"field": f"vector.{_field_name(name)}", "linear": {}, "boost": vector[name]}}
            for name in sorted(vector, key=lambda name: (CLUSTER in name, -vector[name]))
        ]
        size = self.max_clauses
        first, *others = [clauses[at : at + size] for at in range(0, len(clauses), size)] or [
            [{"match_none": {}}]
        ]
        matching = {"should": first, "minimum_should_match": 1, "filter": [filter] if filter else []}
        body = {"size": k, "track_total_hits": False, "query": {"bool": matching}}
        window = min(max(10 * k, 1_000), _LARGEST_WINDOW)
        rounds = [
            {"window_size": window, "query": {"rescore_query": {"bool": {"should": c}}}} for c in others
        ]
        return body | {"rescore": rounds} if rounds else body

    def search(
        self, query: str, k: int = 10, *, filter: Mapping[str, Any] | None = None, plain: bool = False
    ) -> list[Found]:
        body = self.body(query, k, filter=filter, plain=plain)
        with _asking("search"):
            answer = self.client.search(
                index=self.name, body=body, params={"allow_partial_search_results": "false"}
            )
        return [
            Found(
                score=hit["_score"],
                **{name: hit["_source"][name] for name in Found._fields if name != "score"},
            )
            for hit in answer["hits"]["hits"]
        ]
