"""A comparison as one web page, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from typing import Any

from senseir.evaluation import charts
from senseir.evaluation.comparison import Comparison, compare
from senseir.evaluation.differences import TEST_NAMES, Difference
from senseir.evaluation.measures import RECALL_LEVELS, is_count, shown_value
from senseir.evaluation.scoring import TopicQuery
from senseir.formats.io.files import FilePath
from senseir.formats.io.output import open_output
from senseir.formats.trec.matching import match_topics

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SENSES_SHOWN = 4  # for a topic; the rest are a click away
_EXTREMES_SHOWN = 5  # of a run's losses, and of its gains
_QUERY_CHARACTERS = 70  # in those lists


def write_report(comparison: Comparison, path: FilePath) -> None:
    """Write the verdict, the table, the curves, and each topic's gains, losses and senses."""
    with open_output(path) as file:
        file.writelines(f"{part}\n".encode(errors="xmlcharrefreplace") for part in _page(comparison))


def verdict(comparison: Comparison, measure: str) -> str:
    """Say which run won, and whether its lead over the runner-up is significant."""
    winner, *rest = sorted(comparison.runs, key=lambda run: -run.mean(measure))
    best = shown_value(measure, winner.mean(measure))
    if not rest or is_count(measure):
        return f"{winner.name} has {measure} {best}."
    second = rest[0]
    if abs(winner.mean(measure) - second.mean(measure)) < 1e-9:
        return f"No run won: {winner.name} and {second.name} tie with {measure} {best}."
    # The two were picked by their results, so the correction must cover every pair.
    alone = [replace(run, per_topic={measure: run.per_topic[measure]}) for run in (second, winner, *rest[1:])]
    pairs = compare(alone, test=comparison.test, all_pairs=True).pairs
    lead = pairs[second.name, winner.name][measure]
    correction = f", corrected for {len(pairs)} pairs of runs" if len(pairs) > 1 else ""
    return (
        f"{winner.name} won with {measure} {best}, and its lead over {second.name} "
        f"({shown_value(measure, second.mean(measure))}) is {'' if lead.significant else 'not '}significant "
        f"({_p(lead)}, {TEST_NAMES[comparison.test]}{correction})."
    )


def _page(comparison: Comparison) -> Iterator[str]:
    runs = comparison.runs
    measures = list(runs[0].per_topic)
    levels = list(RECALL_LEVELS) if set(RECALL_LEVELS) <= set(measures) else []
    main = [name for name in measures if name not in levels] or levels
    measure = next((name for name in main if not is_count(name)), main[0])
    base = runs[0].per_topic[measure]
    row_ids = {topic: f"topic-{number}" for number, topic in enumerate(base)}
    source, queries = _queries(comparison)
    yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield f"<title>Evaluation of {escape(', '.join(run.name for run in runs))}</title>"
    yield f"<style>{files(__package__).joinpath('report.css').read_text(encoding='utf-8')}</style>"
    yield "</head><body><h1>Evaluation</h1>"
    yield f'<p class="verdict">{escape(verdict(comparison, measure))}</p>'
    yield _sources(comparison)
    yield _summary(comparison, main)
    yield f"<p>{escape(' '.join(comparison.explanation))}</p>"
    if comparison.notes:
        yield f'<ul class="notes">{"".join(f"<li>{escape(note)}</li>" for note in comparison.notes)}</ul>'
    yield from _extremes(comparison, measure, row_ids, queries)
    if comparison.all_pairs and any(comparison.pairs.values()):
        yield f"<h2>Every pair</h2>{_pairs(comparison, main)}"
    if levels:
        yield "<h2>Recall and precision</h2><p>Means over the topics, interpolated as trec_eval 10 does.</p>"
        yield charts.recall_precision({run.name: [*map(run.mean, levels)] for run in runs})
        yield f"<details><summary>The curves in figures</summary>{_summary(comparison, levels)}</details>"

    changes = [{topic: run.per_topic[measure][topic] - base[topic] for topic in base} for run in runs[1:]]
    if changes and not is_count(measure):
        yield "<h2>Gains and losses by topic</h2>"
        for run, change in zip(runs[1:], changes, strict=True):
            difference = comparison.differences[run.name][measure]
            equal = len(base) - difference.better - difference.worse
            yield f"<h3>{escape(run.name)} against {escape(runs[0].name)}</h3>"
            yield f"<p>{difference.better:,} better, {difference.worse:,} worse, {equal:,} equal.</p>"
            yield charts.gains_and_losses(change, measure, row_ids)

    about = f"{measure}, in order of " + (f"the change in {runs[-1].name}." if changes else "value.")
    if source:
        about += f" The senses are those chosen in {source}, each with its probability."
    yield f"<h2>Topics</h2><p>{escape(about)}</p>"
    yield _topics(comparison, measure, changes, row_ids, queries)
    yield "</body></html>"


