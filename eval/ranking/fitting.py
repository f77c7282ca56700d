"""`python -m eval.ranking.fitting`: fit the weights of context mode, on all topics and without each fold."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from eval.datasets import PYTHON_DOCS, THE_SEVEN, WIKI_ENTITIES, WIKI_QUESTIONS
from eval.ranking.bench import DISCOUNTS, FOLDS, HAVE_MANY_ANSWERS, Bench, fitting_benches, index_argument
from eval.ranking.constants import Constants, ship, shipped, write_folds
from eval.ranking.guards import DOCSTRINGS, XQUAD_IN_WIKIPEDIA
from eval.ranking.learning import Lists, fit_table
from eval.ranking.wikipedia import PassageBench, questions_on_articles, titles
from senseir.arrays import Doubles, Floats
from senseir.search.evidence import CLUSTERS, COLUMNS, FROM_FEEDBACK, IN_WORD_SPACE
from senseir.search.options import SearchOptions
from senseir.search.stages.context.measuring import LEADERS, TRAITS
from senseir.search.stages.context.ranking import RESCORED, Ranker
from senseir.search.stages.context.rescoring import Hits
from senseir.search.stages.context.weights import NAMES

SYSTEMS = {
    "context": SearchOptions(),
    "no clusters": SearchOptions(without=CLUSTERS),
    "no senses": SearchOptions(without=",".join([CLUSTERS, *IN_WORD_SPACE])),
}
"""Each control has weights of its own, so that it is as strong as it can be."""

_ON_ARTICLES, _ARTICLE_TITLES, _PASSAGE_TITLES = (
    "questions on articles",
    "titles on articles",
    "titles on passages",
)

SHARES = dict.fromkeys(THE_SEVEN, 1.2) | {
    WIKI_QUESTIONS: 2.0, WIKI_ENTITIES: 2.0, PYTHON_DOCS: 1.0, "homonyms": 0.5, "ambient": 0.5,
    "xquad-en": 0.3, DOCSTRINGS: 0.4, XQUAD_IN_WIKIPEDIA: 0.7, _ON_ARTICLES: 0.6, _ARTICLE_TITLES: 0.6,
    _PASSAGE_TITLES: 0.6,
}  # fmt: skip
"""What a relative gain on each collection counts for."""

_FEEDBACK_SHARPNESS = 2  # the softmax over feedback documents is steeper than the fitted odds
_DEEP_TOPICS = 100


def judged_lists(
    bench: Bench, options: SearchOptions, share: float, depth: int, by_fold: Sequence[Constants]
) -> Lists:
    """Gather the evidence for each topic's candidates. Feedback is chosen with the weights of its fold."""
    size = len(bench.topics)
    evidence, gains = np.zeros((size, depth, COLUMNS), np.float32), np.zeros((size, depth), np.float32)
    sizes, traits, ideals = np.zeros(size, np.int64), np.zeros((size, len(TRAITS)), np.float32), np.ones(size)
    for topic, results in bench.search(options, 1 if depth == LEADERS else depth, by_fold):
        if len(results):
            [ranker] = (trace for trace in results.answer.traces if isinstance(trace, Ranker))
            hits, measured = ranker.measure(results.answer.place)
            kept = np.flatnonzero(bench.may_answer(topic, hits.addresses))
            sizes[topic], ideals[topic], traits[topic] = len(kept), bench.ideal(topic), measured.traits[0]
            evidence[topic, : len(kept)] = measured.evidence[kept]
            gains[topic, : len(kept)] = bench.gains(topic, hits.take(kept, hits.starts))
    if depth == LEADERS:
        reached = gains[:, :10] @ DISCOUNTS / ideals
    else:
        gains, ideals = (gains > 0).astype(np.float32), np.array([len(grades) for grades in bench.grades])
        reached = (gains * gains.cumsum(axis=1) / np.arange(1, depth + 1)).sum(axis=1) / ideals
    return Lists(evidence, gains, sizes, traits, share / ideals / reached.sum(), bench.folds)


