import gzip
import json

import pytest
from click.testing import CliRunner

from senseir.cli import command
from senseir.search.encoding.encoder import Encoder


def export(index, *arguments):
    return CliRunner().invoke(command, ["export", "--index", str(index.path), *map(str, arguments)])


def test_the_exported_vectors_and_the_saved_encoder_give_the_scores_of_a_search(crane_index, tmp_path):
    result = export(crane_index, "--output", tmp_path / "out.jsonl.gz", "--encoder", tmp_path / "encoder")
    assert (result.exit_code, result.stdout) == (0, "")
    query = Encoder.load(tmp_path / "encoder").encode_query("crane nest")
    with gzip.open(tmp_path / "out.jsonl.gz") as lines:
        vectors = {record["id"]: record["vector"] for record in map(json.loads, lines)}
    scores = {name: sum(w * vector.get(f, 0) for f, w in query.items()) for name, vector in vectors.items()}
    expected = {hit.id: hit.score for hit in crane_index.search("crane nest", 400, mode="combined")}
    assert len(scores) == 400
    assert {name: score for name, score in scores.items() if score} == pytest.approx(expected, rel=1e-5)


def test_standard_output_holds_the_live_documents_and_nothing_else(build):
    index = build([{"id": "a", "title": "Łódź", "text": "bank", "year": 1998}, {"id": "b", "text": "gone"}])
    index.delete("b")
    [record] = map(json.loads, export(index).stdout.splitlines())
    assert record.pop("vector") == index.encode_document("bank", "Łódź")
    assert record == {"id": "a", "title": "Łódź", "text": "bank", "fields": {"year": 1998}}


def test_bad_usage_is_refused_before_anything_is_written(crane_index, tmp_path):
    pytest.importorskip("opensearchpy")
    for arguments in (["--shards", 2], ["--opensearch", "news"], ["--k1", -1]):
        assert export(crane_index, "--output", tmp_path / "out", *arguments).exit_code == 2
    assert export(crane_index, "--output", crane_index.path / "senseir.json").exit_code == 2
    assert not list(tmp_path.iterdir())


def test_passages_are_exported_with_their_places_and_vectors(manual):
    records = [*map(json.loads, export(manual, "--unit", "passage").stdout.splitlines())]
    by_id, hits = {record["id"]: record for record in records}, manual.search("winch", 100, unit="passage")
    assert {name for name, record in by_id.items() if "winch" in record["vector"]} == set(hits.passage_ids)
    for name, hit in zip(hits.passage_ids, hits, strict=True):
        place = {"start": hit.passage.start, "end": hit.passage.end, "anchor": "machine-notes"}
        assert by_id[name]["passage"] == {"document": hit.id, "heading": [*hit.passage.heading], **place}
        assert by_id[name]["text"] == hit.passage.text and "machin" in by_id[name]["vector"]


def test_weights_of_fields_go_into_the_vectors(build):
    index = build([{"id": "a", "title": "Bank", "text": "mud", "tags": "river"}, {"id": "b", "text": "loan"}])
    shown = export(index, "--title-weight", 3, "--field-weight", "tags=2").stdout
    vector, weights = json.loads(shown.splitlines()[0])["vector"], {"title": 3, "tags": 2}
    query = index.encode_query("bank river", field_weights=weights)
    [hit] = index.search("bank river", mode="combined", field_weights=weights)
    assert len(query) == 2 and sum(query[name] * vector[name] for name in query) == pytest.approx(hit.score)
