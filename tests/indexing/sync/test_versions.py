"""An id that stands twice."""

import pytest

from senseir import DataError, Files, Index
from senseir.formats.sources import ReadOptions
from senseir.indexing.sync.files import Changes
from tests.indexing.sync.helpers import add, records, texts, write


@pytest.fixture(params=["build", "add"])
def shop(request, tmp_path):
    """Index two tables with the same ids, at once or one after the other."""
    write(tmp_path / "data" / "faq.csv", "id,text\n1,how to pay\n2,how to return\n")

    def index_both(**options):
        if request.param == "add":
            index = Index.build(Files(tmp_path / "data"), tmp_path / "index", senses=False)
        write(tmp_path / "data" / "products.csv", "id,text\n1,red kettle\n2,blue mug\n")
        if request.param == "add":
            add(index, tmp_path / "data", **options)
            return index
        return Index.build(Files(tmp_path / "data", **options), tmp_path / "index", senses=False)

    return index_both


def test_an_id_in_two_files_is_refused_and_both_are_named(shop):
    with pytest.raises(DataError, match=r"products\.csv, line 2: the id '1' .*faq\.csv.*--repeated-ids"):
        shop()


def test_ids_can_start_with_their_files(shop, tmp_path):
    index = shop(repeated_ids="prefix")
    assert texts(index).keys() == {"faq.csv:1", "faq.csv:2", "products.csv:1", "products.csv:2"}
    assert add(index, tmp_path / "data") == Changes(unchanged_files=2)
    write(tmp_path / "data" / "staff.csv", "id,text\n1,ann\n")
    add(index, tmp_path / "data" / "staff.csv")
    add(index, tmp_path / "data")
    assert index.search("ann").ids == ["staff.csv:1"]


def test_the_newest_can_win_and_stays_the_winner(shop, tmp_path):
    index = shop(repeated_ids="newest")
    write(tmp_path / "data" / "faq.csv", "id,text\n1,how to pay\n2,how to return\n3,how to ask\n")
    add(index, tmp_path / "data")
    assert texts(index) == {"1": "red kettle", "2": "blue mug", "3": "how to ask"}


def test_files_that_arrive_together_count_in_the_order_of_their_numbers(tmp_path):
    for day in (2, 10):
        write(tmp_path / "feed" / f"d{day}.jsonl", records(a="first") + records(a=f"day {day}"))
    index = Index.build(Files(tmp_path / "feed", repeated_ids="newest"), tmp_path / "index", senses=False)
    assert texts(index) == {"a": "day 10"}


@pytest.mark.parametrize("senses", [False, True])
def test_an_exactly_repeated_record_is_no_error(build, senses):
    index = build([{"id": "a", "text": "crane", "n": 1}, {"n": 1, "text": "crane", "id": "a"}], senses=senses)
    assert index.add([{"id": "b", "text": "heron"}] * 3) == 1 and len(index) == 2
    index.check()


def test_a_folder_does_not_overwrite_what_was_added_by_name(index, notes):
    index.add([{"id": "n1", "text": "typed in"}])
    write(notes / "more.jsonl", records(n1="another thing"))
    with pytest.raises(DataError, match="added by name"):
        add(index, notes)


def test_a_named_file_says_whose_documents_it_replaced(index, tmp_path):
    write(tmp_path / "today.jsonl", records(r1="egret"))
    assert add(index, tmp_path / "today.jsonl").replaced == 1 and "rows.jsonl" in " ".join(index.notes)


def test_a_replacement_outlasts_a_row_that_changes_the_types_of_its_file(index, notes):
    write(notes / "birds.csv", "id,text,code\n1,heron,5\n")
    add(index, notes)
    index.add([{"id": "1", "text": "corrected"}])
    write(notes / "birds.csv", "id,text,code\n1,heron,5\n2,egret,007\n")
    add(index, notes)
    assert texts(index)["1"] == "corrected"
    write(notes / "birds.csv", "id,text,code\n1,grey heron,5\n2,egret,007\n")
    add(index, notes)
    assert texts(index)["1"] == "grey heron"


def test_copies_that_come_to_differ_in_a_field_are_refused(index, notes):
    for name in ("a.csv", "b.csv"):
        write(notes / name, "id,text,price\n1,kettle,5\n")
    add(index, notes)
    write(notes / "a.csv", "id,text,price\n1,kettle,6\n")
    with pytest.raises(DataError, match="already used"):
        add(index, notes)


def test_a_copy_whose_file_was_away_when_it_was_needed_comes_back_later(index, notes, tmp_path):
    write(tmp_path / "disk" / "copy.jsonl", records(r1="heron"))
    add(index, tmp_path / "disk")
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    notes.rename(notes.with_name("away"))
    add(index, tmp_path / "disk", prune=True)
    assert "r1" not in index
    notes.with_name("away").rename(notes)
    add(index, notes)
    assert texts(index)["r1"] == "heron"


@pytest.mark.parametrize(
    "options", [{"repeated_ids": "prefix"}, {"options": ReadOptions(number_records=True)}]
)
def test_named_files_of_one_name_get_short_ids_that_differ(tmp_path, options):
    index = Index.build([], tmp_path / "index", senses=False)
    for year in ("2024", "2025", "2024"):
        write(tmp_path / year / "rows.csv", f"id,text\n2,in {year}\n")
        add(index, tmp_path / year / "rows.csv", **options)
    assert texts(index) == {"rows.csv:2": "in 2024", "../2025/rows.csv:2": "in 2025"}


def test_a_prefix_tells_a_workbooks_sheets_apart(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for sheet in (book.active, book.create_sheet("More")):
        sheet.append(["id", "text"])
        sheet.append([1, sheet.title])
    book.save(tmp_path / "a.xlsx")
    index = Index.build(Files(tmp_path / "a.xlsx", repeated_ids="prefix"), tmp_path / "index", senses=False)
    assert texts(index) == {"a.xlsx:Sheet:1": "Sheet", "a.xlsx:More:1": "More"}
