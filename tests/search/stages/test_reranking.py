import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from senseir import DataError, Files, Index, UsageError, load_reranker
from senseir.cli import command
from senseir.errors import MissingExtraError
from senseir.search.rerankers import CrossEncoder, EmbeddingModel, with_headings

CROSS_ENCODER, EMBEDDINGS = "cross-encoder/ms-marco-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"
QUESTION = "what do cranes eat"
CRANES = {
    "answers": "The diet of the crane is made up of seeds, roots, insects, frogs and small fish.",
    "machine": "Tower cranes eat into the budget of a building site.",
}


def shortest(query, passages):
    return [-len(passage) for passage in passages]


@pytest.mark.parametrize("options", [{}, {"mode": "word"}, {"mode": "expanded"}, {"unit": "passage"}])
def test_the_first_hits_follow_the_reranker_and_the_others_stay_below(crane_index, options):
    plain = crane_index.search("crane nest", 50, **options)
    hits = crane_index.search("crane nest", 50, reranker=shortest, reranker_depth=12, **options)
    first = sorted(plain[:12], key=lambda hit: len(hit.passage.text))
    assert hits.ids == [hit.id for hit in first] + plain.ids[12:] != plain.ids
    assert hits.scores[:12] == [-len(hit.passage.text) for hit in first]
    assert hits.scores == sorted(hits.scores, reverse=True) and hits.total == plain.total
    for hit in (hits[0], hits[30]):
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, abs=1e-3)
    page = crane_index.search("crane nest", 3, offset=2, reranker=shortest, reranker_depth=12, **options)
    assert page.ids == hits.ids[2:5]


def test_a_reranker_gets_the_plain_words_and_the_passage_that_the_hit_shows(tmp_path):
    sections = (
        f"## {name}\n\n{name.lower()} {'filler words here. ' * 50}" for name in ("Eggs", "Nests", "Wings")
    )
    (tmp_path / "a.md").write_text("# Cranes\n\n" + "\n\n".join(sections))
    index, calls = Index.build(Files(tmp_path / "a.md"), tmp_path / "index"), []
    [hit] = index.search("+nests -zebra", reranker=lambda *call: calls.append(call) or [1.0])
    assert calls == [("nests", [hit.passage.text])] and "Eggs" not in hit.passage.text
    assert with_headings(calls[0][1][0]) == f"Cranes\n{hit.passage.text}"
    assert not index.search("zebra", reranker=lambda *call: 1 / 0)


def test_a_weight_mixes_the_two_scores_on_our_scale(crane_index):
    plain = crane_index.search("crane nest", 30)
    mixed = crane_index.search("crane nest", 30, reranker=shortest, reranker_weight=0.25)
    own, given = np.array(plain.scores[:20]), -np.array([len(hit.passage.text) for hit in plain[:20]])
    expected = 0.75 * own + 0.25 * np.interp(given, (given.min(), given.max()), (own.min(), own.max()))
    assert {hit.id: hit.score for hit in mixed[:20]} == pytest.approx(
        dict(zip(plain.ids, expected, strict=False))
    )
    assert mixed.scores[20:] == plain.scores[20:]
    assert crane_index.search("crane nest", 30, reranker=shortest, reranker_weight=0) == plain


def test_a_batch_and_diversifying_work_after_a_reranker(crane_index):
    queries = ["crane nest", "zzz", '"bank loan"']
    assert crane_index.search_many(queries, 5, reranker=shortest) == [
        crane_index.search(query, 5, reranker=shortest, correct=False) for query in queries
    ]
    hits = crane_index.search("crane", 4, reranker=shortest, diversify=True)
    assert {hit.fields["topic"] for hit in hits} == {"bird", "machine"}


@pytest.mark.parametrize(
    "options",
    [
        {"reranker": "a/model"},
        {"reranker": lambda query, passages: [1]},
        {"reranker": lambda query, passages: None},
        {"reranker": lambda query, passages: [float("nan")] * len(passages)},
        {"reranker": shortest, "reranker_depth": 0},
        {"reranker": shortest, "reranker_weight": 2},
    ],
)
def test_a_wrong_reranker_is_refused(crane_index, options):
    with pytest.raises(UsageError, match="reranker"):
        crane_index.search("crane", **options)


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(MissingExtraError, match=r"senseir\[reranker\]"):
        load_reranker(CROSS_ENCODER)


@pytest.mark.model
@pytest.mark.parametrize(("name", "kind"), [(CROSS_ENCODER, CrossEncoder), (EMBEDDINGS, EmbeddingModel)])
def test_a_real_model_loads_by_name_and_from_a_folder(tmp_path, name, kind):
    model = load_reranker(name)
    model._model.save(str(tmp_path))
    saved, texts = load_reranker(tmp_path), [CRANES["answers"], "The loan rate rose."]
    assert type(model) is type(saved) is kind
    on_diet, on_money = model(QUESTION, texts)
    assert on_diet > on_money and saved(QUESTION, texts) == pytest.approx([on_diet, on_money], abs=1e-4)


@pytest.mark.model
def test_e5_reads_the_prefixes_that_it_was_trained_with(tmp_path):
    name, text = "intfloat/e5-small-v2", CRANES["answers"]
    model, bare = load_reranker(name), load_reranker(name, query_prefix="", passage_prefix="")
    expected = bare(f"query: {QUESTION}", [f"passage: {text}"])
    assert model(QUESTION, [text]) == pytest.approx(expected, abs=1e-5) != bare(QUESTION, [text])
    model._model.save(str(tmp_path / "copy"))
    assert load_reranker(tmp_path / "copy")(QUESTION, [text]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.model
def test_a_cross_encoder_lifts_the_answer_above_a_page_that_shares_more_words(build):
    index = build(CRANES)
    words = ["search", QUESTION, "--index", str(index.path), "--json", "--reranker", CROSS_ENCODER]
    hits = json.loads(CliRunner().invoke(command, words, catch_exceptions=False).stdout)["hits"]
    assert [hit["id"] for hit in hits] == ["answers", "machine"] == index.search(QUESTION).ids[::-1]


@pytest.mark.model
def test_a_folder_with_no_model_is_a_plain_error(tmp_path):
    with pytest.raises(DataError, match="no model could be loaded"):
        load_reranker(tmp_path)
