"""senseir check"""

from pathlib import Path

import click

from senseir.cli.options import index_option, open_index
from senseir.cli.terminal import one_line, say


@click.command()
@index_option
def check(index_path: Path) -> None:
    """Verify every checksum, and the postings against the stored text."""
    index = open_index(index_path)
    index.check(progress=True)
    files = len(index.snapshot.files) + 1
    say(one_line(f"The index in {index_path} is sound: {len(index):,} documents in {files:,} files."))
