from datetime import date, datetime
from decimal import Decimal

import numpy as np
import orjson
import pytest

from senseir.errors import DataError, UsageError
from senseir.formats.records.conversion import as_document
from senseir.formats.records.options import ReadOptions


def document(record, **options):
    return as_document(record, "input", 3, ReadOptions(**options))


@pytest.mark.parametrize("identifier", ["my notes.txt", "doc#3", "x" * 5000 + "1", "007", "Łódź"])
def test_ids_are_kept_whole(identifier):
    assert document({"id": identifier, "text": "a"}).id == identifier


@pytest.mark.parametrize("identifier", [7, 7.0, np.int64(7), {"$oid": "7"}])
def test_numeric_ids_become_strings(identifier):
    assert document({"_id": identifier, "contents": "a"}).id == "7"


@pytest.mark.parametrize("identifier", ["", " ", None, float("nan"), "a\0b", True, [1], 1e20])
def test_an_unusable_id_is_refused_with_its_place(identifier):
    with pytest.raises(DataError, match="input, line 3: the id"):
        document({"id": identifier, "text": "a"})


def test_fields_become_json_values():
    fields = {
        "day": date(2024, 1, 2),
        "moment": datetime(2024, 1, 2, 3, 4),
        "stamp": np.datetime64("2024-01-02T03:04:05", "ns"),
        "count": np.int32(3),
        "gap": np.float32("nan"),
        "price": Decimal("1.5"),
        "huge": 2**70,
        "nested": {1: (np.True_, {"b", "a"})},
    }
    assert orjson.loads(orjson.dumps(document({"id": 1, "text": "a", **fields}).fields)) == {
        "day": "2024-01-02",
        "moment": "2024-01-02T03:04:00",
        "stamp": "2024-01-02T03:04:05",
        "count": 3,
        "gap": None,
        "price": 1.5,
        "huge": str(2**70),
        "nested": {"1": [True, ["a", "b"]]},
    }


def test_no_lone_surrogate_survives_and_ids_stay_apart():
    first = document({"id": "\ud800", "title": "\ud800", "text": "a\udfffb", "k\ud800": ["\ud800"]})
    assert (first.title, first.text, first.fields) == ("\ufffd", "a\ufffdb", {"k\ufffd": ["\ufffd"]})
    assert first.id.encode() != document({"id": "\ud801", "text": ""}).id.encode()


@pytest.mark.parametrize(
    ("record", "fault"),
    [
        ("just text", "not an object"),
        ({"year": 1}, "no id and no text among the columns 'year'"),
        ({"id": 1, "text": {"a": 1}}, "not text"),
        ({"id": 1, "text": "a", "thing": object()}, "cannot be stored"),
    ],
)
def test_a_bad_record_names_its_fault(record, fault):
    with pytest.raises(DataError, match=fault):
        document(record)


def test_a_field_that_contains_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(DataError, match="nested deeper"):
        document({"id": 1, "text": "a", "loop": loop})


def test_named_columns_are_joined_and_displaced_ones_are_kept():
    record = {"id": 1, "SKU": "s1", "a": "river", "b": "bank", "text": "note"}
    found = document(record, id_column="sku", text_columns=("a", "b"))
    assert (found.id, found.text) == ("s1", "river\n\nbank")
    assert found.fields == {"source_id": 1, "source_text": "note"}


def test_a_record_from_python_with_both_ids_is_indexed_under_id():
    found = as_document({"_id": "mongo", "id": "mine", "text": "a"}, "input", 0)
    assert (found.id, found.fields) == ("mine", {"_id": "mongo"})


def test_a_record_without_an_id_gets_the_same_one_wherever_it_is_read(read):
    record = {"text": "mud", "year": 1998}
    assert document(record).id == read("a.jsonl", '{"year": 1998, "text": "mud"}')[0][0]
    assert document(record).id != document({**record, "year": 1999}).id


def test_a_body_joins_a_teaser_once_however_often_the_document_is_added():
    first = document({"id": 1, "text": "teaser", "body": "giraffe"})
    again = document({"id": 1, "text": first.text, **first.fields})
    assert (
        (first.text, first.fields) == (again.text, again.fields) == ("teaser\n\ngiraffe", {"body": "giraffe"})
    )


