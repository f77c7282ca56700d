"""The options of a search, and the ids that it hands out."""

import numpy as np
import pytest

from senseir import UsageError

SWITCHES = ["diversify", "plain", "correct", "as_you_type"]
WRONG = [
    *({name: value} for name in SWITCHES for value in ("false", 1, [])),
    {"diversify": None}, {"k": True}, {"offset": "1"}, {"k1": "1.2"}, {"b": True}, {"mode": 1},
    {"without": 3}, {"reranker_depth": True}, {"field_weights": {"title": "2"}}, {"field_weights": 0},
    {"sort": 3}, {"sort": ["year", 3]}, {"sort": {"year"}}, {"sort": ["year"] * 9}, {"collapse": True},
    {"collapse": "nosuch"}, {"collapse": "topic", "per_group": 0}, {"per_group": 2}, {"boost": ["year"]},
    {"boost": "year", "sort": "id"}, {"boost": "year", "boost_weight": "1"}, {"synonyms": 3}, {"reranker": 3},
    {"relevant": [None]},
]  # fmt: skip


@pytest.mark.parametrize("options", WRONG, ids=str)
def test_an_option_of_the_wrong_type_is_an_error(crane_index, options):
    crane_index.search("crane", diversify=True, b=1, reranker_depth=1)  # equal values must not share a cache
    with pytest.raises(UsageError):
        crane_index.search("crane", **options)


def test_numpys_values_count_as_pythons(crane_index):
    given = crane_index.search("crane", np.int64(3), plain=np.True_, diversify=np.False_, b=np.float32(0.75))
    assert given == crane_index.search("crane", 3)


def test_a_passages_id_is_taken_wherever_a_documents_is(build):
    index = build([{"id": "a#b", "text": "# One\n\nA heron.\n\n# Two\n\nAn egret, a heron.", "year": 1998}])
    results = index.search("heron", unit="passage")
    assert len(results) == 2
    for name, hit in zip(results.passage_ids, results, strict=True):
        assert index.get(name) == index.get("a#b") | {"id": name, "text": hit.passage.text}
        [(start, end)] = results.highlights(name)
        assert hit.passage.text[start:end] == "heron"
        assert index.get(name, filter={"year": 2000}) is None
    assert [index.get(f"a#b#{number}") for number in ("2", "-1", "00", "9" * 5000)] == [None] * 4
    index.add([{"id": "a#b#0", "text": "A document's own id comes first."}])
    assert index.get("a#b#0")["text"].startswith("A document")


def test_a_saved_encoder_knows_the_fields_that_a_query_can_name(build, tmp_path):
    encoder = build([{"id": "a", "text": "A heron.", "author": "Ada Finch"}], senses=False).encoder()
    encoder.save(tmp_path / "encoder")
    saved = type(encoder).load(tmp_path / "encoder")
    assert saved.encode_query("author:finch") == encoder.encode_query("author:finch") != {}