def _sources(comparison: Comparison) -> str:
    """Name the index, the topics and the judgments, and which runs used each if not all did."""
    entries = []
    for role in ("Index", "Topics", "Judgments"):
        users: dict[str, list[str]] = {}
        for run in comparison.runs:
            if role in run.sources:
                users.setdefault(run.sources[role], []).append(run.name)
        for name, runs in users.items():
            used = f", for {', '.join(runs)}" if len(runs) < len(comparison.runs) else ""
            entries.append(f"<dt>{role}</dt><dd>{escape(name + used)}</dd>")
    return f'<dl class="sources">{"".join(entries)}</dl>' if entries else ""


def _summary(comparison: Comparison, measures: Sequence[str]) -> str:
    """A run has a row, so that on a narrow screen every run shows with the first measures."""
    rows, differences = [], comparison.differences
    for run in comparison.runs:
        cells = [f'<th scope="row">{escape(run.name)}</th>']
        for measure in measures:
            value = shown_value(measure, run.mean(measure))
            value = f"<b>{value}</b>" if comparison.is_best(run, measure) else value
            cells.append(f"<td>{value}{_tested(differences[run.name].get(measure))}</td>")
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return _table(map(_heading, ["Run", *measures]), rows, "means")


def _pairs(comparison: Comparison, measures: Sequence[str]) -> str:
    rows = [
        f'<tr><th scope="row">{escape(later)} against {escape(earlier)}</th>'
        + "".join(f"<td>{_tested(differences.get(measure))}</td>" for measure in measures)
        + "</tr>"
        for (earlier, later), differences in comparison.pairs.items()
    ]
    return _table(map(_heading, ["Pair", *measures]), rows, "means")


def _p(difference: Difference) -> str:
    return f"p = {difference.shown_p}".replace("= <", "< ")


def _tested(difference: Difference | None) -> str:
    if difference is None:
        return ""
    style = f"{_direction(difference.gain or 0)} significant" if difference.significant else ""
    gain = difference.shown_gain + "*" * difference.significant
    return f'<small class="{style}">{gain}</small><small>{escape(_p(difference))}</small>'


