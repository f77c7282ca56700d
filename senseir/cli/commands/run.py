"""senseir run"""

from pathlib import Path
from typing import Any

import click

from senseir.cli.options import index_option, open_index
from senseir.cli.search_options import RANKING, search_options
from senseir.cli.terminal import warn
from senseir.cli.topic_options import load_topics, refuse_to_overwrite, topic_options
from senseir.search.options import RESCORING_MODES, default_mode

_EMPTY_TOPICS_SHOWN = 10


@click.command()
@click.option(
    "--topics",
    "topics_path",
    required=True,
    metavar="FILE",
    help="TREC, XML, SMART, TSV, JSONL or irds:NAME.",
)
@click.option("--output", required=True, metavar="RUN", help="The file to write, or - for standard output.")
@index_option
@click.option("-k", type=click.IntRange(min=1), default=1000, show_default=True, help="Hits for each topic.")
@click.option("--name", help="The run's last column.  [default: senseir-MODE]")
@click.option("--rerank", "rerank_path", metavar="RUN", help="Reorder the first k hits of this run.")
@topic_options
@search_options("mode", *RANKING)
def run(
    topics_path: str, output: str, index_path: Path, k: int, name: str | None, rerank_path: str | None,
    fields: tuple[str, ...], topic_ids: str | None, threads: int, **options: Any,
) -> None:  # fmt: skip
    """Write a TREC run, and its settings beside it in RUN.settings.json."""
    refuse_to_overwrite("--output", output, (topics_path, rerank_path, options["synonyms"]), index_path)
    if rerank_path and any([options.pop("synonyms"), options.pop("reranker"), options["diversify"]]):
        raise click.UsageError("--rerank cannot go with --diversify, --reranker or --synonyms.")
    options["mode"] = options["mode"] or ("combined" if rerank_path else default_mode(options["fusion"]))
    topics = load_topics(topics_path, fields, topic_ids)
    index = open_index(index_path)
    from senseir.evaluation.modes import NO_SENSES_NOTE
    from senseir.evaluation.provenance import record_settings
    from senseir.evaluation.retrieval import Retrieved, rerank
    from senseir.evaluation.scoring import DROPPED_NOTE, TopicQuery
    from senseir.formats.io.output import is_stream
    from senseir.formats.runs import read_run, write_run
    from senseir.formats.trec.matching import match_topics
    from senseir.storage.fit import fitted_note

    name, facts = name or f"senseir-{options['mode']}", index.info()
    if options["mode"] != "word" and not facts["clusters"]:
        warn(NO_SENSES_NOTE)
    fitted = fitted_note(index.snapshot, topics.values()) if options["mode"] in RESCORING_MODES else None
    if fitted:
        warn(fitted)
    if rerank_path:
        candidates = read_run(rerank_path)
        shared = match_topics(candidates, topics, rerank_path, "given topic")
        count = write_run(output, rerank(index, topics, candidates, k, **options), name)
        queries = {topic: TopicQuery(query) for topic, query in topics.items()}
        empty = {topic: "It is not in the run to rerank." for topic in topics if topic not in shared}
        if unknown := len(candidates) - len(shared):
            warn(f"Topics of {rerank_path} that have no query, and were left out: {unknown:,}.")
    else:
        found = Retrieved(index, topics, k, threads=threads, **options)
        count = write_run(output, found.rankings(), name)
        queries = found.queries()
        empty = {topic: " ".join(results.notes) for topic, results in found.results.items() if not results}
        if options["ignore_identical_ids"]:
            warn(DROPPED_NOTE.format(found.dropped))
    for topic in list(empty)[:_EMPTY_TOPICS_SHOWN]:
        warn(f"Topic {topic} has no hits. {empty[topic]}".rstrip())
    if not is_stream(output):
        settings: dict[str, Any] = {
            "name": name,
            "topics": topics_path,
            "fields": ",".join(fields) or None,
            "topic_ids": topic_ids,
            "fitted_note": fitted,
        }
        settings |= {"k": k, "rerank": rerank_path, **options, "index_path": index_path, "index": facts}
        record_settings(output, settings, queries)
    without = f" ({len(empty):,} without hits)" if empty else ""
    warn(f"Wrote {count:,} hits for {len(topics):,} topics{without} to {output}.")
