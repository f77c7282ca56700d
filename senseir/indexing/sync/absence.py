"""Why is a file that a folder once held no longer listed? Only a sure removal may delete documents."""

from enum import Enum, auto
from functools import cache
from pathlib import Path

from senseir.formats.sources.folders import portable


class Absence(Enum):
    REMOVED = auto()
    UNMOUNTED = auto()  # or so it looks
    UNLISTED = auto()  # it may well be there: unreadable, or now a link or hidden


class Absences:
    def __init__(self) -> None:
        self._names = cache(self._list)

    @staticmethod
    def _list(folder: Path) -> dict[str, Path]:
        return {portable(path.name): path for path in folder.iterdir()}

    def of(self, root: Path, inner_id: str, device: int) -> Absence:
        """Walk down by exact names, so that a file renamed to another letter case counts as removed."""
        at = root
        try:
            for name in inner_id.split("/"):
                names = self._names(at)
                if name not in names:
                    is_bare_mount_point = not names and (at == root or at.stat().st_dev != device)
                    return Absence.UNMOUNTED if is_bare_mount_point else Absence.REMOVED
                at = names[name]
            return Absence.REMOVED if at.is_dir() else Absence.UNLISTED
        except NotADirectoryError:
            return Absence.REMOVED
        except OSError:
            return Absence.UNLISTED
