import gzip

import pytest

from senseir.formats.sources.reading import read_documents
from tests.formats.samples import pdf_of

pytest.importorskip("pypdfium2")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_page_of_a_pdf_is_a_document(read, report, pack):
    assert read("a.pdf", pack(pdf_of(["river bank"], [], ["an inter-", "national loan"]))) == [
        ("a.pdf#page=1", "", "river bank", {"page": 1}),
        ("a.pdf#page=3", "", "an international loan", {"page": 3}),
    ]
    assert "no text on 1 of 3 pages" in report.notes[0]


def test_a_scanned_pdf_is_reported_in_a_folder(save, report):
    assert list(read_documents(save("a.pdf", pdf_of([])).parent, report=report)) == []
    assert "OCR" in report.not_indexed[0][1]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["a long-", "term plan"], "a long-term plan"),
        (["the COVID-", "19 wave"], "the COVID-19 wave"),
        (["some hyphen-", "ation here"], "some hyphenation here"),
        (["an Anglo-", "Saxon word"], "an Anglo-Saxon word"),
        (["a river-", "bank, a river-bank"], "a river-bank, a river-bank"),
        (["a river-", "bank, a riverbank"], "a riverbank, a riverbank"),
        (["a river-", "bank here"], "a riverbank here\n\n(river-bank)"),
        ([r"M\250uller, caf\264e, Fran\270cois, it\264s `a'"], "Müller, café, François, it´s `a'"),
    ],
)
def test_words_that_typesetting_broke_are_whole_again(read, lines, text):
    assert read("a.pdf", pdf_of(lines))[0][2] == text


def test_filled_fields_and_comments_are_read_but_not_passwords(read):
    widget = "<</Type/Annot/Subtype/Widget/Rect[0 0 99 20]/FT/Tx/T({})/V({})/Ff {}>>"
    more = [
        widget.format("name", "Ann Wombat", 0),
        widget.format("pin", "secret", 8192),
        "<</Type/Annot/Subtype/Text/Rect[0 0 9 9]/Contents(check this)>>",
    ]
    content = pdf_of(
        ["Name:"], catalog="/AcroForm<</Fields[6 0 R 7 0 R]>>", page="/Annots[6 0 R 7 0 R 8 0 R]", more=more
    )
    assert read("a.pdf", content)[0][2] == "Name:\n\nAnn Wombat\n\ncheck this"


def test_bookmarks_are_headings_and_run_on_to_later_pages(save):
    more = [
        "<</Type/Outlines/First 9 0 R/Last 9 0 R>>",
        "<</Title(Rivers)/Parent 8 0 R/First 10 0 R/Last 10 0 R/Dest[4 0 R/Fit]>>",
        "<</Title(Mud banks)/Parent 9 0 R/A<</S/GoTo/D[6 0 R/Fit]>>>>",
    ]
    content = pdf_of(["Rivers", "flow"], ["on", "1.1 Mud banks"], catalog="/Outlines 8 0 R", more=more)
    first, second = read_documents(save("a.pdf", content))
    assert first.outline.sections == ((0, 1, "Rivers", ""),)
    assert second.outline.sections == ((0, 1, "Rivers", ""), (3, 2, "Mud banks", ""))
