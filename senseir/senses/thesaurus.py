"""Thesaurus categories as senses (Gale, Church and Yarowsky 1992, section 2.5)."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from senseir.arrays import Int8s
from senseir.errors import UsageError
from senseir.senses.bayes import BayesSettings, Discriminator
from senseir.senses.bayes_training import Examples, train_discriminator
from senseir.senses.bayes_windows import sample_windows
from senseir.senses.corpus import Batches, Vocabulary
from senseir.senses.labelled.names import Names
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

_WINDOWS_PER_MEMBER = 100
_MOST_RIVALS = 64  # a discriminator's table is dense

# A category that does not list the word may still name it (Roget has no crane among its animals), but must
# fit much better.
_LISTED_BONUS = 0.2
_LOWEST_LISTED_COSINE = 0.3
_LOWEST_UNLISTED_COSINE = 0.7


def category_examples(
    categories: Sequence[Collection[int]], vocabulary: Vocabulary, batches: Batches, seed: int = 0
) -> Examples:
    """Return the contexts of each category's member words. Those of a word with k of them weigh 1/k.

    So a frequent member, whose uses may be mostly in another sense, counts no more than a rare one.
    """
    words = np.array(sorted({word for members in categories for word in members}), np.int64)
    sample = sample_windows(vocabulary, batches, words, _WINDOWS_PER_MEMBER, seed)
    parts = [(sense, sample[word]) for sense, members in enumerate(categories) for word in sorted(members)]
    if unseen := set(range(len(categories))) - {sense for sense, windows in parts if len(windows)}:
        raise UsageError(f"No word of category {min(unseen)} occurs in the text. Leave that category out.")
    return Examples.in_groups(parts)


def train_from_categories(
    categories: Sequence[Collection[int]],
    vocabulary: Vocabulary,
    batches: Batches,
    word_vectors: Int8s | None = None,
    settings: BayesSettings | None = None,
    seed: int = 0,
) -> Discriminator:
    """Learn to choose among some categories, each given as word ids, from unlabelled text."""
    if not 2 <= len(categories) <= _MOST_RIVALS:
        raise UsageError(
            f"A discriminator chooses among 2 to {_MOST_RIVALS} categories, not {len(categories)}."
        )
    examples = category_examples(categories, vocabulary, batches, seed)
    discriminator = train_discriminator(examples, vocabulary, word_vectors, settings)
    # The size of a category says nothing about how often a word is used in it.
    return replace(discriminator, log_priors=np.zeros(len(categories), np.float32))


def name_by_category(model: SenseModel, categories: Mapping[str, Collection[int]]) -> Names:
    """Name each induced sense of a listed word by the closest category, if one is close.

    This is the 1/k weighting in the word space: a category's vector sums the unit vectors of its members,
    without the word that is being named.
    """
    names = sorted(categories)
    vectors = unit_rows(model.word_vectors)
    sums = np.zeros((len(names), vectors.shape[1]), np.float32)
    listing: defaultdict[int, list[int]] = defaultdict(list)
    for number, name in enumerate(names):
        members = sorted(set(categories[name]))
        sums[number] = vectors.take(np.array(members, np.int64), axis=0, mode="clip").sum(axis=0)
        for word in members:
            listing[word].append(number)
    directions = unit_rows(sums)
    named: Names = {}
    for word, listed in listing.items():
        rows = model.clusters_of(word)
        if rows.start == rows.stop or word in model.labelled:
            continue
        senses = np.unique(model.cluster_senses[rows])
        shares = (model.cluster_senses[rows] == senses[:, None]) * model.cluster_sizes[rows]
        sense_vectors = unit_rows(shares @ model.sense_vectors(word))
        cosines = sense_vectors @ directions.T
        own = sense_vectors @ unit_rows(sums[listed] - vectors[min(word, len(vectors) - 1)]).T
        scores = np.where(cosines >= _LOWEST_UNLISTED_COSINE, cosines, 0)
        scores[:, listed] = np.where(own >= _LOWEST_LISTED_COSINE, own + _LISTED_BONUS, 0)
        best = zip(senses.tolist(), scores.argmax(axis=1), scores.max(axis=1) > 0, strict=True)
        if found := {sense: names[number] for sense, number, is_close in best if is_close}:
            named[word] = found
    return named
