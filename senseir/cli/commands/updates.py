"""senseir add, delete and retrain"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.commands.build_index import describe_new_index, folder_options, reporting, take_files
from senseir.cli.compilation import compile_when_needed
from senseir.cli.file_patterns import expand_on_windows
from senseir.cli.options import filter_options, index_option, open_index
from senseir.cli.source_options import reading_options, resource_options
from senseir.cli.terminal import say, warn
from senseir.errors import StorageError, UsageError
from senseir.text.languages import language_code

if TYPE_CHECKING:
    from senseir.filtering.conditions import Filter


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", callback=expand_on_windows)
@index_option
@click.option("--language", metavar="CODE", help="For a new index: an ISO 639-1 code or a name.")
@click.option(
    "--prune/--no-prune",
    default=None,
    help="Always, or never, delete the documents of files that a folder no longer holds, or of a source "
    "that is gone. Default: unless the folder is missing or looks unmounted.",
)
@resource_options
@folder_options
@reading_options
def add(
    sources: tuple[str, ...], index_path: Path, language: str | None, prune: bool | None, **options: Any
) -> None:
    """Add documents, replacing by id, or pick up what changed in a folder.

    Creates the index if there is none.
    """
    compile_when_needed("words", "senses", "search", options=options)
    from senseir.index import Index
    from senseir.storage.manifest import has_index

    is_new = not has_index(index_path)
    files = take_files(sources, options, prune=prune, required=is_new)
    with reporting(files.report):
        try:
            if is_new:
                index = Index.build(
                    files, index_path, language=language or "en", provisional=True, progress=True, **options
                )
        except StorageError:
            if not has_index(index_path):
                raise
            is_new = False  # another process made the index while this one waited for the lock
        if not is_new:
            index = Index.open(index_path)
            if language and language_code(language) != (kept := index.snapshot.analyzer.language):
                raise UsageError(
                    f"The index's language is {kept}. To change it, use build-index --overwrite."
                )
            index.add(files, progress=True, **options)
    if is_new:
        describe_new_index(index, index_path)
        return
    warn(*index.notes)
    say(f"{files.changes} The index holds {len(index):,} documents.")


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@index_option
@filter_options
@click.option(
    "--purge", is_flag=True, help="Also retrain, which clears deleted text from the index's files at once."
)
def delete(ids: tuple[str, ...], index_path: Path, filter: "Filter | None", purge: bool) -> None:
    """Delete documents by id, or all that pass a filter. With both, the ids that pass."""
    index = open_index(index_path)
    with index.revision(progress=True) as revision:
        index.refresh()  # another writer may have committed while this one waited
        absent = [name for name in dict.fromkeys(ids) if name not in index]
        count = revision.delete(ids or None, filter=filter, purge=purge)
    warn(*index.notes, *(f"There is no document with the id {name!r}." for name in absent))
    say(f"Deleted {count:,}. The index holds {len(index):,} documents.")


@click.command()
@index_option
@resource_options
def retrain(index_path: Path, **resources: Any) -> None:
    """Learn the senses again from the stored text."""
    index = open_index(index_path)
    index.retrain(progress=True, **resources)
    describe_new_index(index, index_path)
