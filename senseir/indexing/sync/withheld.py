"""Records that files hold, and that must stay out of the index when those files are read again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xxhash import xxh3_128_hexdigest

from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

WITHHELD = "withheld"


class Version(NamedTuple):
    """What one file says under an id."""

    origin: int  # stands for the file; zero if no file owns the record
    digest: int


def _key(document_id: str) -> str:
    return xxh3_128_hexdigest(document_id.encode())


@dataclass
class Withheld:
    """Hidden versions return if the newer one's file lets go of the id. Deleted ones never return."""

    hidden: dict[str, list[Version]] = field(default_factory=dict)  # by id, oldest first
    _deleted: dict[str, list[Version]] = field(default_factory=dict)  # by the id's hash: purged ids are gone

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Withheld":
        if WITHHELD not in snapshot.manifest.metadata:
            return cls()
        with reading(snapshot.files[snapshot.manifest.metadata[WITHHELD]]):
            hidden, deleted = (
                {name: [Version(*map(int, row)) for row in rows] for name, rows in part.items()}
                for part in snapshot.metadata(WITHHELD)
            )
            if "\0" in "".join(hidden):
                raise ValueError("an id holds a NUL")
            return cls(hidden, deleted)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {name: list(map(list, versions)) for name, versions in part.items() if versions}
            for part in (self.hidden, self._deleted)
        ]

    def __bool__(self) -> bool:
        return bool(self._deleted) or any(self.hidden.values())

    def __contains__(self, document_id: str) -> bool:
        return document_id in self.hidden or _key(document_id) in self._deleted

    def deleted(self, document_id: str) -> list[Version]:
        return self._deleted.get(_key(document_id), [])

    def origins_of_deleted(self) -> set[int]:
        return {version.origin for versions in self._deleted.values() for version in versions}

    def set_deleted(self, document_id: str, versions: Iterable[Version]) -> None:
        if owned := [version for version in dict.fromkeys(versions) if version.origin]:
            self._deleted[_key(document_id)] = owned
        else:
            self._deleted.pop(_key(document_id), None)

    def delete(self, document_id: str, version: Version) -> None:
        """Keep this version of an id out, and all that it hid."""
        self.set_deleted(
            document_id, [*self.deleted(document_id), *self.hidden.pop(document_id, ()), version]
        )

    def keep(self, is_held: Callable[[int, str | None], bool]) -> None:
        """Forget the versions that their files no longer hold. The test gets an origin and any id."""
        hidden = ((name, [v for v in old if is_held(v.origin, name)]) for name, old in self.hidden.items())
        deleted = ((key, [v for v in old if is_held(v.origin, None)]) for key, old in self._deleted.items())
        self.hidden, self._deleted = (
            {name: kept for name, kept in part if kept} for part in (hidden, deleted)
        )
