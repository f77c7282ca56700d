"""Why the 1998 method scores less on Wikipedia's pseudowords than the paper's 98.6%."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from eval.papers.bayes_trials import Trial, bayes, score
from eval.papers.schutze_data import Text, Word, text, with_long_stop_list
from eval.papers.schutze_trials import PAPER, REPEATS, Contexts, Repeats, accuracy, summary
from eval.tables import markdown_table
from senseir.arrays import Floats
from senseir.senses.bayes import BayesSettings
from senseir.senses.bayes_windows import windows_at
from senseir.senses.context_groups import ContextGroups, WordSpace
from senseir.senses.corpus import TokenBatch
from senseir.senses.pseudowords import recount
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.word_space.local_features import RADIUS
from senseir.text.analyzer import Analyzer

# The paper's Table 2
ITS_PAIRS = (
    "wide range, consulting firm, heart disease, reserve board, urban development, cease fire, "
    "drug administration, fernando valley, economic development, right field, national park, "
    "judiciary committee, japanese companies, city hall, drug dealers, paine webber, league baseball, "
    "square feet, pete rose, nuclear power"
)
_ITS_MEAN = 98.6
_FEWEST_USES = 100  # of one of its pairs in our training text
_DRAWS = 100_000


class Pair(NamedTuple):
    """One sense of a pseudoword, as context vectors."""

    name: str
    training: Floats
    test: Floats

    @property
    def focus(self) -> float:
        """The mean cosine between two of its training contexts."""
        count, total = len(self.training), self.training.sum(axis=0)
        return float((total @ total - (self.training**2).sum()) / (count * (count - 1)))


def _pairs(contexts: Contexts) -> list[Pair]:
    word = contexts.word
    return [
        Pair(name, contexts.training[word.training.senses == sense], contexts.test[word.test.senses == sense])
        for sense, name in enumerate(word.senses)
    ]


def _couple(like: Word, one: Pair, other: Pair) -> Contexts:
    """Make a new pseudoword, in which both senses are equally common in training."""
    size = min(len(one.training), len(other.training))
    parts = ((one.training[:size], other.training[:size]), (one.test, other.test))
    uses = (like.training._replace(senses=np.repeat([0, 1], [*map(len, part)])) for part in parts)
    return Contexts(Word("", [one.name, other.name], *uses), PAPER, *map(np.concatenate, parts))


def _find_pair(data: Text, space: WordSpace, name: str) -> Pair:
    """Return the contexts of a pair that the text does not conflate, without its two words."""
    first, second = (
        data.vocabulary.terms.index(term) if term in data.vocabulary.terms else -2
        for term in Analyzer().terms(name)
    )
    parts = []
    for batch in (data.training, data.test):
        positions = np.flatnonzero(batch.words[:-1] == first)
        windows = windows_at(batch, positions[batch.words[positions + 1] == second], RADIUS + 1)
        windows = np.delete(windows, [0, RADIUS + 2], axis=1)
        windows[:, RADIUS] = len(data.vocabulary.terms) - 1  # any pseudoword
        starts = np.arange(len(windows) + 1) * windows.shape[1]
        excerpts = TokenBatch(windows.ravel(), starts, np.arange(len(windows), dtype=np.uint64))
        parts.append(space.contexts(excerpts, starts[:-1] + RADIUS))
    return Pair(name, *parts)


def _with_labels(contexts: Contexts) -> Repeats:
    """The true senses' centroids: what a perfect clustering of the training contexts would give."""
    centroids = unit_rows(np.stack([pair.training.sum(axis=0) for pair in _pairs(contexts)]))
    return [contexts.score_groups(ContextGroups(centroids, np.bincount(contexts.word.training.senses)))]


def _supervised(data: Text) -> list[Repeats]:
    vectors = data.word_space(SenseSettings()).word_vectors
    trials = [Trial(*word, data.vocabulary, vectors) for word in data.pseudowords]
    return [[result] for result in score(trials, bayes(BayesSettings())).values()]


def _on_training_text(contexts: Contexts) -> Contexts:
    return replace(contexts, word=contexts.word._replace(test=contexts.word.training), test=contexts.training)


def _method(data: Text, contexts: list[Contexts]) -> str:
    def scores(space: WordSpace) -> list[Repeats]:
        return [Contexts.of(word, space).score(2, REPEATS) for word in data.pseudowords]

    half = data.training.select(np.arange(len(data.training.keys)) % 2 == 0)
    rows = {
        "The 1998 method": [part.score(2, REPEATS) for part in contexts],
        "Word vectors scaled by the singular values": scores(
            data.word_space(replace(PAPER, singular_value_power=1))
        ),
        "A longer stop list": scores(
            replace(data, vocabulary=with_long_stop_list(data.vocabulary)).word_space(PAPER)
        ),
        "A word space from half of the text": scores(
            replace(data, vocabulary=recount(data.vocabulary, half), training=half).word_space(PAPER)
        ),
        "Tested on the training articles": [_on_training_text(part).score(2, REPEATS) for part in contexts],
        "Centroids of the true senses, no clustering": [*map(_with_labels, contexts)],
        "The default Bayesian discriminator, trained on the true senses": _supervised(data),
    }
    return markdown_table(["Change", "Accuracy"], [[name, summary(words)] for name, words in rows.items()])


def _draw(data: Text, space: WordSpace, contexts: list[Contexts]) -> str:
    ours = {pair.name: pair for part in contexts for pair in _pairs(part)}
    found = (ours.get(name) or _find_pair(data, space, name) for name in ITS_PAIRS.split(", "))
    its = [pair for pair in found if len(pair.training) >= _FEWEST_USES]
    by_focus = sorted(ours.values(), key=lambda pair: pair.focus)
    random = np.random.default_rng(0)

    def row(name: str, pairs: list[Pair], couples: list[Contexts] | None = None) -> list[object]:
        if couples is None:
            possible = list(combinations(pairs, 2))
            couples = [
                _couple(contexts[0].word, *possible[n]) for n in random.permutation(len(possible))[:100]
            ]
        scores = [part.score(2, REPEATS) for part in couples]
        accuracies = np.array([*map(accuracy, scores)])
        reached = (random.choice(accuracies, (_DRAWS, 10)).mean(axis=1) >= _ITS_MEAN).mean()
        focus = f"{np.mean([pair.focus for pair in pairs]):.2f}"
        return [
            name,
            len(pairs),
            focus,
            len(couples),
            summary(scores),
            np.median(accuracies),
            f"{reached:.1%}",
        ]

    quarters = [by_focus[quarter * len(ours) // 4 : (quarter + 1) * len(ours) // 4] for quarter in range(4)]
    rows = [
        row("All, as drawn", by_focus, contexts),
        *(
            row(f"Quarter {number} by focus: {', '.join(pair.name for pair in pairs[::12])}", pairs)
            for number, pairs in enumerate(quarters, 1)
        ),
        row(f"The paper's own: {', '.join(pair.name for pair in its)}", its),
        row(f"The same without {its[0].name}", its[1:]),
    ]
    header = [
        "Pairs",
        "Count",
        "Focus",
        "Pseudowords",
        "Accuracy",
        "Median",
        f"Draws of ten that reach {_ITS_MEAN}",
    ]
    return markdown_table(header, rows, digits=1)


def tables() -> dict[str, str]:
    data = text()
    space = data.word_space(PAPER)
    contexts = [Contexts.of(word, space) for word in data.pseudowords]
    return {"gap-method": _method(data, contexts), "gap-draw": _draw(data, space, contexts)}
