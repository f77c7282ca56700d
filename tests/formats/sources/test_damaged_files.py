import io
import random

import pytest

from senseir.errors import DataError
from senseir.formats.io import packages
from senseir.formats.sources.reading import read_documents
from tests.formats.samples import epub_of, pdf_of, zip_of


@pytest.mark.parametrize("name", ["a.docx", "a.epub"])
def test_a_package_that_unpacks_past_the_limit_is_refused(read, monkeypatch, name):
    pytest.importorskip("docx")
    monkeypatch.setattr(packages, "MAX_RECORD_BYTES", 1000)
    with pytest.raises(DataError, match="unpacked text is larger"):
        read(name, zip_of({"word/document.xml": " " * 2000}))


@pytest.mark.parametrize(
    ("name", "library"),
    [
        ("a.pdf", "pypdfium2"),
        ("a.docx", "docx"),
        ("a.parquet", "pyarrow"),
        ("a.epub", "lxml"),
        ("a.ipynb", "json"),
    ],
)
def test_a_damaged_file_is_named(read, name, library):
    pytest.importorskip(library)
    with pytest.raises(DataError, match=f"{name}(, line 1)?: this is not a readable"):
        read(name, "nonsense")


def sound_file(name):
    if name == "a.pdf":
        pytest.importorskip("pypdfium2")
        return pdf_of(["river bank"], ["loan"])
    if name == "a.epub":
        return epub_of("<h1>Mud</h1>", "loan")
    saved = io.BytesIO()
    if name == "a.docx":
        pytest.importorskip("docx").Document().save(saved)
    else:
        table = pytest.importorskip("pyarrow").table(
            {"id": [1, 2], "text": ["mud", "pie"], "tags": [["a"], []]}
        )
        pytest.importorskip("pyarrow.parquet").write_table(table, saved)
    return saved.getvalue()


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.parquet", "a.epub"])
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


def test_a_damaged_workbook_or_xml_file_in_a_folder_is_reported_and_the_rest_is_read(save, report):
    save("a.xlsx", "nonsense")
    save("b.xml", "<all><row><text>cut")
    folder = save("c.json", '[{"text": "mud"}, {"year": 1998}]').parent
    assert [document.text for document in read_documents(folder, report=report)] == ["mud", ""]
    assert len(report.not_indexed) == 2
