"""Experiment 4: one sense per discourse in SemCor, words with one sense, and the constraint's gain."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from eval.papers.bayes import DEFAULT
from eval.papers.bayes_data import broad_class, semcor_instances, semcor_nouns
from eval.papers.bayes_trials import Tagger, Trial, bayes, majority, make_trials, score, summary
from eval.tables import markdown_table
from senseir.arrays import Longs
from senseir.senses.bayes import GALE_1992, BayesSettings
from senseir.senses.discourse import Agreement, agreement
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import BEGIN, cut_into_stretches

_PAPERS_FIVE = ("campaign", "deposit", "interior", "landscape", "marine")
_PARTS_OF_SPEECH = {"n": "nouns", "v": "verbs", "a": "adjectives", "r": "adverbs"}

Word = list[dict[str, Any]]  # the uses of one lemma in one part of speech
Grain = Callable[[str], str]


def _words(part_of_speech: str) -> list[Word]:
    by_lemma = defaultdict(list)
    for record in semcor_instances():
        if record["pos"] == part_of_speech:
            by_lemma[record["word"]].append(record)
    return list(by_lemma.values())


def _numbered(values: Iterable[str]) -> Longs:
    return np.unique(list(values), return_inverse=True)[1]


def _polysemous(words: list[Word], grain: Grain) -> list[Word]:
    return [uses for uses in words if len({grain(use["sense"]) for use in uses}) > 1]


def _agreement_row(name: str, words: list[Word], grain: Grain, paper: str = "") -> list[object]:
    """Count pairs within documents and, as the control, across them."""
    within, anywhere = np.zeros(2, np.int64), np.zeros(2, np.int64)
    for uses in words:
        senses = _numbered(grain(use["sense"]) for use in uses)
        within += agreement(_numbered(use["doc"] for use in uses), senses)
        anywhere += agreement(np.zeros_like(senses), senses)
    same, other = Agreement(*within.tolist()), Agreement(*(anywhere - within).tolist())
    return [name, len(words), same.pairs, *(100 * (part.share or 0.0) for part in (same, other)), paper]


def _agreement() -> str:
    nouns = _words("n")
    five = [uses for uses in nouns if uses[0]["word"] in _PAPERS_FIVE]
    rows = [
        _agreement_row("The paper's five Brown nouns", five, str, "96"),
        _agreement_row("Polysemous nouns, broad classes", _polysemous(nouns, broad_class), broad_class, "94"),
        _agreement_row("All nouns, broad classes", nouns, broad_class, "98"),
        _agreement_row("All nouns, WordNet senses", nouns, str),
    ]
    for tag, name in _PARTS_OF_SPEECH.items():
        rows.append(_agreement_row(f"Polysemous {name}, WordNet senses", _polysemous(_words(tag), str), str))
    header = ["Words", "Count", "Pairs", "Same document", "Different documents", "The paper"]
    return markdown_table(header, rows, digits=1)


def _polysemy_row(name: str, words: list[Word], grain: Grain) -> list[object]:
    counts = [np.array([*Counter(grain(use["sense"]) for use in uses).values()]) for uses in words]
    uses, single = np.array([part.sum() for part in counts]), np.array([len(part) == 1 for part in counts])
    entropies = np.array([-(part / part.sum()) @ np.log2(part / part.sum()) for part in counts])
    limits = np.log2([len(part) for part in counts])
    shares = (100 * float(single.mean()), 100 * float(uses[single].sum() / uses.sum()))
    return [name, len(words), *shares, f"{entropies[~single].mean():.2f} of {limits[~single].mean():.2f}"]


def _polysemy() -> str:
    nouns = _words("n")
    everything = [uses for tag in _PARTS_OF_SPEECH for uses in _words(tag)]
    common = [uses for uses in nouns if len(uses) >= 10]
    rows = [
        _polysemy_row("All words, WordNet senses", everything, str),
        _polysemy_row("Nouns, WordNet senses", nouns, str),
        _polysemy_row("Nouns, broad classes", nouns, broad_class),
        _polysemy_row("Nouns used 10 times or more, WordNet senses", common, str),
        _polysemy_row("Nouns used 10 times or more, broad classes", common, broad_class),
    ]
    header = ["Words", "Count", "One sense, by type", "One sense, by token", "Bits that the others need"]
    return markdown_table(header, rows, digits=1)


def _stretches(trial: Trial) -> Longs:
    stretches = cut_into_stretches(trial.test.batch, trial.vocabulary.is_stop, SenseSettings())
    return np.searchsorted(stretches.positions[stretches.bounds[:, BEGIN]], trial.test.positions, "right")


def _constrained(settings: BayesSettings, discourses: Callable[[Trial], Longs]) -> Tagger:
    return lambda trial: trial.train(settings).classify(trial.test.windows(), discourses(trial))


def _constraint() -> str:
    trials = make_trials(semcor_nouns())
    rows = []
    for name, settings in (("1992 model", GALE_1992), ("Default", DEFAULT)):
        within = (_constrained(settings, _stretches), _constrained(settings, lambda trial: trial.test.texts))
        rows.append(
            [name, *(summary(score(trials, tagger)) for tagger in (majority, bayes(settings), *within))]
        )
    header = [
        "Model",
        "Majority",
        "Each use alone",
        "One sense a stretch (the index)",
        "One sense a document",
    ]
    return markdown_table(header, rows)


def tables() -> dict[str, str]:
    """Return the tables of docs/experiments/gale-1992.md by name."""
    return {"agreement": _agreement(), "polysemy": _polysemy(), "constraint": _constraint()}
