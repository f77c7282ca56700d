"""senseir info"""

from pathlib import Path
from typing import Any

import click

from senseir.cli.options import index_option, json_option, open_index
from senseir.cli.terminal import one_line, say, say_json


def _ranking(fit: dict[str, Any] | None) -> str:
    if fit is None:
        return "the shipped weights"
    if not fit["adopted"]:
        return f"the shipped weights, with confidence calibrated on {fit['queries']:,} queries"
    model = f" with the reranker {fit['reranker']}" if fit["reranker"] else ""
    return f"fitted on {fit['queries']:,} queries{model} ({fit['gain']:+.1%} nDCG@10, p = {fit['p']:.2g})"


@click.command()
@index_option
@json_option
def info(index_path: Path, as_json: bool) -> None:
    """Describe an index."""
    facts = open_index(index_path).info()
    if as_json:
        say_json(facts)
        return
    settings, is_due = facts.pop("sense_settings"), facts.pop("retrain_due")
    facts["ranking"] = _ranking(facts.pop("fit"))
    for name, value in facts.items():
        shown = ", ".join(value) if isinstance(value, list) else f"{value:,}" if type(value) is int else value
        say(one_line(f"{name.replace('_', ' '):28}{shown}"))
    if settings is None:
        say("This index was built without senses.")
    elif not facts["clusters"]:
        say("The collection is too small for senses. They will be learned as documents are added.")
    elif is_due:
        from senseir.indexing.advice import RETRAIN_DUE

        say(RETRAIN_DUE)
