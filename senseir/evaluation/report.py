"""A comparison as one web page, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from senseir.evaluation import charts
from senseir.evaluation.comparison import Comparison
from senseir.evaluation.measures import RECALL_LEVELS, is_count
from senseir.evaluation.scoring import Query, match_topics
from senseir.evaluation.text_tables import explanation, shown_gain, shown_p, shown_value
from senseir.formats.io.files import FilePath
from senseir.formats.io.output import open_output

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SENSES_SHOWN = 4  # for a topic; the rest are a click away


def write_report(comparison: Comparison, path: FilePath) -> None:
    """Write the table, the recall-precision curves, and each topic's gains, losses and senses."""
    with open_output(path) as file:
        file.writelines(f"{part}\n".encode(errors="xmlcharrefreplace") for part in _page(comparison))


def _page(comparison: Comparison) -> Iterator[str]:
    runs = comparison.runs
    measures = list(runs[0].per_topic)
    levels = list(RECALL_LEVELS) if set(RECALL_LEVELS) <= set(measures) else []
    main = [name for name in measures if name not in levels] or levels
    yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield f"<title>Evaluation of {escape(', '.join(run.name for run in runs))}</title>"
    yield f"<style>{files(__package__).joinpath('report.css').read_text(encoding='utf-8')}</style>"
    yield "</head><body><h1>Evaluation</h1>"
    yield _summary(comparison, main)
    yield f"<p>{escape(' '.join(explanation(comparison)))}</p>"
    if comparison.notes:
        yield f'<ul class="notes">{"".join(f"<li>{escape(note)}</li>" for note in comparison.notes)}</ul>'
    if levels:
        yield "<h2>Recall and precision</h2><p>Means over the topics, interpolated as trec_eval 10 does.</p>"
        yield charts.recall_precision({run.name: [*map(run.measures.__getitem__, levels)] for run in runs})
        yield f"<details><summary>The curves in figures</summary>{_summary(comparison, levels)}</details>"

    measure = next((name for name in main if not is_count(name)), main[0])
    base = runs[0].per_topic[measure]
    changes = [{topic: run.per_topic[measure][topic] - base[topic] for topic in base} for run in runs[1:]]
    anchors = {topic: f"topic-{number}" for number, topic in enumerate(base)}
    if changes and not is_count(measure):
        yield "<h2>Gains and losses by topic</h2>"
        for run, change in zip(runs[1:], changes, strict=True):
            difference = comparison.differences[run.name][measure]
            equal = len(base) - difference.better - difference.worse
            yield f"<h3>{escape(run.name)} against {escape(runs[0].name)}</h3>"
            yield f"<p>{difference.better:,} better, {difference.worse:,} worse, {equal:,} equal.</p>"
            yield charts.gains_and_losses(change, measure, anchors)
    yield from _topics(comparison, measure, changes, anchors)
    yield "</body></html>"


def _summary(comparison: Comparison, measures: Sequence[str]) -> str:
    runs, rows = comparison.runs, []
    means = [run.measures for run in runs]
    for measure in measures:
        cells = [f'<th scope="row">{escape(measure)}</th>']
        for run, values in zip(runs, means, strict=True):
            cells.append(_cell(shown_value(measure, values[measure])))
            if difference := comparison.differences[run.name].get(measure):
                style = f"{_direction(difference.gain or 0)} significant" if difference.significant else ""
                cells += [
                    _cell(shown_gain(difference) + "*" * difference.significant, style),
                    _cell(shown_p(difference)),
                ]
            elif run is not runs[0]:
                cells += [_cell(""), _cell("")]
        rows.append(f"<tr>{''.join(cells)}</tr>")
    header = ["Measure", runs[0].name, *(name for run in runs[1:] for name in (run.name, "gain", "p"))]
    return _table(map(_heading, header), rows)


def _topics(
    comparison: Comparison, measure: str, changes: list[dict[str, float]], anchors: dict[str, str]
) -> Iterator[str]:
    runs = comparison.runs
    source, queries = _queries(comparison)
    order = changes[-1] if changes else runs[0].per_topic[measure]
    rows = []
    for topic in sorted(order, key=lambda topic: -order[topic]):
        cells = [f'<th scope="row">{escape(topic)}</th>']
        if queries:
            cells.append(f'<td class="words">{_query(queries.get(topic, Query("")))}</td>')
        for run, change in zip(runs, [None, *changes], strict=True):
            cells.append(_cell(shown_value(measure, run.per_topic[measure][topic])))
            if change is not None:
                cells.append(_cell(f"{change[topic]:+z.4f}", _direction(change[topic])))
        rows.append(f'<tr id="{anchors[topic]}">{"".join(cells)}</tr>')
    header = [_heading(name) for run in runs for name in (run.name, "change")[: 1 + (run is not runs[0])]]
    header[:0] = [_heading("Topic"), *(['<th class="words">Query and senses</th>'] if queries else [])]
    about = f"{measure}, in order of " + (f"the change in {runs[-1].name}." if changes else "value.")
    if source:
        about += f" The senses are those chosen in {source}, each with its probability."
    yield f"<h2>Topics</h2><p>{escape(about)}</p>"
    yield _table(header, rows)


def _queries(comparison: Comparison) -> tuple[str | None, dict[str, Query]]:
    """Return the last run that chose senses, and its queries by judged topic; or else any run's queries."""
    plain: dict[str, Query] = {}
    for run in reversed(comparison.runs):
        if own := run.queries():
            queries = {topic: own[name] for topic, name in match_topics(own, run.topics, run.name).items()}
            if any(query.senses for query in queries.values()):
                return run.name, queries
            plain = plain or queries
    return None, plain


def _query(query: Query) -> str:
    senses = [*map(_sense, sorted(query.senses, key=lambda sense: -sense["weight"]))]
    shown, rest = "".join(senses[:_SENSES_SHOWN]), senses[_SENSES_SHOWN:]
    more = f"<details><summary>{len(rest)} more</summary><ul>{''.join(rest)}</ul></details>" if rest else ""
    return f'<div dir="auto">{escape(query.text)}</div>' + (f"<ul>{shown}</ul>{more}" if senses else "")


def _sense(sense: dict[str, Any]) -> str:
    name = escape(f"{sense['word']}#{sense['sense']}")
    return f"<li><b>{name}</b> {sense['weight']:.0%}: {escape(sense['label'])}</li>"


def _direction(change: float) -> str:
    return "" if abs(change) < 0.00005 else "gain" if change > 0 else "loss"


def _cell(text: str, style: str = "") -> str:
    return f'<td class="{style}">{escape(text)}</td>' if style else f"<td>{escape(text)}</td>"


def _heading(text: str) -> str:
    return f'<th scope="col">{escape(text)}</th>'


def _table(header: Iterable[str], rows: Iterable[str]) -> str:
    head, body = "".join(header), "\n".join(rows)
    return f'<div class="scrolls"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'
