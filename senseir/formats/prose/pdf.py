"""PDF files: the text layer, filled forms, comments and bookmarks."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, Any, NamedTuple

from senseir.errors import DataError
from senseir.extras import requires_extra
from senseir.formats.document import Document, Outline, Section
from senseir.formats.io.files import InputFile
from senseir.formats.prose.builder import PARAGRAPH, name_as_title, with_file_name
from senseir.formats.prose.typesetting import WholeWords, restored_text
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_DOCUMENT_CHARACTERS, MAX_PACKAGE_BYTES

_PDFIUM = threading.Lock()  # the library is not thread-safe, even across files
_PASSWORD_FIELD = 1 << 13
_HEADING_WORDS = 12  # enough to find a bookmark's heading on its page


class _Bookmark(NamedTuple):
    page: int  # from 1
    level: int
    heading: str


def read_pdf(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield a document for each page that has text. Its id ends in "#page=3", as PDF viewers expect."""
    with file.seekable(MAX_PACKAGE_BYTES) as stream, _PDFIUM:
        title, pages, bookmarks = _contents(stream, file.name)
    if not any(pages):
        raise DataError.at(file.name, None, "the PDF has no text, as with a scan", "Run OCR on it first.")
    if blank := pages.count(""):
        context.report.notes.append(f"{file.name}: no text on {blank} of {len(pages)} pages.")
    title, vocabulary, is_first = title or name_as_title(context), WholeWords(pages), True
    above: list[Section] = []  # the headings that the previous page ended under
    for page, typeset in enumerate(pages, 1):
        text = restored_text(typeset, vocabulary)
        sections, above = _sections(text, bookmarks.get(page, []), above)
        if not text:
            continue
        identifier, outline = f"{context.file_id}#page={page}", Outline(sections) if sections else None
        document = Document(identifier, title, text, {"page": page}, file.name, outline=outline)
        yield with_file_name(document, context) if is_first else checked(document)
        is_first = False


def _sections(
    text: str, bookmarks: list[_Bookmark], above: list[Section]
) -> tuple[tuple[Section, ...], list[Section]]:
    """Return a page's sections, including those open `above` it, and the sections still open at its end."""
    sections, position = [], 0
    for bookmark in bookmarks:
        words = re.findall(r"\w+", bookmark.heading)[:_HEADING_WORDS]
        pattern = re.compile(r"^[\d. ]{0,12}" + r"\W{0,5}".join(words), re.IGNORECASE | re.MULTILINE)
        position = found.start() if (found := pattern.search(text, position)) else position
        sections.append(Section(position, bookmark.level, bookmark.heading))
    inherited = [one for one in above if not sections or sections[0].start or one.level < sections[0].level]
    for section in sections:
        above = [*(one for one in above if one.level < section.level), section._replace(start=0)]
    return (*inherited, *sections), above


def _contents(stream: IO[bytes], source: str) -> tuple[str, list[str], dict[int, list[_Bookmark]]]:
    with requires_extra("pdf"):
        import pypdfium2

    pages, size = [], 0
    try:
        with closing(pypdfium2.PdfDocument(stream)) as pdf:
            pdf.init_forms()
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    pieces = [text.get_text_range().replace("\r", "").strip(), *_annotations(pdf, page)]
                pages.append(PARAGRAPH.join(filter(None, pieces)))
                if (size := size + len(pages[-1])) > MAX_DOCUMENT_CHARACTERS:
                    fault = f"the text is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
                    raise DataError.at(source, None, fault, "Split the file.")
            return pdf.get_metadata_value("Title").strip(), pages, _bookmarks(pdf)
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            remedy = "Save a copy without one."
            raise DataError.at(source, None, "the PDF needs a password", remedy) from error
        raise DataError.at(source, None, "this is not a readable PDF", "Copy or export it again.") from error


def _bookmarks(pdf: Any) -> dict[int, list[_Bookmark]]:
    from pypdfium2 import raw

    by_page: dict[int, list[_Bookmark]] = {}
    for entry in pdf.get_toc():
        heading = " ".join(_string(partial(raw.FPDFBookmark_GetTitle, entry), ctypes.c_char).split())
        target = entry.get_dest()
        if heading and target and (index := target.get_index()) is not None:
            bookmark = _Bookmark(index + 1, entry.level + 1, unicodedata.normalize("NFC", heading))
            by_page.setdefault(bookmark.page, []).append(bookmark)
    return by_page


def _annotations(pdf: Any, page: Any) -> Iterator[str]:
    """Yield what was typed into a form's fields or written as a comment. Neither is in the text layer."""
    from pypdfium2 import raw

    typed = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, place)
        try:
            kind, form = raw.FPDFAnnot_GetSubtype(annotation), pdf.formenv
            if (
                kind == raw.FPDF_ANNOT_WIDGET
                and form
                and raw.FPDFAnnot_GetFormFieldType(form, annotation) >= 0
            ):
                is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FIELD
                if raw.FPDFAnnot_GetFormFieldType(form, annotation) in typed and not is_secret:
                    yield _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
            elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
                key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"
                if raw.FPDFAnnot_GetValueType(annotation, key) == raw.FPDF_OBJECT_STRING:
                    yield _string(partial(raw.FPDFAnnot_GetStringValue, annotation, key))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _string(fill: Callable[[Any, int], int], unit: Any = ctypes.c_ushort) -> str:
    """Call one of PDFium's functions that write UTF-16 into a buffer and return its size in bytes."""
    size = fill(None, 0)
    buffer = ctypes.create_string_buffer(size)
    fill(ctypes.cast(buffer, ctypes.POINTER(unit)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace").replace("\r\n", "\n").replace("\r", "\n").strip()
