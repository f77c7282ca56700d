"""`python -m eval.ranking.tuning`: choose combined mode's constants by random trials."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import qmc

from eval.ranking.bench import AP, FOLDS, HAVE_MANY_ANSWERS, NDCG, Bench, fitting_benches, index_argument
from eval.ranking.constants import shipped, write_folds
from senseir.arrays import Doubles
from senseir.search.options import SearchOptions
from senseir.search.query.disambiguation import Weighting

RANGES = {
    "closeness": (1.0, 2.8),
    "contrast": (1.5, 4.5),
    "centrality": (0.0, 1.5),
    "focus": (0.0, 1.5),
    "burstiness": (0.5, 2.2),
    "rarity": (0.0, 1.5),
}
_TRIALS, _BEST_SHARE = 32, 1 / 4
_COST_OF_A_LOSS = 5  # one default serves everyone, so harm to a collection outweighs a like gain on another


def choose(trials: Doubles, gains: Doubles) -> Doubles:
    """Return the mean of the best trials, which is steadier than the best. Gains are (trial, collection)."""
    worth = np.where(gains < 0, _COST_OF_A_LOSS * gains, gains).mean(axis=1)
    chosen: Doubles = trials[np.argsort(-worth)[: max(int(len(trials) * _BEST_SHARE), 1)]].mean(axis=0)
    return chosen


def _gains(bench: Bench, trials: Doubles) -> Doubles:
    """Return (fold, trial): the gain over word mode outside each fold, and then on all topics."""
    is_deep = bench.collection.name in HAVE_MANY_ANSWERS
    depth, measures = (1_000, [AP, NDCG]) if is_deep else (11, [NDCG])
    word = bench.score(bench.rank(SearchOptions(mode="word"), depth))[:, measures]
    systems = ([shipped()._replace(weighting=Weighting(*trial))] * FOLDS for trial in trials.tolist())
    tried = np.array([bench.score(bench.rank(SearchOptions(mode="combined"), depth, one)) for one in systems])
    outside = (bench.folds != fold for fold in range(FOLDS + 1))
    return np.array(
        [
            (tried[:, kept][..., measures].mean(axis=1) / word[kept].mean(axis=0)).mean(axis=1) - 1
            for kept in outside
        ]
    )


def tune(benches: Mapping[str, Bench]) -> list[Weighting]:
    """Return the constants that were chosen without each fold, and then with all topics."""
    trials = qmc.scale(qmc.Sobol(len(RANGES), seed=0).random(_TRIALS), *np.transpose([*RANGES.values()]))
    gains = np.stack([_gains(bench, trials) for bench in benches.values()], axis=-1)
    return [Weighting(*choose(trials, by_trial).round(2).tolist()) for by_trial in gains]


if __name__ == "__main__":
    write_folds("combined", chosen := tune(fitting_benches(index_argument(__doc__))))
    print("The defaults in senseir/search/query/disambiguation.py should be", chosen[-1])
