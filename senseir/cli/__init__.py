"""The `senseir` command. Each subcommand is a module, which imports the engine only when it runs."""

import atexit
import gc
import os
import sys
from difflib import get_close_matches
from inspect import cleandoc
from pkgutil import resolve_name

import click

from senseir.cli.repetition import refuse_lost_values
from senseir.cli.terminal import warn
from senseir.errors import SenseirError, UsageError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_COMMANDS = {
    "demo": "demo:demo",
    "build-index": "build_index:build_index",
    "search": "search:search",
    "senses": "senses:senses",
    "concordance": "concordance:concordance",
    "serve": "serve:serve",
    "run": "run:run",
    "evaluate": "evaluate:evaluate",
    "fit": "fit:fit",
    "fuse": "fuse:fuse",
    "add": "updates:add",
    "delete": "updates:delete",
    "retrain": "updates:retrain",
    "info": "info:info",
    "check": "check:check",
    "compile": "compile:compile",
    "export": "export:export",
    "mcp": "mcp:mcp",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        found: click.Command = resolve_name(f"senseir.cli.commands.{_COMMANDS[cmd_name]}")
        found.short_help = cleandoc(found.help or "").partition("\n\n")[0]  # or click cuts it short
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and (close := get_close_matches(args[0], _COMMANDS, 1, 0.55)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        name, found, rest = super().resolve_command(ctx, args)
        if found:
            refuse_lost_values(found, ctx, rest)
        return name, found, rest

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits quietly when the pipe's reader has closed it
        except (SenseirError, OSError) as error:
            warn(*f"Error: {error}".split("\n"))
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="senseir", prog_name="senseir")
def command() -> None:
    """Search by words and by their senses, learned from your own documents."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we run our own threads, and idle ones slow the start
    # numba creates many long-lived objects, which the garbage collector would otherwise scan repeatedly.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # On Windows click would expand every argument as a file pattern, queries and --include among them.
    command(prog_name="senseir", windows_expand_args=False)
