"""The senses in which a query uses its words."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from senseir.arrays import Floats
from senseir.lexicon.inventory import Inventory


@dataclass(frozen=True)
class QuerySense:
    """A sense of a query's word. Finding its label takes milliseconds, so that is done on first access."""

    word: str
    sense: int
    label: str = field(init=False)
    weight: float  # the probability that the query means it
    name: str | None
    find_label: InitVar[Callable[[], str]]

    def __post_init__(self, find_label: Callable[[], str]) -> None:
        vars(self)["_find_label"] = find_label

    if not TYPE_CHECKING:  # or type checkers would accept any attribute

        def __getattr__(self, name):
            if name != "label":
                raise AttributeError(name)
            return self._find_label()

    def __getstate__(self) -> dict[str, Any]:
        return self.to_json(label=True)

    def to_json(self, label: bool) -> dict[str, Any]:
        described = {"word": self.word, "sense": self.sense, "weight": self.weight, "name": self.name}
        return described | {"label": self.label} if label else described


def query_senses(
    inventory: Inventory, word: int, written: str, beliefs: Floats, is_pinned: bool
) -> list[QuerySense]:
    """Return the likeliest sense of an ambiguous word, or all of its pinned senses, the likeliest first.

    `beliefs` has the query's weight for each of the word's clusters. Only visible documents' clusters count.
    """
    if not (inventory.is_ambiguous(word) and beliefs.any()):
        return []
    senses = inventory.sense_numbers(word)
    weights = np.bincount(senses, beliefs[: len(senses)] * inventory.used_clusters(word)).tolist()
    likeliest = sorted(filter(weights.__getitem__, range(len(weights))), key=lambda sense: -weights[sense])
    return [
        QuerySense(
            written,
            sense,
            round(weights[sense] / sum(weights), 4),
            inventory.name(word, sense),
            partial(inventory.label, word, sense),
        )
        for sense in (likeliest if is_pinned else likeliest[:1])
    ]
