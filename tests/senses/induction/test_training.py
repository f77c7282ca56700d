import pickle
import random
from dataclasses import asdict, dataclass, fields, replace

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval.tables import DOCS
from senseir.compiled.simd import padded
from senseir.errors import UsageError
from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import NO_CLUSTER, InMemory
from senseir.senses.induction.training import count_clusters, train
from senseir.senses.induction.uses import sample_uses
from senseir.senses.induction.word_senses import quantise
from senseir.senses.model import SenseModel
from senseir.senses.settings import PRESETS, SenseSettings
from senseir.senses.tagging.evidence import CueEvidence
from senseir.senses.tagging.likeliest import ClusterTable, nearest_clusters
from senseir.text.strings import frozen
from tests.senses.texts import batch_of, cranes, shuffled

VOCABULARY, BATCH, TOPICS = cranes()
CRANE = VOCABULARY.words.index("crane")
SAMPLED = SenseSettings(  # every budget binds
    space_sample=900,
    refinement_sample=2_000,
    context_sample=1_500,
    cluster_budget=200,
    discourse_length=5,
    sharpening_sample=300,
)


@pytest.fixture(scope="module")
def model():
    return train(VOCABULARY, InMemory([BATCH]), SenseSettings())


def as_bytes(model):
    return {name: array.tobytes() for name, array in model.to_arrays().items()}


def purity(clusters, truths):
    """The share of uses whose cluster's majority is right."""
    counts = (np.unique(truths[clusters == cluster], return_counts=True)[1] for cluster in set(clusters))
    return sum(map(max, counts)) / len(truths)


@pytest.mark.parametrize(
    "settings",
    [SenseSettings(), SenseSettings(max_clusters=2), SAMPLED, replace(PRESETS["schutze1998"], dimensions=4)],
)
def test_clusters_tell_the_senses_of_new_text_apart(settings):
    half = np.arange(len(TOPICS)) % 16 < 12
    model = train(VOCABULARY, InMemory([BATCH.select(half)]), settings)
    new = BATCH.select(~half)
    is_crane = new.words == CRANE
    assert purity(model.tag(new)[is_crane], np.repeat(TOPICS[~half], np.diff(new.starts))[is_crane]) > 0.97


def test_function_words_tell_apart_senses_that_share_a_topic():
    def accuracy(percent):
        settings = SenseSettings(max_clusters=2, function_word_percent=percent, sharpening_rounds=0)
        tags = train(vocabulary, InMemory([batch]), settings).tag(batch)
        return purity(tags[batch.words == vocabulary.words.index("interest")], np.array(after))

    chance, words = random.Random(0), [f"word{number}" for number in range(200)]
    after = chance.choices(["in", "on"], k=400)
    vocabulary, batch = tokenize([f"interest {word} {' '.join(chance.sample(words, 12))}" for word in after])
    assert accuracy(0) < 0.65 and accuracy(SenseSettings().function_word_percent) > 0.9


@pytest.mark.parametrize("settings", [SenseSettings(), SAMPLED, PRESETS["schutze1998"]])
def test_the_model_does_not_depend_on_order_batches_or_threads(settings):
    expected = as_bytes(train(VOCABULARY, InMemory([BATCH]), settings, seed=3))
    assert as_bytes(train(VOCABULARY, shuffled(BATCH, 1, 700), settings, seed=3, threads=3)) == expected
    assert as_bytes(train(VOCABULARY, InMemory([BATCH]), settings, seed=-4)) != expected


def test_a_huge_document_offers_no_more_uses_than_the_sample_holds(model, monkeypatch):
    def sample():
        return sample_uses(vocabulary, Watched(), model.word_vectors, quotas, model.settings, 0)

    class Watched:
        def map(self, step):
            offers.append(step(replace(BATCH, starts=BATCH.starts[[0, -1]], keys=BATCH.keys[:1])))
            return offers[-1:]

    vocabulary = replace(VOCABULARY, document_frequencies=np.ones_like(VOCABULARY.frequencies))
    quotas, offers = 2 * ~VOCABULARY.is_stop, []
    bounded = sample()
    monkeypatch.setattr("senseir.senses.induction.uses._offered", lambda uses, _: uses.words >= 0)
    monkeypatch.setattr("senseir.senses.tagging.stretches._USES_AT_ONCE", 7)
    whole, words = sample(), np.flatnonzero(quotas)
    assert len(offers[0][0]) <= quotas.sum() < len(offers[1][0])
    np.testing.assert_array_equal(bounded.rows_of(words)[0], whole.rows_of(words)[0])


def test_every_step_and_the_model_survive_pickling(model):
    @dataclass
    class Remote:
        def map(self, step):
            return [pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(step))(BATCH)))]

    assert as_bytes(pickle.loads(pickle.dumps(train(VOCABULARY, Remote(), SenseSettings())))) == as_bytes(
        model
    )


def test_a_documents_tags_depend_on_it_alone(model, monkeypatch):
    some = BATCH.select(np.arange(len(TOPICS)) < 40)
    alone = np.concatenate([model.tag(document) for document in some.split(1)])
    np.testing.assert_array_equal(model.tag(some), alone)
    monkeypatch.setattr("senseir.senses.tagging.stretches._USES_AT_ONCE", 7)
    np.testing.assert_array_equal(model.tag(some), alone)


