"""The options by which `senseir senses` edits a word."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from senseir.cli.concordance_lines import print_lines, read_reference
from senseir.cli.options import option_group
from senseir.cli.terminal import one_line, say, say_json

if TYPE_CHECKING:
    from senseir.index import Index
    from senseir.lexicon.editing.editor import Preview, SenseEditor

_PREVIEWED_LINES = 50

# These pass the fields of SenseEdits.
sense_edit_options = option_group(
    click.option("--rename", nargs=2, metavar="SENSE NAME", help='Name a sense. The name "" takes one away.'),
    click.option("--merge", nargs=2, metavar="SENSE SENSE", help="Merge the second sense into the first."),
    click.option("--split", metavar="SENSE", help="Divide a sense in two."),
    click.option(
        "--move", nargs=2, multiple=True, metavar="USE SENSE",
        help="Move a use, ID@START as lines show it, or all in document ID.",
    ),
    click.option(
        "--move-matching", nargs=2, multiple=True, metavar="QUERY SENSE",
        help="Move the uses inside a query's matches, also in documents that are added later.",
    ),
    click.option("--follow", is_flag=True, help="Let similar uses follow the moved ones."),
    click.option("--promote", nargs=2, metavar="TOPIC NAME", help="Make a topic, such as 1.2, a sense."),
    click.option(
        "--move-cluster", type=(int, str), multiple=True, metavar="CLUSTER SENSE", help="Move a fine cluster."
    ),
    click.option("--new", metavar="NAME", help="Make a sense from --use, --example, --cluster or a move."),
    click.option("--use", multiple=True, metavar="USE", help="A use of the new sense."),
    click.option("--example", multiple=True, metavar="TEXT", help="A sentence with the new sense."),
    click.option("--cluster", type=int, multiple=True, help="A fine cluster of the new sense."),
    click.option("--undo", is_flag=True, help="Take back the word's last edit."),
    click.option("--undo-edit", type=int, metavar="N", help="Take back one of the listed edits."),
    click.option("--preview", is_flag=True, help="List the uses that would move, and change nothing."),
)  # fmt: skip


def _by_sense(pairs: tuple[tuple[Any, str], ...]) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for thing, sense in pairs:
        grouped[sense].append(thing)
    return grouped


def _print_preview(preview: "Preview", as_json: bool) -> None:
    named, followers, notes = preview
    if as_json:
        say_json({"named": list(map(vars, named)), "followers": list(map(vars, followers)), "notes": notes})
        return
    say("This is a preview. Nothing has changed.")
    for note in notes:
        say(one_line(f"  {note}"))
    for heading, lines in (("Would move", named), ("Would follow", followers)):
        if lines:
            shown = f" (the first {_PREVIEWED_LINES} are shown; --json has all)" * (
                len(lines) > _PREVIEWED_LINES
            )
            say(f"\n{heading}: {len(lines):,}{shown}")
            print_lines(lines.lines(0, _PREVIEWED_LINES), with_senses=True)


@dataclass(frozen=True)
class SenseEdits:
    rename: tuple[str, str] | None
    merge: tuple[str, str] | None
    split: str | None
    move: tuple[tuple[str, str], ...]
    move_matching: tuple[tuple[str, str], ...]
    follow: bool
    promote: tuple[str, str] | None
    move_cluster: tuple[tuple[int, str], ...]
    new: str | None
    use: tuple[str, ...]
    example: tuple[str, ...]
    cluster: tuple[int, ...]
    undo: bool
    undo_edit: int | None
    preview: bool

    def __post_init__(self) -> None:
        moved_to = [sense for _, sense in (*self.move, *self.move_matching)]
        if (self.new is not None) != bool(self.use or self.example or self.cluster or self.new in moved_to):
            raise click.UsageError("--new NAME goes with --use, --example or --cluster, or a move to NAME.")
        if self.follow and not (moved_to or self.use or self.example):
            raise click.UsageError("--follow goes with --move or --move-matching.")
        if self.preview and not self:
            raise click.UsageError("--preview goes with an edit, such as --move.")

    def __bool__(self) -> bool:
        given = (value for name, value in vars(self).items() if name != "preview")
        return any(value not in (None, ()) and value is not False for value in given)

    def _make(self, editor: "SenseEditor", index: "Index") -> None:
        """Make the edits. A new sense is created early, so that moves and merges can refer to it."""
        if self.undo or self.undo_edit is not None:
            editor.undo(self.undo_edit)
        made = editor.move_clusters(self.cluster, None, self.new or "") if self.cluster else None
        if self.use or self.example:
            uses = [read_reference(use, index) for use in self.use]
            made = editor.move_uses(uses, made, "" if made else self.new or "", self.example, follow=True)
        if self.promote:
            editor.promote(*self.promote)
        if self.split is not None:
            editor.split(self.split)
        moves: list[tuple[Any, str]] = [
            (index.concordance(query), sense) for query, sense in self.move_matching
        ]
        for sense, references in _by_sense(self.move).items():
            moves.append(([read_reference(use, index) for use in references], sense))
        for uses, sense in moves:
            if sense == self.new and made is None:
                made = editor.move_uses(uses, None, sense, follow=self.follow)
            else:
                editor.move_uses(uses, made if sense == self.new else sense, follow=self.follow)
        for sense, clusters in _by_sense(self.move_cluster).items():
            editor.move_clusters(clusters, sense)
        if self.merge:
            editor.merge(*self.merge)
        if self.rename:
            editor.rename(*self.rename)

    def apply(self, index: "Index", word: str) -> None:
        """Make all the edits under one commit. A preview prints what they would do, and ends the command."""
        with index.editing_senses(word, preview=self.preview) as editor:
            self._make(editor, index)
        if self.preview:
            context = click.get_current_context()
            _print_preview(editor.preview(), context.params["as_json"])
            context.exit()
