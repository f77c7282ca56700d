"""senseir serve"""

from pathlib import Path
from typing import Any

import click

from senseir.cli.options import index_option, open_index
from senseir.cli.search_options import search_options
from senseir.cli.terminal import warn
from senseir.extras import requires_extra


@click.command()
@index_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS",
    help="The address to listen on. There is no login: whoever can reach it can read every document.",
)  # fmt: skip
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME",
    help="Also answer requests for this host name, such as a reverse proxy's.",
)  # fmt: skip
@click.option(
    "--workers", type=click.IntRange(1, 256), default=1, show_default=True,
    help="Processes that answer requests. They share the index's memory. Use up to one for each core.",
)  # fmt: skip
@click.option(
    "--edit", is_flag=True, help="Let the page rename, merge, split and teach senses. Only on this machine."
)
@click.option(
    "--reranker", metavar="MODEL", help="Reorder the first hits with this model: a hub name or a folder."
)
@search_options("synonyms")
def serve(index_path: Path, **settings: Any) -> None:
    """Serve the search page and the JSON API."""
    with requires_extra("web"):
        from senseir.web.server import run

    path = open_index(index_path).path
    run(path, announce=warn, **settings)
