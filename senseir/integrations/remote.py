"""What the searchers of other engines' servers share."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from senseir.errors import StorageError
from senseir.integrations.export import as_candidate
from senseir.search.encoding.encoder import Encoder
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


def search(
    encoder: Encoder, query: str, k: int, plain: bool, retrieve: Callable[[int], Sequence[Scored]]
) -> list[Found]:
    """Return the server's best k hits or, in context mode, rescore its first hits here as an index would."""
    if not encoder.scores_whole_rankings:
        hits = retrieve(k)
    else:
        depth = retrieval_depth(Request(k, encoder.with_options(unit="document").options))
        records = [record for record, _ in retrieve(depth + _SPARE_CANDIDATES if depth > k else depth)]
        encoder = encoder.with_options(unit="passage" if records and "passage" in records[0] else "document")
        scores = encoder.rerank(query, map(as_candidate, records), plain=plain)
        hits = sorted(zip(records, scores, strict=True), key=lambda hit: -hit[1])[:k]
    return [
        Found(one["id"], score, one["title"], one["text"], one["fields"], one.get("passage"))
        for one, score in hits
    ]


def stamp_of(encoder: Encoder) -> str:
    """Return the mark of an export. A query must meet only vectors with the mark of its own encoder."""
    return f"{_LAYOUT}-{encoder.fingerprint}"


def require_stamp(encoder: Encoder, found: Collection[str | None], place: str) -> None:
    """Refuse an export that another encoder made. `found` is empty if there is no export."""
    if not found:
        raise StorageError(f"{place} does not exist. Export this encoder's index to it.")
    if set(found) != {stamp_of(encoder)}:
        raise StorageError(
            f"{place} was filled with other senses, another similarity or an older senseir. Load the "
            "encoder that was saved with that export, or export this encoder's index again."
        )


def require_replaceable(found: Collection[str | None], overwrite: bool, place: str) -> None:
    """`found` has the stamp of each thing that stands under the name, or None for what is no export."""
    if not all(found):
        raise StorageError(f"{place} exists, and is not an export. Choose another name.")
    if found and not overwrite:
        raise StorageError(f"{place} exists. To replace it, pass --overwrite (in Python, overwrite=True).")
