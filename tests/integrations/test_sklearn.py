import pickle
from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from senseir import DataError, UsageError
from senseir.integrations.sklearn import ContextGroupDiscriminator, SenseVectorizer
from tests.corpora import TINY, ambiguous_documents


def texts_and_topics(seed, word=""):
    documents = [d for d in ambiguous_documents(seed=seed) if word in d["text"]]
    return [d["text"] for d in documents], [d["topic"] for d in documents]


TEXTS, TOPICS = texts_and_topics(0)
CRANES, CRANE_TOPICS = texts_and_topics(0, "crane")

both = pytest.mark.parametrize("estimator", [SenseVectorizer(), ContextGroupDiscriminator("crane")], ids=repr)


def dense(rows):
    return rows.toarray() if hasattr(rows, "toarray") else rows


@both
def test_the_estimator_follows_scikit_learns_conventions(estimator):
    # check_estimator skips these for an estimator of text.
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_mixin_order,
        estimator_checks.check_valid_tag_types,
    ):
        check(type(estimator).__name__, estimator)
    with pytest.raises(NotFittedError):
        estimator.transform(TEXTS)


@both
def test_a_row_depends_on_its_text_alone_and_survives_pickling(estimator):
    fitted = clone(estimator)
    rows = dense(fitted.fit_transform(TEXTS))
    assert rows.shape == (len(TEXTS), len(fitted.get_feature_names_out()))
    again = pickle.loads(pickle.dumps(clone(estimator).fit(iter(TEXTS))))
    np.testing.assert_allclose(dense(again.transform(np.array(TEXTS[9::-1]))), rows[9::-1], atol=1e-6)
    assert not dense(again.transform(["", "the zzz"])).any() and again.transform([]).shape[0] == 0


@both
@pytest.mark.parametrize("texts", ["one text", ["crane", None]])
def test_only_lists_of_strings_are_taken(estimator, texts):
    with pytest.raises(UsageError, match="list of strings"):
        clone(estimator).fit(texts)


def test_the_discriminator_finds_the_two_senses_and_applies_them_to_new_texts():
    estimator = ContextGroupDiscriminator("crane", random_state=np.random.RandomState(1))
    assert adjusted_rand_score(CRANE_TOPICS, estimator.fit_predict(CRANES)) == 1
    texts, topics = texts_and_topics(1, "crane")
    assert adjusted_rand_score(topics, estimator.predict(texts)) == 1
    assert list(estimator.predict(["no such word"])) == [-1]


def test_without_sharpening_the_closest_sense_vector_wins():
    estimator = ContextGroupDiscriminator("crane", 6).fit(CRANES)
    assert estimator.discrimination_.sharpened is not None
    estimator.set_params(sharpen=False).fit(CRANES)
    assert estimator.discrimination_.sharpened is None
    assert list(estimator.transform(CRANES).argmax(axis=1)) == list(estimator.predict(CRANES))


def test_a_grid_search_prefers_the_true_number_of_senses():
    grid = {"n_clusters": [1, 2, 6]}
    search = GridSearchCV(ContextGroupDiscriminator("crane"), grid, scoring="adjusted_rand_score", cv=2)
    assert search.fit(CRANES, CRANE_TOPICS).best_params_ == {"n_clusters": 2}


@pytest.mark.parametrize(("unit", "sign"), [("sense", "#"), ("cluster", "@")])
def test_the_vectoriser_counts_the_words_and_senses_that_an_index_tags(build, unit, sign):
    index, vectoriser = build(dict(enumerate(TEXTS))), SenseVectorizer(unit=unit)
    rows, names = vectoriser.fit_transform(iter(TEXTS)), vectoriser.get_feature_names_out()
    found = {(tag.word, getattr(tag, unit)) for text in TEXTS for tag in index.tag(text)}
    kinds = Counter(word for word, _ in found)
    for text, row in zip(TEXTS[:40], rows, strict=False):
        tags = [tag for tag in index.tag(text) if tag.word != "The"]
        expected = Counter(tag.word for tag in tags)
        split = [tag for tag in tags if kinds[tag.word] > 1]
        expected.update(f"{tag.word}{sign}{getattr(tag, unit)}" for tag in split)
        assert dict(zip(names[row.indices], row.data, strict=True)) == expected
    assert f"crane{sign}1" in names


def test_a_pipeline_tells_senses_apart_by_clues_that_its_classifier_never_saw():
    vectoriser = SenseVectorizer().fit(TEXTS)
    pipeline = make_pipeline(vectoriser, RidgeClassifier())
    pipeline[-1].fit(vectoriser.transform(["crane nest", "crane winch"]), ["bird", "machine"])
    assert list(pipeline.predict(["crane steel cable", "crane heron egg"])) == ["machine", "bird"]


def test_too_little_text_gives_word_counts_and_no_text_is_an_error():
    vectoriser = SenseVectorizer()
    assert vectoriser.fit_transform(TINY.values()).sum() == 8 and vectoriser.model_ is None
    for texts in ([], ["the of"]):
        with pytest.raises(DataError, match="stop words"):
            vectoriser.fit(texts)
    with pytest.raises(UsageError, match="unit"):
        SenseVectorizer(unit="word").fit(TEXTS)


@both
def test_a_generator_or_one_column_gives_a_row_for_each_text(estimator):
    frame = pytest.importorskip("pandas").DataFrame({"crane": CRANES})
    expected = dense(clone(estimator).fit_transform(CRANES))
    for texts in (iter(CRANES), frame, frame["crane"], frame.to_numpy()):
        np.testing.assert_array_equal(dense(clone(estimator).fit_transform(texts)), expected)
    with pytest.raises(UsageError, match="2 columns"):
        clone(estimator).fit(frame.assign(other=""))
