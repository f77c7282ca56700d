"""Following an index's commits."""

import threading
from io import FileIO

from senseir.index import Index
from senseir.search.query.synonyms import SynonymSource
from senseir.search.rerankers import Reranker
from senseir.storage.manifest import MANIFEST
from senseir.storage.snapshot import Snapshot


class ServedIndex(Index):
    """One commit of the index, with the server's own settings."""

    def __init__(
        self, snapshot: Snapshot, editable: bool, reranker: Reranker | None, synonyms: SynonymSource | None
    ) -> None:
        super().__init__(snapshot)
        self.editable, self.reranker, self.synonyms = editable, reranker, synonyms


class LatestCommit:
    """Each call returns an index that stays at its commit, so that the parts of one answer agree."""

    def __init__(self, index: ServedIndex) -> None:
        self._index, self._manifest = index, str(index.path / MANIFEST)
        self._seen: bytes | None = None
        self._lock = threading.Lock()  # or a slow thread could put an older commit back

    def _manifest_bytes(self) -> bytes | None:
        """Comparing the bytes is far cheaper than decoding them, and safer than comparing times."""
        try:
            with FileIO(self._manifest) as file:
                return file.readall()
        except OSError:
            return None  # opening the snapshot then reports the cause

    def __call__(self) -> ServedIndex:
        with self._lock:
            written, old = self._manifest_bytes(), self._index
            if written is None or written != self._seen:
                if (latest := Snapshot.open(old.path, old.snapshot)) is not old.snapshot:
                    self._index = ServedIndex(latest, old.editable, old.reranker, old.synonyms)
                    self._index.reader.inventory.keep_labels_of(old.reader.inventory)
                self._seen = written
            return self._index
