"""The paper's best method beside ours, on pseudowords and on natural words."""

from collections.abc import Callable

import numpy as np

from eval.papers import bayes_data
from eval.papers.schutze_data import Word, natural_words, text
from eval.papers.schutze_trials import (
    PAPER,
    REPEATS,
    Repeats,
    Task,
    accuracy,
    summary,
    tasks,
    word_summary,
)
from eval.tables import markdown_table
from senseir.indexing.in_memory import tokenize
from senseir.senses.context_groups import WordSpace
from senseir.senses.corpus import InMemory
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space.learning import learn_word_space

_SETTINGS = (PAPER, SenseSettings())
_METHODS = (
    "Majority",
    "1998 method",
    "Default, by topic alone",
    "As an index tags",
    "As `discriminate` does",
)
_SHARPENED_REPEATS = 3  # they are slower
_THE_PAPER = ("98.6", "80.8", None, None)  # on its own words, by task

Spaces = list[WordSpace]  # for each of _SETTINGS
Columns = list[list[Repeats]]  # by method and word


def _columns(task: Task, spaces: Spaces) -> Columns:
    plain = [task.score(space, REPEATS) for space in spaces]
    sharpened = (
        score(spaces[-1], _SHARPENED_REPEATS) for score in (task.score_indexed, task.score_sharpened)
    )
    return [task.baselines(), *plain, *sharpened]


def from_sentences(corpus: bayes_data.Corpus, is_used: Callable[[str], bool]) -> tuple[list[Word], Spaces]:
    """Learn word spaces from nothing but the training sentences of some words, without their labels."""
    uses = [use for use in corpus.uses if is_used(use.word)]
    numbers, places = np.unique([use.text for use in uses], return_inverse=True)
    corpus = bayes_data.Corpus(
        [corpus.texts[number] for number in numbers],
        [corpus.folds[number] for number in numbers],
        [use._replace(text=place) for use, place in zip(uses, places.tolist(), strict=True)],
    )
    vocabulary, batch = tokenize([sentence for sentence, fold in zip(*corpus[:2], strict=True) if fold != 0])
    spaces = [WordSpace(vocabulary, learn_word_space(vocabulary, InMemory([batch]), s), s) for s in _SETTINGS]
    return natural_words(corpus, vocabulary), spaces


def _by_word(results: list[tuple[Task, Columns]]) -> str:
    rows = [
        [word.name, majority[0].tested, accuracy(majority), *map(word_summary, methods)]
        for task, columns in results
        for word, majority, *methods in zip(task.words, *columns, strict=True)
    ]
    return markdown_table(["Word", "Test uses", *_METHODS], rows, digits=0)


def _by_source(from_wikipedia: dict[str, tuple[Task, Columns]]) -> str:
    """Score the natural words again, with word spaces from less text that is closer to their own."""
    _, two_senses, coarse, classic = from_wikipedia
    rows: list[list[object]] = []

    def add(name: str, source: str, parts: list[tuple[list[Word], Spaces]]) -> None:
        task = from_wikipedia[name][0]
        wanted = {word.name for word in task.words}
        results = [
            _columns(task._replace(words=[w for w in words if w.name in wanted]), s) for words, s in parts
        ]
        columns = [[scores for part in method for scores in part] for method in zip(*results, strict=True)]
        rows.append([name, source, *map(summary, columns[1:])])

    whole = [
        from_sentences(corpus(), lambda _: True)
        for corpus in (bayes_data.coarse_wsd, bayes_data.line_hard_serve_interest)
    ]
    for name, part in ((two_senses, whole[0]), (coarse, whole[0]), (classic, whole[1])):
        add(name, "The data set's training sentences", [part])
    names = [word.name for word in from_wikipedia[two_senses][0].words]
    add(
        two_senses,
        "One word's training sentences",
        [from_sentences(bayes_data.coarse_wsd(), name.__eq__) for name in names],
    )
    return markdown_table(["Task", "Word space from", *_METHODS[1:]], rows)


def tables() -> dict[str, str]:
    data = text()
    spaces = [data.word_space(settings) for settings in _SETTINGS]
    results = {name: (task, _columns(task, spaces)) for name, task in tasks(data).items()}
    rows = [
        [name, len(task.words), *map(summary, columns), reported]
        for (name, (task, columns)), reported in zip(results.items(), _THE_PAPER, strict=True)
    ]
    return {
        "accuracy": markdown_table(["Task", "Words", *_METHODS, "The paper, on its words"], rows),
        "own-text": _by_source(results),
        "every-sense": _by_word([result for result in results.values() if not result[0].frequent_only]),
    }
