"""senseir fit"""

from pathlib import Path

import click

from senseir.cli.options import index_option, json_option, open_index
from senseir.cli.search_options import search_options
from senseir.cli.terminal import one_line, say, say_json, warn
from senseir.cli.topic_options import load_topics, topic_reading_options
from senseir.search.rerankers import Reranker


@click.command()
@click.option(
    "--topics", "topics_path", metavar="FILE", help="The queries, in any format that evaluate reads."
)
@click.option("--qrels", metavar="FILE", help="Their judgments. Those of other topics are ignored.")
@click.option("--log", metavar="FILE", help="In place of both: a table or JSON of queries and chosen ids.")
@click.option("--forget", is_flag=True, help="Go back to the shipped weights.")
@topic_reading_options
@search_options("reranker")
@index_option
@json_option
def fit(
    topics_path: str | None, qrels: str | None, log: str | None, forget: bool, fields: tuple[str, ...],
    topic_ids: str | None, reranker: Reranker | None, index_path: Path, as_json: bool,
) -> None:  # fmt: skip
    """Fit the ranking to your judgments or clicks, and keep it with the index.

    The shipped weights stay unless cross-validation shows a gain. With --reranker, the model's score becomes
    one more kind of evidence in the searches that use that model.
    """
    if [bool(topics_path), bool(qrels), bool(log), forget] not in ([1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]):
        raise click.UsageError("Give --topics with --qrels, or --log, or --forget.")
    index = open_index(index_path)
    if forget:
        say(
            "The index now ranks with the shipped weights."
            if index.forget_fit()
            else "The index was not fitted."
        )
        return
    from senseir.formats.qrels import read_judgments

    notes: list[str] = []
    topics = load_topics(topics_path, fields, topic_ids) if topics_path else None
    report = index.fit(topics, read_judgments(qrels, notes) if qrels else None, log=log, reranker=reranker)
    warn(*notes, *report.notes)
    if as_json:
        say_json(report.to_json())
    else:
        say(one_line(str(report)))
