import csv
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import Files, Index
from senseir.errors import DataError
from senseir.formats.io.files import InputFile
from senseir.formats.io.tables import read_table
from senseir.formats.sources.reading import read_documents

EXPECTED = [("d1", "", "café, bank", {"year": 1998}), ("d2", "", 'a "loan"', None)]
CLEAN = 'id,text,year\nd1,"café, bank",1998\nd2,"a ""loan""",\n'


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        'id;text;year\nd1;café, bank;1998\nd2;"a ""loan"""\n',
        'sep=|\nid|text|year\nd1|café, bank|1998\nd2|a "loan"|\n',
        'id\ttext\tyear\nd1\tcafé, bank\t1998\nd2\t"a ""loan"""\t\n'.encode("utf-16"),
        "Our documents,,\nExported,2024-01-02,\n,,\n" + CLEAN + ",,\n\n",
        CLEAN.replace("id,text,", " Doc ID , TEXT, "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("d2", "id,text,year\nd2"),
        CLEAN + "Total,,1998\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, name, content):
    assert read(name, content) == EXPECTED


def test_the_unnamed_row_labels_of_a_data_frame_are_ids_only_on_request(read):
    assert read("a.csv", CLEAN.replace("id,", ","))[0][0].startswith("rec-")
    assert read("a.csv", CLEAN.replace("id,", ","), id_column="column 1") == EXPECTED


def test_rows_above_the_header_are_reported(read, report):
    assert read("a.csv", "Our birds\nas counted in May\n" + CLEAN) == EXPECTED
    assert [note.partition(", ")[2][:6] for note in report.notes] == ["line 1", "line 2"]


def test_ms_marco_has_no_header_and_no_quoting(read):
    texts = ['"Mud" is wet, soft, and brown', '"An open quote', 'closed here"', "text", "a\tb"]
    content = "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert read("collection.tsv", content) == [(str(n), "", text, None) for n, text in enumerate(texts)]
    assert read("docs.tsv", "D1\thttp://a.example\tMud\twet\n") == [
        ("D1", "Mud", "wet", {"url": "http://a.example"})
    ]


def test_a_title_above_headerless_rows_is_reported(read, report):
    assert read("a.tsv", "Our passages\n\n0\triver bank\t\n1\tloan\t\n") == [
        ("0", "", "river bank", None),
        ("1", "", "loan", None),
    ]
    assert "line 1: taken for a title" in report.notes[0]


def column(read, *cells, separator=",", **options):
    rows = [("id", "text", "x"), *((f"d{number}", "a", f'"{cell}"') for number, cell in enumerate(cells))]
    found = read("a.csv", "\n".join(map(separator.join, rows)), **options)
    return [(fields or {}).get("x") for *_, fields in found]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("1,234", "0.5", "n/a"), [1234, 0.5, None]),
        (("5", "about 12", "7.5"), [5, "about 12", 7.5]),
        (("2020-12-31 20:00-05:00",), ["2020-12-31T20:00:00-05:00"]),
        (("1.234", "0,5"), [1234, 0.5]),
        (("01/02/2024", "25/12/2024"), ["2024-02-01", "2024-12-25"]),
        (("01/02/2024", "12/25/2024 15:30"), ["2024-01-02", "2024-12-25T15:30:00"]),
    ],
)
def test_a_column_of_numbers_or_dates_is_read_by_its_own_convention(read, cells, values):
    assert column(read, *cells) == values


@pytest.mark.parametrize(
    "cells",
    [
        ("007", "12"),
        ("+4420", "1"),
        ("1.1", "1.10"),
        ("12E3", "1"),
        ("$5", "€5"),
        ("NA", "DE"),
        ("A1", "B2", "3"),
        ("9" * 20,),
    ],
)
def test_codes_are_not_damaged(read, cells):
    assert column(read, *cells) == list(cells)


def test_ambiguous_dates_stay_as_typed_with_a_note_until_an_option_settles_them(read, report):
    assert column(read, "01/02/2024") == ["01/02/2024"]
    assert "line 2: '01/02/2024' is ambiguous" in report.notes[0]
    assert column(read, "01/02/2024", day_first=True) == ["2024-02-01"]


def test_a_point_before_three_digits_is_not_guessed_among_semicolons(read):
    with pytest.raises(DataError, match=r"line 2.*--decimal-comma"):
        column(read, "1.234", separator=";")
    assert column(read, "1.234", separator=";", decimal_comma=True) == [1234]


