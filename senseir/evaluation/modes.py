"""Comparing an index's modes and ranking options: what does each add on this collection?"""

import os
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from senseir.errors import UsageError
from senseir.evaluation.comparison import Comparison, compare
from senseir.evaluation.measures import DEFAULT_MEASURES, parse_measures
from senseir.evaluation.provenance import described_index
from senseir.evaluation.retrieval import DEPTH, Retrieved
from senseir.evaluation.scoring import DROPPED_NOTE, evaluate, named_source
from senseir.formats.io.files import FilePath, display_name
from senseir.formats.topics.reading import read_topics
from senseir.formats.trec.matching import QrelsLike, judgments_by_topic, match_topics
from senseir.search.options import MODES, RESCORING_MODES
from senseir.storage.fit import fitted_note

if TYPE_CHECKING:
    from senseir.index import Index

COMPARED_MODES = tuple(mode for mode in MODES if mode != "expanded")  # those with the same matches
NO_SENSES_NOTE = "The index has no senses (it is too small, or was built without), so words alone rank."

_MOST_RUNS = 1_000


def _label(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping):
        return "+".join(f"{key}:{_label(inner)}" for key, inner in value.items()) or "none"
    if isinstance(value, tuple | list):
        return "+".join(map(_label, value)) or "none"
    if isinstance(value, float):
        return f"{value:.12g}"
    return "none" if value in (None, "") else str(getattr(value, "__name__", value))


def _settings(modes: Sequence[str], sweep: Mapping[str, Iterable[Any]]) -> dict[str, dict[str, Any]]:
    """Return the options of each combination of a mode and the swept values, by the name of its run."""
    axes = {"mode": modes, **sweep}
    settings: dict[str, dict[str, Any]] = {}
    for name, values in axes.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise UsageError(f"Give a list of values for {name}, not {values!r}.")
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        swept = [f"{option}={_label(value)}" for option, value in chosen.items() if option != "mode"]
        name = " ".join([chosen["mode"], *swept])
        if settings.get(name, chosen) != chosen:  # two functions with one name
            name += f" ({len(settings) + 1})"
        settings[name] = chosen
        if len(settings) > _MOST_RUNS:
            raise UsageError(f"The sweep has more than {_MOST_RUNS:,} combinations. Try fewer values.")
    return settings


def compare_modes(
    index: "Index",
    topics: Mapping[str, str] | FilePath,
    qrels: QrelsLike,
    measures: str | Iterable[str] = DEFAULT_MEASURES,
    *,
    modes: Sequence[str] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    k: int = DEPTH,
    ignore_identical_ids: bool = False,
    test: str = "t",
    all_pairs: bool = False,
    **options: Any,
) -> Comparison:
    """Search the judged topics in each mode, and compare the runs with the first.

    `sweep` gives options several values, as in {"k1": [0.9, 1.2]}, and each combination is a run. `test` and
    `all_pairs` are those of compare(), and `options` those of Index.search_many. The default modes are all
    but "expanded", and with rank-sum fusion also not "context".
    """
    combinations = _settings(COMPARED_MODES if modes is None else modes, sweep or {})
    settings = {name: options | chosen for name, chosen in combinations.items()}
    if modes is None:
        refused = ("context", "rank-sum")
        settings = {
            name: one for name, one in settings.items() if (one["mode"], one.get("fusion")) != refused
        }
    for chosen in settings.values():
        index.search_many([], **chosen)  # a wrong value is refused before any run is made
    sources = {"Index": described_index(index.path, len(index))}
    sources |= named_source("Topics", topics) | named_source("Judgments", qrels)
    names, source = list(parse_measures(measures)), "The topics"
    if isinstance(topics, str | os.PathLike):
        source, topics = display_name(topics), read_topics(topics)
    judged = judgments_by_topic(qrels)
    judgments = [judgment for listed in judged.values() for judgment in listed]
    own_names = match_topics(topics, judged, source)
    searched = {own_name: topics[own_name] for own_name in own_names.values()}
    unjudged: dict[str, list[str]] = {topic: [] for topic in topics if topic not in searched}
    runs = []
    for name, chosen in settings.items():
        run = Retrieved(index, searched, k, ignore_identical_ids=ignore_identical_ids, **chosen)
        runs.append(evaluate(ChainMap(run, unjudged), judgments, names, name=name))  # type: ignore[arg-type]
        runs[-1].queries, runs[-1].sources = run.lazy_queries(), dict(sources)
        if ignore_identical_ids:
            runs[-1].notes.append(DROPPED_NOTE.format(run.dropped))
        if len(own_names) < len(judged):
            runs[-1].notes.append(
                f"Judged topics that are not among those given: {len(judged) - len(own_names):,}."
            )
        if chosen["mode"] in RESCORING_MODES and (note := fitted_note(index.snapshot, searched.values())):
            runs[-1].notes.append(note)
        if not index.info()["clusters"]:
            runs[-1].notes.append(NO_SENSES_NOTE)
    return compare(runs, test=test, all_pairs=all_pairs)
