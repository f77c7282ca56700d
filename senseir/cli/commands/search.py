"""senseir search"""

import re
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from senseir.cli.options import (
    filter_options,
    index_option,
    json_option,
    open_index,
    ranking_options,
    synonyms_option,
    warn_about_filter,
)
from senseir.cli.terminal import highlighted, one_line, say, say_json, warn
from senseir.search.options import BOOST_WEIGHT

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter
    from senseir.search.results.explanation import Part
    from senseir.search.results.hits import Hit

_SHOWN_VALUES = 20
_EXCLUSION = re.compile(r'-(?:[^\W\d]\D|["“„]).*', re.DOTALL)  # but not -h, -k or -k5


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Keep -loan in the query: click would refuse it, and read -house as -h. A space hides the dash."""
        valued = {
            name for p in self.params if isinstance(p, click.Option) and not p.is_flag for name in p.opts
        }
        hidden = [
            f" {arg}" if _EXCLUSION.fullmatch(arg) and before not in valued else arg
            for before, arg in pairwise(["", *args])
        ]
        try:
            return super().parse_args(ctx, hidden)
        except click.NoSuchOption as error:  # it may be a mistyped option, so it is not searched for
            raise click.UsageError(
                f"{error.format_message()}\nTo search for {error.option_name}, put the whole query in "
                "quotes, or write it after the options and --.",
                ctx,
            ) from error


def _describe(part: "Part") -> str:
    line = f"{part.score:12.4f}  {part.word}" + ("" if part.kind == "word" else f" [{part.kind}]")
    if part.query_weight is not None:
        line += (
            f" = query {part.query_weight:.3f} x document {part.document_weight:.3f} (count {part.count})"
            f" x sense {part.sense_weight:.3f}"
        )
    described = f": {part.name or part.label}" if part.name or part.label else ""  # a sole sense has neither
    return line + (f" (#{part.sense}{described})" if part.sense else "")


def _print_hit(rank: int, hit: "Hit", explain: bool) -> None:
    page = f", page {hit.fields['page']}" if "page" in hit.fields else ""
    title = highlighted(hit.title, hit.title_highlights)
    click.echo(
        f"{rank:3}. {click.style(one_line(hit.id + page), bold=True)}  {hit.score:.4f}  {title}".rstrip()
    )
    if heading := hit.passage.heading[hit.passage.heading[:1] == (hit.title,) :]:
        click.echo(f"     {click.style(one_line(' > '.join(heading)), dim=True)}")
    if hit.snippet:
        click.echo(f"     {highlighted(hit.snippet, hit.highlights)}")
    if explain:
        say(f"     Confidence {hit.confidence:.2f}")
    for part in hit.explanation if explain else ():
        say(one_line(_describe(part)))


@click.command(cls=_Search)
@click.argument("words", nargs=-1, metavar="QUERY")
@index_option
@click.option("-k", type=click.IntRange(min=0), default=10, show_default=True, help="The number of hits.")
@click.option("--offset", type=click.IntRange(min=0), default=0, help="Skip this many hits.")
@ranking_options
@synonyms_option
@filter_options
@click.option(
    "--sort", metavar="[-]FIELD,..", help="Order all matches by fields. The query may then be empty."
)
@click.option("--collapse", metavar="FIELD", help="Keep only the best hits for each value of this field.")
@click.option("--per-group", type=click.IntRange(min=1), default=1, help="How many hits --collapse keeps.")
@click.option("--boost", metavar="[-]FIELD", help="Lift the hits with a high number or a recent date.")
@click.option(
    "--boost-weight", default=BOOST_WEIGHT, show_default=True, help="The most of its score that a hit gains."
)
@click.option("--count-by", multiple=True, metavar="FIELD", help="Count all matches by this field's values.")
@click.option("--like", multiple=True, metavar="ID", help="Find more like this document (expanded mode).")
@click.option("--plain", is_flag=True, help="Read the query as plain words, with no syntax.")
@click.option("--correct/--no-correct", default=None, help="Search for what a typo was meant to be.")
@click.option("--as-you-type", is_flag=True, help="The last word may be unfinished.")
@click.option("--complete", is_flag=True, help="List words, phrases and titles that start like the query.")
@click.option("--explain", is_flag=True, help="Show the parts that add up to each score.")
@json_option
@click.pass_context
def search(
    context: click.Context, /, words: tuple[str, ...], index_path: Path, filter: "Filter | None",
    count_by: tuple[str, ...], like: tuple[str, ...], complete: bool, explain: bool, as_json: bool,
    **options: Any,
) -> None:  # fmt: skip
    """Search an index.

    A query may have "phrases", "near words"~5, +required and -excluded words, AND, OR, NOT and brackets,
    field:word, prefix*, =form, weight^3 and pinned senses such as crane#2. Quote it for the shell.
    """
    if not (words or like or filter or options["sort"] or options["boost"]):
        raise click.UsageError("Give a QUERY, or --like ID. To browse, give --sort or --filter.")
    if like and context.get_parameter_source("mode") is ParameterSource.DEFAULT:
        options["mode"] = "expanded"
    query = " ".join(word[1:] if word.startswith(" -") else word for word in words)
    if complete:
        completions = open_index(index_path).complete(query, options["k"], filter=filter)
        say_json({"completions": completions}) if as_json else say("\n".join(map(one_line, completions)))
        return
    index = open_index(index_path)
    results = index.search(query, filter=filter, relevant=like, **options)
    counts = {field: results.counts(field) for field in count_by}
    for note in results.notes:
        warn(one_line(note))
    if as_json:
        say_json(results.to_json(explain) | ({"counts": counts} if counts else {}))
        return
    warn_about_filter(index, filter)
    for sense in results.senses:
        say(one_line(f"{sense.word}#{sense.sense} ({sense.weight:.0%}): {sense.name or sense.label}"))
    for rank, hit in enumerate(results, start=options["offset"] + 1):
        _print_hit(rank, hit, explain)
    if not options["k"]:
        say(f"Matches: {results.total:,}")
    elif not results:
        warn("No hits.")
    for field, by_value in counts.items():
        say(one_line(f"Matches by {field}:"))
        for value, count in list(by_value.items())[:_SHOWN_VALUES]:
            say(one_line(f"{count:10,}  {value}"))
        if len(by_value) > _SHOWN_VALUES:
            say(f"            and {len(by_value) - _SHOWN_VALUES:,} more values, which --json lists")
