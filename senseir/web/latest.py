"""Following an index's commits."""

import threading

from senseir.index import Index
from senseir.storage.manifest import MANIFEST
from senseir.storage.snapshot import Snapshot


class LatestCommit:
    """Each call gives an Index that never moves, so all parts of one answer come from one commit."""

    def __init__(self, index: Index) -> None:
        self._index = Index(index.snapshot)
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
                    self._index = Index(latest)
                self._seen = written
            return self._index
