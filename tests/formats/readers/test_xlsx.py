import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from senseir.errors import DataError
from tests.formats.samples import zip_of


def workbook_of(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def saved(workbook):
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_row_is_a_document_and_cells_keep_their_types(read):
    workbook = workbook_of(
        Sheet=[
            ["Our documents"],
            [],
            ["ID", "Text", "day", "price", "zip"],
            [1.0, "river_x000D_\nbank", date(2024, 1, 2), 1.234, 501],
            [2, "loan", datetime(2024, 1, 2, 3, 4), 0.1 + 0.2],
            ["Total", None, None, 1.534],
        ]
    )
    workbook.active["E4"].number_format = "00000"
    assert read("a.xlsx", saved(workbook)) == [
        ("1", "", "river\nbank", {"day": "2024-01-02", "price": 1.234, "zip": "00501"}),
        ("2", "", "loan", {"day": "2024-01-02T03:04:00", "price": 0.3}),
    ]


def test_each_visible_sheet_is_read_or_reported(read, report):
    sheets = {"A": [["id", "text"], [1, "mud"]], "B": [[1, 2], [3, 4]], "C": [["id", "text"], [2, "secret"]]}
    workbook = workbook_of(**sheets, D=[["text", "id"], ["pie", 3]], E=[])
    workbook["C"].sheet_state = "hidden"
    assert read("a.xlsx", saved(workbook)) == [
        ("1", "", "mud", {"sheet": "A"}),
        ("3", "", "pie", {"sheet": "D"}),
    ]
    hidden, refused = report.messages()
    assert "hidden sheets" in hidden
    assert "sheet 'B'" in refused


def test_a_workbook_of_numbers_or_a_damaged_one_is_refused(read):
    with pytest.raises(DataError, match="no text among the columns 'x', 'y'"):
        read("a.xlsx", saved(workbook_of(A=[["x", "y"], [1, 2]])))
    with pytest.raises(DataError, match="not a readable Excel workbook"):
        read("a.xlsx", "nonsense")


def test_a_cell_that_is_merged_over_rows_fills_them(read):
    rows = [
        ["id", "text", "place", None],
        [None, None, "land", "town"],
        [1, "a", "Peru", "Lima"],
        [2, "b"],
        [3, "c"],
    ]
    workbook = workbook_of(A=rows)
    for cells in ("A1:A2", "B1:B2", "C1:D1", "C3:C4"):
        workbook.active.merge_cells(cells)
    fields = [one[3] for one in read("a.xlsx", saved(workbook))]
    assert fields == [{"land": "Peru", "town": "Lima"}, {"land": "Peru"}, None]


def rewritten(workbook, *replacements):
    with zipfile.ZipFile(io.BytesIO(saved(workbook))) as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    for old, new in replacements:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    return zip_of(parts)


def test_a_formula_without_a_value_is_a_fault(read, report):
    workbook = workbook_of(A=[["id", "text", "n"], [1, "mud", "=1+1"], [2, "=B2", "=2+2"]])
    found = read("a.xlsx", rewritten(workbook, ("1+1</f><v></v>", "1+1</f><v>2</v>")))
    assert found[0][3] == {"n": 2}
    assert "the formula in B3 and 1 more has no value" in report.skipped[0]


def test_strict_open_xml_reads_like_the_usual_kind(read):
    workbook = workbook_of(A=[["id", "text", "day"], [1, "mud", date(2024, 1, 2)]])
    workbook.iso_dates = True
    names = ("spreadsheetml/{}main", "officeDocument/{}relationships")
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    content = rewritten(
        workbook, *((usual + name.format("2006/"), strict + name.format("")) for name in names)
    )
    assert read("a.xlsx", content) == [("1", "", "mud", {"day": "2024-01-02"})]


@pytest.mark.parametrize(("cell", "count"), [(7, 0), ("the header is gone from here", 1)])
def test_a_refused_sheet_is_a_fault_unless_it_holds_only_figures(read, report, cell, count):
    read("a.xlsx", saved(workbook_of(A=[["id", "text"], [1, "mud"]], B=[[1, 2, 3], [4, 5, cell]])))
    assert len(report.faults) == count


@pytest.mark.parametrize("header", [["title", "a", "b", "c"], ["who", "a", "b", "c"]])
def test_notes_above_the_header_are_reported(read, report, header):
    notes = [["Draft"], [None, "checked by", None, "Ann"]]
    ((*_, fields),) = read("a.xlsx", saved(workbook_of(A=[*notes, header, ["Ann Lee", 1, 2, 3]])))
    assert fields["c"] == 3
    assert [note.partition("a.xlsx, ")[2][:6] for note in report.notes] == ["line 1", "line 2"]
