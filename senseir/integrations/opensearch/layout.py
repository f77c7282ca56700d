"""How a record is laid out in OpenSearch.

All of it stays in _source, from which _update and _reindex make a document anew.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from senseir.errors import DataError
from senseir.limits import MAX_COLUMNS
from senseir.storage.segment.columns import leaves

STAMP = "senseir"
INDEXED_ONLY = ("vector", "keywords", "numbers")  # of no use in a hit

_LONGEST_ID = 512  # bytes
_EXACT_IN_DOUBLE = 2**53
_SPARE_FIELDS = 1_000  # the server's default limit, left for the user's own additions
_KEYWORD = {"type": "keyword", "ignore_above": 8_191}  # Lucene refuses a longer term


def escaped(name: str) -> str:
    """Escape dots, which would start an inner object. Different names stay different."""
    return name.replace("%", "%25").replace(".", "%2E")


def _server_names(names: Iterable[str]) -> dict[str, str]:
    """Name each field with "_" for a dot, or by escaping where another field has that name."""
    plain = {name: name.replace(".", "_").strip() or "_" for name in sorted(names)}
    chosen = {name: name for name in plain if plain[name] == name}
    taken = set(chosen)
    for name in (name for name in plain if name not in chosen):
        candidate = escaped(name).replace(" ", "%20") if plain[name] in taken else plain[name]
        while not candidate.strip() or candidate in taken:
            candidate += "_"
        chosen[name] = candidate
        taken.add(candidate)
    return chosen


class Layout:
    """The names and types of a collection's fields on the server."""

    def __init__(self, stamp: str, fields_of_documents: Iterable[Mapping[str, Any]]) -> None:
        self._stamp = stamp
        self._integer_ranges: dict[str, tuple[int, int]] = {}
        self._fractional: set[str] = set()
        names: set[str] = set()
        for fields in fields_of_documents:
            for name, value in leaves("", fields):
                names.add(name)
                if type(value) is int:
                    low, high = self._integer_ranges.get(name, (value, value))
                    self._integer_ranges[name] = min(low, value), max(high, value)
                elif type(value) is float:
                    self._fractional.add(name)
            if len(names) > MAX_COLUMNS:
                raise DataError(
                    f"The documents have more than {MAX_COLUMNS:,} different fields, which is the limit for "
                    "OpenSearch. If an object's keys are data, store them as a list."
                )
        self._names = _server_names(names)

    def _integer_types(self) -> dict[str, dict[str, Any]]:
        """Map the fields whose whole numbers a double would round, such as 19-digit ids."""
        types = {}
        for name, (low, high) in self._integer_ranges.items():
            if max(-low, high) > _EXACT_IN_DOUBLE and name not in self._fractional:
                kind = "long" if high < 2**63 else "unsigned_long" if low >= 0 else "double"
                types[self._names[name]] = {"type": kind}
        return types

    def index_body(self, shards: int | None) -> dict[str, Any]:
        settings = {"mapping.total_fields.limit": 2 * len(self._names) + _SPARE_FIELDS}
        mappings = {
            "_meta": {STAMP: self._stamp},
            "date_detection": False,
            "dynamic_templates": [
                {"keywords": {"path_match": "keywords.*", "mapping": _KEYWORD}},
                {"numbers": {"path_match": "numbers.*", "mapping": {"type": "double"}}},
            ],
            "properties": {
                STAMP: {"type": "keyword"},
                "id": _KEYWORD,
                "title": {"type": "text"},
                "text": {"type": "text"},
                "fields": {"type": "object", "enabled": False},
                "structure": {"type": "object", "enabled": False},
                "passage": {
                    "properties": {"document": _KEYWORD, "heading": {"type": "text"}, "anchor": _KEYWORD}
                },
                "numbers": {"properties": self._integer_types()},
                "vector": {"type": "rank_features"},
            },
        }
        return {"settings": settings | ({"number_of_shards": shards} if shards else {}), "mappings": mappings}

    def action(self, target: str, record: dict[str, Any]) -> dict[str, Any]:
        """Return a record's bulk action. Numbers are indexed apart from text, so mixed types never clash."""
        source: dict[str, Any] = record | {STAMP: self._stamp, "keywords": {}, "numbers": {}}
        source["vector"] = {escaped(feature): weight for feature, weight in record["vector"].items()}
        for name, value in leaves("", record["fields"]):
            source["keywords"].setdefault(self._names[name], []).append(value)
            if type(value) in (int, float):
                source["numbers"].setdefault(self._names[name], []).append(value)
        key = record["id"].encode()
        short_id = record["id"] if len(key) <= _LONGEST_ID else sha256(key).hexdigest()
        return {"_index": target, "_id": short_id, "_source": source}
