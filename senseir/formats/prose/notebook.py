"""Jupyter notebooks: the prose, the code and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.markdown import add_markdown
from senseir.formats.records.conversion import well_formed
from senseir.formats.records.options import ReadContext

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PLACEHOLDER = re.compile(r"<[^\n]*>")  # such as <Figure size 640x480 with 1 Axes>


def read_notebook(file: InputFile, context: ReadContext) -> Iterator[Document]:
    builder, content = TextBuilder(), file.text()
    try:
        notebook = json.loads(content.strip("\ufeff\x1a\0"), strict=False)
        for sheet in notebook.get("worksheets") or [notebook]:  # version 3 has worksheets
            for cell in sheet["cells"]:
                _add_cell(builder, cell, file.name)
        title = _joined(notebook.get("metadata", {}).get("title"))
    except DataError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        fault, remedy = "this is not a readable notebook", "Open it in Jupyter, and save it again."
        raise DataError.at(file.name, getattr(error, "lineno", None), fault, remedy) from error
    # Jupyter's anchor is the heading with hyphens for spaces.
    builder.sections = [s._replace(anchor=s.heading.replace(" ", "-")) for s in builder.sections]
    yield builder.document(file, context, title or builder.first_heading())


def _add_cell(builder: TextBuilder, cell: dict[str, Any], source: str) -> None:
    text = _joined(cell.get("source") or cell.get("input"))
    if cell["cell_type"] == "markdown":
        add_markdown(builder, text, source)
    elif cell["cell_type"] == "heading":
        builder.add_heading(text, int(cell.get("level", 1)))
    else:
        builder.add_code(text)
    for output in cell.get("outputs", ()):
        shown = output.get("data", {})
        printed = _joined(output.get("text") or shown.get("text/plain"))
        if "text/markdown" in shown:
            add_markdown(builder, _joined(shown["text/markdown"]), source)
        elif "ename" in output:
            builder.add_code(_joined(f"{output['ename']}: {output.get('evalue', '')}"))
        elif not _PLACEHOLDER.fullmatch(printed):
            builder.add_code(_COLOUR.sub("", printed))


def _joined(lines: str | list[str] | None) -> str:
    return well_formed("".join(lines or "")).replace("\r\n", "\n")
