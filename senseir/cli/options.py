"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from senseir.cli.compilation import compile_when_needed
from senseir.cli.terminal import warn

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter
    from senseir.index import Index

Command = TypeVar("Command", bound=Callable[..., Any])


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _folder(name: str) -> Path:
    if not name:  # perhaps an unset shell variable, which Path would read as the current folder
        raise ValueError("the name is empty")
    return Path(name)


index_option = click.option(
    "--index", "index_path", type=_folder, default="indexes/default", show_default=True,
    metavar="DIR", help="The index's folder.",
)  # fmt: skip
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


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
    """The advice may describe documents outside the filter, which a command's user can read anyway."""
    warn(*index.explain_filter(filter))


def open_index(path: Path) -> "Index":
    compile_when_needed("search")
    from senseir.index import Index

    return Index.open(path)
