"""senseir concordance"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from senseir.cli.concordance_lines import print_lines
from senseir.cli.options import filter_options, index_option, json_option, open_index, warn_about_filter
from senseir.cli.terminal import say_json, warn

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@index_option
@filter_options
@click.option(
    "--sort",
    metavar="left|right|doubt|FIELD",
    help="By the words on one side, likely errors of sense first, or by a field; -FIELD descends.",
)
@click.option("--limit", type=click.IntRange(0), help="Print only so many lines.")
@click.option("--offset", type=click.IntRange(0), default=0, help="Skip so many lines.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with each line's sense and fields.")
@json_option
def concordance(
    words: tuple[str, ...], index_path: Path, filter: "Filter | None", sort: str | None, limit: int | None,
    offset: int, as_csv: bool, as_json: bool,
) -> None:  # fmt: skip
    """List every match of a word, form, phrase or sense in its context.

    QUERY is written as for `senseir search`: crane, =cranes, '"whooping crane"' or 'crane#2'.
    """
    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    query, index = " ".join(words), open_index(index_path)
    found = index.concordance(query, filter=filter, sort=sort)
    if not as_json:
        warn_about_filter(index, filter)
    warn(*found.notes)
    if as_csv:
        sys.stdout.buffer.writelines(found.csv(offset, limit))
    elif as_json:
        lines = list(map(vars, found.lines(offset, limit)))
        say_json({"query": query, "total": len(found), "lines": lines, "notes": found.notes})
    elif found:
        print_lines(found.lines(offset, limit), with_senses=True)
        warn(f"{len(found):,} match{'es' * (len(found) != 1)}")
