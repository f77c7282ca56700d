"""A comparison as papers print one, a run to a row: in Markdown, LaTeX and CSV."""

import re
from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import NamedTuple

from senseir.evaluation.differences import SIGNIFICANCE_LEVEL, ComparedRuns
from senseir.evaluation.latex import latex_escaped, latex_tables
from senseir.evaluation.measures import shown_value
from senseir.formats.io.csv_output import csv_lines


class _Markup(NamedTuple):
    escaped: Callable[[str], str]
    bold: str  # a template for str.format
    raised: str


def _one_line(text: str) -> str:
    return " ".join(text.split())


_MARKDOWN = _Markup(
    lambda text: re.sub(r"[\\`*\[\]>|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text)),
    "**{}**",
    "<sup>{}</sup>",
)
_LATEX = _Markup(latex_escaped, r"\textbf{{{}}}", r"\textsuperscript{{{}}}")


def _letter(place: int) -> str:
    """Name runs a to z, and then aa, ab and so on."""
    more, last = divmod(place, len(ascii_lowercase))
    return (_letter(more - 1) if more else "") + ascii_lowercase[last]


def _mean_rows(compared: ComparedRuns, markup: _Markup) -> Iterator[list[str]]:
    measures, differences = list(compared.runs[0].per_topic), compared.differences
    yield ["Run", *map(markup.escaped, measures)]
    for place, run in enumerate(compared.runs):
        row = [markup.escaped(f"({_letter(place)}) {run.name}" if compared.all_pairs else run.name)]
        for measure in measures:
            cell = shown_value(measure, run.mean(measure))
            cell = markup.bold.format(cell) if compared.is_best(run, measure) else cell
            if compared.all_pairs:
                beaten = ",".join(map(_letter, compared.beaten_by(run, measure)))
                cell += markup.raised.format(beaten) if beaten else ""
            elif difference := differences[run.name].get(measure):
                cell += " " + markup.escaped(f"({difference.shown_gain}){'*' * difference.significant}")
            row.append(cell)
        yield row


def _topic_rows(compared: ComparedRuns, markup: _Markup) -> Iterator[list[str]]:
    measures = list(compared.runs[0].per_topic)
    yield ["Topic", "Run", *map(markup.escaped, measures)]
    for topic in compared.runs[0].topics:
        for run in compared.runs:
            values = (shown_value(measure, run.per_topic[measure][topic]) for measure in measures)
            yield [markup.escaped(topic), markup.escaped(run.name), *values]


def _caption(compared: ComparedRuns) -> str:
    sentences = compared.explanation
    if len(compared.runs) > 1:
        if compared.all_pairs:
            sentences[1] = f"Raised letters name the runs that a value beats with p < {SIGNIFICANCE_LEVEL}."
        sentences.insert(1, "The best value is bold.")
    return " ".join([*sentences, *compared.notes])


def markdown(compared: ComparedRuns, per_topic: bool = False) -> str:
    def table(rows: Iterator[list[str]], names: int) -> str:
        header = next(rows)
        rule = ["---"] * names + ["---:"] * (len(header) - names)
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))

    topics = [table(_topic_rows(compared, _MARKDOWN), 2)] if per_topic else []
    means = table(_mean_rows(compared, _MARKDOWN), 1)
    return "\n\n".join([*topics, means, _MARKDOWN.escaped(_caption(compared))])


def latex(compared: ComparedRuns, per_topic: bool = False) -> str:
    lines = [rf"% Needs \usepackage{{array,booktabs{',longtable' * per_topic}}}"]
    if per_topic:
        lines += [r"{\small", *latex_tables("longtable", [*_topic_rows(compared, _LATEX)], 2), "}"]
    for number, table in enumerate(latex_tables("tabular", [*_mean_rows(compared, _LATEX)], 1)):
        caption = "The same runs, by further measures." if number else latex_escaped(_caption(compared))
        lines += [r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}", table, r"\end{table}"]
    return "\n".join(lines)


def csv(compared: ComparedRuns, per_topic: bool = False) -> str:
    """Return unrounded values, a row for each run and then for each further pair that was tested.

    With each topic's values there is a column "topic", which is "all" for the means.
    """
    runs = {run.name: run for run in compared.runs}
    measures = list(compared.runs[0].per_topic)
    tested = list(next(iter(compared.pairs.values()), ()))
    header = ["run", *["topic"] * per_topic, *measures, *["against"] * bool(tested)]
    header += [f"{measure} {figure}" for measure in tested for figure in ("gain", "p")]
    rows: list[list[object]] = []
    for earlier, later in [(None, compared.runs[0].name), *compared.pairs]:
        rows.append([later, *["all"] * per_topic, *runs[later].measures.values()])
        if earlier is not None and tested:
            differences = compared.pairs[earlier, later].values()
            rows[-1] += [earlier, *(figure for one in differences for figure in (one.gain, one.p))]
    for run in compared.runs if per_topic else ():
        rows += [[run.name, one, *(run.per_topic[name][one] for name in measures)] for one in run.topics]
    padded = (row + [None] * (len(header) - len(row)) for row in rows)
    return b"".join(csv_lines(header, padded)).decode("utf-8-sig").replace("\r\n", "\n").removesuffix("\n")
