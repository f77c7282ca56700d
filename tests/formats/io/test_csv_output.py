import csv
import io

import pytest

from senseir.formats.io.csv_output import csv_lines


def written(*rows):
    return b"".join(csv_lines(["a", "b"], rows)).decode("utf-8-sig")


def test_ordinary_text_and_numbers_come_back_as_they_were():
    row = ['Łódź, "quoted"\nsecond line; a-b = c', -2.5]
    assert list(csv.reader(io.StringIO(written(row)), quoting=csv.QUOTE_NONNUMERIC)) == [["a", "b"], row]


def test_the_file_starts_with_one_byte_order_mark():
    assert b"".join(csv_lines(["a"], [["b"]])) == '\ufeff"a"\r\n"b"\r\n'.encode()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("before", ["", " ", "\t", "\r", "\x00", "x;", "x\t", "x\n", 'x;"', 'x",'])
@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+2", "@SUM(A1)", "＝1"])
def test_no_cell_starts_as_a_formula_whatever_separator_the_reader_expects(separator, before, formula):
    rows = csv.reader(io.StringIO(written([before + formula] * 2), newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(formula)]
