import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from senseir.senses.sampling import keep_lowest_draws, share_out
from tests.senses.texts import batch_of, documents_of, id_documents


@given(st.lists(st.integers(1, 1_000), min_size=1, max_size=20), st.integers(20, 5_000))
def test_a_budget_is_spent_and_only_the_largest_wishes_are_cut(wishes, budget):
    wanted = np.array(wishes)
    quotas = share_out(wanted, budget)
    assert min(budget - len(wanted), wanted.sum()) <= quotas.sum() <= budget
    assert quotas.tolist() == np.minimum(wanted, quotas.max()).tolist()


def test_cut_offs_follow_the_shape():
    assert share_out(np.array([900, 900, 10]), 411, np.array([3.0, 1, 1])).tolist() == [300, 100, 10]


@given(st.integers(0, 1_000), st.integers(1, 9))
def test_each_word_keeps_its_lowest_draws_however_they_are_offered(seed, batches):
    random, quotas = np.random.default_rng(seed), np.array([1, 5, 0, 100])
    words, draws = random.choice([0, 1, 3], 60).astype(np.int32), random.permutation(60).astype(np.uint64)
    rows = np.stack([words, draws], axis=1).astype(np.uint16)
    offers = [(words[part], draws[part], rows[part]) for part in np.array_split(np.arange(60), batches)]
    kept, owners = keep_lowest_draws(offers, quotas, 2, np.uint16).rows_of(np.arange(4))
    expected = [[word, draw] for word in range(4) for draw in sorted(draws[words == word])[: quotas[word]]]
    assert kept.tolist() == expected
    assert owners.tolist() == kept[:, 0].tolist()


@given(id_documents().filter(len), st.integers(1, 50))
def test_splitting_a_batch_keeps_every_document(documents, tokens):
    parts = batch_of(documents).split(tokens)
    assert [words.tolist() for part in parts for words in documents_of(part)] == documents
    assert [key for part in parts for key in part.keys] == list(range(len(documents)))


def test_selecting_documents_keeps_their_words_and_keys():
    chosen = batch_of([[1], [], [3, 4], [5]]).select(np.array([False, True, True, False]))
    assert ([words.tolist() for words in documents_of(chosen)], chosen.keys.tolist()) == (
        [[], [3, 4]],
        [1, 2],
    )
