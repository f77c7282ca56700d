"""Options that are given twice, of which click would silently keep the last value."""

from collections import Counter

import click

_SETTINGS = (click.types.IntParamType, click.types.FloatParamType, click.Choice)


def repeated_options(command: click.Command, context: click.Context, args: list[str]) -> list[click.Option]:
    """Return the options that take one value and were given several."""
    _, _, given = command.make_parser(context).parse_args(list(args))
    repeated = (option for option, count in Counter(given).items() if count > 1)
    return [o for o in repeated if isinstance(o, click.Option) and not (o.multiple or o.is_flag)]


def refuse_lost_values(command: click.Command, parent: click.Context, args: list[str]) -> None:
    """A later setting may override an earlier one, as after an alias, but not a file or a field."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    for option in repeated_options(command, context, args):
        if not (isinstance(option.type, _SETTINGS) or "--index" in option.opts):
            context.fail(f"{option.opts[0]} takes one value, and was given more than once.")
