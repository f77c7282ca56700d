"""senseir senses"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.concordance_lines import print_lines
from senseir.cli.options import index_option, json_option, open_index
from senseir.cli.sense_edit_options import SenseEdits, sense_edit_options
from senseir.cli.terminal import one_line, say, say_json, warn

if TYPE_CHECKING:
    from senseir.index import Index
    from senseir.lexicon.breakdown import Breakdown
    from senseir.lexicon.profile import Sense
    from senseir.lexicon.word_senses import WordSenses


def print_sense(heading: str, sense: "Sense", examples: int, indent: int) -> None:
    size = f"{sense.share:.0%}, {sense.count:,} document{'s' * (sense.count != 1)}"
    click.echo(f"{' ' * indent}{click.style(one_line(f'{heading}  {sense.label}'), bold=True)}  ({size})")
    if examples and sense.phrases:
        say(one_line(f"{' ' * indent}  as in: {', '.join(sense.phrases)}"))
    if examples and sense.cluster is None and sense.collocates:
        say(one_line(f"{' ' * indent}  collocates: {', '.join(near.word for near in sense.collocates)}"))
    print_lines(sense.typical(examples), indent + 2)


def _print_senses(found: "WordSenses", pin: str | None, examples: int, clusters: bool) -> None:
    for sense in found.pinned(pin):
        print_sense(
            f"{found.word}#{sense.number}" + (f" [{sense.name}]" if sense.name else ""), sense, examples, 0
        )
        for cluster in sense.clusters if clusters else ():
            print_sense(f"cluster {cluster.cluster}", cluster, min(examples, 1), 4)
        say()
    for edit in found.edits:
        say(one_line(f"Edit {edit.number}: {edit.description}"))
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
    senses = "".join(f"{f'#{sense.number}':>9}" for sense in found)
    say(f"\n{'':{width + 11}}{'share':>{len(senses)}}  {'per million words':>{len(senses)}}")
    say(one_line(f"{field:{width}}  documents{senses}  {senses}"))
    for row in rows:
        shares = "".join(f"{share:9.0%}" for share in row.shares.values())
        rates = "".join(f"{rate:9,.{1 if rate < 1000 else 0}f}" for rate in row.per_million.values())
        say(one_line(f"{row.value!s:{width}}  {row.documents:9,}{shares}  {rates}"))


def _list_words(index: "Index", field: str | None, count: int, as_csv: bool, as_json: bool) -> None:
    from senseir.formats.io.csv_output import csv_lines

    words = index.shifting_words(field, count) if field else index.ambiguous_words(count)
    if count and not words:
        warn(
            one_line(f"No word's senses shift with {field!r} beyond chance.")
            if field
            else "No word has several senses."
        )
    if as_json:
        say_json({"words": [{"score": score} | senses.to_json(0) for _, score, senses in words]})
    elif as_csv:
        rows = (
            [word, score, s.number, s.name, s.label, s.share] for word, score, senses in words for s in senses
        )
        sys.stdout.buffer.writelines(csv_lines(["word", "score", "sense", "name", "label", "share"], rows))
    else:
        for word, score, senses in words:
            click.echo(f"{click.style(one_line(word), bold=True)}  {score:.3f}")
            for sense in senses:
                say(one_line(f"  #{sense.number:<2} {sense.share:4.0%}  {sense.name or sense.label}"))


def _word_json(found: "WordSenses", pin: str | None, examples: int, clusters: bool) -> dict[str, Any]:
    agreement = found.discourse()
    described = found.to_json(examples, clusters) | {
        "discourse": agreement._asdict() | {"share": agreement.share}
    }
    if pin:
        described["senses"] = [sense.to_json(examples, clusters) for sense in found.pinned(pin)]
    return described


@click.command()
@click.argument("word", required=False)
@index_option
@click.option(
    "--examples", type=click.IntRange(0, 100), default=3, show_default=True, help="Lines per sense."
)
@click.option("--clusters", is_flag=True, help="Also list the fine clusters beneath each sense.")
@click.option(
    "--by", "field", metavar="FIELD", help="Give each sense's share and rate by this field's values."
)
@click.option(
    "-k", "count", type=click.IntRange(0), default=20, show_default=True, help="Words, with no WORD."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print every use as CSV; with --by, the shares.")
@json_option
@sense_edit_options
def senses(
    word: str | None, index_path: Path, examples: int, clusters: bool, field: str | None, count: int,
    as_csv: bool, as_json: bool, **edit_options: Any,
) -> None:  # fmt: skip
    """List a word's senses in this collection, or correct them.

    A query pins one as crane#2, or by its name. Given as WORD, that shows the one sense alone. With no WORD,
    list the words whose senses are most distinct or, with --by, shift most.
    """
    edits = SenseEdits(**edit_options)
    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    if word is None:
        if edits:
            raise click.UsageError("Name the WORD whose senses you want to edit.")
        _list_words(open_index(index_path), field, count, as_csv, as_json)
        return
    word, mark, pin = word.strip().partition("#")
    if mark and not pin:
        warn(one_line(f"The # is not indexed, so this is about {word!r}."))
    index = open_index(index_path)
    if edits:
        edits.apply(index, word)
    found, notes = index.senses(word), list(index.notes)
    rows = found.by(field, notes) if field else []
    for note in filter(None, [*notes, found.note]):
        warn(one_line(note))
    if as_csv:
        found.pinned(pin or None)  # refuses a sense that the word lacks
        query = word + f"#{pin}" * bool(pin)
        sys.stdout.buffer.writelines(found.csv_by(field) if field else index.concordance(query).csv())
    elif as_json:
        by = {"by": {"field": field, "values": list(map(asdict, rows))}} if field else {}
        say_json(_word_json(found, pin or None, examples, clusters) | by)
    elif found:
        _print_senses(found, pin or None, examples, clusters)
        if field:
            _print_breakdown(found, field, rows)
