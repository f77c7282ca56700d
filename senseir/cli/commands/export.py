"""senseir export"""

import os
from pathlib import Path
from typing import Any

import click

from senseir.cli.options import index_option, open_index
from senseir.cli.search_options import search_options
from senseir.cli.terminal import warn
from senseir.cli.topic_options import refuse_to_overwrite


@click.command()
@index_option
@click.option("--output", metavar="FILE", help="JSON Lines to write.  [default: standard output]")
@click.option(
    "--opensearch", metavar="URL",
    help="Load into this index, such as https://host:9200/news, as OPENSEARCH_USER with OPENSEARCH_PASSWORD.",
)  # fmt: skip
@click.option(
    "--shards", type=click.IntRange(min=1), help="Of the OpenSearch index.  [default: the server's]"
)
@click.option(
    "--ca-certs",
    type=click.Path(exists=True, dir_okay=False),
    help="Trust these certificates for OpenSearch.",
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier export to OpenSearch.")
@click.option(
    "--encoder", "encoder_path", metavar="DIR", help="Save what encodes queries, without the postings."
)
@search_options("unit", "similarity", "k1", "b", "title_weight", "field_weights")
def export(
    index_path: Path, output: str | None, opensearch: str | None, shards: int | None, ca_certs: str | None,
    overwrite: bool, encoder_path: str | None, **options: Any,
) -> None:  # fmt: skip
    """Give another engine each document or passage with a sparse vector of its words and senses."""
    if not opensearch and (shards or ca_certs or overwrite):
        raise click.UsageError("--shards, --ca-certs and --overwrite go with --opensearch.")
    if not (output or opensearch or encoder_path):
        output = "-"
    if output:
        refuse_to_overwrite("--output", output, (), index_path)
    if opensearch:
        from senseir.integrations.opensearch import connect, load

        user, password = os.environ.get("OPENSEARCH_USER"), os.environ.get("OPENSEARCH_PASSWORD")
        client, name = connect(opensearch, user=user, password=password, ca_certs=ca_certs)
    encoder, units = open_index(index_path).encoder(**options), f"{options['unit']}s"
    if output:
        from senseir.integrations.export import write_jsonl

        count = write_jsonl(encoder, output, progress=True)
        warn(f"Wrote {count:,} {units} to {'standard output' if output == '-' else output}.")
    if opensearch:
        count = load(encoder, client, name, shards=shards, overwrite=overwrite, progress=True)
        warn(f"Loaded {count:,} {units} into the OpenSearch index {name}.")
    if encoder_path:  # last, so that a failed export leaves the encoder that fits the earlier one
        encoder.save(encoder_path)
        warn(f"Saved the encoder in {encoder_path}.")
