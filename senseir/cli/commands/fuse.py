"""senseir fuse"""

from typing import Any

import click

from senseir.cli.file_patterns import expand_on_windows
from senseir.cli.terminal import warn
from senseir.cli.topic_options import refuse_to_overwrite


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="RUN...", callback=expand_on_windows)
@click.option("--output", required=True, metavar="RUN", help="The file to write, or - for standard output.")
@click.option(
    "--method", type=click.Choice(["rank", "score"], case_sensitive=False), default="rank", show_default=True,
    help="Sum reciprocal ranks, or scores scaled from 0 to 1.",
)  # fmt: skip
@click.option("--weight", "weights", type=float, multiple=True, help="Repeat it, once for each RUN in order.")
@click.option("--rank-constant", default=60.0, show_default=True, help="A hit earns 1 / (this + its rank).")
@click.option("-k", type=click.IntRange(min=1), default=1000, show_default=True, help="Hits for each topic.")
@click.option("--name", default="senseir-fused", show_default=True, help="The run's last column.")
def fuse(paths: tuple[str, ...], output: str, name: str, weights: tuple[float, ...], **options: Any) -> None:
    """Join runs, from any retrievers, into one."""
    from senseir.evaluation.provenance import without_settings_files
    from senseir.evaluation.retrieval import fuse_runs
    from senseir.formats.runs import read_run, write_run

    runs = without_settings_files(paths)
    if len(runs) < 2:
        raise click.UsageError("Give two or more RUN files.")
    refuse_to_overwrite("--output", output, runs)
    notes: list[str] = []
    fused = fuse_runs([(path, read_run(path)) for path in runs], notes, weights=weights or None, **options)
    count = write_run(output, fused, name)
    warn(*notes)
    warn(f"Wrote {count:,} hits to {output}.")
