"""senseir compile"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click

from senseir.cli.compilation import Stage, compile_when_needed
from senseir.cli.terminal import say
from senseir.search.options import FUSIONS, MODES, SIMILARITIES

_SUBJECTS = (
    "crane bird marsh nest feather wing egg flock heron",
    "crane steel tower hoist cable load boom winch girder",
    "bank river mud shore stream flood reed boat delta",
    "bank loan deposit credit rate mortgage cash vault debt",
)
_QUERIES = (
    "crane",
    "crane nest",
    "crane fether",
    'crane#1 "steel tower" -loan +boom wi* title:cable',
    "=crane",
)


def _documents() -> list[dict[str, object]]:
    """Return enough text for senses, in documents of one passage and of several."""
    chance, documents = random.Random(0), []
    for number in range(400):
        subject = _SUBJECTS[number % 4].split()
        words = chance.choices(subject, k=12 if number % 25 else 700)
        text = f"The {subject[0]} {' '.join(words)}."
        fields = {"year": 2000 + number % 9, "tags": words[:2]}
        documents.append({"id": str(number), "title": words[0], "text": text, **fields})
    return documents


def _use_every_feature(folder: Path) -> Iterator[Stage]:
    """Build, search and change a small index, which compiles the kernels that any other index needs.

    Yields each stage as it ends.
    """
    from senseir.index import Index

    plain = Index.build(_documents(), folder / "words", senses=False)
    yield "words"
    index = Index.build(_documents(), folder / "senses")
    yield "senses"
    for searched in (plain, index):
        searched.search("crane nest").to_json()
    yield "search"
    index.add(_documents()[:40])
    index.delete("41")
    variants: list[dict[str, object]] = [{"diversify": True}, {"title_weight": 2}, {"filter": {"year": 2001}}]
    variants += [{"unit": "passage"}]
    variants += [{"mode": mode, "similarity": similarity} for mode in MODES for similarity in SIMILARITIES]
    variants += [{"mode": "combined", "fusion": fusion} for fusion in FUSIONS]
    for options in variants:
        for results in index.search_many(_QUERIES, 10, **options):  # type: ignore[arg-type]
            results.to_json(explain=True)
            results.counts("year")
    index.search("crane", relevant=["1"]).to_json()
    index.search("crane ne", sort="year", as_you_type=True).to_json()
    Index.build([{"id": "1", "text": "Hauptbahnhof"}], folder / "compounds", language="de").search("Bahnhof")
    index.search("crane nest", 30).to_json()
    index.complete("cr")
    index.senses("crane").to_json()
    index.concordance("crane").page()
    index.create_sense("crane", uses=["1"])
    index.fit(log=[(f"crane {word}", "0") for word in " ".join(_SUBJECTS[:2]).split()])
    index.tag("A crane on its nest.")
    index.tag_document("1")
    for mode in ("combined", "context"):
        index.rerank("crane nest", ["A crane on its nest."], mode=mode)
    list(index.encoder().indexed_vectors())
    index.check()
    index.retrain()
    yield "other"


@click.command()
@click.option("--list", "listing", is_flag=True, hidden=True, help="Print what signatures.jsonl should hold.")
def compile(listing: bool) -> None:
    """Compile the engine now, as when building an image, so that no later command has to."""
    from senseir.compiled.ahead import list_signatures

    compile_when_needed(*get_args(Stage))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows keeps mapped files
        lines = list_signatures(_use_every_feature(Path(folder)))
    say("\n".join(lines) if listing else "The engine is compiled.")
