"""The file beside a run that records how it was made."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from senseir.evaluation.scoring import Evaluation, TopicQuery
from senseir.formats.io.files import FilePath
from senseir.formats.io.output import open_output

SUFFIX = ".settings.json"


def settings_path(run: FilePath) -> Path:
    return Path(f"{run}{SUFFIX}")


def without_settings_files(paths: Sequence[str]) -> list[str]:
    """Leave out the runs' own settings, which a pattern such as runs/* brings along."""
    return [path for path in paths if not (path.endswith(SUFFIX) and path.removesuffix(SUFFIX) in paths)]


def described_index(path: FilePath, documents: int) -> str:
    return f"{path} ({documents:,} documents)"


def record_settings(run: FilePath, settings: dict[str, Any], queries: dict[str, TopicQuery]) -> None:
    record = {"senseir": version("senseir"), "run_bytes": Path(run).stat().st_size, **settings}
    record["queries"] = {topic: asdict(query) for topic, query in queries.items()}
    with open_output(settings_path(run)) as file:
        file.write(json.dumps(record, indent=1, default=str).encode() + b"\n")


def recall_settings(run: FilePath, evaluation: Evaluation) -> None:
    """Add what `senseir run` recorded to a run's evaluation. It changes no figure, so it may be absent."""
    try:
        record = json.loads(settings_path(run).read_bytes())
        if record["run_bytes"] != Path(run).stat().st_size:  # the run has been replaced since
            return
        queries = {
            topic: TopicQuery(str(query["text"]), [*map(_sense, query["senses"])])
            for topic, query in record["queries"].items()
        }
        evaluation.sources["Topics"] = str(record["topics"])
        if "index_path" in record:
            evaluation.sources["Index"] = described_index(record["index_path"], record["index"]["documents"])
        if record.get("fitted_note"):
            evaluation.notes.append(str(record["fitted_note"]))
        if record["ignore_identical_ids"]:
            evaluation.notes.append("The run was made without hits whose id is their topic's.")
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return
    evaluation.queries = lambda: queries


def _sense(record: dict[str, Any]) -> dict[str, Any]:
    kinds = {"word": str, "sense": int, "label": str, "weight": float}
    return {key: kind(record[key]) for key, kind in kinds.items()}