def _extremes(
    comparison: Comparison, measure: str, row_ids: Mapping[str, str], queries: Mapping[str, TopicQuery]
) -> Iterator[str]:
    """List where each run differs most from the baseline. A run that is alone has its lowest and highest."""
    first, *others = comparison.runs
    base = first.per_topic[measure]
    if others:
        about = f"The change in {measure} against {first.name}."
        yield f"<h2>Largest losses and gains</h2><p>{escape(about)}</p>"
    else:
        yield f"<h2>Worst and best topics</h2><p>By {escape(measure)}.</p>"
    yield '<div class="extremes">'
    for run in others or [first]:
        values = run.per_topic[measure]
        changes = {topic: values[topic] - base[topic] for topic in base}
        if others:
            ordered = sorted(changes, key=changes.__getitem__)
            lists = {
                "Losses": [topic for topic in ordered if _direction(changes[topic]) == "loss"],
                "Gains": [topic for topic in ordered[::-1] if _direction(changes[topic]) == "gain"],
            }
        else:
            ordered, half = sorted(values, key=values.__getitem__), max(len(values) // 2, 1)
            lists = {"Worst": ordered[:half], "Best": ordered[::-1][:half]}
        yield f"<section><h3>{escape(run.name)}</h3>"
        for title, topics in lists.items():
            yield f"<h4>{title}{'' if topics else ': none'}</h4><ol>"
            for topic in topics[:_EXTREMES_SHOWN]:
                words = queries.get(topic, TopicQuery("")).text
                words = words[:_QUERY_CHARACTERS] + "…" * (len(words) > _QUERY_CHARACTERS)
                link = f'<a href="#{row_ids[topic]}">{escape(topic)}</a> <bdi>{escape(words)}</bdi>'
                figure = _change(changes[topic]) if others else shown_value(measure, values[topic])
                yield f"<li><span>{link}</span> {figure}</li>"
            yield "</ol>"
        yield "</section>"
    yield "</div>"


def _topics(
    comparison: Comparison, measure: str, changes: list[dict[str, float]], row_ids: Mapping[str, str],
    queries: Mapping[str, TopicQuery],
) -> str:  # fmt: skip
    runs = comparison.runs
    order = changes[-1] if changes else runs[0].per_topic[measure]
    rows = []
    for topic in sorted(order, key=lambda topic: -order[topic]):
        cells = [f'<th scope="row">{escape(topic)}</th>']
        if queries:
            cells.append(f'<td class="words">{_query(queries.get(topic, TopicQuery("")))}</td>')
        for run, change in zip(runs, [None, *changes], strict=True):
            value = shown_value(measure, run.per_topic[measure][topic])
            if change is not None:
                value += _change(change[topic])
            cells.append(f'<td data-run="{escape(run.name)}">{value}</td>')
        rows.append(f'<tr id="{row_ids[topic]}">{"".join(cells)}</tr>')
    header = [_heading("Topic"), *(['<th class="words">Query and senses</th>'] if queries else [])]
    return _table([*header, *(_heading(run.name) for run in runs)], rows, "topics")


def _queries(comparison: Comparison) -> tuple[str | None, dict[str, TopicQuery]]:
    """Return the last run that chose senses, and its queries by judged topic; or else any run's queries."""
    plain: dict[str, TopicQuery] = {}
    for run in reversed(comparison.runs):
        if own := run.queries():
            queries = {topic: own[name] for topic, name in match_topics(own, run.topics, run.name).items()}
            if any(query.senses for query in queries.values()):
                return run.name, queries
            plain = plain or queries
    return None, plain


def _query(query: TopicQuery) -> str:
    senses = [*map(_sense, sorted(query.senses, key=lambda sense: -sense["weight"]))]
    shown, rest = "".join(senses[:_SENSES_SHOWN]), senses[_SENSES_SHOWN:]
    more = f"<details><summary>{len(rest)} more</summary><ul>{''.join(rest)}</ul></details>" if rest else ""
    return f'<div dir="auto">{escape(query.text)}</div>' + (f"<ul>{shown}</ul>{more}" if senses else "")


def _sense(sense: dict[str, Any]) -> str:
    name = escape(f"{sense['word']}#{sense['sense']}")
    return f"<li><b>{name}</b> {sense['weight']:.0%}: {escape(sense['label'])}</li>"


def _change(change: float) -> str:
    return f'<small class="{_direction(change)}">{change:+z.4f}</small>'


def _direction(change: float) -> str:
    return "" if abs(change) < 0.00005 else "gain" if change > 0 else "loss"


def _heading(text: str) -> str:
    return f'<th scope="col">{escape(text)}</th>'


def _table(header: Iterable[str], rows: Iterable[str], style: str) -> str:
    head, body = "".join(header), "\n".join(rows)
    table = f'<table class="{style}"><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>'
    return f'<div class="scrolls" tabindex="0">{table}</div>'
