"""`python -m eval.ranking.fitting`: fit the shipped weights, and others without each fold and each genre."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eval.datasets import WIKI_ENTITIES, WIKI_QUESTIONS
from eval.ranking.bench import GENRES, MADE, SHARES, Bench, fitting_benches, genre_of, index_argument
from eval.ranking.constants import ALL, FOLDS, Constants, first_pass, ship, write_held_out
from eval.ranking.foreign import foreign_bench
from eval.ranking.wikipedia import PassageBench, questions_on_articles, titles
from senseir.arrays import Bools, Doubles, Floats, Longs
from senseir.fitting.calibration import examples_of, fit_logistic
from senseir.fitting.learning import Restraint, fit_table
from senseir.fitting.lists import DISCOUNTS, Lists
from senseir.search.evidence import CLUSTERS, IN_WORD_SPACE, RETRIEVAL, TRAITS, WEIGHTED
from senseir.search.options import SearchOptions
from senseir.search.rescoring.confidence import Calibration, logistic
from senseir.search.rescoring.weights import NAMES, Weights

SYSTEMS = {
    "context": SearchOptions(),
    "no clusters": SearchOptions(without=CLUSTERS),
    "no senses": SearchOptions(sense_weight=0),
}
"""Each control has weights of its own, so that it is as strong as it can be."""

_RESTRAINT = Restraint(weights=0.012, exponents=0.003, likelihood=0.1)
_CALIBRATION_PENALTY = 2e-4
_ROUNDS = 2  # the weights choose the feedback documents, whose evidence then changes the weights


class Pool(NamedTuple):
    """The lists of several collections. The other members have a row for each list."""

    lists: Lists
    importance: Doubles
    folds: Longs
    genres: NDArray[np.str_]

    def without(self, name: str) -> Bools:
        """Mark the lists outside a fold or a genre."""
        kept: Bools = self.folds != int(name) if name.isdigit() else self.genres != name
        return kept


def pool_of(benches: Mapping[str, Bench], options: SearchOptions, by_fold: Sequence[Constants]) -> Pool:
    parts = {name: bench.lists(options, by_fold) for name, bench in benches.items()}
    sizes = [len(one.sizes) for one in parts.values()]
    # What counts is the gain relative to the first pass, so a hard collection weighs as much as an easy one.
    reached = [(one.gains[:, :10] @ DISCOUNTS / one.ideals).sum() or len(one.sizes) for one in parts.values()]
    return Pool(
        Lists(*map(np.concatenate, zip(*parts.values(), strict=True))),
        np.repeat(
            np.array([SHARES[name] for name in parts]) / sum(map(SHARES.__getitem__, parts)) / reached, sizes
        ),
        np.concatenate([bench.folds for bench in benches.values()]),
        np.repeat([*map(genre_of, parts)], sizes),
    )


def fitted_table(pool: Pool, name: str, options: SearchOptions) -> Floats:
    kept, start = pool.without(name), np.zeros((WEIGHTED, 1 + len(TRAITS)), np.float32)
    start[RETRIEVAL, 0] = 1
    lists = pool.lists.select(kept)
    if not options.sense_weight:
        lists.evidence[..., [*map(NAMES.index, IN_WORD_SPACE)]] = 0
    importance = pool.importance[kept] * pool.importance.sum() / pool.importance[kept].sum()
    return fit_table(lists, importance, start, _RESTRAINT)


def fitted_calibration(own: Pool, foreign: Pool, name: str, table: Floats, start: Calibration) -> Calibration:
    """Every collection counts alike, and its own queries as much as those of other collections."""
    examples, shares = [], []
    for pool in (own, foreign):
        kept = pool.without(name) & (pool.lists.sizes > 0)
        lists, genres = pool.lists.select(kept), np.unique(pool.genres[kept], return_inverse=True)[1]
        examples.append(examples_of(lists, lists.sums(table)))
        by_list = 1 / np.bincount(genres)[genres] / (genres.max() + 1)
        shares.append(by_list[np.cumsum(examples[-1].ranks == 0) - 1])
    firsts = [one.ranks == 0 for one in examples]
    answerable = fit_logistic(
        np.concatenate([one.queries[first] for one, first in zip(examples, firsts, strict=True)]),
        np.repeat([1.0, 0.0], [first.sum() for first in firsts]),
        np.concatenate([share[first] for share, first in zip(shares, firsts, strict=True)]),
        0 * start.answerable, np.full(len(start.answerable), _CALIBRATION_PENALTY),
    )  # fmt: skip
    hits = examples[0]
    relevant = fit_logistic(
        hits.hits, hits.is_relevant, shares[0] * hits.shares, 0 * start.relevant,
        np.full(len(start.relevant), _CALIBRATION_PENALTY), logistic(hits.queries @ answerable),
    )  # fmt: skip
    return Calibration(answerable, relevant)


def fit_system(benches: Mapping[str, Bench], options: SearchOptions) -> dict[str, Weights]:
    constants = first_pass()
    names = [*map(str, range(FOLDS)), *(GENRES if options == SYSTEMS["context"] else ()), ALL]
    for _ in range(_ROUNDS):
        by_fold = [constants[str(fold)] for fold in range(FOLDS)]
        pool = pool_of(benches, options, by_fold)
        for name in names:
            weights = replace(constants[name].weights, table=fitted_table(pool, name, options))
            constants[name] = constants[name]._replace(weights=weights)
    fitted = {name: constants[name].weights for name in names}
    if options == SYSTEMS["context"]:
        judged = {name: bench for name, bench in benches.items() if name not in MADE}
        foreign = {name: foreign_bench(bench, judged) for name, bench in judged.items()}
        pools = pool_of(judged, options, by_fold), pool_of(foreign, options, by_fold)
        for name, one in fitted.items():
            fitted[name] = Weights(one.table, fitted_calibration(*pools, name, one.table, one.calibration))
    return fitted


def with_made_benches(benches: dict[str, Bench]) -> dict[str, Bench]:
    articles, questions = benches[WIKI_ENTITIES].index, benches[WIKI_QUESTIONS]
    made = (
        questions_on_articles(articles, questions.topics[::4]),
        PassageBench(articles, questions.topics[1::4], unit="passage"),
        *titles(articles, questions.index),
    )
    return benches | dict(zip(MADE, made, strict=True))


def main() -> None:
    benches = with_made_benches(fitting_benches(index_argument(__doc__)))
    for system, options in SYSTEMS.items():
        fitted = fit_system(benches, options)
        write_held_out(system, {name: weights.to_json() for name, weights in fitted.items()})
        if system == "context":
            ship(fitted[ALL])


if __name__ == "__main__":
    main()
