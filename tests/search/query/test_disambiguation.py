import random

import numpy as np
import pytest

from senseir import Index
from senseir.search.options import SearchOptions
from senseir.search.query import disambiguation
from senseir.search.query.disambiguation import DEFAULTS
from senseir.search.query.weighting import weigh_texts
from tests.corpora import TOPICS

QUERIES = ["crane nest", "loan bank", "crane steel tower", "bank bank river mud crane flood zzz"]


@pytest.fixture(scope="module")
def mixed_index(tmp_path_factory):
    """Each document mixes two topics, so that every word has several clusters."""
    chance, topics = random.Random(0), [f"{words} crane bank".split() for words in TOPICS.values()]
    texts = (
        [word for words in chance.sample(topics, 2) for word in chance.choices(words, k=6)]
        for _ in range(400)
    )
    documents = [{"id": str(number), "text": " ".join(words)} for number, words in enumerate(texts)]
    return Index.build(documents, tmp_path_factory.mktemp("mixed"))


def weigh(index, *queries, **options):
    return weigh_texts(index.snapshot, queries, SearchOptions(**options))


def unit(vector):
    return vector / np.linalg.norm(vector)


def by_the_formulas(index, query):
    """docs/reference/ranking.md, written out: each word's weight, and its clusters' weights and beliefs."""
    model, plain = index.snapshot.model.senses, weigh(index, query, mode="word")
    occurrences, document_frequencies = model.tables["frequencies"], model.tables["document_frequencies"]
    words = [word for word in plain.word_ids.tolist() if word >= 0]
    weights, others = dict(zip(plain.word_ids.tolist(), plain.weights.tolist(), strict=True)), len(words) - 1
    tables, beliefs = {}, {}
    for word in words:
        clusters, sizes = model.sense_vectors(word), model.cluster_sizes[model.clusters_of(word)]
        shares = sizes / sizes.sum()
        mean = shares @ clusters
        context = unit(model.word_vectors[[w for w in words if w != word]].sum(axis=0))
        closeness = (clusters - mean) @ context
        agreement = (
            DEFAULTS.closeness * (1 - 1 / others) * closeness
            + DEFAULTS.contrast / others**2 * (clusters - mean) @ unit((shares * closeness) @ clusters)
            - DEFAULTS.centrality * (clusters - mean) @ mean
        )
        seen = max(document_frequencies[word], occurrences[word] // 8)
        tables[word] = np.exp(seen / (seen + 20) * (1 - DEFAULTS.settling * (1 - 1 / others)) * agreement)
        beliefs[word] = shares * np.exp(3 * agreement) / (shares @ np.exp(3 * agreement))
        weights[word] *= np.exp(DEFAULTS.focus * (np.linalg.norm(mean) - 1) / others)
    idf = np.log(1 + (len(index) - document_frequencies[words] + 0.5) / (document_frequencies[words] + 0.5))
    burstiness = (occurrences[words] + 3) / (document_frequencies[words] + 3)
    before = np.array([weights[word] for word in words])
    after = before * (burstiness**DEFAULTS.burstiness * idf**DEFAULTS.rarity) ** (1 - others**-0.5)
    return after * before.sum() / after.sum(), [tables[w] for w in words], [beliefs[w] for w in words]


@pytest.mark.parametrize("query", QUERIES)
def test_weights_follow_the_documented_formulas(mixed_index, query):
    terms, (weights, tables, beliefs) = weigh(mixed_index, query), by_the_formulas(mixed_index, query)
    assert terms.weights[: len(weights)] == pytest.approx(weights, rel=1e-3)
    for row, (table, belief) in enumerate(zip(tables, beliefs, strict=True)):
        assert terms.tables[row, : len(table)] == pytest.approx(table, rel=1e-3)
        assert terms.beliefs[row, : len(table)] == pytest.approx(belief, rel=1e-2, abs=1e-6)
        assert (terms.tables[row, len(table) :] == 1).all()


@pytest.mark.parametrize("query", ["crane", "crane crane", "the crane zzz"])
def test_a_word_without_context_keeps_the_weights_of_word_mode(crane_index, query):
    terms = weigh(crane_index, query)
    assert (terms.weights == weigh(crane_index, query, mode="word").weights).all()
    assert (terms.tables == 1).all()
    assert not terms.beliefs.any()


def test_a_query_is_weighed_alike_alone_and_in_a_batch(crane_index):
    batch = weigh(crane_index, "", *QUERIES)
    for number, query in enumerate(QUERIES, 1):
        alone, among = weigh(crane_index, query), batch.query(number)
        assert np.array_equal(alone.weights, among.weights)
        assert np.array_equal(alone.tables, among.tables)


@pytest.mark.parametrize("sense_weight", [1e-9, 1, 1000])
def test_any_sense_weight_gives_positive_finite_weights(crane_index, sense_weight):
    terms = weigh(crane_index, *QUERIES, " ".join(TOPICS.values()), sense_weight=sense_weight)
    products = terms.weights[:, None] * terms.tables
    assert np.isfinite(products).all()
    assert (products > 0).all()


def test_sense_mode_drops_the_uses_that_the_context_speaks_against(crane_index):
    def machines(mode):
        return sum(
            name.startswith("machine") for name in crane_index.search("crane nest", 400, mode=mode).ids
        )

    assert machines("sense") < machines("combined") / 10


def test_a_very_large_collection_halves_the_range_of_cluster_weights(crane_index, monkeypatch):
    small = weigh(crane_index, "crane nest")
    monkeypatch.setattr(disambiguation, "_SHARP_TOKENS", 1)
    monkeypatch.setattr(disambiguation, "_kernel_models", {})
    large = weigh(crane_index, "crane nest")
    assert large.tables == pytest.approx(np.sqrt(small.tables), rel=1e-4)
    assert np.array_equal(large.beliefs, small.beliefs)
