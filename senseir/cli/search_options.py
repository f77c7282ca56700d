"""The options of Index.search as commands take them: once, or repeated so that an experiment tries each."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import click

from senseir.cli.options import option_group
from senseir.search.option_table import OPTIONS, Option
from senseir.search.rerankers import load_reranker

RANKING = (
    *("unit", "similarity", "fusion", "k1", "b", "sense_weight", "title_weight", "without", "diversify"),
    *("field_weights", "min_confidence", "reranker", "reranker_depth", "reranker_weight", "synonyms"),
)
"""What `search`, `run` and `evaluate` all take, besides the mode."""

# These two read files, so only the person who starts a command may choose them.
_OPTIONS = OPTIONS | {
    "reranker": Option(str, None, "Reorder the first hits with this model: a hub name or a folder.", "MODEL"),
    "synonyms": Option(str, None, "Also find the synonyms that this file lists.", "FILE"),
}


def _value(context: click.Context, option: click.Parameter, given: Any) -> Any:
    """Convert what was typed to what Index.search takes."""
    if option.name == "reranker":
        return None if given in (None, "none") else load_reranker(given)
    if option.name != "field_weights":
        return given
    try:
        return {name: float(weight) for name, weight in (pair.rsplit("=", 1) for pair in given)}
    except ValueError:
        raise click.BadParameter("Write a field and a number, as in tags=2.") from None


def _swept_values(context: click.Context, option: click.Parameter, given: Iterable[Any]) -> list[Any]:
    values = list(dict.fromkeys(given))
    if option.name == "field_weights" and values:  # different fields add up, and only a repeated one is swept
        by_field: dict[str, list[str]] = {}
        for pair in values:
            by_field.setdefault(pair.rpartition("=")[0], []).append(pair)
        values = list(product(*by_field.values()))
    return [_value(context, option, one) for one in values]


def _option(name: str, swept: bool) -> Callable[[Any], Any]:
    kind, default, help, metavar = _OPTIONS[name]
    flag = "--field-weight" if name == "field_weights" else f"--{name.replace('_', '-')}"
    multiple = swept or kind is dict
    if kind is bool and (swept or default is None):
        flag += f"/--no-{flag[2:]}"
    choices = click.Choice(kind, case_sensitive=False) if isinstance(kind, tuple) else None
    return click.option(
        flag,
        name,
        type=choices or (str if kind is dict else kind),
        is_flag=kind is bool or None,
        multiple=multiple,
        default=() if multiple else default,
        callback=_swept_values if swept else _value,
        metavar=metavar,
        help=f"{help}  [default: {default}]" if default else help,
    )


def search_options(*names: str, swept: bool = False) -> Callable[[Any], Any]:
    """Add these options to a command. It receives a swept one as the list of the values that were given."""
    return option_group(*(_option(name, swept) for name in names))
