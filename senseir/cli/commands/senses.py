"""senseir senses"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.concordance_lines import print_lines
from senseir.cli.options import filter_options, index_option, json_option, open_index, warn_about_filter
from senseir.cli.sense_edit_options import SenseEdits, sense_edit_options
from senseir.cli.terminal import one_line, say, say_json, warn

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter
    from senseir.index import Index
    from senseir.lexicon.breakdown import Breakdown
    from senseir.lexicon.profile import Group
    from senseir.lexicon.word_senses import WordSenses


def print_sense(heading: str, group: "Group", examples: int, indent: int, collocates: bool = True) -> None:
    size = f"{group.share:.0%} of uses, in {group.count:,} document{'s' * (group.count != 1)}"
    title = one_line(f"{heading}  {group.label}".rstrip())
    click.echo(f"{' ' * indent}{click.style(title, bold=True)}  ({size})")
    if examples and group.phrases:
        say(one_line(f"{' ' * indent}  as in: {', '.join(group.phrases)}"))
    if examples and collocates and group.collocates:
        say(one_line(f"{' ' * indent}  collocates: {', '.join(near.word for near in group.collocates)}"))
    print_lines(group.typical(examples), indent + 2)


def _print_senses(found: "WordSenses", pin: str | None, examples: int, clusters: bool) -> None:
    """Topics get examples only if the pin names them, or if the word has a single sense."""
    topics, of_topics = found.pinned_topics(pin), found.names_topics(pin)
    for sense in found.pinned(pin):
        beneath = [
            topic for topic in topics if topic.sense == sense.number and (of_topics or len(sense.topics) > 1)
        ]
        heading = sense.pin + (f" [{sense.name}]" if sense.name else "")
        print_sense(heading, sense, 0 if of_topics else examples, 0)
        for topic in beneath:
            print_sense(
                topic.pin, topic, examples if of_topics else min(examples, len(found) == 1), 2, of_topics
            )
            for cluster in topic.clusters if clusters else ():
                print_sense(f"cluster {cluster.cluster}", cluster, min(examples, 1), 4, False)
        for cluster in sense.clusters if clusters and not beneath else ():
            print_sense(f"cluster {cluster.cluster}", cluster, min(examples, 1), 4, False)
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
        warn(f"No document with {found.word!r} has a value for {field!r}.")
        return
    width = min(max(len(field), *(len(str(row.value)) for row in rows)), 40)
    senses = "".join(f"{f'#{key}':>9}" for key in rows[0].shares)
    share = "share of uses".rjust(len(senses))
    say(f"\n{share:>{width + 11 + len(senses)}}  {'per million words':>{len(senses)}}")
    say(one_line(f"{field:{width}}  documents{senses}  {senses}"))
    for row in rows:
        shares = "".join(f"{share:9.0%}" for share in row.shares.values())
        rates = "".join(f"{rate:9,.{1 if rate < 1000 else 0}f}" for rate in row.per_million.values())
        say(one_line(f"{row.value!s:{width}}  {row.documents:9,}{shares}  {rates}"))


def _list_words(
    index: "Index", filter: "Filter | None", field: str | None, count: int, as_csv: bool, as_json: bool
) -> None:
    from senseir.formats.io.csv_output import csv_lines

    words = (
        index.shifting_words(field, count, filter=filter)
        if field
        else index.ambiguous_words(count, filter=filter)
    )
    warn_about_filter(index, filter)
    if count and not words:
        warn(
            f"No word's senses shift with {field!r} beyond chance."
            if field
            else "No word has several senses."
        )
    if as_json:
        say_json({"words": [{"score": score} | senses.to_json(0) for _, score, senses in words]})
    elif as_csv:
        rows = (
            [word, score, s.number, s.name, s.label, s.share] for word, score, senses in words for s in senses
        )
        sys.stdout.buffer.writelines(
            csv_lines(["word", "score", "sense", "name", "label", "share of uses"], rows)
        )
    else:
        for word, score, senses in words:
            click.echo(f"{click.style(one_line(word), bold=True)}  {score:.3f}")
            for sense in senses:
                say(one_line(f"  #{sense.number:<2} {sense.share:4.0%} of uses  {sense.name or sense.label}"))


@click.command()
@click.argument("word", required=False)
@index_option
@click.option(
    "--examples", type=click.IntRange(0, 100), default=3, show_default=True, help="Lines per sense."
)
@filter_options
@click.option("--clusters", is_flag=True, help="Also list the fine clusters beneath each sense.")
@click.option(
    "--by", "field", metavar="FIELD", help="Give each sense's share and rate by this field's values."
)
@click.option("--topics", is_flag=True, help="With --by, count topics in place of senses.")
@click.option(
    "-k", "count", type=click.IntRange(0), default=20, show_default=True, help="Words, with no WORD."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print every use as CSV; with --by, the shares.")
@json_option
@sense_edit_options
def senses(
    word: str | None, index_path: Path, examples: int, filter: "Filter | None", clusters: bool,
    field: str | None, topics: bool, count: int, as_csv: bool, as_json: bool, **edit_options: Any,
) -> None:  # fmt: skip
    """List a word's senses and their topics in this collection, or edit them.

    A query pins a sense as crane#2 or by its name, a topic as crane#2.1, and several as crane#1,3. Given as
    WORD, a pin shows those alone. With no WORD, list the words whose senses are most distinct or, with --by,
    shift most.
    """
    edits = SenseEdits(**edit_options)
    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    if edits and filter:
        raise click.UsageError("An edit holds for all documents, so it takes no --filter.")
    if word is None:
        if edits:
            raise click.UsageError("Name the WORD whose senses you want to edit.")
        _list_words(open_index(index_path), filter, field, count, as_csv, as_json)
        return
    word, mark, typed_pin = word.strip().partition("#")
    if mark and not typed_pin:
        warn(f"The # is not indexed, so this is about {word!r}.")
    index, pin = open_index(index_path), typed_pin or None
    if edits:
        edits.apply(index, word)
    found, notes = index.senses(word, filter=filter), list(index.notes)
    rows = found.by(field, notes, sense=pin, topics=topics) if field else []
    warn(*notes, *([found.note] if found.note else []))
    warn_about_filter(index, filter)
    if as_csv and field:
        sys.stdout.buffer.writelines(found.csv_by(field, sense=pin, topics=topics))
    elif as_csv:
        sys.stdout.buffer.writelines(index.concordance(found.query(pin), filter=filter).csv())
    elif as_json:
        agreement = found.discourse()
        discourse = {"discourse": agreement._asdict() | {"share": agreement.share}}
        by = {"by": {"field": field, "values": list(map(asdict, rows))}} if field else {}
        say_json(found.to_json(examples, clusters, pin) | discourse | by)
    elif found:
        _print_senses(found, pin, examples, clusters)
        if field:
            _print_breakdown(found, field, rows)
        if field and rows and len(found) == 1 < len(found.topics) and not (topics or found.names_topics(pin)):
            _print_breakdown(found, field, found.by(field, topics=True))
