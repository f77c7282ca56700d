"""Following an index's commits."""

import threading
from typing import Any

from senseir.index import Index
from senseir.search.request import Query
from senseir.search.results.results import Results
from senseir.storage.manifest import MANIFEST
from senseir.storage.snapshot import Snapshot


class _ServedIndex(Index):
    """An index whose searches have the server's own options, unless they say otherwise."""

    def __init__(self, snapshot: Snapshot, defaults: dict[str, Any]) -> None:
        super().__init__(snapshot)
        self._defaults = defaults

    def search(self, query: Query, k: int = 10, **options: Any) -> Results:
        return super().search(query, k, **self._defaults | options)


class LatestCommit:
    """Each call gives an Index that never moves, so all parts of one answer come from one commit."""

    def __init__(self, index: Index, **defaults: Any) -> None:
        self._index, self._defaults = _ServedIndex(index.snapshot, defaults), defaults
        self._manifest = index.path / MANIFEST
        self._seen: bytes | None = None
        self._moving = threading.Lock()  # or a slow thread could put an older commit back

    def _manifest_bytes(self) -> bytes | None:
        """Comparing the bytes is far cheaper than decoding them, and surer than comparing times."""
        try:
            with self._manifest.open("rb", buffering=0) as file:
                return file.readall()
        except OSError:
            return None  # opening the snapshot says what is wrong

    def __call__(self) -> Index:
        with self._moving:
            written = self._manifest_bytes()
            if written is None or written != self._seen:
                known = self._index.snapshot
                if (latest := Snapshot.open(known.folder, known)) is not known:
                    earlier, self._index = self._index, _ServedIndex(latest, self._defaults)
                    self._index.reader.inventory.keep_labels_of(earlier.reader.inventory)
                self._seen = written
            return self._index
