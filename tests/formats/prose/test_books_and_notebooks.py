import io
import json
import zipfile

import pytest

from senseir.errors import DataError
from tests.formats.samples import epub_of

RST = """\
.. _label:

======================
 :mod:`mud` --- Rivers
======================

Flow::

   if a:

       b

After.

Café banks
----------

.. note::

   No code.

.. code-block:: c

   x();

Loans
-----
"""


def test_restructured_text_is_kept_as_written_with_its_headings_and_code(read_one):
    document = read_one("a.rst", RST)
    assert (document.title, document.text) == ("mud --- Rivers", RST)
    assert [section[1:] for section in document.outline.sections] == [
        (1, "mud --- Rivers", "mud-rivers"),
        (2, "Café banks", "cafe-banks"),
        (2, "Loans", "loans"),
    ]
    assert [RST[start:end] for start, end in document.outline.blocks] == ["   if a:\n\n       b", "   x();"]


def test_a_book_is_its_chapters_in_reading_order(read_one):
    book = read_one("a.epub", epub_of('<h1 id="m">Mud</h1><p>wet</p>', "<p>rates</p>"))
    assert (book.title, book.text, book.fields) == ("Rivers", "Mud\n\nwet\n\nrates", {"authors": "Ann"})
    assert book.outline.sections == ((0, 1, "Mud", "c 0.xhtml#m"), (10, 1, "Loans", "c 1.xhtml"))


def edited_book(old, new):
    with zipfile.ZipFile(io.BytesIO(epub_of("mud", "rates"))) as book:
        package = book.read("b/book.opf").decode()
    return epub_of("mud", "rates", **{"b/book.opf": package.replace(old, new)})


@pytest.mark.parametrize("href", ["c%200.xhtml#s", "./C 0.XHTML", "../b/c%200.xhtml"])
def test_a_chapter_is_found_however_its_link_is_written(read_one, report, href):
    assert read_one("a.epub", edited_book("c%200.xhtml", href)).text == "mud\n\nrates" and not report.faults


@pytest.mark.parametrize("edit", [("c%200.xhtml", "lost.xhtml"), ('idref="c0"', 'idref="lost"')])
def test_a_missing_chapter_is_reported_and_the_rest_is_read(read_one, report, edit):
    assert read_one("a.epub", edited_book(*edit)).text == "rates"
    assert len(report.faults) == 1 and "'lost" in report.messages()[0]


def test_a_book_with_no_chapter_left_is_refused(read):
    with pytest.raises(DataError, match="none of its chapters"):
        read("a.epub", edited_book("c%20", "lost"))


def test_an_encrypted_book_is_refused(read):
    encryption = {"META-INF/encryption.xml": '<e><CipherReference URI="b/c%200.xhtml"/></e>'}
    with pytest.raises(DataError, match="encrypted"):
        read("a.epub", epub_of("x", **encryption))


def test_a_notebook_gives_its_prose_code_and_printed_output(read_one):
    outputs = [{"text": ["\x1b[1mheron\n"]}, {"data": {"image/png": "AAAA", "text/plain": ["<Figure>"]}}]
    cells = [
        {"cell_type": "markdown", "source": ["# River banks\n", "*wet*"]},
        {"cell_type": "code", "source": "if a:\n    b()", "outputs": outputs},
    ]
    notebook = read_one("a.ipynb", json.dumps({"cells": cells}))
    assert (notebook.title, notebook.text) == ("River banks", "River banks\n\nwet\n\nif a:\n    b()\n\nheron")
    assert notebook.outline == (((0, 1, "River banks", "River-banks"),), ((18, 31), (33, 38)))
