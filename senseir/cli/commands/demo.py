"""senseir demo"""

import shlex
import tempfile
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from senseir.cli.commands.senses import print_sense
from senseir.cli.compilation import compile_when_needed
from senseir.cli.terminal import one_line, say, warn
from senseir.errors import MissingExtraError

if TYPE_CHECKING:
    from senseir.demo.docstrings import DocstringCollection
    from senseir.index import Index

WORDS = ("tree", "rank")
QUERY, QUERY_WORD = "rank of a matrix", "rank"
MEASURES = ("AP", "nDCG@10", "P@10", "R@100")
_HITS, _DEPTH, _SENSES = 8, 100, 4


@click.command()
@click.option(
    "--index", "index_path", type=click.Path(path_type=Path), metavar="DIR",
    help="Keep the index here, to search it yourself.  [default: a temporary folder]",
)  # fmt: skip
@click.option("--overwrite", is_flag=True, help="Replace an index that is in DIR.")
def demo(index_path: Path | None, overwrite: bool) -> None:
    """Index the docstrings of numpy, scipy and scikit-learn, and show what senses do. Needs no download."""
    warn("Reading the docstrings of numpy, scipy and scikit-learn.")
    compile_when_needed("words", "senses", "search")
    from senseir.demo.docstrings import collect_docstrings
    from senseir.index import Index

    collection = collect_docstrings()
    with tempfile.TemporaryDirectory(prefix="senseir-demo-", ignore_cleanup_errors=True) as temporary:
        index = Index.build(collection.documents, index_path or temporary, overwrite=overwrite, progress=True)
        say(f"Indexed {len(index):,} docstrings; {index.info()['words_with_senses']:,} words have senses.")
        _show_senses(index)
        _show_rankings(index)
        try:
            _show_evaluation(index, collection)
        except MissingExtraError as error:  # on Linux on ARM
            warn(f"The evaluation is left out. {error}")
    _heading("Next")
    if index_path:
        folder = shlex.quote(str(index_path))
        say(one_line(f'senseir search "root finding" --explain --index {folder}'))
        say(one_line(f"senseir senses root --index {folder}"))
    else:
        say(
            "senseir demo --index indexes/demo    keeps this index, for `senseir search` and `senseir senses`"
        )
        say("senseir build-index FOLDER           indexes your own documents")


def _heading(text: str) -> None:
    click.echo(f"\n{click.style(text, bold=True, underline=True)}\n")


def _show_senses(index: "Index") -> None:
    _heading("1. Senses, learned from these documents alone")
    for number, word in enumerate(WORDS):
        senses = index.senses(word)
        if number:
            say()
        for sense in senses[:_SENSES]:
            print_sense(f"{word}#{sense.number}", sense, examples=2, indent=0)
        if rarer := senses[_SENSES:]:
            say(f"and {len(rarer)} more ({sum(sense.share for sense in rarer):.0%})")


def _show_rankings(index: "Index") -> None:
    _heading(f'2. The query "{QUERY}", by words alone and in context')
    without, context = (index.search(QUERY, _HITS, mode=mode) for mode in ("word", "context"))
    for sense in context.senses:
        if sense.word == QUERY_WORD:
            say(
                one_line(
                    f"The other words point to {sense.word}#{sense.sense} ({sense.weight:.0%}): {sense.label}"
                )
            )
    say(f'Beside each hit is its sense of "{QUERY_WORD}". This query was picked to show the effect.')
    used: dict[str, str] = {}
    for line in index.senses(QUERY_WORD).lines():
        used.setdefault(line.id, f"#{line.sense}")
    columns = [[f"{used.get(name, ''):3}{name}" for name in results.ids] for results in (without, context)]
    width = max(map(len, ["word mode", *columns[0]])) + 3
    say(f"\n    {'word mode':{width}}context mode, the default")
    for rank, (left, right) in enumerate(zip_longest(*columns, fillvalue=""), 1):
        say(f"{rank:2}. {left:{width}}{right}")


def _show_evaluation(index: "Index", collection: "DocstringCollection") -> None:
    from senseir.evaluation import compare_modes

    _heading("3. The four modes, judged by the docstrings' own See Also lists")
    say("A query is a docstring's first sentence, and the docstrings that it refers to are relevant.")
    say("The See Also lists are not indexed, and a docstring is no hit for its own query.")
    say(
        "Combined mode adds senses to words. Context mode also reads word order, titles and the first hits.\n"
    )
    comparison = compare_modes(
        index, collection.topics, collection.qrels, MEASURES, k=_DEPTH, ignore_identical_ids=True
    )
    for run in comparison.runs:
        run.notes.clear()  # they would say the same again
    say(str(comparison))
