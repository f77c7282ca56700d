"""How to rank. Imports nothing heavy, since the command line reads it."""

import math
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from senseir.errors import UsageError

MODES = ("word", "sense", "combined", "expanded")
SIMILARITIES = ("bm25", "cosine")
FUSIONS = ("score", "rank-sum")


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    mode: str = "combined"
    similarity: str = "bm25"
    fusion: str = "score"  # how combined mode joins words and senses
    k1: float = 1.2
    b: float = 0.75
    sense_weight: float = 1.0  # 0 switches senses off
    title_weight: float = 1.0  # a word in the title counts about this many times
    diversify: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("mode", MODES), ("similarity", SIMILARITIES), ("fusion", FUSIONS)):
            if getattr(self, name) not in choices:
                raise UsageError(
                    f"Unknown {name} {getattr(self, name)!r}. Choose from: {', '.join(choices)}."
                )
        for name, low, high in (
            ("k1", 0, 1000),
            ("b", 0, 1),
            ("sense_weight", 0, 1000),
            ("title_weight", 1, 1000),
        ):
            value = getattr(self, name)
            if not low <= (value if isinstance(value, int | float) else math.nan) <= high:
                raise UsageError(f"{name} must be a number from {low} to {high}, not {value!r}.")

    @property
    def sums_ranks(self) -> bool:
        return self.fusion == "rank-sum" and self.mode == "combined"


@lru_cache(maxsize=64)
def search_options(**options: Any) -> SearchOptions:
    known = [option.name for option in fields(SearchOptions)]
    if unknown := sorted(options.keys() - known):
        raise UsageError(f"Unknown option {unknown[0]!r}. The ranking options are: {', '.join(known)}.")
    return SearchOptions(**options)
