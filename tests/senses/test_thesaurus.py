import numpy as np
import pytest

from senseir.errors import UsageError
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes_windows import RADIUS, windows_at
from senseir.senses.corpus import InMemory
from senseir.senses.thesaurus import category_examples, train_from_categories

# The frequent "drill" is listed as a tool, but used here as a monkey.
TEXTS = ["drill forest"] * 30 + ["hoist steel", "winch steel", "heron forest", "stork forest"]
TEXTS += ["crane forest", "crane steel"]


@pytest.fixture(scope="module")
def corpus():
    vocabulary, batch = tokenize(TEXTS)
    categories = [
        {*map(vocabulary.terms.index, words.split())} for words in ("drill hoist winch", "heron stork")
    ]
    return vocabulary, batch, categories


def test_every_member_of_a_category_weighs_the_same_however_frequent(corpus):
    vocabulary, batch, categories = corpus
    examples = category_examples(categories, vocabulary, InMemory([batch]))
    assert np.bincount(examples.senses).tolist() == [32, 2]
    by_member = np.bincount(examples.windows[:, RADIUS], examples.weights)
    assert by_member[by_member > 0] == pytest.approx(np.ones(5))


def test_categories_tell_senses_apart_despite_a_frequent_member_in_another_sense(corpus):
    vocabulary, batch, categories = corpus
    cranes = windows_at(batch, np.flatnonzero(batch.words == vocabulary.terms.index("crane")))
    assert train_from_categories(categories, vocabulary, InMemory([batch])).classify(cranes).tolist() == [
        1,
        0,
    ]


def test_a_category_with_no_word_in_the_text_is_refused(corpus):
    vocabulary, batch, categories = corpus
    with pytest.raises(UsageError, match="category 2"):
        train_from_categories([*categories, set()], vocabulary, InMemory([batch]))
