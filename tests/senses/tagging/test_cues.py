import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.induction.word_senses import quantise
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging import cues
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.evidence import STEPS_PER_NAT, USAGES, CueEvidence
from senseir.senses.tagging.likeliest import ClusterTable, CueRows, likeliest_clusters
from senseir.senses.tagging.stretches import BEGIN, END, choose_uses, cut_into_stretches
from senseir.text.gaps import PASSAGE
from senseir.text.strings import frozen

MARKS = {cues.NO_CUE: None, cues.FIRST_BREAK + 2: ",", cues.FIRST_BREAK + 3: "."}
MARKS |= {cues.FIRST_CASE: "lower", cues.FIRST_CASE + 1: "Capital"}


def cues_of(word, *texts):
    """Return each occurrence's cues after its inflection, as words."""
    vocabulary, batch = tokenize(texts)
    wanted = np.array([term == word for term in vocabulary.terms])
    stretches = cut_into_stretches(batch, vocabulary.is_stop, SenseSettings())
    rows, _ = cues.read_cues(batch, stretches, choose_uses(stretches, wanted * 1.0, True), wanted)
    names = dict(enumerate(vocabulary.words)) | MARKS
    return [[names[cue] for cue in row[1:]] for row in rows.tolist()]


def test_cues_are_the_case_the_neighbours_by_place_and_the_nearest_content_words():
    assert cues_of("bank", "Boats left the West Bank of the wide river") == [
        ["Capital", "west", "of", "the", "the", "west", "wide", "left", "river", "boats", None, None, None]
    ]


def test_neighbours_end_at_punctuation_and_documents_and_a_sentences_capital_says_nothing():
    first, second = cues_of("bank", "Rivers flood. Banks, though, lend", "bank")
    assert first[:7] == [None, ".", ",", None, None, "flood", "lend"]
    assert second == ["lower", ".", ".", *[None] * 10]


def test_only_a_long_document_is_cut_at_its_passages_and_a_title_joins_the_first():
    breaks = np.zeros(300, np.uint8)
    breaks[[3, 90, 190]] = PASSAGE
    batch = TokenBatch(np.zeros(300, np.int32), np.array([0, 300]), np.zeros(1, np.uint64), breaks=breaks)
    for length, expected in {300: [300], 256: [90, 190, 300], 100: [90, 190, 245, 300]}.items():
        bounds = cut_into_stretches(batch, np.array([False]), SenseSettings(discourse_length=length)).bounds
        assert bounds[:, END].tolist() == expected and bounds[:, BEGIN].tolist() == [0, *expected[:-1]]


@given(st.integers(0, 1_000))
def test_a_use_takes_the_cluster_with_the_best_sum_of_topic_and_pooled_evidence(seed):
    chance, size = np.random.default_rng(seed), 20
    centroids, scales = map(frozen, quantise(chance.standard_normal((2 * size, 64), np.float32)))
    keys = np.array([slot << cues.CUE_BITS | cue for slot in range(6) for cue in range(3)], np.int32)
    evidence = CueEvidence(
        np.arange(2, dtype=np.int32), chance.integers(0, USAGES - 1, (2, size), np.uint8),
        np.array([0, 18, 27]), np.append(keys, keys[::2]), chance.integers(0, 20, (27, USAGES), np.uint8),
    )  # fmt: skip
    contexts, words = chance.integers(-127, 128, (10, 64), np.int8), chance.integers(0, 2, 10, np.int32)
    contexts[0] = 0
    uses = np.sort(chance.integers(0, 10, 25, np.int32))
    rows = chance.integers(0, 5, (25, cues.COLUMNS), np.uint16)
    evidence = CueEvidence.from_arrays(evidence.to_arrays(), 2)
    table = ClusterTable.of(np.arange(3) * size, centroids, scales, np.ones(2 * size, np.uint16), evidence)
    found = likeliest_clusters(contexts, CueRows(rows, uses, words[uses]), table, evidence)
    assert (found[uses == 0] == NO_CLUSTER).all()
    for use in set(uses) - {0}:
        word, own = words[use], rows[uses == use]
        table = {
            evidence.keys[row]: evidence.log_odds[row] for row in range(*evidence.starts[word : word + 2])
        }
        odds = sum(
            weight * table.get(slot << cues.CUE_BITS | int(cue), np.zeros(USAGES)) / STEPS_PER_NAT
            for row in own
            for slot, weight, cue in zip(cues.SLOTS, cues.CUE_WEIGHTS, row, strict=True)
        )
        cosines = unit_rows(centroids[word * size :][:size]) @ unit_rows(contexts[use])
        scores = cues.TOPIC_WEIGHT * cosines + odds[evidence.usages[word]] / np.sqrt(len(own))
        np.testing.assert_allclose(scores[found[uses == use]], scores.max(), atol=1e-3)
