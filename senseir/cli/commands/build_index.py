"""senseir build-index"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.compilation import compile_when_needed
from senseir.cli.file_patterns import expand_on_windows
from senseir.cli.options import index_option, option_group
from senseir.cli.source_options import reading_options, resource_options, take_read_options
from senseir.cli.terminal import one_line, say, warn
from senseir.formats.records.options import ReadReport
from senseir.indexing.sync.files import REPEATED_IDS, Files
from senseir.senses.settings import PRESETS

if TYPE_CHECKING:
    from senseir.index import Index


@contextmanager
def reporting(report: ReadReport) -> Iterator[None]:
    """On an error, first print what was skipped, which may explain it. Otherwise the index's notes say so."""
    try:
        yield
    except BaseException:
        warn(*report.messages())
        raise


def describe_new_index(index: "Index", shown_path: Path) -> None:
    warn(*index.notes)
    facts = index.info()
    documents, words = facts["documents"], facts["words_with_senses"]
    indexed = f"{documents:,} document{'s' * (documents != 1)}"
    ambiguous = "1 word has" if words == 1 else f"{words:,} words have"
    say(one_line(f"Indexed {indexed} in {shown_path}; {ambiguous} senses."))


folder_options = option_group(
    click.option("--include", multiple=True, metavar="PATTERN", help="In a folder, only files like '*.md'."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out files like 'drafts/'."),
    click.option(
        "--repeated-ids",
        type=click.Choice(REPEATED_IDS),
        help="For different records with one id: stop (the default), keep the last, or start ids with FILE:.",
    ),
)


def take_files(sources: tuple[str, ...], options: dict[str, Any], **more: Any) -> Files:
    """Remove the options for folders and for reading from a command's arguments."""
    chosen: dict[str, Any] = {
        name: options.pop(name) or None for name in ("include", "exclude", "repeated_ids")
    }
    return Files(sources, take_read_options(options), **chosen, **more)


def _stop_words(context: click.Context, parameter: click.Parameter, path: str | None) -> list[str] | None:
    from senseir.formats.stop_words import read_stop_words

    return None if path is None else read_stop_words(path)


@click.command("build-index")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", callback=expand_on_windows)
@index_option
@click.option("--overwrite", is_flag=True, help="Replace an index that is there.")
@click.option(
    "--language", default="en", show_default=True, metavar="CODE", help="An ISO 639-1 code or a name."
)
@click.option("--stem/--no-stem", default=True, show_default=True, help="Match a word's other forms.")
@click.option(
    "--stop-words", metavar="FILE", callback=_stop_words, help="Your own stop list; it may be empty."
)
@click.option("--tokenized", is_flag=True, help="Divide words at white space only.")
@click.option("--no-senses", is_flag=True, help="Index words only.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Learn senses as a paper did.")
@click.option("--labelled", metavar="FILE", help="Examples of senses that you name.")
@click.option("--thesaurus", metavar="FILE", help="Categories that name the learned senses.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--cluster", metavar="ADDRESS", help="Build on the workers of this Dask scheduler.")
@resource_options
@folder_options
@reading_options
def build_index(
    sources: tuple[str, ...], index_path: Path, no_senses: bool, preset: str | None, **options: Any
) -> None:
    """Index files, folders, standard input (-), irds:NAME or whoosh:DIR."""
    if no_senses and preset:
        raise click.UsageError("--preset chooses how senses are learned, so it cannot go with --no-senses.")
    compile_when_needed("words", *(() if no_senses else ("senses",)), "search", options=options)
    from senseir.index import Index

    files = take_files(sources, options, required=True)
    with reporting(files.report):
        index = Index.build(files, index_path, senses=preset or not no_senses, progress=True, **options)
    describe_new_index(index, index_path)
