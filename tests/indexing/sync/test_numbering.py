"""A named file replaces by id, but not the unrelated records that share its row numbers."""

import pytest

from senseir import DataError, Files, Index
from senseir.formats.sources import ReadOptions
from tests.indexing.sync.helpers import add, texts, write

FAQ = "id,text\n1,how to pay\n2,how to return\n"
PRODUCTS = "id,text\n1,red kettle\n2,blue mug\n"
NUMBERED = ReadOptions(number_records=True)


@pytest.fixture(params=["data", "data/faq.csv"])
def faq(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "data" / "faq.csv", FAQ)
    return Index.build(Files(request.param), "index", senses=False)


def test_another_table_that_counts_from_one_is_refused_and_both_are_named(faq, tmp_path):
    write(tmp_path / "products.csv", PRODUCTS)
    with pytest.raises(DataError, match=r"products\.csv, line 2: .*faq\.csv.*--repeated-ids prefix"):
        add(faq, "products.csv")
    add(faq, "products.csv", repeated_ids="prefix")
    assert sorted(texts(faq).values()) == ["blue mug", "how to pay", "how to return", "red kettle"]


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("products.csv", PRODUCTS, "newest"),
        ("data/faq.csv", PRODUCTS, None),
        ("export-2.csv", "id,text\n1,how to pay by card\n2,sending things back\n", None),
        ("correction.csv", "id,text\n1,cards and cash\n", None),
    ],
)
def test_an_edit_a_later_export_and_a_correction_still_replace(faq, tmp_path, name, content, rule):
    write(tmp_path / name, content)
    add(faq, tmp_path / name, repeated_ids=rule)
    assert texts(faq).keys() == {"1", "2"}
    assert texts(faq)["1"] == content.splitlines()[1].removeprefix("1,")


def test_a_numbered_file_that_is_overwritten_keeps_each_days_records(tmp_path):
    today, expected = tmp_path / "today.csv", []
    index = Index.build([], tmp_path / "index", senses=False)
    for lines in (["monday one", "monday two"], ["tuesday one"], ["friday one", "friday two", "friday six"]):
        write(today, "\n".join(["text", *lines]))
        expected += lines
        for _ in range(2):
            add(index, today, NUMBERED)
            assert sorted(texts(index).values()) == sorted(expected)


def test_a_numbered_file_that_is_edited_replaces_its_lines(tmp_path):
    write(tmp_path / "rows.csv", "text\nheron\nwinch\n")
    index = Index.build(Files(tmp_path / "rows.csv", NUMBERED), tmp_path / "index", senses=False)
    write(tmp_path / "rows.csv", "text\nheron\nhoist\nreed\n")
    add(index, tmp_path / "rows.csv", NUMBERED)
    assert texts(index) == {"rows.csv:2": "heron", "rows.csv:3": "hoist", "rows.csv:4": "reed"}


@pytest.mark.parametrize("options", [{"repeated_ids": "prefix"}, {"options": NUMBERED}])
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
