"""How to rank. Imports nothing heavy, since the command line reads it."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any, Literal, TypedDict, get_args

from senseir.errors import UsageError
from senseir.search.evidence import SWITCHES

Mode = Literal["word", "sense", "combined", "context", "expanded"]
Similarity = Literal["bm25", "cosine"]
Fusion = Literal["score", "rank-sum"]
Unit = Literal["document", "passage"]

MODES: tuple[Mode, ...] = get_args(Mode)
RESCORING_MODES = ("context", "expanded")
SIMILARITIES, FUSIONS, UNITS = map(get_args, (Similarity, Fusion, Unit))
BOOST_WEIGHT = 0.5  # the share of its score that the hit with the highest value gains


def is_number(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= value <= high  # type: ignore[operator]


def _checked_weights(given: Any) -> tuple[tuple[str, float], ...]:
    try:
        weights = tuple(sorted(dict(() if given is None else given).items()))
        if all(isinstance(name, str) and is_number(weight, 0, 1000) for name, weight in weights):
            return tuple((name, float(weight)) for name, weight in weights)
    except (TypeError, ValueError, OverflowError):
        pass
    raise UsageError(
        f"field_weights gives each field a number from 0 to 1000, as in {{'tags': 2}}, not {given!r}."
    )


class RankingOptions(TypedDict, total=False):
    """The options as a caller writes them, for the methods that pass them on by name."""

    mode: Mode | None
    unit: Unit
    similarity: Similarity
    fusion: Fusion
    k1: float
    b: float
    sense_weight: float
    title_weight: float
    field_weights: Mapping[str, float] | None
    diversify: bool
    without: str | Collection[str]
    min_confidence: float
    reranker_depth: int
    reranker_weight: float | None


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """The ranking options, validated and hashable."""

    mode: str = "context"
    unit: str = "document"  # what a hit is
    similarity: str = "bm25"
    fusion: str = "score"  # how combined mode joins words and senses
    k1: float = 1.2
    b: float = 0.75
    sense_weight: float = 1.0  # 0 switches senses off
    title_weight: float = 1.0  # a word in the title counts this many times
    field_weights: tuple[tuple[str, float], ...] = ()  # the same for any field
    diversify: bool = False
    without: str = ""  # kinds of evidence to leave out, with commas between them
    min_confidence: float = 0.0  # hits below it are left out
    reranker_depth: int = 20  # how many of the first hits a reranker gets
    reranker_weight: float | None = None  # its share of their scores; None is 1, or 0.5 for embeddings

    def __post_init__(self) -> None:
        for name, choices in (
            ("mode", MODES),
            ("similarity", SIMILARITIES),
            ("fusion", FUSIONS),
            ("unit", UNITS),
        ):
            if getattr(self, name) not in choices:
                raise UsageError(
                    f"Unknown {name} {getattr(self, name)!r}. Choose from: {', '.join(choices)}."
                )
        for name, low, high in (
            ("k1", 0, 1000),
            ("b", 0, 1),
            ("min_confidence", 0, 1),
            ("sense_weight", 0, 1000),
            ("title_weight", 0, 1000),
            *([] if self.reranker_weight is None else [("reranker_weight", 0, 1)]),
        ):
            value = getattr(self, name)
            if not is_number(value, low, high):
                raise UsageError(f"{name} must be a number from {low} to {high}, not {value!r}.")
        if not (type(self.reranker_depth) is int and 1 <= self.reranker_depth <= 10_000):
            raise UsageError(f"reranker_depth must be from 1 to 10,000, not {self.reranker_depth!r}.")
        if not isinstance(self.diversify, bool):
            raise UsageError(f"diversify must be True or False, not {self.diversify!r}.")
        if not isinstance(self.without, str):
            raise UsageError(f"without takes the names of kinds of evidence, not {self.without!r}.")
        if self.fusion == "rank-sum" and self.rescores:
            raise UsageError(
                f"Rank-sum scores are not on BM25's scale, so the mode {self.mode!r} cannot rescore them. "
                "Leave out the mode or the fusion."
            )
        object.__setattr__(self, "field_weights", _checked_weights(self.field_weights))
        if unknown := sorted(self.omitted - {*SWITCHES}):
            raise UsageError(
                f"There is no evidence {unknown[0]!r} to do without. Choose from: {', '.join(SWITCHES)}."
            )

    @cached_property
    def omitted(self) -> frozenset[str]:
        return frozenset(str(self.without).replace(",", " ").split())

    @property
    def all_field_weights(self) -> tuple[tuple[str, float], ...]:
        """The fields' weights with the title's. Empty if they change nothing."""
        if self.title_weight == 1 and not self.field_weights:
            return ()
        weights = {"title": self.title_weight, **dict(self.field_weights)}
        return tuple(
            (name, weight) for name, weight in weights.items() if weight != 1 or name not in ("title", "text")
        )

    @property
    def sums_ranks(self) -> bool:
        return self.fusion == "rank-sum" and self.mode == "combined"

    @property
    def rescores(self) -> bool:
        return self.mode in RESCORING_MODES


def default_mode(fusion: object) -> Mode:
    return "combined" if fusion == "rank-sum" else "context"


def search_options(**options: Any) -> SearchOptions:
    """Validate a caller's options. Equal options return the same object, which readers use as a cache key."""
    try:
        return _checked(**options)
    except TypeError:  # a list or a dict cannot be a key of the cache
        return _checked(**{name: _hashable(name, value) for name, value in options.items()})


def _hashable(name: str, value: object) -> object:
    if name == "field_weights":
        return _checked_weights(value)
    if name == "without" and isinstance(value, list | tuple | set | frozenset):
        return ",".join(map(str, value))
    return value if isinstance(value, Hashable) and not isinstance(value, tuple) else repr(value)


@lru_cache(maxsize=64, typed=True)
def _checked(**given: Any) -> SearchOptions:
    known = [option.name for option in fields(SearchOptions)]
    if unknown := sorted(given.keys() - known):
        raise UsageError(f"Unknown option {unknown[0]!r}. The ranking options are: {', '.join(known)}.")
    # Settings often come from numpy, whose numbers have this method.
    options: dict[str, Any] = {
        name: one.item() if hasattr(one, "item") else _hashable(name, one) for name, one in given.items()
    }
    if options.get("mode") is None:
        options["mode"] = default_mode(options.get("fusion"))
    return SearchOptions(**options)