@pytest.mark.parametrize(
    ("value", "is_searched"),
    [
        ("it eats the leaves of trees", True),
        ("キリンは木の葉を食べる動物です", True),
        ("THE GIRAFFE IS THE TALLEST ANIMAL AND EATS THE LEAVES OF TREES", True),
        ("Ann Lee and Bo van Dam", False),
        ("27-MAR-1987 07:16:49.94 A", False),
        ("https://example.org/a/long/path", False),
    ],
)
def test_a_field_is_searched_if_it_holds_prose(value, is_searched):
    assert document({"id": 1, "text": "a", "x": value}).searched == ("x",) * is_searched
    assert document({"id": 1, "text": "a", "x": value}, text_columns="text").searched == ()


def test_usual_column_names_need_no_options():
    found = document({"Doc ID": 4, "Subject": "Mud", "Summary": "river", "Body": "bank"})
    assert (found.id, found.title, found.text) == ("4", "Mud", "river\n\nbank")
    assert found.fields == {"Subject": "Mud"}


@pytest.mark.parametrize("name", ["comments", "comment", "description", "body", "notes", "name"])
@pytest.mark.parametrize("value", [[{"id": 1}], {"count": 2}, True])
def test_a_column_of_objects_is_a_field_whatever_its_name(read, name, value):
    records = [{"title": "Moss", name: value}, {"title": "Fern", name: "It grows in the shade."}]
    for some in (records[:1], records):
        assert read("a.json", orjson.dumps(some))[0][1:] == ("Moss", "", {name: value})
    assert document(records[0]).fields == {name: value}


def test_a_record_is_not_taken_for_a_wrapper_of_its_comments(read_one):
    comments = [{"id": 1, "text": "It grows on the north side."}]
    found = read_one("a.json", orjson.dumps([{"title": "Moss", "comments": comments}]))
    assert (found.title, found.searched) == ("Moss", ("comments.text",))


def test_a_list_of_bare_numbers_is_not_taken_for_the_records(read):
    records = [{"title": None, "comments": [{"id": 1}]}, {"title": "Fern", "comments": []}]
    assert "1" not in [found[0] for found in read("a.json", orjson.dumps(records))]


def test_the_text_around_a_list_of_records_is_reported(read, report):
    assert read("a.json", '{"title": "Birds", "documents": [{"id": 1, "text": "a"}]}') == [
        ("1", "", "a", None)
    ]
    assert "around a list of records" in report.partly_read[0][1]


def test_prose_inside_an_object_that_is_named_like_prose_is_searched(read_one):
    record = {"id": 1, "title": "Moss", "summary": "a", "description": {"en": "It grows on the north side."}}
    for name in ("a.json", "a.jsonl"):
        assert read_one(name, orjson.dumps(record)).searched == ("description.en",)
    del record["summary"]
    record["text"] = "a"
    assert read_one("a.jsonl", orjson.dumps(record)).searched == ("description.en",)


def test_a_made_id_is_the_same_from_every_reader_and_beside_any_other_record(read):
    record = {"customer_id": "c7", "_source": {"body": "The kettle leaks at the base."}}
    for one in (record, {"customer_id": "c7", "text": "leaks", "empty": ""}, {"pmid": 7, "text": "a"}):
        for others in ([], [{"text": "other"}], [{"customer_id": "c7", "text": "other"}]):
            lines = b"\n".join(map(orjson.dumps, [one, *others]))
            assert (
                read("a.jsonl", lines)[0][0] == read("a.json", orjson.dumps([one]))[0][0] == document(one).id
            )


def test_the_id_of_a_part_is_not_the_records():
    assert document({"doc.id": 7, "text": "a"}).id.startswith("rec-")


@pytest.mark.parametrize("options", [{"format": "xls"}, {"encoding": "nonsense"}, {"encoding": "base64"}])
def test_unknown_options_are_usage_errors(options):
    with pytest.raises(UsageError):
        ReadOptions(**options)
