"""senseir senses"""

import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.options import index_option, json_option, open_index
from senseir.cli.terminal import highlighted, one_line, say, say_json, warn

if TYPE_CHECKING:
    from senseir.lexicon.concordance import Line
    from senseir.lexicon.profile import Sense
    from senseir.lexicon.word_senses import Breakdown, WordSenses

_LONGEST_ID = 20


def _print_line(line: "Line", indent: int) -> None:
    """Set the word in one column, as concordances do."""
    side = max((shutil.get_terminal_size((120, 24)).columns - _LONGEST_ID - indent - 14) // 2, 20)
    short = line.shortened(side, side + 10 - len(line.word))
    text = (short.left.rjust(side) + short.word + short.right).ljust(2 * side + 10)
    click.echo(f"{' ' * indent}{highlighted(text, [(side, side + len(line.word))])}  {one_line(line.id)}")


def print_sense(heading: str, sense: "Sense", examples: int, indent: int) -> None:
    size = f"{sense.share:.0%}, {sense.count:,} document{'s' * (sense.count != 1)}"
    click.echo(f"{' ' * indent}{click.style(one_line(f'{heading}  {sense.label}'), bold=True)}  ({size})")
    if examples and sense.phrases:
        say(one_line(f"{' ' * indent}  as in: {', '.join(sense.phrases)}"))
    for line in sense.typical(examples):
        _print_line(line, indent + 2)


def _print_senses(found: "WordSenses", pin: str | None, examples: int, clusters: bool) -> None:
    for sense in found.pinned(pin):
        print_sense(
            f"{found.word}#{sense.number}" + (f" [{sense.name}]" if sense.name else ""), sense, examples, 0
        )
        for cluster in sense.clusters if clusters else ():
            print_sense(f"cluster {cluster.cluster}", cluster, min(examples, 1), 4)
        say()
    if len(found) > 1 and (agreement := found.discourse()).pairs:
        say(
            f"One sense per discourse: of {agreement.pairs:,} pairs of uses within a document, "
            f"{agreement.share:.0%} share a sense when each is tagged by itself."
        )


def _print_breakdown(found: "WordSenses", field: str, rows: "list[Breakdown]") -> None:
    if not rows:
        warn(one_line(f"No document with {found.word!r} has a value for {field!r}."))
        return
    width = min(max(len(field), *(len(str(row.value)) for row in rows)), 40)
    say(one_line(f"{field:{width}}  documents" + "".join(f"{f'#{sense.number}':>7}" for sense in found)))
    for row in rows:
        shares = "".join(f"{share:7.0%}" for share in row.shares.values())
        say(one_line(f"{row.value!s:{width}}  {sum(row.counts.values()):9,}{shares}"))


def _write_csv(found: "WordSenses", sense: str | None, field: str | None) -> None:
    from senseir.lexicon.tables import breakdown_csv, concordance_csv

    rows = breakdown_csv(found, field) if field else concordance_csv(found, sense)
    sys.stdout.buffer.writelines(rows)


@click.command()
@click.argument("word")
@index_option
@click.option(
    "--examples", type=click.IntRange(0, 100), default=3, show_default=True, help="Lines per sense."
)
@click.option("--clusters", is_flag=True, help="Also list the fine clusters beneath each sense.")
@click.option("--by", "field", metavar="FIELD", help="Give each sense's share by this field's values.")
@click.option("--csv", "as_csv", is_flag=True, help="Print every use as CSV; with --by, the shares.")
@click.option("--rename", nargs=2, metavar="SENSE NAME", help='Name a sense. The name "" takes one away.')
@click.option("--merge", nargs=2, metavar="SENSE SENSE", help="Merge the second sense into the first.")
@json_option
def senses(
    word: str, index_path: Path, examples: int, clusters: bool, field: str | None, as_csv: bool,
    rename: tuple[str, str] | None, merge: tuple[str, str] | None, as_json: bool,
) -> None:  # fmt: skip
    """List a word's senses in this collection, with examples.

    A query pins one as crane#2, or by its name. Given as WORD, that shows the one sense alone.
    """
    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    word, mark, pin = word.strip().partition("#")
    if mark and not pin:
        warn(one_line(f"The # is not indexed, so this is about {word!r}."))
    index = open_index(index_path)
    if merge or rename:
        with index.editing_senses(word) as editor:
            if merge:
                editor.merge(*merge)
            if rename:
                editor.rename(*rename)
    found = index.senses(word)
    if found.note:
        warn(one_line(found.note))
    rows = found.by(field) if field and not as_csv else []
    if as_csv:
        _write_csv(found, pin or None, field)
    elif as_json:
        agreement = found.discourse()
        extra: dict[str, Any] = {"discourse": agreement._asdict() | {"share": agreement.share}}
        if pin:
            extra["senses"] = [sense.to_json(examples, clusters) for sense in found.pinned(pin)]
        if field:
            extra["by"] = {"field": field, "values": list(map(asdict, rows))}
        say_json(found.to_json(examples, clusters) | extra)
    elif found:
        _print_senses(found, pin or None, examples, clusters)
        if field:
            _print_breakdown(found, field, rows)