def gather(
    benches: Mapping[str, Bench], options: SearchOptions, depth: int, by_fold: Sequence[Constants]
) -> Lists:
    shares = (
        SHARES if depth == LEADERS else SHARES | {"homonyms": 5.0}
    )  # the only deep lists of short queries
    total = sum(shares[name] for name in benches)
    parts = [
        judged_lists(bench, options, shares[name] / total, depth, by_fold) for name, bench in benches.items()
    ]
    return leaving_out(Lists(*map(np.concatenate, zip(*parts, strict=True))), options.omitted)


def leaving_out(lists: Lists, kinds: Iterable[str]) -> Lists:
    return lists._replace(evidence=lists.evidence * np.isin(NAMES, [*kinds], invert=True))


def fit_by_folds(lists: Lists) -> list[Floats]:
    """Return a table fitted without each fold, and then one fitted on all."""
    tables = []
    for fold in range(FOLDS + 1):
        some = lists.select(lists.folds != fold)
        importance = some.importance * lists.importance.sum() / some.importance.sum()
        tables.append(fit_table(some._replace(importance=importance)))
    return tables


def _with_tables(by_fold: Sequence[Constants], field: str, tables: Sequence[Floats]) -> list[Constants]:
    pairs = zip(by_fold, tables, strict=True)
    return [one._replace(weights=one.weights._replace(**{field: table})) for one, table in pairs]


def fit_first_hits(
    benches: Mapping[str, Bench],
    options: SearchOptions,
    by_fold: Sequence[Constants],
    fields: tuple[str, str],
) -> list[Constants]:
    """Fit the table that chooses the feedback documents, and then the one that uses them."""
    tables = fit_by_folds(leaving_out(gather(benches, options, LEADERS, by_fold), FROM_FEEDBACK))
    for table in tables:
        table[:, 0] *= _FEEDBACK_SHARPNESS
    by_fold = _with_tables(by_fold, fields[0], tables)
    return _with_tables(by_fold, fields[1], fit_by_folds(gather(benches, options, LEADERS, by_fold)))


def fit_later_hits(
    benches: Mapping[str, Bench], options: SearchOptions, by_fold: Sequence[Constants]
) -> list[Constants]:
    deep = {
        name: Bench(bench.collection, bench.index, bench.topics[:: -(-len(bench.topics) // _DEEP_TOPICS)])
        for name, bench in benches.items()
        if name in (*HAVE_MANY_ANSWERS, WIKI_ENTITIES)
    }
    return _with_tables(by_fold, "later", fit_by_folds(gather(deep, options, RESCORED, by_fold)))


class _SectionBench(Bench):
    """Of the page that defines a name, only the name's own section is relevant."""

    def gains(self, topic: int, hits: Hits) -> Doubles:
        gains: Doubles = super().gains(topic, hits) * (
            hits.anchored is None or hits.anchored == hits.passages
        )
        return gains


def fit_passages(benches: Mapping[str, Bench], by_fold: Sequence[Constants]) -> list[Constants]:
    """A passage must hold the answer or define the name, or else be in a relevant document."""
    articles = benches[WIKI_ENTITIES].index
    judged = {name: benches[name] for name in (XQUAD_IN_WIKIPEDIA, "scifact", "nfcorpus")}
    judged[PYTHON_DOCS] = _SectionBench(benches[PYTHON_DOCS].collection, benches[PYTHON_DOCS].index)
    judged[WIKI_QUESTIONS] = PassageBench(articles, benches[WIKI_QUESTIONS].topics)
    return fit_first_hits(judged, SearchOptions(unit="passage"), by_fold, ("passage_feedback", "passage"))


def main() -> None:
    benches = fitting_benches(index_argument(__doc__))
    articles, questions = benches[WIKI_ENTITIES].index, benches[WIKI_QUESTIONS]
    benches[_ON_ARTICLES] = questions_on_articles(articles, questions.topics[::4])
    benches[_ARTICLE_TITLES], benches[_PASSAGE_TITLES] = titles(articles, questions.index)
    for system, options in SYSTEMS.items():
        by_fold = fit_first_hits(benches, options, [shipped()] * (FOLDS + 1), ("feedback", "first"))
        by_fold = fit_later_hits(benches, options, by_fold)
        if not options.without:
            by_fold = fit_passages(benches, by_fold)
            ship(by_fold[-1].weights)
        write_folds(system, [one.weights for one in by_fold])


if __name__ == "__main__":
    main()
