"""What `run`, `evaluate` and `fit` share."""

from collections.abc import Iterable
from pathlib import Path

import click

from senseir.cli.options import option_group
from senseir.cli.terminal import warn

topic_reading_options = option_group(
    click.option(
        "--fields", multiple=True, metavar="NAMES", help="The topic fields to search, as in title,desc."
    ),
    click.option(
        "--topic-ids",
        type=click.Choice(["given", "position"], case_sensitive=False),
        help="Keep the file's ids, or number the topics from 1.  [default: given, except for Cranfield]",
    ),
)
topic_options = option_group(
    topic_reading_options,
    click.option(
        "--ignore-identical-ids", is_flag=True, help="Drop a hit whose id is its topic's, as BEIR does."
    ),
    click.option("--threads", type=click.IntRange(min=1), default=1, show_default=True),
)


def load_topics(path: str, fields: tuple[str, ...], topic_ids: str | None) -> dict[str, str]:
    from senseir.formats.topics.reading import read_topics

    notes: list[str] = []
    topics = read_topics(
        path, fields, by_position=topic_ids == "position" if topic_ids else None, notes=notes
    )
    warn(*notes)
    return topics


def refuse_to_overwrite(
    option: str, output: str, inputs: Iterable[str | None], index: Path | None = None
) -> None:
    target = Path(output)
    if not target.is_file():
        return
    if any(path and Path(path).exists() and target.samefile(path) for path in inputs):
        raise click.UsageError(f"{option} names one of the input files. Choose another name.")
    if index and target.resolve().is_relative_to(index.resolve()) and (index / "senseir.json").exists():
        raise click.UsageError(f"{option} names a file inside the index. Choose another folder.")
