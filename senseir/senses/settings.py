"""How senses are learned. Stored with an index."""

from dataclasses import dataclass, replace
from typing import Any

from senseir.errors import UsageError

MOST_CLUSTERS = 254
"""A cluster is stored in a byte, and one value means "none"."""

_RANGES = {
    "vocabulary_size": (1, 10_000_000),
    "space_words": (1, 10_000_000),
    "features": (1, 65_535),
    "space_window": (1, 500),
    "space_sample": (1, 2**31),
    "basis_words": (1, 10_000_000),
    "dimensions": (1, 1_024),
    "singular_value_power": (0, 1),
    "refinements": (0, 100),
    "refinement_sample": (1, 2**30),
    "function_word_percent": (0, 1_000),
    "discourse_length": (1, 10_000),
    "min_frequency": (1, 2**62),
    "occurrences_per_cluster": (1, 2**62),
    "max_clusters": (1, MOST_CLUSTERS),
    "cluster_budget": (1, 2**31),
    "contexts_per_word": (1, 1_000_000),
    "context_sample": (1, 2**31),
    "covered_percent": (1, 100),
    "rounds": (1, 1_000),
    "restarts": (1, 1_000),
    "sharpening_rounds": (0, 100),
    "sharpening_sample": (1, 2**31),
}
_CHOICES = {
    "association": ("ppmi", "count"),
    "seeding": ("spread", "buckshot"),
    "svd": (True, False),
    "weighting": ("topical", "idf"),
    "whiten": (True, False),
    "soft_queries": (True, False),
    "centre": (True, False),
    "windows_count_stop_words": (True, False),
    "one_sense_per_discourse": (True, False),
}


def _is_whole(value: Any, lowest: int, highest: int) -> bool:
    return type(value) is int and lowest <= value <= highest


@dataclass(frozen=True, kw_only=True)
class SenseSettings:
    """Every choice in context-group discrimination (Schütze 1998). See docs/reference/sense-model.md."""

    vocabulary_size: int = 100_000  # the commonest terms, stop words included; others are never seen

    # The word space
    space_words: int = 100_000  # the commonest content words get a vector
    features: int = 10_000  # the commonest content words are counted as neighbours
    space_window: int = 6  # words either side
    space_sample: int = 4_000_000  # windows in all
    association: str = "ppmi"
    svd: bool = True
    basis_words: int = 5_000  # the SVD is of the commonest words' rows; the others are folded in
    dimensions: int = 64
    singular_value_power: int = 1  # 0 gives each axis the same weight
    centre: bool = True
    whiten: bool = True  # this and refinement need the SVD
    refinements: int = 3  # rounds in which a word moves to the stretches that hold it
    refinement_sample: int = 6_000_000  # content words in those stretches
    weighting: str = "topical"

    # Context vectors
    context_windows: tuple[tuple[int, int], ...] = ((3, 3), (25, 1))  # (words either side, weight), added up
    function_word_percent: int = 35  # a stop word right beside the word, against all of the windows
    windows_count_stop_words: bool = False
    one_sense_per_discourse: bool = True
    discourse_length: int = 256  # a longer document is cut into its passages

    # Clusters
    min_frequency: int = 10
    occurrences_per_cluster: int = 3
    max_clusters: int = 64
    cluster_budget: int = 360_000  # clusters in all; on a large collection, rarer words get fewer
    contexts_per_word: int = 2_000
    context_sample: int = 4_000_000  # contexts in all
    seeding: str = "spread"
    covered_percent: int = 75  # seeding stops once all of a word's contexts have this cosine with a seed
    rounds: int = 8
    restarts: int = 10  # at most

    # Ambiguous words
    sharpening_rounds: int = 3  # in which neighbours, inflection and case move uses between clusters
    sharpening_sample: int = 3_000_000  # contexts in all, of the words that may be ambiguous

    # Queries
    soft_queries: bool = True  # a weight for each of a query word's clusters, not only the nearest one

    def __post_init__(self) -> None:
        for name, (lowest, highest) in _RANGES.items():
            if not _is_whole(getattr(self, name), lowest, highest):
                self._refuse(name, f"a whole number from {lowest} to {highest:,}")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                self._refuse(name, " or ".join(map(repr, choices)))
        try:
            windows = tuple((radius, weight) for radius, weight in self.context_windows)
        except (TypeError, ValueError):
            windows = ()
        if not 1 <= len(windows) <= 8 or not all(_is_whole(n, 1, 1_000) for pair in windows for n in pair):
            self._refuse("context_windows", "1 to 8 pairs (words either side, weight) of numbers 1 to 1,000")
        object.__setattr__(self, "context_windows", windows)  # JSON gives lists

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "SenseSettings":
        """A setting that an older index lacks takes its preset's value if it had one, or else the default."""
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
