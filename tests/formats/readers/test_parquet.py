import io
from datetime import date

import pytest


def test_parquet_keeps_its_types_and_leaves_out_binary_columns(read, report):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    moments = pyarrow.array([1_000_000_001], pyarrow.timestamp("ns"))
    table = {"id": [7], "text": ["mud"], "day": [date(2024, 1, 2)], "at": moments, "image": [b"\xff"]}
    parquet.write_table(pyarrow.table(table), saved := io.BytesIO())
    fields = {"day": "2024-01-02", "at": "1970-01-01T00:00:01"}
    assert read("part-0", saved.getvalue()) == [("7", "", "mud", fields)]
    assert "image" in report.notes[0]


def test_a_member_that_is_only_named_binary_is_kept(read):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = {"id": [7], "text": ["mud"], "file": [{"is_binary": False}], "images": [[{"bytes": b"\xff"}]]}
    parquet.write_table(pyarrow.table(table), saved := io.BytesIO())
    assert read("a.parquet", saved.getvalue()) == [("7", "", "mud", {"file": {"is_binary": False}})]