@pytest.mark.parametrize("bad", ["x,unquoted, comma,1", 'x,"never closed', "x", ",no id,1"])
def test_a_bad_row_stops_the_read_or_is_listed(read, report, bad):
    content = CLEAN.replace("d2", f"{bad}\nd2")
    with pytest.raises(DataError, match=r"a\.csv, line 3"):
        read("a.csv", content)
    assert read("a.csv", content, skip_bad=True) == EXPECTED
    assert len(report.skipped) == 1


def test_unknown_columns_are_guessed_aloud_and_can_be_named(read, report):
    content = "sku,blurb,price\ns1,a pie that is baked with apples,5\n"
    assert read("a.csv", content)[0][2] == "a pie that is baked with apples"
    assert report.messages()[0].endswith(
        "id made from each record's content; text 'blurb'; fields 'sku', 'price'."
    )
    assert read("a.csv", content, id_column="SKU")[0][0] == "s1"
    with pytest.raises(DataError, match=r"no column 'code'.*'sku', 'blurb'"):
        read("a.csv", content, id_column="code", skip_bad=True)


def test_every_column_of_prose_is_searched_in_every_row(save, report):
    content = "id,summary,notes,extra,city\n1,a,giraffe,tall,New York\n"
    content += "2,b,,it eats the leaves of trees,Rio de Janeiro\n"
    first, second = read_documents(save("a.csv", content), report=report)
    assert (first.text, first.searched, second.searched) == ("a", ("notes", "extra"), ("extra",))
    assert report.messages()[0].endswith("text 'summary'; also searched 'notes', 'extra'; fields 'city'.")


@pytest.mark.parametrize("name", ["PMID", "Doc ID", "docno"])
def test_a_column_whose_name_makes_it_unique_is_the_id(read, name):
    assert [found[0] for found in read("a.csv", f"Title,{name},Abstract\na,7,b\nc,8,d\n")] == ["7", "8"]


def test_a_key_whose_values_repeat_is_a_field(read):
    first, second = read("a.csv", "user_id,review\n7,good\n7,bad\n")
    assert first[0] != second[0]
    assert first[3] == second[3] == {"user_id": 7}


def test_a_row_without_an_id_has_one_that_depends_on_its_content_alone(read):
    (today,) = read("a.csv", "text,price\nmud,5\n")
    other, again = read("b.csv", "price;text;size\nabout 12;pie;\n5;mud;\n")
    assert today[0] == again[0] == "rec-b3398ec25b3ab027d35a"
    assert other[0] != today[0]


def test_a_row_that_two_tables_read_differently_is_indexed_once(save, tmp_path):
    save("data/monday.csv", "text,day\nmud,01/02/2024\n")
    save("data/tuesday.csv", "text,day\nmud,01/02/2024\npie,25/02/2024\n")
    assert len(Index.build(Files(tmp_path / "data"), tmp_path / "index", senses=False)) == 2


def test_a_header_of_unknown_names_is_found_below_a_fence_and_a_row_of_groups(read):
    clean = "sku,blurb,weight\ns1,a pie that is baked with apples,5\n"
    assert read("a.csv", f"```csv\nDetails,,Values\n{clean}```\n") == read("a.csv", clean)


def test_a_row_of_units_is_no_document(read, report):
    assert read("a.csv", "id,text,weight\n,,(kg)\n1,mud,5\n") == [("1", "", "mud", {"weight": 5})]
    assert "line 2: taken for units" in report.notes[0]


def test_an_open_quote_is_followed_without_holding_the_rest_many_times_over(save):
    path = save("a.csv", 'id,text\n1,"open\n' + f"2,{'river bank ' * 9}\n" * 100_000)
    tracemalloc.start()
    with pytest.raises(DataError, match="line 2: a quoted cell is not closed"):
        list(read_documents(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * path.stat().st_size


CELLS = st.text('ab,;"\n é', min_size=1, max_size=8).map(lambda text: f"a{text}b")


@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_reads_back(rows, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("id", "text"), *rows])
    table = read_table(InputFile("a", saved.getvalue().encode(), io.BytesIO()), ["id", "text"])
    assert [tuple(cells) for _, cells in table.rows] == rows
