import random
from collections import Counter

import pytest

from senseir import DataError, Index, SenseSettings, StorageError, UsageError
from senseir.indexing.in_memory import tokenize
from senseir.indexing.segments import duplicates, staging, vocabulary, writing
from senseir.text.analyzer import Analyzer
from tests.corpora import TINY, ambiguous_documents

QUERIES = ["crane bird", "bank loan", "crane#1 steel", "river", "mud cash boom"]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(staging, "MAX_DOCUMENTS", 70)


def contents(index):
    return {path.name: path.read_bytes() for path in index.path.iterdir()}


def test_the_same_seed_gives_the_same_bytes_at_any_thread_count(build, small_batches):
    one, three = (build(ambiguous_documents(), threads=threads, seed=7) for threads in (1, 3))
    assert one.info()["segments"] == 6 and contents(one) == contents(three)
    assert contents(build(ambiguous_documents(), seed=8)) != contents(one)


def test_dividing_a_batch_among_the_threads_changes_no_byte(build, monkeypatch):
    whole = build(ambiguous_documents(), threads=1)
    monkeypatch.setattr(writing, "_SMALLEST_TASK_BYTES", 1)
    assert contents(build(ambiguous_documents(), threads=3)) == contents(whole)


@pytest.mark.parametrize("mode", ["word", "sense", "combined", "expanded"])
def test_order_and_batches_change_no_ranking(build, small_batches, crane_index, mode):
    documents = ambiguous_documents()
    random.Random(1).shuffle(documents)
    assert build(documents).search_many(QUERIES, mode=mode) == crane_index.search_many(QUERIES, mode=mode)


def test_the_vocabulary_is_exact_in_any_number_of_passes(monkeypatch):
    monkeypatch.setattr(vocabulary, "_TERMS_PER_PASS", 7)
    texts = [document["text"] for document in ambiguous_documents(600)] + ["migrating migrates"] * 999
    found, _ = tokenize(texts, vocabulary_size=20)
    sequences = [Analyzer().sequences([text])[0] for text in texts]
    counts = Counter(term for sequence in sequences for term in sequence)
    assert found.terms == sorted(counts, key=lambda term: (-counts[term], term))[:20]
    assert found.frequencies.tolist() == [counts[term] for term in found.terms]
    assert found.document_frequencies.tolist() == [sum(t in s for s in sequences) for t in found.terms]
    assert found.words[found.terms.index("migrat")] == "migrates"


def test_a_repeated_id_is_found_across_batches_and_passes(build, small_batches, monkeypatch):
    monkeypatch.setattr(duplicates, "_KEYS_PER_PASS", 50)
    with pytest.raises(DataError, match=r"document 401.*'bird-0'.*document 1\b"):
        build([*ambiguous_documents(), {"id": "bird-0", "text": "again"}])


def test_documents_are_read_once_and_come_back_exactly(build):
    documents = [
        {"id": "my notes.txt", "title": "Łódź", "text": "a\0b\r\n", "tags": ["x", {"y": 1.5}]},
        {"id": "doc#3", "title": "", "text": "x " * 40_000},
        *({"id": "long" * 500 + end, "title": "", "text": end} for end in "12"),
    ]
    index = build(iter(documents))
    assert [index.get(document["id"]) for document in documents] == documents == list(index.documents())
    assert index.get("absent") is None and "doc#3" in index


def test_an_index_is_replaced_only_on_request(build):
    path = build(TINY).path
    with pytest.raises(StorageError, match="--overwrite"):
        Index.build([], path)
    assert len(Index.open(path)) == 3 and len(Index.build([], path, overwrite=True)) == 0


def test_the_library_is_silent(build, capfd):
    build(ambiguous_documents()).search("crane bird")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "options",
    [
        {"threads": 0},
        {"memory": 1000},
        {"memory": "1GB"},
        {"threads": "2"},
        {"senses": "paper"},
        {"seed": -1},
        {"colour": 1},
    ],
)
def test_bad_settings_are_usage_errors(build, options):
    with pytest.raises(UsageError):
        build(TINY, **options)


def test_a_build_without_senses_ranks_by_words(build, crane_index):
    plain = build(ambiguous_documents(), senses=False)
    assert plain.info()["clusters"] == 0
    expected = crane_index.search("crane bird", 50, mode="combined", sense_weight=0)
    assert plain.search("crane bird", 50, mode="combined") == expected


def test_little_memory_shrinks_the_samples_of_a_large_collection_and_says_so(build):
    settings = SenseSettings(context_sample=9_000)
    roomy, tight = (build(ambiguous_documents(), senses=settings, memory=size << 20) for size in (2048, 512))
    assert roomy.notes == [] and "--memory 1.5GB" in tight.notes[0]
    assert tight.snapshot.model.senses.settings.context_sample == 434  # 52 MB of the 1,076 that samples need
    assert tight.info()["sense_settings"] == roomy.info()["sense_settings"]  # retraining may have more room


def test_memory_changes_no_ranking_while_the_samples_fit(build, monkeypatch, crane_index):
    monkeypatch.setattr("senseir.indexing.segments.writing._PIECE_TOKENS", 500)
    tight = build(ambiguous_documents(), memory=512 << 20)
    assert tight.notes == [] and tight.search("crane steel", 100) == crane_index.search("crane steel", 100)
