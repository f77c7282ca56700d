"""Options that are given twice, of which click would silently keep the last value."""

from collections import Counter

import click

_SETTINGS = (click.types.IntParamType, click.types.FloatParamType, click.Choice)


def refuse_lost_values(command: click.Command, parent: click.Context, args: list[str]) -> None:
    """A later setting may override an earlier one, as after an alias, but not a file or a field.

    Under `evaluate` nothing may, since a repeated option looks like a sweep there.
    """
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    _, _, given = command.make_parser(context).parse_args(list(args))
    for option, count in Counter(given).items():
        if count == 1 or not isinstance(option, click.Option) or option.multiple or option.is_flag:
            continue
        if command.name == "evaluate":
            context.fail(
                f"{option.opts[0]} takes one value; only ranking options are swept. To compare anything "
                "else, write each run with `senseir run`, and evaluate those files."
            )
        if not (isinstance(option.type, _SETTINGS) or "--index" in option.opts):
            context.fail(f"{option.opts[0]} takes one value, and was given more than once.")