def test_without_evidence_a_token_gets_the_sense_vector_nearest_its_context(model):
    stored = {name: array for name, array in model.to_arrays().items() if not name.startswith("evidence.")}
    del stored["distinctness"]
    model = SenseModel.from_arrays(model.settings, stored)
    assert not model.distinctness.any()
    positions = np.flatnonzero(BATCH.words == CRANE)
    cosines = model.contexts(BATCH, positions) @ model.sense_vectors(CRANE).T
    chosen = cosines[np.arange(len(positions)), model.tag(BATCH)[positions]]
    np.testing.assert_allclose(chosen, cosines.max(axis=1), atol=1e-5)


def test_stop_words_unknown_words_and_words_without_context_get_no_cluster(model):
    the = VOCABULARY.words.index("the")
    assert model.tag(batch_of([[the, CRANE, CRANE, -1], []])).tolist() == [NO_CLUSTER] * 4


@given(st.integers(0, 1_000), st.sampled_from([3, 64, 100, 128]))
def test_nearest_clusters_agree_with_a_matrix_product(seed, dimensions):
    chance, starts = np.random.default_rng(seed), frozen(np.array([0, 5, 5, 6, 30]))
    contexts, words = chance.integers(-127, 128, (50, dimensions), np.int8), chance.integers(4, size=50)
    centroids, scales = map(frozen, quantise(chance.standard_normal((30, dimensions), np.float32)))
    cosines = (contexts.astype(np.float32) @ centroids.T) * scales
    own = [row[starts[word] : starts[word + 1]] for row, word in zip(cosines, words, strict=True)]
    table = ClusterTable.of(starts, centroids, scales, np.ones(30, np.uint16), CueEvidence.from_arrays({}, 4))
    found = nearest_clusters(padded(contexts), words.astype(np.int32), table)
    assert found.tolist() == [row.argmax() if len(row) else NO_CLUSTER for row in own]


def test_cluster_sizes_add_up_to_the_words_frequency(model):
    sizes = model.cluster_sizes[model.clusters_of(CRANE)]
    assert sizes.sum() == pytest.approx(VOCABULARY.frequencies[CRANE])
    assert sizes.tolist() == sorted(sizes, reverse=True)


def test_clusters_follow_frequency_within_the_budget():
    frequencies = np.array([90_000, 90_000, 900, 90, 12, 9])
    vocabulary = replace(VOCABULARY, frequencies=frequencies, is_stop=np.arange(6) == 0)
    assert count_clusters(vocabulary, SenseSettings()).tolist() == [0, 64, 64, 30, 4, 0]
    assert count_clusters(vocabulary, SenseSettings(cluster_budget=60)).tolist() == [0, 48, 7, 3, 0, 0]
    assert count_clusters(vocabulary, PRESETS["schutze1998"]).tolist() == [0, 20, 18, 0, 0, 0]


@pytest.mark.parametrize(
    "texts", [[""], ["the of and"] * 50, ["one crane flew south"], ["crane"] * 50 + ["red", "blue", "green"]]
)
def test_a_collection_with_nothing_to_tell_apart_has_no_model(texts):
    vocabulary, batch = tokenize(texts)
    assert train(vocabulary, InMemory([batch]), SenseSettings()) is None


def test_one_long_document_is_enough():
    vocabulary, batch = tokenize([" ".join(VOCABULARY.words[word] for word in BATCH.words)])
    model = train(vocabulary, InMemory([batch]), SenseSettings(discourse_length=12))
    assert len(model.sense_vectors(vocabulary.words.index("crane"))) > 1


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("centroids", lambda array: array[:-1]),
        ("centroids", lambda array: array[:, :-1]),
        ("word_vectors", lambda array: array + 1),
        ("cluster_starts", lambda array: array[::-1]),
        ("cluster_sizes", lambda array: array.astype(np.float64)),
        ("centroid_scales", lambda array: array * np.inf),
        ("is_stop", lambda array: array[1:]),
        ("distinctness", lambda array: array[1:]),
        ("evidence.keys", lambda array: -array),
        ("evidence.words", lambda array: array + 1_000),
        ("evidence.usages", lambda array: array + 8),
        ("evidence.starts", lambda array: array + 1),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(model, name, damage):
    arrays = model.to_arrays()
    with pytest.raises(ValueError, match="sense model's"):
        SenseModel.from_arrays(model.settings, arrays | {name: damage(arrays[name])})


@pytest.mark.parametrize(
    "change",
    [{"max_clusters": 255}, {"dimensions": 6.0}, {"seeding": "best"}, {"context_windows": [(0, 1)]}]
    + [{field.name: None} for field in fields(SenseSettings)],
)
def test_a_bad_setting_is_refused_by_name(change):
    with pytest.raises(UsageError, match=f"{next(iter(change))} is .* must be"):
        SenseSettings(**change)


def test_settings_survive_json():
    settings = PRESETS["schutze1998"]
    assert SenseSettings(**orjson.loads(orjson.dumps(asdict(settings)))) == settings


def test_the_manual_gives_every_setting_with_its_default():
    page = (DOCS / "reference/sense-model.md").read_text(encoding="utf-8")
    assert [
        name for name, value in asdict(SenseSettings()).items() if f"| `{name}` | `{value!r}` |" not in page
    ] == []


def test_an_older_index_of_the_preset_keeps_the_papers_method():
    def older(settings):
        return {name: value for name, value in asdict(settings).items() if not name.startswith("sharpening")}

    for settings in (PRESETS["schutze1998"], SenseSettings(dimensions=32)):
        assert SenseSettings.from_stored(older(settings)) == settings
