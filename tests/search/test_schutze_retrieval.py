"""`--preset schutze1998` is the retrieval method of the 1998 paper."""

import json
import random
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

from senseir import PRESETS, Index
from senseir.cli import command
from senseir.indexing.in_memory import tokenize
from senseir.search.rank_sum import RANK_SUM_DEPTH
from tests.corpora import TOPICS, ambiguous_documents


def shuffled(topic, seed):
    return " ".join(random.Random(seed).choices(TOPICS[topic].split(), k=120))


FAR_APART = f"crane {TOPICS['bird']} {'the ' * 60} {TOPICS['machine']} crane"
DOCUMENTS = [
    *ambiguous_documents(),
    {"id": "both", "text": FAR_APART},
    *({"id": f"long-{number}", "text": shuffled("money", number)} for number in range(100)),
]
QUERY = "crane nest marsh"


def senseir(*arguments):
    result = CliRunner().invoke(command, [*map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schutze")
    (folder / "documents.jsonl").write_text("\n".join(map(json.dumps, DOCUMENTS)))
    senseir("build-index", folder / "documents.jsonl", "--index", folder / "index", "--preset", "schutze1998")
    return Index.open(folder / "index")


def scores(index, query, **options):
    return {
        hit.id: hit.score for hit in index.search(query, k=len(DOCUMENTS), similarity="cosine", **options)
    }


def test_the_preset_has_the_papers_numbers(index):
    settings = index.snapshot.model.senses.settings
    assert settings == PRESETS["schutze1998"]
    assert (settings.space_words, settings.features, settings.dimensions) == (20_000, 2_000, 100)
    assert (settings.space_window, settings.context_windows) == (25, ((25, 1),))
    assert (settings.association, settings.seeding, settings.rounds) == ("count", "buckshot", 5)


def test_a_word_has_a_sense_for_every_50_occurrences_and_at_most_20(index):
    model = index.snapshot.model.senses
    is_content = ~model.vocabulary.is_stop
    frequencies, counts = model.vocabulary.frequencies[is_content], np.diff(model.cluster_starts)[is_content]
    assert frequencies.min() < 100 and frequencies.max() > 21 * 50
    assert np.maximum(counts, 1).tolist() == (frequencies // 50).clip(1, 20).tolist()


def test_each_occurrence_takes_the_sense_vector_nearest_to_its_own_context(index):
    model = index.snapshot.model.senses
    _, batch = tokenize([FAR_APART], vocabulary=model.vocabulary)
    cosines = (
        model.contexts(batch, np.array([0, len(batch.words) - 1])) @ model.sense_vectors(batch.words[0]).T
    )
    first, last = (tag.cluster for tag in index.tag(FAR_APART) if tag.word == "crane")
    assert [first, last] == cosines.argmax(axis=1).tolist()
    assert first != last


def test_sense_mode_counts_only_the_occurrences_in_the_query_words_one_sense(index):
    """The query's context words match nothing here, so that a document's score is crane's alone."""
    [wanted] = (tag.cluster for tag in index.tag(QUERY) if tag.word == "crane")
    by_word, by_sense = (scores(index, QUERY, mode=mode) for mode in ("word", "sense"))
    shares = {}
    for document in DOCUMENTS:
        tags = index.tag(document["text"], document.get("title", ""))
        clusters = Counter(tag.cluster for tag in tags if tag.word == "crane")
        if clusters and not {"nest", "marsh"} & {tag.word.lower() for tag in tags}:
            shares[document["id"]] = clusters[wanted] / clusters.total()
    assert {0, 1} <= set(shares.values())
    assert {name: by_sense.get(name, 0) / by_word[name] for name in shares} == pytest.approx(shares)


def test_rank_sum_orders_documents_by_word_rank_plus_sense_rank(index):
    by_word, by_sense = (list(scores(index, QUERY, mode=mode)) for mode in ("word", "sense"))

    def rank_sum(name):
        return by_word.index(name) + (by_sense.index(name) if name in by_sense else RANK_SUM_DEPTH)

    options = ("--similarity", "cosine", "--fusion", "rank-sum", "-k", len(DOCUMENTS), "--json")
    fused = [
        hit["id"] for hit in json.loads(senseir("search", QUERY, "--index", index.path, *options))["hits"]
    ]
    assert fused == sorted(by_word, key=rank_sum)
    assert fused != by_word and fused[: len(by_sense)] != by_sense
