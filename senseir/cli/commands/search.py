"""senseir search"""

import re
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.options import filter_options, index_option, json_option, open_index, warn_about_filter
from senseir.cli.search_options import RANKING, search_options
from senseir.cli.terminal import highlighted, one_line, say, say_json, warn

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
@search_options("mode", *RANKING)
@filter_options
@search_options("sort", "collapse", "per_group", "boost", "boost_weight", "plain", "correct", "as_you_type")
@click.option("--count-by", multiple=True, metavar="FIELD", help="Count all matches by this field's values.")
@click.option("--like", multiple=True, metavar="ID", help="Find more like this document (expanded mode).")
@click.option("--complete", is_flag=True, help="List words, phrases and titles that start like the query.")
@click.option("--explain", is_flag=True, help="Show the parts that add up to each score.")
@json_option
def search(
    words: tuple[str, ...], index_path: Path, filter: "Filter | None", count_by: tuple[str, ...],
    like: tuple[str, ...], complete: bool, explain: bool, as_json: bool, **options: Any,
) -> None:  # fmt: skip
    """Search an index.

    A query may have "phrases", "near words"~5, +required and -excluded words, AND, OR, NOT and brackets,
    field:word, prefix*, =form, weight^3 and pinned senses such as crane#2. Quote it for the shell.
    """
    if not (words or like or filter or options["sort"] or options["boost"]):
        raise click.UsageError("Give a QUERY, or --like ID. To browse, give --sort or --filter.")
    query = " ".join(word[1:] if word.startswith(" -") else word for word in words)
    if complete:
        completions = open_index(index_path).complete(query, options["k"], filter=filter)
        say_json({"completions": completions}) if as_json else say("\n".join(map(one_line, completions)))
        return
    index = open_index(index_path)
    results = index.search(query, filter=filter, relevant=like, **options)
    counts = {field: results.counts(field) for field in count_by}
    warn(*results.notes)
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
