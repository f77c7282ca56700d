"""senseir mcp"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from senseir.cli.options import (
    filter_options,
    index_option,
    min_confidence_option,
    open_index,
    reranker_option,
)
from senseir.search.rerankers import Reranker

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter


@click.command()
@index_option
@reranker_option
@min_confidence_option
@filter_options
def mcp(index_path: Path, reranker: Reranker | None, min_confidence: float, filter: "Filter | None") -> None:
    """Offer search, senses and fetch to an assistant, over standard input and output.

    With a filter, the tools see only the documents that pass it.
    """
    from senseir.integrations.mcp import mcp_server

    mcp_server(open_index(index_path), reranker, filter=filter, min_confidence=min_confidence).run("stdio")
