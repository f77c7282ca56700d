"""senseir build-index"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.options import index_option
from senseir.cli.source_options import reading_options, resource_options, take_read_options
from senseir.cli.terminal import announce_compilation, one_line, say, warn
from senseir.formats.records.options import ReadReport
from senseir.senses.settings import PRESETS

if TYPE_CHECKING:
    from senseir.index import Index


@contextmanager
def reporting(report: ReadReport) -> Iterator[None]:
    """Say what was left out, also before an error, which it may explain."""
    try:
        yield
    finally:
        for message in report.messages():
            warn(one_line(message))


def describe_new_index(index: "Index", shown_path: Path) -> None:
    facts = index.info()
    for note in index.notes:
        warn(one_line(note))
    if empty := facts["empty_documents"]:
        warn(f"{empty:,} empty document{'s' * (empty != 1)}: stored, but with no word to be found by.")
    if facts["sense_settings"] and not facts["clusters"]:
        warn("The collection is too small for senses, so searches will rank by words.")
    documents, words = facts["documents"], facts["words_with_senses"]
    indexed = f"{documents:,} document{'s' * (documents != 1)}"
    ambiguous = "1 word has" if words == 1 else f"{words:,} words have"
    say(one_line(f"Indexed {indexed} in {shown_path}; {ambiguous} senses."))


@click.command("build-index")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@index_option
@click.option("--overwrite", is_flag=True, help="Replace an index that is there.")
@click.option(
    "--language", default="en", show_default=True, metavar="CODE", help="An ISO 639-1 code or a name."
)
@click.option("--stem/--no-stem", default=True, show_default=True, help="Match a word's other forms.")
@click.option("--no-senses", is_flag=True, help="Index words only.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Learn senses as a paper did.")
@click.option("--labelled", metavar="FILE", help="Examples of senses that you name.")
@click.option("--thesaurus", metavar="FILE", help="Categories that name the learned senses.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--cluster", metavar="ADDRESS", help="Build on the workers of this Dask scheduler.")
@resource_options
@reading_options
def build_index(
    sources: tuple[str, ...], index_path: Path, no_senses: bool, preset: str | None, **options: Any
) -> None:
    """Index files, folders, standard input (-), irds:NAME or whoosh:DIR."""
    if no_senses and preset:
        raise click.UsageError("--preset chooses how senses are learned, so it cannot go with --no-senses.")
    announce_compilation()
    from senseir.index import Index
    from senseir.indexing.sync.files import Files

    files = Files(sources, take_read_options(options), required=True)
    with reporting(files.report):
        index = Index.build(files, index_path, senses=preset or not no_senses, progress=True, **options)
    describe_new_index(index, index_path)
