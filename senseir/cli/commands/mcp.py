"""senseir mcp"""

from pathlib import Path
from typing import Any

import click

from senseir.cli.options import filter_options, index_option, open_index
from senseir.cli.search_options import search_options


@click.command()
@index_option
@search_options("reranker", "min_confidence")
@filter_options
def mcp(index_path: Path, **options: Any) -> None:
    """Offer search, senses and fetch to an assistant, over standard input and output.

    With a filter, the tools see only the documents that pass it.
    """
    from senseir.integrations.mcp import mcp_server

    mcp_server(open_index(index_path), **options).run("stdio")
