import gzip
import io
import random
import zipfile
from datetime import date

import pytest

from senseir.errors import DataError
from senseir.formats.readers import office
from senseir.formats.sources.reading import read_documents


def test_html_gives_the_text_that_a_reader_sees(read):
    page = (
        "<title>Caf&eacute;</title><style>p {}</style><!-- no --><p>ri<b>ver</b><sup>1</sup></p>bank<br>mud"
        "<script>let a = '<p>'</script><table><tr><td>a</td><td>b</td></table>"
    )
    assert read("a.html", page) == [("a.html", "Café", "river 1\nbank\nmud\na\nb", None)]


def test_a_page_without_a_title_takes_its_first_heading(read):
    page = "<svg><title>icon</title></svg><h1>River <i>banks</i></h1><h1>Loans</h1>"
    assert read("a.html", page)[0][1] == "River banks"


def test_markdown_loses_its_marks_and_keeps_its_front_matter(read):
    text = "---\ntitle: Mud\nid: 007\ntags: [a, b]\n---\nThe *river* [bank](http://a.example)\n\n    x<y\n"
    assert read("a.md", text) == [
        ("a.md", "Mud", "The river bank\nx<y", {"source_id": "007", "tags": ["a", "b"]})
    ]


def test_markdown_between_two_rules_is_not_front_matter(read):
    assert read("a.md", "---\nriver bank\n\n---\n# Mud")[0][1:3] == ("Mud", "river bank\nMud")


def test_a_tag_named_in_markdown_does_not_swallow_the_rest(read):
    assert read("a.md", "The <script> tag\n\nriver")[0][2] == "The <script> tag\nriver"


def pdf_of(*pages):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for index, lines in enumerate(pages):
        content = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {5 + 2 * index} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_page_of_a_pdf_is_a_document(read, report, pack):
    pytest.importorskip("pypdfium2")
    assert read("a.pdf", pack(pdf_of(["river bank"], [], ["an inter-", "national loan"]))) == [
        ("a.pdf#page=1", "", "river bank", {"page": 1}),
        ("a.pdf#page=3", "", "an international loan", {"page": 3}),
    ]
    assert "no text on 1 of 3 pages" in report.notes[0]


def test_a_scanned_pdf_is_reported_in_a_folder(save, report):
    pytest.importorskip("pypdfium2")
    assert list(read_documents(save("a.pdf", pdf_of([])).parent, report=report)) == []
    assert "OCR" in report.not_indexed[0][1]


def test_a_word_file_gives_its_body_tables_and_headers(read):
    document = pytest.importorskip("docx").Document()
    document.core_properties.title = "Mud"
    document.add_paragraph("ri").add_run("ver\tbank").bold = True
    document.add_table(1, 1).cell(0, 0).text = "loan"
    document.sections[0].header.paragraphs[0].text = "draft"
    document.save(saved := io.BytesIO())
    assert read("a.docx", saved.getvalue()) == [("a.docx", "Mud", "river\tbank\nloan\ndraft", None)]


def test_a_word_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    pytest.importorskip("docx")
    monkeypatch.setattr(office, "MAX_RECORD_BYTES", 1000)
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * 2000)
    with pytest.raises(DataError, match="unpacked text is larger"):
        read("a.docx", saved.getvalue())


def test_parquet_keeps_its_types_and_leaves_out_binary_columns(read, report):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    moments = pyarrow.array([1_000_000_001], pyarrow.timestamp("ns"))
    table = {"id": [7], "text": ["mud"], "day": [date(2024, 1, 2)], "at": moments, "image": [b"\xff"]}
    parquet.write_table(pyarrow.table(table), saved := io.BytesIO())
    fields = {"day": "2024-01-02", "at": "1970-01-01T00:00:01"}
    assert read("part-0", saved.getvalue()) == [("7", "", "mud", fields)]
    assert "image" in report.notes[0]


@pytest.mark.parametrize(
    ("name", "library"), [("a.pdf", "pypdfium2"), ("a.docx", "docx"), ("a.parquet", "pyarrow")]
)
def test_a_damaged_file_is_named(read, name, library):
    pytest.importorskip(library)
    with pytest.raises(DataError, match=f"{name}: this is not a readable"):
        read(name, "nonsense")


def sound_file(name):
    if name == "a.pdf":
        pytest.importorskip("pypdfium2")
        return pdf_of(["river bank"], ["loan"])
    saved = io.BytesIO()
    if name == "a.docx":
        pytest.importorskip("docx").Document().save(saved)
    else:
        table = pytest.importorskip("pyarrow").table(
            {"id": [1, 2], "text": ["mud", "pie"], "tags": [["a"], []]}
        )
        pytest.importorskip("pyarrow.parquet").write_table(table, saved)
    return saved.getvalue()


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.parquet"])
def test_random_damage_gives_documents_or_a_data_error(read, name):
    content, chance, refused = sound_file(name), random.Random(0), 0
    for _ in range(40):
        damaged = bytearray(content)
        for _ in range(chance.choice([1, 5])):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            read(name, bytes(damaged))
        except DataError as error:
            refused += name in str(error)
    assert refused
