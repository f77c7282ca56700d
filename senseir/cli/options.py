"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from senseir.cli.compilation import compile_when_needed
from senseir.cli.terminal import one_line, warn
from senseir.search.evidence import SWITCHES
from senseir.search.options import FUSIONS, MODES, SIMILARITIES, UNITS, SearchOptions
from senseir.search.rerankers import Reranker, load_reranker

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter
    from senseir.index import Index

Command = TypeVar("Command", bound=Callable[..., Any])

_DEFAULT = SearchOptions()


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _ranking_option(name: str, kind: Any, help: str) -> Callable[[Any], Any]:
    kind = click.Choice(kind, case_sensitive=False) if isinstance(kind, tuple) else kind
    default = getattr(_DEFAULT, name.replace("-", "_"))
    return click.option(f"--{name}", type=kind, default=default, show_default=True, help=help)


def _field_weights(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    try:
        return {name: float(weight) for name, weight in (pair.rsplit("=", 1) for pair in given)}
    except ValueError:
        raise click.BadParameter("Write a field and a number, as in tags=2.") from None


def _reranker(context: click.Context, option: click.Parameter, model: str | None) -> Reranker | None:
    return None if model in (None, "none") else load_reranker(str(model))


def _folder(name: str) -> Path:
    if not name:  # as an unset shell variable leaves; Path would read it as the current folder
        raise ValueError("the name is empty")
    return Path(name)


index_option = click.option(
    "--index", "index_path", type=_folder, default="indexes/default", show_default=True,
    metavar="DIR", help="The index's folder.",
)  # fmt: skip
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# These pass the fields of SearchOptions, for **options.
scoring_options = option_group(
    _ranking_option("similarity", SIMILARITIES, "BM25, or the papers' tf-idf cosine."),
    _ranking_option("fusion", FUSIONS, "How combined mode joins words and senses."),
    _ranking_option("k1", float, "BM25's saturation."),
    _ranking_option("b", float, "BM25's length normalisation."),
    _ranking_option("sense-weight", float, "How much senses count; 0 switches them off."),
    _ranking_option("title-weight", float, "How many times a word in the title counts."),
    click.option(
        "--without",
        default="",
        metavar="NAMES",
        help=f"Evidence to leave out, with commas between: {', '.join(SWITCHES)}.",
    ),
    click.option(
        "--diversify", is_flag=True, help="Make the first results cover an ambiguous word's senses."
    ),
)
field_weight_option = click.option(
    "--field-weight",
    "field_weights",
    multiple=True,
    metavar="FIELD=N",
    callback=_field_weights,
    help="How many times a word in this field counts.",
)
reranker_option = click.option(
    "--reranker", metavar="MODEL", callback=_reranker,
    help="Reorder the first hits with this cross-encoder or embedding model: a hub name or a folder.",
)  # fmt: skip
min_confidence_option = _ranking_option(
    "min-confidence", float, "Leave out hits that are less likely than this to answer the query."
)
options_of_any_mode = option_group(
    _ranking_option("unit", UNITS, "What a hit is. One document can have several passages."),
    scoring_options,
    field_weight_option,
    min_confidence_option,
    reranker_option,
    _ranking_option("reranker-depth", int, "How many hits the reranker gets."),
    click.option(
        "--reranker-weight", type=float, help="Its share of the score.  [default: 1, or 0.5 for embeddings]"
    ),
)
ranking_options = option_group(_ranking_option("mode", MODES, "What to rank by."), options_of_any_mode)
synonyms_option = click.option(
    "--synonyms", metavar="FILE", help="Also find the synonyms that this file lists."
)


def filter_options(command: Command) -> Command:
    """Add --filter and --filter-json, which reach the command as one `filter`."""

    @click.option(
        "--filter",
        "typed",
        multiple=True,
        metavar="FIELD=VALUE",
        help="Also FIELD>=VALUE and FIELD=LOW..HIGH.",
    )
    @click.option(
        "--filter-json", "in_json", multiple=True, metavar="JSON",
        help="""A filter as Python takes it, such as '{"$or": [{"team": "a"}, {"public": true}]}'.""",
    )  # fmt: skip
    @wraps(command)
    def with_filter(typed: tuple[str, ...], in_json: tuple[str, ...], **options: Any) -> Any:
        from senseir.filtering.conditions import all_of, filter_from_json, parse_filters

        return command(filter=all_of([*map(filter_from_json, in_json), parse_filters(typed)]), **options)

    return cast(Command, with_filter)


def warn_about_filter(index: "Index", filter: "Filter | None") -> None:
    """Whoever runs a command can read the whole index, and so may hear of documents outside the filter."""
    for advice in index.explain_filter(filter):
        warn(one_line(advice))


def open_index(path: Path) -> "Index":
    compile_when_needed("search")
    from senseir.index import Index

    return Index.open(path)
