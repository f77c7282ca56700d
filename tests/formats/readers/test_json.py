import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.errors import DataError
from senseir.formats.io import files
from senseir.formats.readers.jsonl import read_jsonl
from senseir.formats.records.conversion import as_document
from senseir.formats.records.options import ReadContext, ReadOptions, ReadReport
from senseir.formats.sources import read_documents

RECORDS = [{"id": "d1", "title": "Łódź", "text": "river bank"}, {"id": "d2", "text": "loan", "year": 1998}]
EXPECTED = [("d1", "Łódź", "river bank", None), ("d2", "", "loan", {"year": 1998})]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n\ufeff".join(LINES) + "\r\n \r\n\x1a",
        "\r".join(LINES).encode("utf-16"),
        json.dumps(RECORDS),
        "\n# a remark\n// another\n".join(LINES),
        "[\n// a remark\n" + ",\n# another\n".join(LINES) + "]\n```",
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_every_layout_of_json_gives_the_same_documents(read, name, content):
    assert read(name, content) == EXPECTED


def test_records_inside_an_object_are_found(read):
    assert read("a.json", json.dumps({"count": 2, "documents": RECORDS})) == EXPECTED
    assert read("a.json", '{"d1": {"text": "mud"}}') == [("d1", "", "mud", None)]


@pytest.mark.parametrize("size", [1, 3, 7])
def test_an_array_reads_the_same_in_any_chunks(read, monkeypatch, size):
    monkeypatch.setattr(files, "CHUNK_BYTES", size)
    assert read("a.json", json.dumps(RECORDS, indent=1), format="json") == EXPECTED


@pytest.mark.parametrize(
    "record",
    [
        {"_id": "a", "title": None, "text": "b"},
        {"id": "a", "contents": "b"},
        {"id": "a", "text": ""},
        {"id": 0, "text": "b"},
        {"id": 7, "text": "b", "year": 1998, "tags": [{"a": 0.5}]},
        {"id": "a", "text": "b", "notes": "c"},
        {"id": "a", "text": "b", "notes": None},
        {"id": "a", "text": "b", "x": "the river has burst its banks"},
        {"id": "a", "text": "", "contents": "b"},
        {"id": 2**70, "text": "b", "n": [2**70]},
        {"id": "a", "text": "\ud800", "n": float("nan")},
    ],
)
def test_the_fast_line_reader_agrees_with_the_general_rules(read_one, record):
    found = read_one("a.jsonl", json.dumps(record))
    assert found == as_document(record, found.source, 1)


@pytest.mark.parametrize("bad", ['{"id": "x", "text": ', '{"year": 1}', "null", '{"id": " ", "text": "a"}'])
def test_a_bad_line_stops_the_read_or_is_listed(read, report, bad):
    content = f"{LINES[0]}\n\n{bad}\n{LINES[1]}\n"
    with pytest.raises(DataError, match=r"a\.jsonl, line 3"):
        read("a.jsonl", content)
    assert read("a.jsonl", content, skip_bad=True) == EXPECTED
    assert ["a.jsonl, line 3" in fault for fault in report.skipped] == [True]


def test_a_bad_element_of_an_array_is_placed_and_can_be_skipped(read, report):
    content = f'[\n  {LINES[0]},\n  {{"id": "x",\n   "text" "a"}},\n  {LINES[1]}\n]'
    with pytest.raises(DataError, match="line 4"):
        read("a.json", content)
    assert read("a.json", content, skip_bad=True) == EXPECTED
    assert len(report.skipped) == 1


def test_a_record_in_a_one_line_array_is_placed_by_its_number(read):
    with pytest.raises(DataError, match="record 3"):
        read("a.json", json.dumps([*RECORDS, {"year": 1}]))


def test_an_array_that_is_cut_short_is_an_error(read):
    with pytest.raises(DataError, match="not closed"):
        read("a.json", json.dumps(RECORDS)[:-1])


