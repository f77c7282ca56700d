"""`python -m eval.ranking.tuning`: choose the constants of the first pass by random trials."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import qmc

from eval.ranking.bench import AP, GENRES, NDCG, SHARES, Bench, fitting_benches, genre_of, index_argument
from eval.ranking.constants import ALL, FOLDS, Constants, shipped, write_held_out
from senseir.arrays import Doubles
from senseir.search.options import SearchOptions
from senseir.search.query.disambiguation import Weighting
from senseir.search.scoring.similarity import Mixture

RANGES = {
    "closeness": (1.2, 2.6),
    "contrast": (2.0, 4.5),
    "centrality": (0.2, 1.4),
    "settling": (0.1, 0.6),
    "focus": (0.2, 1.3),
    "burstiness": (0.4, 1.5),
    "rarity": (0.2, 1.0),
    "presence": (0.15, 0.45),
    "opening": (0.2, 0.45),
    "title": (0.1, 0.4),
    "length": (0.1, 0.45),
}
_TRIALS, _BEST_SHARE = 64, 1 / 6
_COST_OF_A_LOSS = 4  # one default serves everyone, so harm to a collection outweighs a like gain on another


def _constants(trial: Doubles) -> Constants:
    values, size = trial.round(2).tolist(), len(Weighting._fields)
    return Constants(Weighting(*values[:size]), Mixture(Mixture().bm25, *values[size:]), shipped().weights)


def choose(trials: Doubles, gains: Doubles, shares: Doubles) -> Doubles:
    """Return the mean of the best trials, which is steadier than the best. Gains are (trial, collection)."""
    worth = np.where(gains < 0, _COST_OF_A_LOSS * gains, gains) @ shares
    chosen: Doubles = trials[np.argsort(-worth)[: max(int(len(trials) * _BEST_SHARE), 1)]].mean(axis=0)
    return chosen


def _gains(bench: Bench, trials: Doubles) -> Doubles:
    """Return (fold, trial): the gain over word mode outside each fold, and then on all topics."""
    depth, measure = (1_000, AP) if bench.collection.name == "homonyms" else (11, NDCG)
    word = bench.score(bench.rank(SearchOptions(mode="word"), depth))[:, measure]
    rankings = (
        bench.rank(SearchOptions(mode="combined"), depth, [_constants(one)] * FOLDS) for one in trials
    )
    tried = np.array([bench.score(ranking)[:, measure] for ranking in rankings])
    outside = (bench.folds != fold for fold in range(FOLDS + 1))
    return np.array([tried[:, kept].mean(axis=1) / word[kept].mean() - 1 for kept in outside])


def tune(benches: Mapping[str, Bench]) -> dict[str, Constants]:
    """Return the constants that were chosen without each fold, without each genre, and with all topics."""
    trials = qmc.scale(qmc.Sobol(len(RANGES), seed=0).random(_TRIALS), *np.transpose([*RANGES.values()]))
    gains = np.stack([_gains(bench, trials) for bench in benches.values()], axis=-1)
    shares, genres = np.array([SHARES[name] for name in benches]), np.array([*map(genre_of, benches)])
    chosen = {str(fold): choose(trials, gains[fold], shares) for fold in range(FOLDS)}
    chosen |= {genre: choose(trials, gains[FOLDS], shares * (genres != genre)) for genre in (*GENRES, ALL)}
    return {name: _constants(trial) for name, trial in chosen.items()}


if __name__ == "__main__":
    tuned = tune(fitting_benches(index_argument(__doc__)))
    write_held_out(
        "combined",
        {
            name: {"weighting": one.weighting._asdict(), "mixture": one.mixture._asdict()}
            for name, one in tuned.items()
        },
    )
    print("The defaults in senseir/search/ should be", *tuned[ALL][:2])
