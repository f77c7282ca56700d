import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseir import Index, SenseSettings, StorageError, UsageError
from senseir.search.encoding import encoder as encoding
from senseir.search.encoding.encoder import Encoder
from tests.corpora import TINY, TOPICS, ambiguous_documents

RARE = [f"rare{number}" for number in range(30)]
WORDS = ["crane", "bank", "cranes", "the", "zzz", *" ".join(TOPICS.values()).split(), *RARE]

queries = st.lists(st.sampled_from(WORDS[:2]) | st.sampled_from(WORDS), max_size=5).map(" ".join)
all_options = st.fixed_dictionaries(
    {},
    optional={
        "mode": st.sampled_from(["word", "sense"]),
        "similarity": st.just("cosine"),
        "k1": st.just(2.0),
        "b": st.just(0.3),
        "sense_weight": st.sampled_from([0.0, 3.0]),
        "title_weight": st.just(2.5),
    },
)


def dot(left, right):
    return sum(weight * right.get(feature, 0) for feature, weight in left.items())


def searched(index, query, **options):
    results = index.search(query, k=len(index), **{"mode": "combined"} | options)
    return dict(zip(results.ids, results.scores, strict=True))


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Two segments with deletions; split postings; rare words inside and outside the model's vocabulary."""
    chance, documents = random.Random(1), ambiguous_documents(60)
    for number, word in enumerate(RARE):
        documents[number]["text"] += f" {word}"
    for number in range(10):
        text = " ".join(document["text"] for document in chance.sample(documents, 12))
        documents.append({"id": f"long-{number}", "title": "Crane", "text": text})
    documents += [{"id": "alone", "text": "crane"}, {"id": "many", "text": "bank loan " * 300}]
    senses = SenseSettings(vocabulary_size=65, discourse_length=12)
    index = Index.build(documents, tmp_path_factory.mktemp("index"), senses=senses)
    index.add([{"id": "late", "text": "crane heron newcomer"}, {"id": "empty", "text": ""}])
    index.delete(["bird-3", "money-5"])
    return index


@pytest.fixture(scope="module")
def documents(index):
    return list(index.documents())


