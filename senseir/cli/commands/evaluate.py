"""senseir evaluate"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from senseir.cli.file_patterns import expand_on_windows
from senseir.cli.options import index_option, json_option, open_index
from senseir.cli.search_options import RANKING, search_options
from senseir.cli.terminal import say, say_json, warn
from senseir.cli.topic_options import load_topics, refuse_to_overwrite, topic_options
from senseir.search.options import MODES


@click.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...", callback=expand_on_windows)
@click.option("--qrels", required=True, metavar="FILE", help="Judgments: TREC, BEIR, SMART or irds:NAME.")
@click.option("--topics", "topics_path", metavar="FILE", help="Search these in the index, in each mode.")
@click.option(
    "-m", "--measure", "--measures", "measures", multiple=True, metavar="NAME",
    help="Repeatable.  [default: AP, nDCG@10, P@10, R@100, R@1000 and 11-point precision]",
)  # fmt: skip
@click.option("-q", "--per-topic", is_flag=True, help="Give each topic's values too.")
@click.option("-k", type=click.IntRange(min=1), help="Hits for each topic.  [default: 1000, or all of a RUN]")
@click.option(
    "--test", type=click.Choice(["t", "randomisation", "randomization"], case_sensitive=False), default="t",
    metavar="[t|randomisation]", show_default=True, help="The paired significance test.",
)  # fmt: skip
@click.option("--all-pairs", is_flag=True, help="Test every pair of runs, not only each against the first.")
@click.option(
    "--format", "table_format", type=click.Choice(["text", "markdown", "latex", "csv"], case_sensitive=False),
    default="text", show_default=True, help="Of the table.",
)  # fmt: skip
@click.option("--report", metavar="FILE.html", help="Also write a page with curves and each topic's senses.")
@json_option
@index_option
@click.option(
    "--mode", "modes", multiple=True, type=click.Choice(MODES, case_sensitive=False),
    help="Repeatable.  [default: all but expanded]",
)  # fmt: skip
@topic_options
@search_options(*RANKING, swept=True)
@click.pass_context
def evaluate(
    context: click.Context, /, runs: tuple[str, ...], qrels: str, topics_path: str | None,
    measures: tuple[str, ...], per_topic: bool, k: int | None, test: str, all_pairs: bool, table_format: str,
    report: str | None, as_json: bool, ignore_identical_ids: bool, **searching: Any,
) -> None:  # fmt: skip
    """Score runs, or an index's modes, and compare them with the first.

    Repeat a ranking option to sweep it: --k1 0.9 --k1 1.2 --b 0.4 --b 0.75 makes four runs in each mode.
    """
    if as_json and table_format != "text":
        raise click.UsageError("Choose --json or --format, not both.")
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
    from senseir.evaluation.measures import DEFAULT_MEASURES, MAIN_MEASURES, RECALL_LEVELS, parse_measures
    from senseir.evaluation.provenance import recall_settings, without_settings_files
    from senseir.evaluation.retrieval import DEPTH
    from senseir.evaluation.scoring import named_source
    from senseir.evaluation.text_tables import MOST_RUNS_ACROSS
    from senseir.formats.qrels import read_judgments

    asked = list(parse_measures(measures or DEFAULT_MEASURES))
    computed = [*asked, *RECALL_LEVELS] if report else asked  # a report always has the curves
    notes: list[str] = []
    judgments = read_judgments(qrels, notes)
    scored = []
    for path in without_settings_files(runs):
        scored.append(
            evaluation.evaluate(path, judgments, computed, depth=k, ignore_identical_ids=ignore_identical_ids)
        )
        recall_settings(path, scored[-1])
    if topics_path:
        topics = load_topics(topics_path, searching.pop("fields"), searching.pop("topic_ids"))
        given = {name: searching.pop(name) for name in RANKING}
        sweep = {name: values for name, values in given.items() if len(values) > 1}
        options = searching | {name: values[0] for name, values in given.items() if len(values) == 1}
        options |= {"modes": options["modes"] or None, "ignore_identical_ids": ignore_identical_ids}
        index = open_index(index_path)
        made = evaluation.compare_modes(
            index, topics, judgments, computed, sweep=sweep, k=k or DEPTH, **options
        )
        scored += [
            replace(run, sources=run.sources | named_source("Topics", topics_path)) for run in made.runs
        ]
    names = [run.name for run in scored]
    for number, run in enumerate(scored):
        run.name += f" ({number + 1})" if run.name in names[:number] else ""
        run.notes[:0] = notes
        run.sources |= named_source("Judgments", qrels)
    if report:
        evaluation.write_report(evaluation.compare(scored, test=test, all_pairs=all_pairs), report)
        warn(f"Wrote {report}.")
    has_room_for_levels = table_format == "text" and len(scored) <= MOST_RUNS_ACROSS and not all_pairs
    if not (measures or as_json or table_format == "csv" or has_room_for_levels):
        asked = list(MAIN_MEASURES)
    shown = [replace(run, per_topic={name: run.per_topic[name] for name in asked}) for run in scored]
    comparison = evaluation.compare(shown, test=test, all_pairs=all_pairs)
    if as_json:
        say_json(comparison.to_json(per_topic))
    else:
        say(comparison.table(table_format, per_topic))
    warn(*(comparison.notes if as_json or table_format == "csv" else ()))
