"""Finding out why a known file is no longer listed, since only a certain removal deletes documents."""

import os
from collections.abc import Collection, Container
from enum import Enum, auto
from functools import cache
from pathlib import Path

from senseir.formats.sources.folders import portable


class Absence(Enum):
    REMOVED = auto()
    UNMOUNTED = auto()  # its folder is an empty mount point, or an empty source
    UNLISTED = auto()  # it may still exist, but is unreadable, hidden or a link


class Absences:
    """Classifies missing files. `with_documents` and `left_out` are the indexed and the excluded paths."""

    def __init__(self, with_documents: Collection[str], left_out: Container[str]) -> None:
        self._left_out = left_out
        self._names = cache(self._list)
        self._is_empty = cache(lambda folder: not any(path.startswith(folder) for path in with_documents))

    @staticmethod
    def _list(folder: Path) -> dict[str, Path]:
        return {portable(path.name): path for path in folder.iterdir()}

    def of(self, root: Path, inner_id: str, device: int) -> Absence:
        """Say why a file is missing. Names must match exactly, so a change of case counts as a removal."""
        at = root
        try:
            for name in inner_id.split("/"):
                names = self._names(at)
                if name not in names:
                    is_mount_point = at == root or at.stat().st_dev != device
                    is_bare = is_mount_point and self._is_empty(str(at).rstrip(os.sep) + os.sep)
                    return Absence.UNMOUNTED if is_bare else Absence.REMOVED
                at = names[name]
                if str(at) in self._left_out:
                    return Absence.REMOVED
            return Absence.REMOVED if at.is_dir() else Absence.UNLISTED
        except NotADirectoryError:
            return Absence.REMOVED
        except OSError:
            return Absence.UNLISTED
