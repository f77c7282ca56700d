"""Describing edits in words. Quotations are read from live documents each time, so no deleted text shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import orjson

from senseir.arrays import Longs
from senseir.lexicon.concordance.lines import LineReader
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.uses import read_uses
from senseir.senses.labelled.edits import Edit
from senseir.senses.tagging.use_keys import document_part, use_keys
from senseir.storage.segment.addresses import address_of
from senseir.storage.snapshot import Snapshot

_QUOTES, _QUOTED_CHARACTERS = 3, 24  # the characters are on each side of the word


class DescribedEdit(NamedTuple):
    number: int
    description: str


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _Describer:
    def __init__(self, snapshot: Snapshot, inventory: Inventory, word: int, edits: Sequence[Edit]) -> None:
        self._snapshot, self._inventory, self._word = snapshot, inventory, word
        wanted = document_part(np.concatenate([np.fromiter(edit.lesson.labels, np.uint64) for edit in edits]))
        self._addresses: dict[int, int] = {}  # of the live documents with moved uses, by their keys
        for place, live in enumerate(snapshot.segments if len(wanted) else ()):
            keys = document_part(live.segment.postings.keys)
            found = np.flatnonzero(live.live & np.isin(keys, wanted))
            self._addresses |= zip(keys[found].tolist(), address_of(place, found).tolist(), strict=True)

    def _quotes(self, edit: Edit) -> list[str]:
        keys = np.fromiter(edit.lesson.labels, np.uint64)
        live = sorted(self._addresses.keys() & set(document_part(keys).tolist()))[:_QUOTES]
        addresses: Longs = np.array(sorted(self._addresses[key] for key in live), np.int64)
        if not (len(addresses) and edit.named):
            return []
        uses = read_uses(self._snapshot, self._word, addresses)
        matches = uses.where(np.isin(use_keys(uses.batch, uses.positions), keys)).matches
        lines = LineReader(self._snapshot, self._inventory).lines(matches.where(slice(_QUOTES)))
        return [f'"{line.shortened(_QUOTED_CHARACTERS, _QUOTED_CHARACTERS)}" in {line.id}' for line in lines]

    def _labels(self, edit: Edit) -> list[str]:
        used = np.flatnonzero(self._inventory.used_clusters(self._word))
        clusters = np.intersect1d(used, edit.clusters)[:_QUOTES].tolist()
        labels = (self._inventory.cluster_label(self._word, cluster) for cluster in clusters)
        return list(filter(None, labels))

    def _moved(self, edit: Edit) -> tuple[str, list[str], int]:
        """Return what was moved, quotations or labels of a few of the moved items, and how many there are."""
        if edit.query is not None:
            where = f" with the filter {orjson.dumps(edit.filter).decode()}" if edit.filter else ""
            return f"the matches of {edit.query}{where}", [], 0
        if edit.named or edit.texts:
            counts = {"use": edit.named, "example": len(edit.texts)}
            what = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
            what += ", and similar uses," * bool(edit.lesson.targets)
            words, size = self._quotes(edit) + [f'"{text:.80}"' for text in edit.texts], sum(counts.values())
        else:
            what, words, size = counted(len(edit.clusters), "cluster"), self._labels(edit), len(edit.clusters)
        return f"part of #{edit.divided}" if edit.divided else what, words[:_QUOTES], size

    def describe(self, edit: Edit) -> str:
        if edit.absorbed is not None:
            return f"Merged #{edit.absorbed} into #{edit.sense}."
        if edit.is_rename and edit.name:
            return f"Named #{edit.sense} {edit.name!r}."
        if edit.is_rename:
            return f"Took the name of #{edit.sense} away."
        what, words, size = self._moved(edit)
        target = f"{'a new sense, ' * edit.is_new}#{edit.sense}{f' {edit.name!r}' * bool(edit.name)}"
        more = [f"and {size - len(words):,} more"] * (size > len(words))
        return f"Moved {what} to {target}{': ' + '; '.join(words + more) if words else ''}."


def describe_edits(
    snapshot: Snapshot, inventory: Inventory, word: int, edits: Sequence[Edit]
) -> list[DescribedEdit]:
    if not edits:
        return []
    describer = _Describer(snapshot, inventory, word, edits)
    return [DescribedEdit(edit.number, describer.describe(edit)) for edit in edits]
