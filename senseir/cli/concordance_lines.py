"""Lines of a concordance in the terminal, and the references by which a command names one of them."""

import re
import shutil
from collections.abc import Container, Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from senseir.cli.terminal import highlighted, one_line

if TYPE_CHECKING:
    from senseir.lexicon.concordance import Line

_REFERENCE_WIDTH, _WORD_WIDTH = 28, 10
_LINES_AT_ONCE = 500
_REFERENCE = re.compile(r"(.+)@(title:)?(\d{1,12})", re.DOTALL)


def _reference(line: "Line") -> str:
    return f"{line.id}@{f'{line.source}:' * (line.source != 'text')}{line.start}"


def read_reference(text: str, ids: Container[str]) -> tuple[str, int | None, bool]:
    """Read ID@START, ID@title:START, or an id alone, as the fields of a Use."""
    if text in ids or not (match := _REFERENCE.fullmatch(text)):
        return text, None, False
    return match[1], int(match[3]), bool(match[2])


def print_lines(lines: Iterable["Line"], indent: int = 0, with_senses: bool = False) -> None:
    """Print the lines with their matches aligned in one column."""
    columns = shutil.get_terminal_size((120, 24)).columns
    side = max((columns - _REFERENCE_WIDTH - _WORD_WIDTH - indent - 4 * with_senses) // 2, 20)

    def row(line: "Line") -> str:
        short = line.shortened(side, max(side + _WORD_WIDTH - len(line.word), 0))
        text = (short.left.rjust(side) + short.word + short.right).ljust(2 * side + _WORD_WIDTH)
        sense = f"{f'#{line.sense}' if line.sense else '':4}" * with_senses
        marked = highlighted(text, [(side, side + len(line.word))])
        return f"{' ' * indent}{marked}  {sense}{one_line(_reference(line))}"

    rows = map(row, lines)
    while some := list(islice(rows, _LINES_AT_ONCE)):
        click.echo("\n".join(some))
