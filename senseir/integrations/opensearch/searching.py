"""Searching an export in OpenSearch."""

from collections.abc import Mapping
from typing import Any

from opensearchpy import OpenSearch

from senseir.integrations.opensearch.connection import export_stamps, reporting_failure_to
from senseir.integrations.opensearch.layout import INDEXED_ONLY, STAMP, escaped
from senseir.integrations.remote import RemoteSearcher, Scored, first_stage, stamp_of
from senseir.search.encoding.encoder import Encoder
from senseir.search.encoding.features import CLUSTER, Vector

_LARGEST_WINDOW = 10_000


def _clauses(vector: Vector) -> list[dict[str, Any]]:
    """Return a clause for each feature, the strongest first."""
    return [
        {"rank_feature": {"field": f"vector.{escaped(name)}", "linear": {}, "boost": vector[name]}}
        for name in sorted(vector, key=lambda name: -vector[name])
    ]


def _by_word(vector: Vector) -> Vector:
    """Give each word the weight of its strongest cluster."""
    words: Vector = {}
    for name, weight in vector.items():
        word = name.partition(CLUSTER)[0]
        words[word] = max(words.get(word, 0), weight)
    return words


class OpenSearchSearcher(RemoteSearcher):
    """The server allows 1,024 clauses, of which `max_clauses` leaves some for a filter."""

    kind = "OpenSearch index"
    client: OpenSearch

    def __init__(self, encoder: Encoder, client: OpenSearch, name: str, max_clauses: int = 1_000) -> None:
        super().__init__(encoder, client, name)
        self.max_clauses = max_clauses

    def _stamps(self) -> list[str | None]:
        with reporting_failure_to("describe the index"):
            return list(export_stamps(self.client, self.name).values())

    def body(
        self, query: str, k: int = 10, *, filter: Mapping[str, Any] | None = None, plain: bool = False
    ) -> dict[str, Any]:
        """Return the request, before any rescoring by context. `filter` is an OpenSearch query."""
        return self._body(first_stage(self.encoder).encode_query(query, plain=plain), k, filter)

    def _body(self, vector: Vector, k: int, filter: Mapping[str, Any] | None) -> dict[str, Any]:
        """Past the limit on clauses, the plain words find candidates, and rounds of rescoring score them."""
        size, clauses = self.max_clauses, _clauses(vector)
        later = [clauses[at : at + size] for at in range(0, len(clauses), size)] * (len(clauses) > size)
        first = _clauses(_by_word(vector))[:size] if later else clauses or [{"match_none": {}}]
        # The export can be replaced at any moment, so the request itself asks for this encoder's vectors.
        filters = [{"term": {STAMP: stamp_of(self.encoder)}}, *([filter] if filter else [])]
        body = {
            "size": k,
            "track_total_hits": False,
            "_source": {"excludes": list(INDEXED_ONLY)},
            "query": {"bool": {"should": first, "minimum_should_match": 1, "filter": filters}},
        }
        window = min(max(10 * k, 1_000), _LARGEST_WINDOW)
        rounds = [  # the first drops the score of the plain words
            {
                "window_size": window,
                "query": {"query_weight": min(number, 1), "rescore_query": {"bool": {"should": some}}},
            }
            for number, some in enumerate(later)
        ]
        return body | {"rescore": rounds} if rounds else body

    def _retrieve(self, vector: Vector, k: int, filter: Mapping[str, Any] | None) -> list[Scored]:
        body, whole = self._body(vector, k, filter), {"allow_partial_search_results": "false"}
        with reporting_failure_to("search"):
            hits = self.client.search(index=self.name, body=body, params=whole)["hits"]["hits"]
        if not hits:
            self._check_export()
        return [(hit["_source"], hit["_score"]) for hit in hits if hit["_score"]]
