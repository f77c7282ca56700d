"""Ids for records that bring none."""

import json
import re

from xxhash import xxh3_128_hexdigest

_DIGITS = 20  # 80 bits: among a billion records, two share an id with a chance of 4 in 10 million
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))
_CONTENT_ID = re.compile(f"rec-[0-9a-f]{{{_DIGITS}}}")


def is_content_id(identifier: str) -> bool:
    """Tell an id that `content_id` made. Two records with one such id are the same record."""
    return _CONTENT_ID.fullmatch(identifier) is not None


def content_id(content: object) -> str:
    """Return an id that depends on a record's JSON values alone, and not on its file or its position.

    Indexes keep these ids, so the recipe must never change.
    """
    return f"rec-{xxh3_128_hexdigest(_ENCODER.encode(content).encode())[:_DIGITS]}"


class DistinctIds:
    """Chooses the ids of one file's records, whose natural keys (a DOI, say) may be missing or repeated."""

    def __init__(self) -> None:
        self._content_of_key: dict[str, int] = {}

    def choose(self, key: str, content: object) -> str:
        """Return the key, unless it is empty or an earlier record with other content has it."""
        if not key:
            return content_id(content)
        digest = hash(repr(content))  # much cheaper than a content id, which few records need
        is_first = self._content_of_key.setdefault(key, digest) == digest
        return key if is_first else f"{key}#{content_id(content)}"
