"""The edits that users make to senses. They are kept by term in small JSON files, apart from the model."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from xxhash import xxh3_64_hexdigest

from senseir.senses.correction.history import Edit
from senseir.senses.correction.tagging import Corrections
from senseir.storage.corrections import CORRECTIONS, corrections_json, read_corrections
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import StringTable, pack

T = TypeVar("T")

EDITS = "sense_edits"
ANCHORS = "sense_anchors"
HIGHEST_NUMBERS = "sense_numbers"  # the highest that a term has had, where its model does not show it
HIGHEST_NUMBER = 2**16 - 1


@dataclass
class EditedWord:
    history: list[Edit] = field(default_factory=list)
    corrections: Corrections = field(default_factory=Corrections)
    # A sample of its uses, by key: the cluster of each, and how many uses it stands for.
    anchors: dict[int, tuple[int, float]] = field(default_factory=dict)
    texts: list[tuple[str, int]] = field(default_factory=list)  # a user's own examples, with their clusters


def term_key(term: str) -> str:
    """The highest numbers outlive a term's documents, so they must not spell out a word that was purged."""
    return xxh3_64_hexdigest(term.encode())


def _read(snapshot: Snapshot, purpose: str, decode: Callable[[Any], dict[T, Any]]) -> dict[T, Any]:
    if purpose not in snapshot.manifest.metadata:
        return {}
    with reading(snapshot.files[snapshot.manifest.metadata[purpose]]):
        return decode(snapshot.metadata(purpose))


def read_highest_numbers(snapshot: Snapshot) -> dict[str, int]:
    return _read(snapshot, HIGHEST_NUMBERS, lambda data: {key: int(number) for key, number in data.items()})


def _edit(data: dict[str, Any]) -> Edit:
    return Edit(
        number=int(data["number"]),
        description=str(data["description"]),
        sense=int(data["sense"]) & HIGHEST_NUMBER,
        name=None if data.get("name") is None else str(data["name"]),
        absorbed=None if data.get("absorbed") is None else int(data["absorbed"]),
        is_new=bool(data.get("is_new")),
        clusters=tuple(map(int, data.get("clusters", ()))),
        added=tuple(map(int, data.get("added", ()))),
        uses={int(key) % 2**64: int(cluster) for key, cluster in data.get("uses", ())},
    )


def _as_history(names: list[Any], merged: list[Any]) -> list[dict[str, Any]]:
    """Version 0.1 kept only the outcome: names by number, and the sense that each merged number stood for."""
    edits = [{"description": f"Named #{n} {name!r}.", "sense": n, "name": name} for n, name in names]
    edits += [
        {"description": f"Merged #{n} into #{kept}.", "sense": kept, "absorbed": n} for n, kept in merged
    ]
    return [edit | {"number": number} for number, edit in enumerate(edits, 1)]


def _histories(data: Any) -> dict[str, list[Edit]]:
    if isinstance(data, list):
        data = {str(term): _as_history(names, merged) for term, names, merged in data}
    return {term: list(map(_edit, history)) for term, history in data.items()}


def read_histories(snapshot: Snapshot) -> dict[str, list[Edit]]:
    return _read(snapshot, EDITS, _histories)


def _anchors(data: Any) -> dict[str, Any]:
    return {
        term: (
            {int(key) % 2**64: (int(cluster), float(weight)) for key, cluster, weight in uses},
            [(str(text), int(cluster)) for text, cluster in texts],
        )
        for term, (uses, texts) in data.items()
    }


def read_edits(snapshot: Snapshot) -> dict[str, EditedWord]:
    histories, anchors = read_histories(snapshot), _read(snapshot, ANCHORS, _anchors)
    corrections = _read(snapshot, CORRECTIONS, read_corrections)
    words = snapshot.model.lookup.find(pack(histories)).tolist() if snapshot.model else []
    return {
        term: EditedWord(history, corrections.get(word, Corrections()), *anchors.get(term, ({}, [])))
        for (term, history), word in zip(histories.items(), words, strict=False)
        if word >= 0
    }


def edit_notes(edits: Mapping[str, EditedWord], vocabulary: StringTable) -> dict[str, Any]:
    """Return the JSON of each file, by purpose. An empty one is not needed."""
    edits = {term: edits[term] for term in sorted(edits) if edits[term].history or edits[term].corrections}
    words = vocabulary.find(pack(edits)).tolist()
    return {
        EDITS: {
            term: [asdict(edit) | {"uses": sorted(edit.uses.items())} for edit in own.history]
            for term, own in edits.items()
        },
        CORRECTIONS: corrections_json(
            {w: own.corrections for w, own in zip(words, edits.values(), strict=True)}
        ),
        ANCHORS: {
            term: ([(key, *anchor) for key, anchor in sorted(own.anchors.items())], own.texts)
            for term, own in edits.items()
            if own.anchors or own.texts
        },
    }
