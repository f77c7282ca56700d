"""What the searchers of other engines' servers share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from senseir.errors import StorageError
from senseir.integrations.export import as_candidate
from senseir.search.encoding.encoder import Encoder
from senseir.search.encoding.features import Vector
from senseir.search.request import Request
from senseir.search.stages.sequence import retrieval_depth

Scored = tuple[Mapping[str, Any], float]  # an exported record, and the server's score for it

_LAYOUT = 3  # of an export. Raise it when a searcher can no longer read the earlier ones.
_SPARE_CANDIDATES = 16  # a server rounds scores and breaks ties in its own way


class Found(NamedTuple):
    id: str
    score: float
    title: str
    text: str
    fields: dict[str, Any]
    passage: dict[str, Any] | None = None  # in an export of passages: document, start, end, heading, anchor


def first_stage(encoder: Encoder) -> Encoder:
    """Return the encoder whose query vectors find the candidates for this one."""
    mode = "combined" if encoder.options.mode == "context" else encoder.options.mode
    return encoder.with_options(mode=mode, without="")


class RemoteSearcher(ABC):
    """Searches what load() wrote to a server."""

    kind: str  # what the server calls an export, for messages

    def __init__(self, encoder: Encoder, client: Any, name: str) -> None:
        self.encoder, self.client, self.name = encoder, client, name
        self._check_export()

    @abstractmethod
    def _stamps(self) -> Collection[str | None]:
        """Return the stamp of each index with the export's name, or None for one that is not an export."""

    @abstractmethod
    def _retrieve(self, vector: Vector, k: int, filter: Any) -> Sequence[Scored]: ...

    def _check_export(self) -> None:
        place = f"The {self.kind} {self.name!r}"
        if not (found := self._stamps()):
            raise StorageError(f"{place} does not exist. Export this encoder's index to it.")
        if set(found) != {stamp_of(self.encoder)}:
            raise StorageError(
                f"{place} was filled with other senses, another similarity or an older senseir. Load the "
                "encoder that was saved with that export, or export this encoder's index again."
            )

    def search(
        self, query: str, k: int = 10, *, filter: Any = None, plain: bool = False, mode: str | None = None
    ) -> list[Found]:
        """`filter` is in the server's own language, and `mode` is the encoder's unless given.

        With "context", the server's first hits are rescored here, as an index would rescore them.
        """
        encoder = self.encoder.with_options(mode=mode) if mode else self.encoder
        vector = first_stage(encoder).encode_query(query, plain=plain)
        if not encoder.scores_whole_rankings:
            hits = self._retrieve(vector, k, filter)
        else:
            depth = retrieval_depth(Request(k, encoder.with_options(unit="document").options))
            depth += _SPARE_CANDIDATES if depth > k else 0
            records = [record for record, _ in self._retrieve(vector, depth, filter)]
            unit = "passage" if records and "passage" in records[0] else "document"
            scores = encoder.with_options(unit=unit).rerank(query, map(as_candidate, records), plain=plain)
            hits = sorted(zip(records, scores, strict=True), key=lambda hit: -hit[1])[:k]
        return [
            Found(one["id"], score, one["title"], one["text"], one["fields"], one.get("passage"))
            for one, score in hits
        ]


def stamp_of(encoder: Encoder) -> str:
    """Return the version stamp of an export. A query may score only vectors that have its encoder's stamp."""
    return f"{_LAYOUT}-{encoder.fingerprint}"


def require_replaceable(found: Collection[str | None], overwrite: bool, place: str) -> None:
    """`found` has the stamp of each index with the name, or None for one that is not an export."""
    if not all(found):
        raise StorageError(f"{place} exists, and is not an export. Choose another name.")
    if found and not overwrite:
        raise StorageError(f"{place} exists. To replace it, pass --overwrite (in Python, overwrite=True).")
