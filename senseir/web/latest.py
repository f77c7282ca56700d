"""Following an index's commits."""

import threading

from senseir.index import Index
from senseir.storage.snapshot import Snapshot


class LatestCommit:
    """Each call gives an Index that never moves, so all parts of one answer come from one commit."""

    def __init__(self, index: Index) -> None:
        self._index = Index(index.snapshot)
        self._moving = threading.Lock()  # or a slow thread could put an older commit back

    def __call__(self) -> Index:
        with self._moving:
            known = self._index.snapshot
            if (latest := Snapshot.open(known.folder, known)) is not known:
                self._index = Index(latest)
            return self._index
