"""The settings that an index is built with, and that retraining uses again."""

from dataclasses import dataclass

from senseir.indexing.supervision.training import Supervision
from senseir.senses.settings import SenseSettings
from senseir.storage.array_file import damaged
from senseir.storage.manifest import MANIFEST
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import Analyzer

SUPERVISION = "supervision"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What decides an index's rankings, besides its documents."""

    analyzer: Analyzer
    senses: SenseSettings | None
    seed: int
    supervision: Supervision | None = None
    provisional: bool = False

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Recipe":
        manifest, supervision = snapshot.manifest, snapshot.metadata(SUPERVISION)
        try:
            return cls(
                analyzer=snapshot.analyzer_for_reindexing,
                senses=None if manifest.senses is None else SenseSettings.from_stored(manifest.senses),
                seed=manifest.seed,
                supervision=supervision and Supervision.from_json(supervision),
                provisional=manifest.provisional,
            )
        except (ValueError, TypeError, LookupError) as error:
            raise damaged(snapshot.folder / MANIFEST, f"its settings are unknown ({error})") from error
