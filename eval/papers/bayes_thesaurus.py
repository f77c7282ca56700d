"""The discriminator trained from Roget's categories and an encyclopedia, with no labelled text."""

from dataclasses import replace
from itertools import islice

import numpy as np

from eval.datasets import folder, wikipedia_articles
from eval.papers.bayes_data import coarse_wsd
from eval.papers.bayes_trials import Score, Uses, locate
from senseir.arrays import Ints
from senseir.formats.labels.thesaurus import read_thesaurus
from senseir.indexing.in_memory import tokenize
from senseir.indexing.supervision.training import category_members
from senseir.senses.bayes import BayesSettings
from senseir.senses.bayes_training import train_discriminator
from senseir.senses.bayes_windows import RADIUS, windows_at
from senseir.senses.corpus import InMemory
from senseir.senses.settings import SenseSettings
from senseir.senses.thesaurus import category_examples, train_from_categories
from senseir.senses.word_space.learning import learn_word_space
from senseir.text.analyzer import Analyzer

# Model-labelled: the CoarseWSD-20 senses that a category of Roget's 1911 edition fits.
CATEGORIES = {
    "bank": {"bank": "Treasury", "bank_(geography)": "Land"},
    "bow": {"bow_and_arrow": "Arms", "bow_(ship)": "Ship", "bow_(music)": "Musical Instruments"},
    "chair": {"chair": "Support", "chairman": "Director"},
    "club": {"nightclub": "Amusement", "club": "Party", "club_(weapon)": "Arms"},
    "crane": {"crane_(bird)": "Animal", "crane_(machine)": "Instrument"},
    "pound": {"pound_(mass)": "Gravity", "pound_(currency)": "Money"},
    "seal": {
        "pinniped": "Animal",
        "seal_(emblem)": "Indication",
        "seal_(mechanical)": "Closure",
        "seal_(musician)": "Musician",
    },
    "spring": {"spring_(device)": "Elasticity", "spring_(hydrology)": "River", "spring_(season)": "Morning"},
    "trunk": {"trunk_(automobile)": "Vehicle", "trunk_(botany)": "Vegetable"},
    "yard": {"yard": "Length", "yard_(sailing)": "Ship"},
}

_ARTICLES = 4_000  # about ten million words, like the paper's Grolier
_QUOTED = 3  # a test use counts as seen if the training text has it with so many words on one side


def _sides(window: Ints) -> set[bytes]:
    return {window[: _QUOTED + 1].tobytes(), window[_QUOTED:].tobytes()}


class ThesaurusTrials:
    """Tests on CoarseWSD-20's test split. A word's own contexts never train its categories."""

    def __init__(self) -> None:
        self.vocabulary, batch = tokenize(
            [record["text"] for record in islice(wikipedia_articles(), _ARTICLES)]
        )
        self.batches = InMemory([batch])
        self.word_vectors = learn_word_space(self.vocabulary, self.batches, SenseSettings())
        word_ids, analyzer = {term: word for word, term in enumerate(self.vocabulary.terms)}, Analyzer()
        members = category_members(
            read_thesaurus(folder("roget1911") / "categories.tsv.gz"), word_ids, analyzer
        )
        corpus = coarse_wsd()
        tested = [
            use._replace(sense=CATEGORIES[use.word][use.sense])
            for use in corpus.uses
            if corpus.folds[use.text] == 0 and use.sense in CATEGORIES.get(use.word, ())
        ]
        self.words: dict[str, tuple[list[str], list[set[int]], Uses]] = {}
        for word, (names, uses) in locate(corpus._replace(uses=tested), self.vocabulary).items():
            own = word_ids[analyzer.terms(word)[0]]
            trained = windows_at(batch, np.flatnonzero(batch.words == own), _QUOTED)
            seen = {side for window in trained for side in _sides(window)}
            unseen = np.flatnonzero([not seen & _sides(window) for window in uses.windows(_QUOTED)])
            self.words[word] = names, [members[name] - {own} for name in names], uses.select(unseen)

    def majority(self) -> dict[str, Score]:
        """The commonest sense of the test uses, which the discriminator is not told."""
        return {
            word: Score.of(names, uses.senses, np.full_like(uses.senses, np.bincount(uses.senses).argmax()))
            for word, (names, _, uses) in self.words.items()
        }

    def score(self, settings: BayesSettings, *, weighted: bool = True) -> dict[str, Score]:
        scores = {}
        for word, (names, categories, uses) in self.words.items():
            if weighted:
                found = train_from_categories(
                    categories, self.vocabulary, self.batches, self.word_vectors, settings
                )
            else:  # a sampled context stands for its share of the member's occurrences
                examples = category_examples(categories, self.vocabulary, self.batches)
                frequencies = self.vocabulary.frequencies[examples.windows[:, RADIUS]]
                weights = np.asarray(examples.weights) * frequencies
                found = train_discriminator(
                    examples._replace(weights=weights), self.vocabulary, self.word_vectors, settings
                )
                found = replace(found, log_priors=np.zeros_like(found.log_priors))
            scores[word] = Score.of(names, uses.senses, found.classify(uses.windows()))
        return scores
