"""Choosing the constants by random trials, once on all collections and once without each."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import orjson
from scipy.stats import qmc

from eval.ranking.bench import Bench, System
from senseir.arrays import Doubles
from senseir.search.options import SearchOptions
from senseir.search.query.disambiguation import Weighting
from senseir.search.stages.expansion.settings import Expansion

Constants = dict[str, float]

ALL = "all"
CHOICES = Path(__file__).with_name("choices.json")

WEIGHTING_RANGES = {
    "closeness": (0.5, 3.5),
    "contrast": (0.5, 4.0),
    "centrality": (0.0, 2.0),
    "focus": (0.0, 2.0),
    "burstiness": (0.0, 2.0),
    "rarity": (0.0, 1.5),
}
EXPANSION_RANGES = {
    "coverage": (0.0, 1.0),
    "opening": (0.0, 1.2),
    "length": (0.0, 0.6),
    "lead": (0.0, 3.5),
    "topic": (0.0, 1.5),
    "added": (0.0, 0.8),
    "neighbours": (0.0, 0.8),
    "temperature": (0.1, 0.35),
}
_BEST_SHARE = 1 / 8
_COST_OF_A_LOSS = 10  # one default serves everyone, so harm to a collection outweighs a like gain on another
_SHALLOW = 20  # hits, where topics have about one right answer


def system(mode: str, constants: Mapping[str, float]) -> System:
    weighting = Weighting(*(constants[name] for name in Weighting._fields))
    chosen = {name: constants[name] for name in EXPANSION_RANGES if name in constants}
    return System(SearchOptions(mode=mode), weighting, Expansion()._replace(**chosen))  # type: ignore[arg-type]


def choose(trials: Doubles, gains: Doubles) -> Doubles:
    """Return the mean of the best trials, which is steadier than the best. Gains are (trial, collection)."""
    worth = np.where(gains < 0, _COST_OF_A_LOSS * gains, gains).mean(axis=1)
    chosen: Doubles = trials[np.argsort(-worth)[: max(int(len(trials) * _BEST_SHARE), 1)]].mean(axis=0)
    return chosen


def _gains(bench: Bench, systems: Sequence[System]) -> list[float]:
    """Return each system's gain over word mode, averaged over AP and nDCG@10."""
    depth = _SHALLOW if np.mean([len(grades) for grades in bench.grades]) < 3 else 1_000
    word, *others = (
        bench.score(bench.rank(each, depth)).mean(axis=0)
        for each in (System(SearchOptions(mode="word")), *systems)
    )
    return [float((means / word).mean() - 1) for means in others]


def _choices(
    benches: Sequence[Bench], ranges: Mapping[str, tuple[float, float]], count: int,
    build: Callable[[Constants], System],
) -> dict[str, Constants]:  # fmt: skip
    trials = qmc.scale(qmc.Sobol(len(ranges), seed=0).random(count), *np.transpose([*ranges.values()]))
    systems = [build(dict(zip(ranges, trial, strict=True))) for trial in trials.tolist()]
    gains = np.transpose([_gains(bench, systems) for bench in benches])
    seen = {bench.collection.name: np.delete(gains, out, axis=1) for out, bench in enumerate(benches)}
    return {
        name: dict(zip(ranges, choose(trials, columns).round(2).tolist(), strict=True))
        for name, columns in ({ALL: gains} | seen).items()
    }


def tune(benches: Sequence[Bench]) -> dict[str, Constants]:
    """Return the constants chosen without each collection, by its name, and with ALL."""
    weightings = _choices(benches, WEIGHTING_RANGES, 128, lambda trial: system("combined", trial))
    middle = {name: (low + high) / 2 for name, (low, high) in WEIGHTING_RANGES.items()}  # chosen on nothing
    expansions = _choices(benches, EXPANSION_RANGES, 64, lambda trial: system("expanded", middle | trial))
    return {name: weightings[name] | expansions[name] for name in weightings}


def read_choices() -> dict[str, Constants]:
    choices: dict[str, Constants] = orjson.loads(CHOICES.read_bytes())
    return choices


def write_choices(choices: Mapping[str, Constants]) -> None:
    lines = (f'  "{name}": {orjson.dumps(constants).decode()}' for name, constants in choices.items())
    CHOICES.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