def test_records_without_ids_can_be_numbered(read):
    found = read("a.jsonl", '{"text": "a"}\n{"text": "b"}', number_records=True)
    assert [identifier for identifier, *_ in found] == ["a.jsonl:1", "a.jsonl:2"]


@pytest.mark.parametrize(("name", "layout"), [("a.jsonl", "{}"), ("a.json", "{}"), ("a.json", "[{}]")])
def test_dots_in_a_columns_name_lead_into_objects(read, name, layout):
    record = '{"meta": {"key": 7}, "_source": {"page": {"body": "mud"}, "a.b": "River", "year": 1998}}'
    columns = {"id_column": "meta.key", "title_column": "_source.a.b", "text_columns": "_source.page.body"}
    assert read(name, layout.format(record), **columns) == [
        ("7", "River", "mud", {"_source": {"year": 1998}})
    ]
    with pytest.raises(DataError, match=r"no column 'meta\.key\.x'"):
        read("b.jsonl", record, id_column="meta.key.x")


@pytest.mark.parametrize("options", [{}, {"text_columns": "body"}])
@pytest.mark.parametrize("order", [1, -1])
def test_a_record_may_lack_any_column(read, options, order):
    records = [
        {"id": 1, "title": "Cocoa", "body": "rain"},
        {"id": 2, "title": "Brief", "by": [{"name": "A"}]},
    ]
    expected = [("1", "Cocoa", "rain", None), ("2", "Brief", "", {"by": [{"name": "A"}]})]
    assert read("a.json", json.dumps(records[::order]), **options) == expected[::order]


def test_a_chosen_column_that_no_record_has_is_an_error(read):
    with pytest.raises(DataError, match=r"no column 'bdy'.*'text'"):
        read("a.jsonl", "\n".join(LINES), text_columns="bdy")


def test_a_file_with_both_ids_keeps_the_one_that_its_database_gave(read):
    assert read("a.jsonl", '{"_id": "a", "id": "c", "text": "b"}') == [("a", "", "b", {"source_id": "c"})]


def test_text_inside_an_object_is_found_when_there_is_none_outside(read, report):
    record = {"_id": "a", "_source": {"title": "Mud", "body": "river", "year": 1998}}
    assert read("a.jsonl", json.dumps(record)) == [("a", "Mud", "river", {"_source": {"year": 1998}})]
    assert "text '_source.body'" in report.messages()[0]


def test_lines_keep_their_numbers_among_many_blank_ones(read_one):
    assert read_one("a.jsonl", "\n" * 700_000 + " \n" * 300_000 + LINES[0] + "\n" * 300_000).line == 1_000_001


VALUES = st.sampled_from(
    ["a", "", " ", None, 7, 1.5, 2**70, ["a"], {"a": 2**70}, "the river has burst its banks"]
)
RECORD = st.fixed_dictionaries(
    {"id": st.sampled_from(["a", 7]), "text": st.just("mud")},
    optional=dict.fromkeys(("title", "notes", "x"), VALUES.filter(lambda value: type(value) is not dict))
    | {"y": VALUES},
)


@given(st.lists(RECORD, min_size=1, max_size=4), st.sampled_from(["\n", "\n\n"]))
def test_converting_a_block_at_once_gives_what_converting_each_record_does(records, gap):
    def documents(text):
        file = files.InputFile("a", text.encode(), io.BytesIO())
        return list(read_jsonl(file, ReadContext(ReadOptions(), ReadReport())))

    content = "".join(json.dumps(record) + gap for record in records)
    assert documents(content) == documents(content + "# a comment forces the slow path\n")


@pytest.mark.parametrize(
    ("day", "is_reported"), [("25/12/55", True), ("25/12/1955", False), ("1.2.10", False)]
)
def test_two_digit_years_are_reported(tmp_path, day, is_reported):
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": 1, "text": "heron", "born": day}))
    list(read_documents(tmp_path / "a.jsonl", None, report := ReadReport()))
    assert any("'born' has two-digit years" in note for note in report.notes) == is_reported
