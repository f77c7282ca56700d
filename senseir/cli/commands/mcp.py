"""senseir mcp"""

from pathlib import Path

import click

from senseir.cli.options import index_option, open_index


@click.command()
@index_option
def mcp(index_path: Path) -> None:
    """Offer search, senses and fetch to an assistant, over standard input and output."""
    from senseir.integrations.mcp import mcp_server

    mcp_server(open_index(index_path)).run("stdio")
