"""PDF and Word files."""

import threading
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

from senseir.errors import DataError
from senseir.extras import requires_extra
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile, too_large
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_DOCUMENT_CHARACTERS, MAX_PACKAGE_BYTES, MAX_RECORD_BYTES

_PDFIUM = threading.Lock()  # the library is not thread-safe, even across files
_PDF_MARKS = str.maketrans("", "", "\r\x02\ufffe")  # the last two stand for a hyphen at a line's end

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_SIDE_PARTS = ("header+xml", "footer+xml", "footnotes+xml", "endnotes+xml")


def read_pdf(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield a document for each page that has text. Its id ends in "#page=3", as PDF viewers expect."""
    with file.seekable(MAX_PACKAGE_BYTES) as stream, _PDFIUM:
        title, pages = _pdf_pages(stream, file.name)
    if not any(pages):
        raise DataError.at(file.name, None, "the PDF has no text, as with a scan", "Run OCR on it first.")
    if blank := pages.count(""):
        context.report.notes.append(f"{file.name}: no text on {blank} of {len(pages)} pages.")
    for page, text in enumerate(pages, 1):
        if text:
            yield checked(Document(f"{context.file_id}#page={page}", title, text, {"page": page}, file.name))


def _pdf_pages(stream: IO[bytes], source: str) -> tuple[str, list[str]]:
    with requires_extra("pdf"):
        import pypdfium2

    pages, size = [], 0
    try:
        with closing(pypdfium2.PdfDocument(stream)) as pdf:
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    pages.append(text.get_text_range().translate(_PDF_MARKS).strip())
                if (size := size + len(pages[-1])) > MAX_DOCUMENT_CHARACTERS:
                    fault = f"the text is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
                    raise DataError.at(source, None, fault, "Split the file.")
            return pdf.get_metadata_value("Title").strip(), pages
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            raise DataError.at(
                source, None, "the PDF needs a password", "Save a copy without one."
            ) from error
        raise DataError.at(source, None, "this is not a readable PDF", "Copy or export it again.") from error


def read_docx(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield the body with its tables and text boxes, and then headers, footers and notes."""
    with requires_extra("docx"):
        import docx
        from docx.oxml.parser import parse_xml

    with file.seekable(MAX_PACKAGE_BYTES) as stream:
        try:
            _check_unpacked_size(stream, file.name)
            document = docx.Document(stream)
            parts = list(document.part.package.iter_parts())
            sides = [parse_xml(part.blob) for part in parts if part.content_type.endswith(_SIDE_PARTS)]
            text = "\n".join(filter(None, map(_word_text, [document.element, *sides])))
            # Asked for properties that a file lacks, the library invents a title.
            has_properties = any(part.content_type.endswith("core-properties+xml") for part in parts)
            title = document.core_properties.title if has_properties else ""
        except DataError:
            raise
        except Exception as error:  # a damaged package fails in zipfile, zlib, lxml or docx, in many ways
            fault = "this is not a readable Word file, or it needs a password"
            raise DataError.at(file.name, None, fault, "Save it again as .docx.") from error
    yield checked(Document(context.file_id, title, text, None, file.name))


def _check_unpacked_size(stream: IO[bytes], source: str) -> None:
    with zipfile.ZipFile(stream) as package:
        members = package.infolist()
    markup = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if markup > MAX_RECORD_BYTES:
        raise too_large(source, None, "the unpacked text")
    if sum(member.file_size for member in members) > MAX_PACKAGE_BYTES:
        raise too_large(source, None, "the unpacked file", MAX_PACKAGE_BYTES)


def _word_text(root: Any) -> str:
    # Text boxes are stored twice, and tracked changes keep moved text at its old place too.
    for repeated in list(root.iter(_FALLBACK, f"{_WORD}moveFrom", f"{_WORD}tabs")):
        repeated.clear()
    elements = root.iter(f"{_WORD}t", *(_WORD + name for name in _WORD_MARKS))
    return "".join(_WORD_MARKS.get(e.tag.removeprefix(_WORD)) or e.text or "" for e in elements).strip()
