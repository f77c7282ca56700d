"""senseir mcp"""

from pathlib import Path

import click

from senseir.cli.options import index_option, open_index, reranker_option
from senseir.search.rerankers import Reranker


@click.command()
@index_option
@reranker_option
def mcp(index_path: Path, reranker: Reranker | None) -> None:
    """Offer search, senses and fetch to an assistant, over standard input and output."""
    from senseir.integrations.mcp import mcp_server

    mcp_server(open_index(index_path), reranker).run("stdio")
