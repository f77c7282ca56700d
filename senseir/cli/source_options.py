"""The options of commands that read documents."""

import re
from typing import Any

import click

from senseir.cli.options import option_group
from senseir.formats.records.options import ReadOptions
from senseir.formats.registry import FORMATS


def _memory(context: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None
    if not (size := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([mgt])(?:i?b)?", value.strip().lower())):
        raise click.BadParameter("give a size such as 2GB or 800MB")
    return int(float(size[1]) * 1024 ** (2 + "mgt".index(size[2])))


resource_options = option_group(
    click.option(
        "--threads", type=click.IntRange(min=1), help="Default: all cores, as far as --memory allows."
    ),
    click.option(
        "--memory",
        metavar="SIZE",
        callback=_memory,
        help="The most to use. Default: enough for every core, within half of the machine's.",
    ),
)

_READING = {
    "id_column": click.option(
        "--id-column", metavar="NAME", help="The column or key with the id. Default: told from the records."
    ),
    "text_columns": click.option(
        "--text-column",
        "text_columns",
        multiple=True,
        metavar="NAME",
        help="Search this column; repeatable. Default: all prose.",
    ),
    "title_column": click.option("--title-column", metavar="NAME", help="The column with the title."),
    "number_records": click.option("--number-records", is_flag=True, help="Use FILE:LINE as ids."),
    "skip_bad": click.option("--skip-bad", is_flag=True, help="List bad records and go on."),
    "format": click.option(
        "--format", type=click.Choice(FORMATS, case_sensitive=False), help="Default: told from each file."
    ),
    "encoding": click.option("--encoding", help="Default: told from each file."),
    "day_first": click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    "decimal_comma": click.option("--decimal-comma/--decimal-point", default=None, help="How to read 1,234."),
}
reading_options = option_group(*_READING.values())


def take_read_options(options: dict[str, Any], **more: Any) -> ReadOptions:
    """Remove the reading options from a command's arguments."""
    return ReadOptions(**{name: options.pop(name) for name in _READING}, **more)
