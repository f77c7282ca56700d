import io
from datetime import date, datetime

import openpyxl
import pytest

from senseir.errors import DataError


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
