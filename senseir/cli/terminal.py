"""Printing. Control characters in documents and queries are escaped, so none reaches the terminal."""

import json
import re
from collections.abc import Iterable
from typing import Any

import click

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out control characters, other than tabs and line ends."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return printable(re.sub(r"[\t\n\r]+", " ", text))


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Return one line with these spans in colour. click drops the colour when output is no terminal."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [one_line(text[at:start]), click.style(one_line(text[start:end]), fg="yellow", bold=True)]
        at = end
    return "".join([*pieces, one_line(text[at:])])


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(*messages: str) -> None:
    """Print each message on one line of standard error."""
    for message in messages:
        click.echo(one_line(message), err=True)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value))  # ASCII only, so it is the same in every locale
