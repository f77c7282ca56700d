"""Markdown tables, and keeping the ones in the docs up to date."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> str:
    """Return a table. Floats get `digits` decimals, whole numbers get commas, and None is left blank."""
    lines = [[_cell(value, digits) for value in row] for row in (header, *rows)]
    if any(len(line) != len(header) for line in lines):
        raise ValueError(f"Each row must have {len(header)} cells, as the header has.")
    text = [f"| {' | '.join(line)} |" for line in lines]
    return "\n".join([text[0], "|---" * len(header) + "|", *text[1:]])


def percent(change: float) -> str:
    """Return "+5.7%" for 0.057."""
    return f"{change:+z.1%}"


def publish(page: str | Path, name: str, table: str) -> None:
    """Replace what stands between `<!-- table NAME -->` and `<!-- end table -->` in a page of docs/."""
    path = DOCS / page
    start, end = f"<!-- table {name} -->", "<!-- end table -->"
    marked = re.compile(rf"{re.escape(start)}(?:(?!<!-- table ).)*?{end}", re.DOTALL)
    text, count = marked.subn(lambda _: f"{start}\n{table.strip()}\n{end}", path.read_text(encoding="utf-8"))
    if count != 1:
        raise ValueError(f"{path} must hold {start} once, followed by {end}.")
    path.write_text(text, encoding="utf-8")


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:.{digits}f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value).replace("|", "\\|")
