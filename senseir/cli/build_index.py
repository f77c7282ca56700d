"""senseir build-index"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.options import index_option
from senseir.cli.source_options import reading_options, resource_options, take_read_options
from senseir.cli.terminal import announce_compilation, one_line, say, warn
from senseir.errors import DataError
from senseir.formats.reading import ReadReport
from senseir.senses.settings import PRESETS

if TYPE_CHECKING:
    from senseir.formats.document import Document


def _at_least_one(documents: Iterator["Document"], sources: tuple[str, ...]) -> Iterator["Document"]:
    first = next(documents, None)
    if first is None:
        raise DataError(f"Found no documents in {', '.join(sources)}. Name files or folders that hold some.")
    yield first
    yield from documents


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
@resource_options
@reading_options
def build_index(
    sources: tuple[str, ...], index_path: Path, no_senses: bool, preset: str | None, **options: Any
) -> None:
    """Index files, folders, standard input (-), irds:NAME or whoosh:DIR."""
    if no_senses and preset:
        raise click.UsageError("--preset chooses how senses are learned, so it cannot go with --no-senses.")
    announce_compilation()
    from senseir.formats.sources import read_documents
    from senseir.index import Index

    report = ReadReport()
    try:
        documents = read_documents(sources, take_read_options(options, exclude=(str(index_path),)), report)
        index = Index.build(
            _at_least_one(documents, sources),
            index_path,
            senses=preset or not no_senses,
            progress=True,
            **options,
        )
    finally:
        for message in report.messages():
            warn(one_line(message))
    facts = index.info()
    for note in index.notes:
        warn(one_line(note))
    if facts["empty_documents"]:
        warn(
            f"{facts['empty_documents']:,} empty documents: they are stored, but have no word to find them by."
        )
    if not no_senses and not facts["clusters"]:
        warn("The collection is too small for senses, so searches will rank by words.")
    say(
        one_line(
            f"Indexed {facts['documents']:,} documents in {index_path}; {facts['words_with_senses']:,} words have senses."
        )
    )
