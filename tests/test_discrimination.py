import pickle
from dataclasses import replace

import numpy as np
import pytest

from senseir import PRESETS, DataError, SenseSettings, UsageError
from senseir.discrimination import FEATURES, discriminate
from tests.corpora import TOPICS, ambiguous_documents

DOCUMENTS = ambiguous_documents()
CRANES = [document for document in DOCUMENTS if "crane" in document["text"]]
TEXTS = [document["text"] for document in CRANES]
BACKGROUND = [document["text"] for document in DOCUMENTS if "crane" not in document["text"]]
IS_BIRD = np.array([document["topic"] == "bird" for document in CRANES])
PAPER = PRESETS["schutze1998"]


@pytest.fixture(scope="module")
def found():
    return discriminate(TEXTS, "cranes", background=BACKGROUND)


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize(
    "settings",
    [SenseSettings(), replace(PAPER, dimensions=4), replace(PAPER, svd=False)],
    ids=["default", "svd", "terms"],
)
def test_every_representation_tells_birds_from_machines(features, settings):
    found = discriminate(
        TEXTS, "crane", settings=settings, features=features, background=BACKGROUND, sharpen=False
    )
    bird, machine = found.predict(["a crane by its nest in the marsh", "the winch and cable of a crane"])
    assert bird != machine
    assert found.labels.tolist() == np.where(IS_BIRD, bird, machine).tolist()


def test_local_features_leave_other_words_without_a_vector(found):
    local = discriminate(TEXTS, "crane", features="frequency", background=BACKGROUND)
    assert local.predict(["crane loan mortgage"]).tolist() == [-1]
    assert found.predict(["crane loan mortgage"]).tolist() != [-1]


def test_training_texts_are_labelled_as_they_are_predicted(found):
    assert found.predict(TEXTS).tolist() == found.labels.tolist()
    assert sorted(found.sizes) == sorted(np.bincount(IS_BIRD))


def test_several_nearest_senses_come_in_order_of_cosine():
    fine = discriminate(TEXTS, "crane", 6, settings=PAPER, sharpen=False)
    cosines, nearest = fine.cosines(TEXTS), fine.nearest(TEXTS, 3)
    assert nearest[:, 0].tolist() == fine.labels.tolist()
    assert np.array_equal(np.take_along_axis(cosines, nearest, 1), -np.sort(-cosines)[:, :3])
    assert fine.nearest(TEXTS[:1], 99).shape == (1, 6)


def test_sharpening_learns_a_cue_that_has_no_word_vector():
    texts = [f"{'grey' if bird else 'dock'} crane {text}" for text, bird in zip(TEXTS, IS_BIRD, strict=True)]
    common = [f"{TOPICS[topic]} " * 100 for topic in ("bird", "machine")]
    options = {"settings": SenseSettings(space_words=25), "background": common}
    plain, sharpened = (discriminate(texts, "crane", sharpen=s, **options) for s in (False, True))
    mixed = [f"{cue * 20} crane egg steel" for cue in ("grey ", "dock ")]
    bird, machine = sharpened.predict(mixed)
    assert sharpened.labels.tolist() == np.where(IS_BIRD, bird, machine).tolist()
    assert bird != machine
    assert len(set(plain.predict(mixed))) == 1


@pytest.mark.parametrize("seed", range(5))
def test_sharpening_keeps_both_senses_of_a_handful_of_texts(seed):
    texts = ["crane marsh nest", "crane nest egg", "crane steel cable", "crane cable winch"]
    labels = discriminate(texts, "crane", background=TEXTS, seed=seed).labels
    assert labels[0] == labels[1] != labels[2] == labels[3]
    assert discriminate(texts[:1], "crane", background=TEXTS, seed=seed).labels.tolist() == [0]


def test_a_text_without_the_word_or_without_context_has_no_cluster(found):
    assert found.predict(["a heron in the marsh", "the crane", "crane zzz", ""]).tolist() == [-1] * 4
    assert found.predict([]).tolist() == []
    assert discriminate(["heron marsh", *TEXTS], "crane").labels[0] == -1


def test_the_same_seed_gives_the_same_clusters_and_they_survive_pickling():
    one, other = (discriminate(iter(TEXTS), "crane", 8, settings=PAPER, seed=3) for _ in range(2))
    assert np.array_equal(one.sense_vectors, other.sense_vectors)
    assert pickle.loads(pickle.dumps(one)).predict(TEXTS).tolist() == one.labels.tolist()
    assert not np.array_equal(one.labels, discriminate(TEXTS, "crane", 8, settings=PAPER, seed=4).labels)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"word": "the"}, UsageError, "not a stop word"),
        ({"word": "tower crane"}, UsageError, "one word"),
        ({"word": "zebra"}, DataError, "No text has 'zebra'"),
        ({"word": "loan", "background": BACKGROUND}, DataError, "No text has 'loan'"),
        ({"texts": []}, DataError, "No text has"),
        ({"texts": ["the crane"]}, DataError, "another content word"),
        ({"texts": "a crane in the marsh"}, UsageError, "list of strings"),
        ({"texts": [None]}, UsageError, "list of strings"),
        ({"clusters": 0}, UsageError, "at least 1"),
        ({"features": "local"}, UsageError, "global, frequency, chi-squared"),
    ],
)
def test_bad_input_is_refused_with_its_fault(arguments, error, message):
    with pytest.raises(error, match=message):
        discriminate(**{"texts": TEXTS, "word": "crane"} | arguments)
