"""Experiment 3: the Bayesian discriminator's accuracy by source of labels, and against context width."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eval.papers import bayes_data
from eval.papers.bayes_thesaurus import ThesaurusTrials
from eval.papers.bayes_trials import (
    Score,
    Tagger,
    Trial,
    bayes,
    majority,
    make_trials,
    mean_accuracy,
    score,
    summary,
)
from eval.tables import markdown_table
from senseir.arrays import Ints, Longs
from senseir.senses.bayes import GALE_1992, BayesSettings
from senseir.senses.bayes_training import Examples, train_discriminator

DEFAULT = BayesSettings()
_RADII = (1, 2, 5, 10, 25, 50, 100, 250)
_DISTANCES = (1, 6, 21, 51, 201, 501)
_BAND = 5  # words on each side
_DRAWS = 5

Results = tuple[dict[str, Score], dict[str, Score], dict[str, Score]]  # majority, the paper's model, ours


def _results(trials: Sequence[Trial]) -> Results:
    return score(trials, majority), score(trials, bayes(GALE_1992)), score(trials, bayes(DEFAULT))


def one_judgment_a_document(settings: BayesSettings, *, spread: bool) -> Tagger:
    """Judge the first use in each training document. If `spread`, its sense labels all the others."""

    def tag(trial: Trial) -> Longs:
        uses = trial.training
        _, firsts, documents = np.unique(uses.texts, return_index=True, return_inverse=True)
        examples = uses._replace(senses=uses.senses[firsts][documents]) if spread else uses.select(firsts)
        return trial.train(settings, examples).classify(trial.test.windows())

    return tag


def few_examples(count: int, settings: BayesSettings, *, unlabelled: bool = False) -> Tagger:
    def tag(trial: Trial) -> Longs:
        senses, windows = trial.training.senses, trial.training.windows()
        order = np.random.default_rng(trial.draw).permutation(len(senses))
        rows = np.concatenate([order[senses[order] == sense][:count] for sense in np.unique(senses)])
        others = np.delete(windows, rows, axis=0) if unlabelled else None
        examples = Examples(windows[rows], senses[rows])
        found = train_discriminator(
            examples, trial.vocabulary, trial.word_vectors, settings, unlabelled=others
        )
        return found.classify(trial.test.windows())

    return tag


def far_words(distance: int) -> Tagger:
    """The paper's model with equal priors, shown only the words that begin this far away on each side."""
    reach = distance + _BAND - 1
    columns = [*range(_BAND), reach, *range(2 * reach + 1 - _BAND, 2 * reach + 1)]

    def tag(trial: Trial) -> Longs:
        band: Ints = trial.test.windows(reach)[:, columns]
        return np.asarray(trial.train(GALE_1992).log_likelihoods(band).argmax(axis=1), np.int64)

    return tag


def _by_word(results: Results) -> str:
    rows: list[list[object]] = [
        [word, ours.tested, *(part[word].accuracy for part in results), ours.recalls_text()]
        for word, ours in results[2].items()
    ]
    rows.append(["Mean", None, *map(mean_accuracy, results), None])
    header = ["Word", "Test uses", "Majority", "1992 model", "Default", "Default's recall by sense"]
    return markdown_table(header, rows, digits=1)


def _sources(rows: dict[str, tuple[Results, str]]) -> str:
    return markdown_table(
        ["Labels", "Words", "Majority", "1992 model", "Default", "The paper"],
        [[name, len(results[0]), *map(summary, results), paper] for name, (results, paper) in rows.items()],
    )


def _ablation(sets: dict[str, list[Trial]]) -> str:
    steps = {
        "1992 model": GALE_1992,
        "and weights by distance, less for stop words": replace(DEFAULT, neighbours=(), vector_weight=0),
        "and the neighbours by place": replace(DEFAULT, vector_weight=0),
        "and the word space (default)": DEFAULT,
    }
    rows = [
        [name, *(summary(score(trials, bayes(settings))) for trials in sets.values())]
        for name, settings in steps.items()
    ]
    return markdown_table(["Evidence", *sets], rows)


def _few(trials: list[Trial]) -> str:
    drawn = [replace(trial, draw=draw) for trial in trials for draw in range(_DRAWS)]
    columns = ((GALE_1992, False), (DEFAULT, False), (DEFAULT, True))
    rows = [
        [count, *(summary(score(drawn, few_examples(count, s, unlabelled=more))) for s, more in columns)]
        for count in (1, 3, 10, 60)
    ]
    return markdown_table(
        ["Examples a sense", "1992 model", "Default", "Default, with unlabelled uses"], rows
    )


def _widths(sets: dict[str, list[Trial]]) -> str:
    rows = [
        [
            radius,
            *(summary(score(trials, bayes(replace(GALE_1992, radius=radius)))) for trials in sets.values()),
        ]
        for radius in _RADII
    ]
    return markdown_table(["Words either side", *sets], rows)


def _distances(trials: list[Trial]) -> str:
    def recall(tagger: Tagger) -> float:
        return float(np.mean([np.mean([*word.recalls.values()]) for word in score(trials, tagger).values()]))

    header = ["Distance", *(f"{first} to {first + _BAND - 1}" for first in _DISTANCES), "Chance"]
    chance = float(np.mean([100 / len(trial.names) for trial in trials]))
    return markdown_table(header, [["Mean recall", *(recall(far_words(d)) for d in _DISTANCES), chance]], 1)


def tables() -> dict[str, str]:
    """Return the tables of docs/experiments/gale-1992.md by name."""
    coarse, senseval = (
        make_trials(bayes_data.coarse_wsd()),
        make_trials(bayes_data.line_hard_serve_interest()),
    )
    europarl, semcor = make_trials(bayes_data.europarl()), make_trials(bayes_data.semcor_nouns())
    thesaurus = ThesaurusTrials()
    labelled, classic, translated = _results(coarse), _results(senseval), _results(europarl)
    by_category = (thesaurus.majority(), thesaurus.score(GALE_1992), thesaurus.score(DEFAULT))
    unweighted = (
        by_category[0],
        thesaurus.score(GALE_1992, weighted=False),
        thesaurus.score(DEFAULT, weighted=False),
    )

    def judged(*, spread: bool) -> Results:
        paper, ours = (score(semcor, one_judgment_a_document(s, spread=spread)) for s in (GALE_1992, DEFAULT))
        return score(semcor, majority), paper, ours

    sources = {
        "Examples: CoarseWSD-20": (labelled, ""),
        "Examples: line, hard, serve, interest": (classic, ""),
        "French translations: Europarl": (translated, ""),
        "Roget's categories, 1/k weights": (by_category, "93"),
        "Roget's categories, no weights": (unweighted, ""),
        "SemCor: every use judged": (_results(semcor), ""),
        "SemCor: one judgment labels its document": (judged(spread=True), ""),
        "SemCor: one judgment labels its own use": (judged(spread=False), ""),
    }
    sets = {
        "CoarseWSD-20": coarse,
        "line, hard, serve, interest": senseval,
        "Europarl": europarl,
        "SemCor": semcor,
    }
    return {
        "sources": _sources(sources),
        "ablation": _ablation(sets),
        "few-examples": _few(coarse),
        "widths": _widths(
            {name: sets[name] for name in ("CoarseWSD-20", "line, hard, serve, interest", "SemCor")}
        ),
        "distances": _distances(semcor),
        "coarsewsd": _by_word(labelled),
        "senseval": _by_word(classic),
        "translations": _by_word(translated),
        "thesaurus": _by_word(by_category),
    }
