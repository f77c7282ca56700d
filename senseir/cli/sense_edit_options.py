"""The options by which `senseir senses` edits a word."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.concordance_lines import read_reference
from senseir.cli.options import option_group

if TYPE_CHECKING:
    from senseir.index import Index

# These pass the fields of SenseEdits.
sense_edit_options = option_group(
    click.option("--rename", nargs=2, metavar="SENSE NAME", help='Name a sense. The name "" takes one away.'),
    click.option("--merge", nargs=2, metavar="SENSE SENSE", help="Merge the second sense into the first."),
    click.option("--split", metavar="SENSE", help="Divide a sense in two."),
    click.option(
        "--move", nargs=2, multiple=True, metavar="USE SENSE",
        help="Move a use, ID@START as lines show it, or all in document ID. Similar uses follow.",
    ),
    click.option(
        "--move-cluster", type=(int, str), multiple=True, metavar="CLUSTER SENSE", help="Move a fine cluster."
    ),
    click.option("--new", metavar="NAME", help="Make a sense from --use and --example, or from --cluster."),
    click.option("--use", multiple=True, metavar="USE", help="A use of the new sense."),
    click.option("--example", multiple=True, metavar="TEXT", help="A sentence with the new sense."),
    click.option("--cluster", type=int, multiple=True, help="A fine cluster of the new sense."),
    click.option("--undo", is_flag=True, help="Take back the word's last edit."),
    click.option("--undo-edit", type=int, metavar="N", help="Take back one of the listed edits."),
)  # fmt: skip


def _by_sense(pairs: tuple[tuple[Any, str], ...]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for thing, sense in pairs:
        grouped[sense].append(thing)
    return grouped


@dataclass(frozen=True)
class SenseEdits:
    rename: tuple[str, str] | None
    merge: tuple[str, str] | None
    split: str | None
    move: tuple[tuple[str, str], ...]
    move_cluster: tuple[tuple[int, str], ...]
    new: str | None
    use: tuple[str, ...]
    example: tuple[str, ...]
    cluster: tuple[int, ...]
    undo: bool
    undo_edit: int | None

    def __post_init__(self) -> None:
        if (self.new is not None) != bool(self.use or self.example or self.cluster):
            raise click.UsageError("--new NAME goes with at least one --use, --example or --cluster.")

    def __bool__(self) -> bool:
        return any(value not in (None, ()) and value is not False for value in vars(self).values())

    def apply(self, index: "Index", word: str) -> None:
        """Make all the edits under one commit. A new sense comes early, so that the others can name it."""
        with index.editing_senses(word) as editor:
            if self.undo or self.undo_edit is not None:
                editor.undo(self.undo_edit)
            made = editor.move_clusters(self.cluster, None, self.new or "") if self.cluster else None
            if self.use or self.example:
                uses = [read_reference(use, index) for use in self.use]
                editor.move_uses(uses, made, "" if made else self.new or "", self.example)
            if self.split is not None:
                editor.split(self.split)
            for sense, clusters in _by_sense(self.move_cluster).items():
                editor.move_clusters(clusters, sense)
            for sense, references in _by_sense(self.move).items():
                editor.move_uses([read_reference(use, index) for use in references], sense)
            if self.merge:
                editor.merge(*self.merge)
            if self.rename:
                editor.rename(*self.rename)