@pytest.fixture(scope="module")
def saved(index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    index.encoder().save(folder)
    return folder


def test_the_fixture_holds_the_hard_cases(index):
    vectors = {document.id: vector for document, vector in index.encoder().indexed_vectors()}
    assert max(sum(name.startswith("crane@") for name in vector) for vector in vectors.values()) > 1
    assert "crane@255" in vectors["alone"]
    assert {word in index.snapshot.model.senses.vocabulary.terms for word in RARE} == {True, False}
    assert len(index.snapshot.segments) == 2


@settings(max_examples=40)
@given(queries, all_options)
def test_the_dot_product_is_the_score_of_a_search(index, documents, query, options):
    expected, encoder = searched(index, query, **options), index.encoder(**options)
    asked, vectors = encoder.encode_query(query), list(encoder.encode_documents(documents))
    scores = [expected.get(document["id"], 0) for document in documents]
    np.testing.assert_allclose([dot(asked, vector) for vector in vectors], scores, rtol=1e-5)
    assert all(weight > 0 for vector in [asked, *vectors] for weight in vector.values())


@given(queries, all_options)
def test_rerank_gives_exactly_the_scores_of_a_search(index, documents, query, options):
    expected = searched(index, query, **options)
    assert index.rerank(query, documents, **options) == [expected.get(d["id"], 0) for d in documents]


@pytest.mark.parametrize("query", ["crane#1 loan", "title:crane nest", '"crane nest" -egg'])
def test_query_syntax_scores_as_in_a_search(index, query):
    expected = searched(index, query)
    found = [index.get(document_id) for document_id in expected]
    encoder = index.encoder()
    scores = [dot(index.encode_query(query), vector) for vector in encoder.encode_documents(found)]
    assert expected and scores == pytest.approx(list(expected.values()), rel=1e-5)
    assert index.rerank(query, found) == list(expected.values())


@pytest.mark.parametrize("query", ["cran* steel", '"the crane" =nest'])
def test_rerank_counts_prefixes_and_exact_forms_as_a_search_does(index, query):
    expected = searched(index, query)
    assert index.rerank(query, [index.get(name) for name in expected]) == list(expected.values())


@pytest.mark.parametrize(
    "query", ["crane", "crane nest rare3", "crane#1 steel", {"bank": 2, "loan": 1}, "zzz"]
)
@pytest.mark.parametrize(
    "options", [{"mode": "context"}, {"mode": "context", "without": "title", "title_weight": 2}]
)
def test_rerank_in_context_mode_gives_the_scores_of_a_search(
    index, documents, saved, query, options, monkeypatch
):
    results = index.search(query, len(index), correct=False, **options)
    expected = [dict(zip(results.ids, results.scores, strict=True)).get(one["id"], 0) for one in documents]
    assert index.rerank(query, documents, **options) == pytest.approx(expected, rel=1e-4)
    monkeypatch.setattr(encoding, "_BATCH_BYTES", 5_000)
    assert Encoder.load(saved, **options).rerank(query, documents) == pytest.approx(expected, rel=0.02)
    with pytest.raises(UsageError, match="no query vector"):
        index.encode_query(query, **options)


def test_in_context_mode_a_saved_encoder_without_senses_scores_as_its_index_does(build, tmp_path):
    documents = ambiguous_documents(6)
    encoder = build(documents, senses=False).encoder(mode="context")
    encoder.save(tmp_path / "saved")
    found = Encoder.load(tmp_path / "saved", mode="context").rerank("crane nest", documents)
    assert found == pytest.approx(encoder.rerank("crane nest", documents), rel=1e-4)


def test_in_context_mode_a_saved_encoder_puts_the_exact_identifier_first(build, tmp_path):
    texts = {"parts": "C and C, in C", "exact": "Some notes about the C++ language", "other": "Fortran"}
    build(texts).encoder().save(tmp_path / "saved")
    parts, exact, other = Encoder.load(tmp_path / "saved", mode="context").rerank("C++", texts.values())
    assert exact > parts > other == 0


def test_a_prefix_is_encoded_as_its_words_with_one_weight(index):
    vector = index.encode_query("w*", mode="word")
    assert {"wing", "water", "winch"} <= vector.keys() and np.ptp(list(vector.values())) < 1e-6


def test_vectors_from_the_postings_equal_those_from_the_text(index, documents):
    stored = {document.id: vector for document, vector in index.encoder().indexed_vectors()}
    assert stored == dict(
        zip((d["id"] for d in documents), index.encoder().encode_documents(documents), strict=True)
    )


def test_word_mode_reads_the_word_and_the_other_modes_its_clusters(index):
    assert list(index.encode_query("the cranes", mode="word")) == ["crane"]
    vector = index.encode_query("the cranes")
    assert {"crane@0", "crane@255"} <= vector.keys() - {"crane"} and len({*vector.values()}) == 1


def test_rerank_takes_plain_texts_and_records_without_ids(index):
    bird, machine = "A crane in its nest on the marsh.", "A crane with a steel cable and a winch."
    scores = index.rerank("crane feather", [machine, bird, "", {"title": "", "text": bird}])
    assert scores[1] == scores[3] > scores[0] > scores[2] == 0
    assert index.rerank("crane", []) == []


def test_rerank_refuses_what_it_cannot_score(index):
    with pytest.raises(UsageError, match="list of texts"):
        index.rerank("crane", "one text")
    with pytest.raises(UsageError, match="whole ranking"):
        index.rerank("crane", ["crane"], mode="expanded")


@given(queries | st.sampled_from(["crane#2 egg", "title:bank newcomer"]), all_options)
def test_a_saved_encoder_gives_the_vectors_of_its_index(index, saved, query, options):
    loaded = Encoder.load(saved, **options)
    assert loaded.encode_query(query) == index.encode_query(query, **options)
    assert loaded.encode_document(query, "Bank") == index.encode_document(query, "Bank", **options)


def test_a_saved_encoder_holds_no_postings_and_can_be_pickled_and_saved_again(index, saved, tmp_path):
    assert {path.suffix for path in saved.iterdir()} <= {".json", ".model", ".notes", ".lock"}
    pickle.loads(pickle.dumps(Encoder.load(saved))).save(tmp_path)
    assert Encoder.load(tmp_path).encode_query("crane egg") == index.encode_query("crane egg")


def test_a_saved_encoder_says_what_needs_the_index(saved):
    with pytest.raises(UsageError, match="prefix"):
        Encoder.load(saved).encode_query("cran*")
    with pytest.raises(UsageError, match="no documents"):
        next(Encoder.load(saved).indexed_vectors())


def test_saving_never_replaces_an_index(build):
    index = build(TINY)
    with pytest.raises(StorageError, match="There is an index"):
        index.encoder().save(index.path)
    assert len(Index.open(index.path)) == 3


@pytest.mark.parametrize("documents", [TINY, {}])
def test_an_index_without_senses_encodes_words(build, tmp_path, documents):
    index = build(documents)
    index.encoder().save(tmp_path / "saved")
    encoder = Encoder.load(tmp_path / "saved")
    score = dot(encoder.encode_query("bank"), encoder.encode_document(TINY["d1"]))
    assert 0 < score == pytest.approx(index.rerank("bank", [TINY["d1"]])[0])


def test_numbering_features_keeps_them_apart(index):
    encoder = index.encoder()
    every = {name: 1.0 for _, vector in encoder.indexed_vectors() for name in vector}
    numbers = encoder.numbered(every)
    assert len(numbers) == len(every) and max(numbers) < 2**32
