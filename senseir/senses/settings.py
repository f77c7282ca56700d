"""How senses are learned. Stored with an index."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from senseir.errors import UsageError

MOST_CLUSTERS = 254
"""A cluster is stored in a byte, and one value means "none"."""


def _is_whole(value: Any, lowest: int, highest: int) -> bool:
    return type(value) is int and lowest <= value <= highest


def _whole(default: int, lowest: int, highest: int) -> Any:
    return field(default=default, metadata={"range": (lowest, highest)})


def _choice(default: object, *others: object) -> Any:
    return field(default=default, metadata={"choices": (default, *others)})


@dataclass(frozen=True, kw_only=True)
class SenseSettings:
    """Every choice in context-group discrimination (Schütze 1998). See docs/reference/sense-model.md."""

    vocabulary_size: int = _whole(100_000, 1, 10_000_000)  # the commonest terms, stop words included

    # The word space
    space_words: int = _whole(100_000, 1, 10_000_000)  # the commonest content words get a vector
    features: int = _whole(10_000, 1, 65_535)  # the commonest content words count as neighbours
    space_window: int = _whole(6, 1, 500)  # words either side
    space_sample: int = _whole(4_000_000, 1, 2**31)  # windows in all
    association: str = _choice("ppmi", "count")
    svd: bool = _choice(True, False)
    basis_words: int = _whole(5_000, 1, 10_000_000)  # rows that the SVD sees; others are folded in
    dimensions: int = _whole(64, 1, 1_024)
    singular_value_power: int = _whole(1, 0, 1)  # 0 gives each axis the same weight
    centre: bool = _choice(True, False)
    whiten: bool = _choice(True, False)  # this and refinement need the SVD
    refinements: int = _whole(3, 0, 100)  # rounds that move a word to the mean of its stretches
    refinement_sample: int = _whole(6_000_000, 1, 2**30)  # content words in those stretches
    weighting: str = _choice("topical", "idf")

    # Context vectors
    context_windows: tuple[tuple[int, int], ...] = ((3, 3), (25, 1))  # (words either side, weight), added up
    function_word_percent: int = _whole(35, 0, 1_000)  # an adjacent stop word's weight, against the windows'
    windows_count_stop_words: bool = _choice(False, True)
    one_sense_per_discourse: bool = _choice(True, False)
    discourse_length: int = _whole(256, 1, 10_000)  # a longer document is cut into its passages

    # Clusters
    min_frequency: int = _whole(10, 1, 2**62)
    occurrences_per_cluster: int = _whole(3, 1, 2**62)
    max_clusters: int = _whole(64, 1, MOST_CLUSTERS)
    cluster_budget: int = _whole(360_000, 1, 2**31)  # clusters in all; rarer words get fewer
    contexts_per_word: int = _whole(2_000, 1, 1_000_000)
    context_sample: int = _whole(4_000_000, 1, 2**31)  # contexts in all
    seeding: str = _choice("spread", "buckshot")
    covered_percent: int = _whole(75, 1, 100)  # the cosine with a seed at which seeding stops
    rounds: int = _whole(8, 1, 1_000)
    restarts: int = _whole(10, 1, 1_000)  # at most

    # Ambiguous words
    sharpening_rounds: int = _whole(3, 0, 100)  # in which cues move uses between clusters
    sharpening_sample: int = _whole(3_000_000, 1, 2**31)  # contexts in the second sample

    # Queries
    soft_queries: bool = _choice(True, False)  # weigh all of a query word's clusters, not just one

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, limits, choices = (
                getattr(self, setting.name),
                *map(setting.metadata.get, ("range", "choices")),
            )
            if limits and not _is_whole(value, *limits):
                self._refuse(setting.name, "a whole number from {} to {:,}".format(*limits))
            if choices and value not in choices:
                self._refuse(setting.name, " or ".join(map(repr, choices)))
        try:
            windows = tuple((radius, weight) for radius, weight in self.context_windows)
        except (TypeError, ValueError):
            windows = ()
        if not 1 <= len(windows) <= 8 or not all(_is_whole(n, 1, 1_000) for pair in windows for n in pair):
            self._refuse("context_windows", "1 to 8 pairs (words either side, weight) of numbers 1 to 1,000")
        object.__setattr__(self, "context_windows", windows)  # JSON gives lists

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "SenseSettings":
        """Load settings. One that an older index lacks takes its preset's value, or else the default."""
        for preset in PRESETS.values():
            if replace(preset, **stored) == preset:
                return preset
        return cls(**stored)

    def _refuse(self, name: str, allowed: str) -> None:
        raise UsageError(f"The sense setting {name} is {getattr(self, name)!r}. It must be {allowed}.")


PRESETS = {
    "schutze1998": SenseSettings(
        space_words=20_000,
        features=2_000,
        space_window=25,
        association="count",
        basis_words=20_000,
        dimensions=100,
        singular_value_power=0,
        centre=False,
        whiten=False,
        refinements=0,
        weighting="idf",
        context_windows=((25, 1),),
        function_word_percent=0,
        windows_count_stop_words=True,
        one_sense_per_discourse=False,
        min_frequency=100,
        occurrences_per_cluster=50,
        max_clusters=20,
        cluster_budget=2_000_000,
        seeding="buckshot",
        covered_percent=100,
        rounds=5,
        restarts=1,
        sharpening_rounds=0,
        soft_queries=False,
    )
}
