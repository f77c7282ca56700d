"""Options that can be repeated, so that an experiment tries each value."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

import click

from senseir.cli.options import option_group
from senseir.cli.repetition import repeated_options


class _Swept(click.Option):
    """Takes several values of an option that a search takes once."""

    def __init__(self, declarations: list[str], original: click.Option, **attributes: Any) -> None:
        super().__init__(declarations, multiple=True, **attributes)
        self.original = original

    def settings(self, context: click.Context, given: Iterable[Any]) -> list[Any]:
        """Return each value as the original option would pass it on."""
        values, original = list(dict.fromkeys(given)), self.original
        if original.multiple and values:  # NAME=VALUE pairs add up, and only a repeated NAME is swept
            by_name: dict[str, list[str]] = {}
            for pair in values:
                by_name.setdefault(pair.rpartition("=")[0], []).append(pair)
            values = list(product(*by_name.values()))
        return [original.callback(context, original, one) if original.callback else one for one in values]


def _repeatable(option: click.Option) -> Callable[[Any], Any]:
    shown = {"help": option.help, "metavar": option.metavar, "hidden": option.hidden}
    if option.show_default:
        shown["help"] = f"{option.help}  [default: {option.default}]"
    if option.is_flag:
        first = option.opts[0]
        opposite = option.secondary_opts or [f"--{first[5:]}" if first[2:5] == "no-" else f"--no-{first[2:]}"]
        return click.option(
            f"{first}/{opposite[0]}", str(option.name), cls=_Swept, original=option, default=(), **shown
        )
    return click.option(
        *option.opts, str(option.name), cls=_Swept, original=option, type=option.type, **shown
    )


def sweeping(options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return a group of options with each one repeatable."""
    originals = click.command()(options(lambda: None)).params
    return option_group(*(_repeatable(one) for one in originals if isinstance(one, click.Option)))


def fixed_and_swept(
    context: click.Context, values: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """Split a command's values into those given once, and the lists of those given several times."""
    fixed, swept = dict(values), {}
    for option in context.command.params:
        if isinstance(option, _Swept) and option.name:
            given = option.settings(context, fixed.pop(option.name))
            if len(given) > 1:
                swept[option.name] = given
            elif given:
                fixed[option.name] = given[0]
    return fixed, swept


class SweepingCommand(click.Command):
    """Refuses a repeated option that it cannot sweep, of which click would keep only the last value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for option in repeated_options(self, ctx, args):
            ctx.fail(
                f"{option.opts[0]} takes one value; only ranking options are swept. To compare anything "
                "else, write each run with `senseir run`, and evaluate those files."
            )
        return super().parse_args(ctx, args)
