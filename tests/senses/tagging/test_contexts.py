from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import contexts_at, query_context, signatures, unit_rows
from senseir.senses.tagging.stretches import BEGIN, END, choose_uses, cut_into_stretches, stretch_draws
from senseir.text.strings import frozen
from tests.senses.texts import IS_STOP, batch_of, id_documents

VECTORS = np.random.default_rng(0).integers(-127, 128, (8, 12), np.int8)
VECTORS[IS_STOP] = VECTORS[-1] = 0  # the last word has no vector

context_settings = st.builds(
    SenseSettings,
    context_windows=st.lists(st.tuples(st.integers(1, 9), st.integers(1, 5)), min_size=1, max_size=3),
    function_word_percent=st.sampled_from([0, 35, 200]),
    windows_count_stop_words=st.booleans(),
    one_sense_per_discourse=st.booleans(),
    discourse_length=st.integers(1, 40),
)


def is_content(word):
    return word != UNKNOWN and not IS_STOP[word]


def plain_context(document, position, settings):
    word = document[position]
    if not is_content(word):
        return np.zeros(12)
    kept = [at for at, other in enumerate(document) if settings.windows_count_stop_words or is_content(other)]
    parts = -(-len(kept) // settings.discourse_length)
    stretches = [range(*ends) for ends in pairwise(len(kept) * part // parts for part in range(parts + 1))]
    places = [kept.index(position)]
    if settings.one_sense_per_discourse:
        stretch = next(stretch for stretch in stretches if places[0] in stretch)
        places = [place for place in stretch if document[kept[place]] == word]
    topic, function_words = np.zeros(12), np.zeros(12)
    for place in places:
        for radius, weight in settings.context_windows:
            for at in kept[max(place - radius, 0) : place + radius + 1]:
                topic += weight * VECTORS[document[at]].astype(float) * (document[at] != word)
        for side, at in enumerate([kept[place] - 1, kept[place] + 1]):
            if 0 <= at < len(document) and document[at] != UNKNOWN and IS_STOP[document[at]]:
                function_words += signatures(12)[side, IS_STOP[: document[at] + 1].sum()] / len(places)
    return unit_rows(topic + settings.function_word_percent / 100 * np.linalg.norm(topic) * function_words)


@given(id_documents(), context_settings)
def test_contexts_are_sums_of_windows_and_function_words_without_the_word_itself(documents, settings):
    batch = batch_of(documents)
    found = contexts_at(VECTORS, IS_STOP, settings, batch, np.arange(len(batch.words)))
    expected = [plain_context(words, at, settings) for words in documents for at in range(len(words))]
    np.testing.assert_allclose(found, np.reshape(expected, found.shape), atol=0.01)


def test_wide_vectors_and_long_windows_span_several_simd_loads():
    vectors = np.random.default_rng(0).integers(-127, 128, (41, 100), np.int8)
    words, vectors[-1] = np.arange(90) % 40, 0
    settings = SenseSettings(context_windows=((70, 1),), one_sense_per_discourse=False)
    found = contexts_at(vectors, np.zeros(40, bool), settings, batch_of([words]), np.arange(90))
    is_near = (np.abs(np.arange(90)[:, None] - np.arange(90)) <= 70) & (words[:, None] != words)
    np.testing.assert_allclose(found, unit_rows(is_near @ vectors[words].astype(float)), atol=0.01)


def test_a_querys_context_leaves_out_the_word_and_unknown_ids():
    context, vectors = np.empty(12, np.float32), frozen(VECTORS.copy())
    assert query_context(vectors, np.array([1, 3, UNKNOWN, 4, 99, 1], np.int32), 1, context)
    np.testing.assert_allclose(context, unit_rows(VECTORS[[3, 4]].sum(axis=0)), atol=1e-6)
    assert not query_context(vectors, np.array([1, 0], np.int32), 1, context)


def test_a_long_document_is_cut_into_equal_stretches():
    stretches = cut_into_stretches(batch_of([[1, 0] * 21, []]), IS_STOP, SenseSettings(discourse_length=10))
    assert (stretches.bounds[:, END] - stretches.bounds[:, BEGIN]).tolist() == [7, 7, 7]


def test_draws_follow_the_seed_and_the_documents_id_and_not_its_place():
    def draws(documents, keys, seed):
        stretches = cut_into_stretches(batch_of(documents, keys), IS_STOP, SenseSettings(discourse_length=2))
        return {*choose_uses(stretches, np.ones(8), False, seed).draws, *stretch_draws(stretches, seed)}

    one, other = [1, 3, 4], [5, 5]
    assert len(draws([one, other], [7, 8], 0)) == 5 + 3
    assert draws([one, other], [7, 8], 0) == draws([other, one], [8, 7], 0)
    assert draws([one], [7], 0).isdisjoint(draws([one], [7], 1) | draws([one], [9], 0))


def test_uses_are_chosen_at_their_words_rate():
    stretches = cut_into_stretches(batch_of([[1, 3, 4]] * 4_000), IS_STOP, SenseSettings())
    uses = choose_uses(stretches, np.array([0, 0.25, 0, 1, 0, 0, 0, 0]), True)
    assert np.bincount(uses.words, minlength=5)[[1, 3, 4]] == pytest.approx([1_000, 4_000, 0], rel=0.1)


@pytest.mark.parametrize("starts", [[0, 4], [2, 1], [-1, 3], [0]])
def test_a_batch_whose_starts_leave_its_words_is_refused(starts):
    batch = TokenBatch(np.array([1, 3, 4], np.int32), np.array(starts), np.zeros(1, np.uint64))
    with pytest.raises(ValueError, match="starts must rise"):
        cut_into_stretches(batch, IS_STOP, SenseSettings())
