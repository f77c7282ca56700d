"""senseir evaluate"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from senseir.cli.options import index_option, json_option, open_index, scoring_options
from senseir.cli.terminal import one_line, say, say_json, warn
from senseir.cli.topic_options import load_topics, refuse_to_overwrite, topic_options
from senseir.search.options import MODES

if TYPE_CHECKING:
    from senseir.evaluation import Comparison


@click.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--qrels", required=True, metavar="FILE", help="Judgments: TREC, BEIR, SMART or irds:NAME.")
@click.option("--topics", "topics_path", metavar="FILE", help="Search these in the index, in each mode.")
@click.option(
    "-m", "--measure", "--measures", "measures", multiple=True, metavar="NAME",
    help="Repeatable.  [default: AP, nDCG@10, P@10, R@100, R@1000 and 11-point precision]",
)  # fmt: skip
@click.option("-q", "--per-topic", is_flag=True, help="Give each topic's values too.")
@click.option("-k", type=click.IntRange(min=1), help="Hits for each topic.  [default: 1000, or all of a RUN]")
@click.option("--report", metavar="FILE.html", help="Also write a page with curves and each topic's senses.")
@json_option
@index_option
@click.option(
    "--mode", "modes", multiple=True, type=click.Choice(MODES, case_sensitive=False),
    help="Repeatable.  [default: word, sense, combined]",
)  # fmt: skip
@topic_options
@scoring_options
@click.pass_context
def evaluate(
    context: click.Context, /, runs: tuple[str, ...], qrels: str, topics_path: str | None,
    measures: tuple[str, ...], per_topic: bool, k: int | None, report: str | None, as_json: bool,
    ignore_identical_ids: bool, **searching: Any,
) -> None:  # fmt: skip
    """Score runs, or an index's modes, and compare them with the first."""
    if not runs and not topics_path:
        raise click.UsageError("Give one or more RUN files, or --topics FILE to search an index.")
    for option in context.command.params if not topics_path else ():
        if (
            option.name in searching
            and context.get_parameter_source(option.name) is not ParameterSource.DEFAULT
        ):
            raise click.UsageError(f"{option.opts[0]} is for searching an index, so it needs --topics.")
    index_path: Path = searching.pop("index_path")
    if report:
        refuse_to_overwrite("--report", report, (qrels, topics_path, *runs), index_path)
    from senseir import evaluation
    from senseir.evaluation.measures import DEFAULT_MEASURES, RECALL_LEVELS, parse_measures
    from senseir.evaluation.modes import THREE_MODES
    from senseir.evaluation.provenance import SUFFIX, recall_settings
    from senseir.evaluation.retrieval import DEPTH
    from senseir.formats.qrels import read_judgments

    asked = list(parse_measures(measures or DEFAULT_MEASURES))
    computed = [*asked, *RECALL_LEVELS] if report else asked  # a report always has the curves
    notes: list[str] = []
    judgments = read_judgments(qrels, notes)
    scored = []
    for path in runs:
        if not (path.endswith(SUFFIX) and path.removesuffix(SUFFIX) in runs):  # as `runs/*` brings them
            scored.append(
                evaluation.evaluate(
                    path, judgments, computed, depth=k, ignore_identical_ids=ignore_identical_ids
                )
            )
            recall_settings(path, scored[-1])
    if topics_path:
        topics = load_topics(topics_path, searching.pop("fields"), searching.pop("topic_ids"))
        searching |= {
            "modes": searching["modes"] or THREE_MODES,
            "ignore_identical_ids": ignore_identical_ids,
        }
        index = open_index(index_path)
        scored += evaluation.compare_modes(index, topics, judgments, computed, k=k or DEPTH, **searching).runs
    names = [run.name for run in scored]
    for number, run in enumerate(scored):
        run.name += f" ({number + 1})" if run.name in names[:number] else ""
        run.notes[:0] = notes
    if report:
        evaluation.write_report(evaluation.compare(scored), report)
        warn(one_line(f"Wrote {report}."))
    shown = [replace(run, per_topic={name: run.per_topic[name] for name in asked}) for run in scored]
    _print(evaluation.compare(shown), per_topic, as_json)


def _print(comparison: "Comparison", per_topic: bool, as_json: bool) -> None:
    from senseir.evaluation.text_tables import summary, topic_table

    if as_json:
        say_json(comparison.to_json(per_topic))
        for note in comparison.notes:
            warn(one_line(note))
    else:
        lines = [*topic_table(comparison), ""] if per_topic else []
        say("\n".join(map(one_line, [*lines, *summary(comparison)])))
