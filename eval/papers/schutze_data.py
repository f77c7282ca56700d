"""The text of the 1998 experiments: Wikipedia with pseudowords, and sentences with natural words."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from eval.cache import cache_path, completing
from eval.datasets import wikipedia_articles
from eval.papers import bayes_data
from eval.papers.bayes_trials import Uses, locate
from senseir.arrays import Arrays, Bools, Ints, Longs
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes_windows import windows_at
from senseir.senses.context_groups import WordSpace
from senseir.senses.corpus import UNKNOWN, InMemory, TokenBatch, Vocabulary
from senseir.senses.model import vocabulary_arrays
from senseir.senses.pseudowords import conflate, draw_pairs
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space.learning import learn_word_space
from senseir.text.strings import unpack

PSEUDOWORDS = 50
FREQUENT_SHARE = 0.15  # the paper scores only senses that are this common
_ONE_TEST_ARTICLE_IN = 5
_QUOTED = 6  # an article quotes a test sentence if both have the word and so many more on one side
_LABELLED = {"coarse": bayes_data.coarse_wsd, "classic": bayes_data.line_hard_serve_interest}


class Word(NamedTuple):
    """An ambiguous word. Its senses are never seen before the clusters are made."""

    name: str
    senses: list[str]
    training: Uses
    test: Uses

    @property
    def has_two_frequent_senses(self) -> bool:
        shares = np.bincount(self.training.senses) / len(self.training.senses)
        return bool(np.count_nonzero(shares >= FREQUENT_SHARE) == 2)

    def scored_senses(self, *, frequent_only: bool) -> Longs:
        """Return the two commonest senses of the training text, or all."""
        by_frequency = np.argsort(
            -np.bincount(self.training.senses, minlength=len(self.senses)), kind="stable"
        )
        return by_frequency[: 2 if frequent_only else None]


@dataclass(frozen=True)
class Text:
    vocabulary: Vocabulary  # of the training articles
    training: TokenBatch
    test: TokenBatch
    pseudowords: list[Word]
    coarse: list[Word]  # CoarseWSD-20
    classic: list[Word]  # line, hard, serve, interest

    @property
    def batches(self) -> InMemory:
        return InMemory(self.training.split(1_000_000))

    def word_space(self, settings: SenseSettings, seed: int = 0) -> WordSpace:
        vectors = learn_word_space(self.vocabulary, self.batches, settings, seed)
        return WordSpace(self.vocabulary, vectors, settings)


def natural_words(corpus: bayes_data.Corpus, vocabulary: Vocabulary) -> list[Word]:
    """Fold 0 is the test text."""
    is_test = np.array(corpus.folds) == 0
    return [
        Word(name, senses, *(uses.select(np.flatnonzero(is_test[uses.texts] == part)) for part in (0, 1)))
        for name, (senses, uses) in locate(corpus, vocabulary).items()
    ]


def _sides(windows: Ints) -> list[list[bytes]]:
    halves = (windows[:, : _QUOTED + 1], windows[:, _QUOTED:])
    return [[b"" if UNKNOWN in side else side.tobytes() for side in half] for half in halves]


def quoting_articles(articles: TokenBatch, words: list[Word]) -> Bools:
    """CoarseWSD-20 comes from Wikipedia too, so some articles hold its test sentences."""
    tested = np.concatenate([word.test.windows(_QUOTED) for word in words])
    quotes = {side for half in _sides(tested) for side in half if side}
    positions = np.flatnonzero(np.isin(articles.words, tested[:, _QUOTED], kind="table"))
    found = [
        not quotes.isdisjoint(pair)
        for pair in zip(*_sides(windows_at(articles, positions, _QUOTED)), strict=True)
    ]
    return np.isin(np.arange(len(articles.keys)), articles.documents_at(positions[found]))


def with_long_stop_list(vocabulary: Vocabulary) -> Vocabulary:
    """The paper discards numbers and 930 stop words. The index's short list lets "one day" through."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import, and rarely needed

    is_stop = [word in ENGLISH_STOP_WORDS or len(word) == 1 for word in vocabulary.words]
    return replace(vocabulary, is_stop=vocabulary.is_stop | np.array(is_stop))


def _batch_arrays(name: str, batch: TokenBatch) -> Arrays:
    return {f"{name}.{field}": array for field, array in vars(batch).items()}


def _word_arrays(kind: str, words: list[Word]) -> Arrays:
    arrays: Arrays = {f"{kind}.names": np.array([word.name for word in words])}
    for number, word in enumerate(words):
        arrays[f"{kind}.{number}.senses"] = np.array(word.senses)
        arrays[f"{kind}.{number}.training"] = np.stack(word.training[1:])
        arrays[f"{kind}.{number}.test"] = np.stack(word.test[1:])
    return arrays


def _prepare() -> Arrays:
    vocabulary, articles = tokenize([article["text"] for article in wikipedia_articles()])
    natural = {kind: natural_words(corpus(), vocabulary) for kind, corpus in _LABELLED.items()}
    is_test = np.random.default_rng(0).permutation(len(articles.keys)) % _ONE_TEST_ARTICLE_IN == 0
    is_test |= quoting_articles(articles, natural["coarse"])
    training, test = articles.select(~is_test), articles.select(is_test)
    del articles
    couples = draw_pairs(with_long_stop_list(vocabulary), training, PSEUDOWORDS)
    _, test, tested = conflate(vocabulary, test, couples)
    vocabulary, training, trained = conflate(vocabulary, training, couples)
    pseudowords = [
        Word(
            " / ".join(one.senses),
            list(one.senses),
            Uses(training, one.positions, one.labels, training.documents_at(one.positions)),
            Uses(test, other.positions, other.labels, test.documents_at(other.positions)),
        )
        for one, other in zip(trained, tested, strict=True)
    ]
    arrays = vocabulary_arrays(vocabulary) | _word_arrays("pseudowords", pseudowords)
    arrays |= _batch_arrays("training", training) | _batch_arrays("test", test)
    for kind, words in natural.items():
        arrays |= _batch_arrays(kind, words[0].training.batch) | _word_arrays(kind, words)
    return arrays


@cache
def text() -> Text:
    """Return the text as token arrays, which are cached after the first call."""
    path = cache_path("papers", "schutze-tokens.npz")
    if not path.exists():
        with completing(path) as partial:
            np.savez(partial, allow_pickle=False, **_prepare())
    arrays: Any = np.load(path)

    @cache
    def batch(name: str) -> TokenBatch:
        return TokenBatch(*(arrays[f"{name}.{field}"] for field in TokenBatch.__dataclass_fields__))

    def words(kind: str, training: TokenBatch, test: TokenBatch) -> list[Word]:
        return [
            Word(
                name,
                arrays[f"{kind}.{number}.senses"].tolist(),
                Uses(training, *arrays[f"{kind}.{number}.training"]),
                Uses(test, *arrays[f"{kind}.{number}.test"]),
            )
            for number, name in enumerate(arrays[f"{kind}.names"].tolist())
        ]

    vocabulary = Vocabulary(
        unpack(arrays["terms"]),
        unpack(arrays["words"]),
        arrays["frequencies"],
        arrays["document_frequencies"],
        arrays["is_stop"],
        *arrays["totals"].tolist(),
    )
    return Text(
        vocabulary,
        batch("training"),
        batch("test"),
        words("pseudowords", batch("training"), batch("test")),
        *(words(kind, batch(kind), batch(kind)) for kind in _LABELLED),
    )
