"""senseir compile"""

import random
import tempfile
from pathlib import Path

import click

from senseir.cli.terminal import announce_compilation, say
from senseir.search.options import FUSIONS, MODES, SIMILARITIES

_SUBJECTS = (
    "crane bird marsh nest feather wing egg flock heron",
    "crane steel tower hoist cable load boom winch girder",
    "bank river mud shore stream flood reed boat delta",
    "bank loan deposit credit rate mortgage cash vault debt",
)
_QUERIES = ("crane", "crane nest", 'crane#1 "steel tower" -loan +boom wi* title:cable', "crane fether")


def _documents() -> list[dict[str, object]]:
    """Return enough text for senses, in documents of one passage and of several."""
    chance, documents = random.Random(0), []
    for number in range(400):
        words = chance.choices(_SUBJECTS[number % 4].split(), k=12 if number % 25 else 700)
        text = f"The {' '.join(words)}."
        documents.append({"id": str(number), "title": words[0], "text": text, "year": 2000 + number % 9})
    return documents


def use_every_feature(folder: Path) -> None:
    """Build, search and change a small index, which compiles the kernels that any other index needs."""
    from senseir.index import Index

    Index.build(_documents(), folder / "words", senses=False).search("crane").to_json()
    index = Index.build(_documents(), folder / "senses")
    index.add(_documents()[:40])
    index.delete("41")
    variants: list[dict[str, object]] = [{"diversify": True}, {"title_weight": 2}, {"filter": {"year": 2001}}]
    variants += [{"mode": mode, "similarity": similarity} for mode in MODES for similarity in SIMILARITIES]
    variants += [{"mode": "combined", "fusion": fusion} for fusion in FUSIONS]
    for options in variants:
        for results in index.search_many(_QUERIES, 10, **options):  # type: ignore[arg-type]
            results.to_json(explain=True)
            results.counts("year")
    index.search("crane", relevant=["1"]).to_json()
    index.complete("cr")
    index.senses("crane").to_json()
    index.concordance("crane").page()
    index.create_sense("crane", uses=["1"])
    index.tag("A crane on its nest.")
    index.tag_document("1")
    index.rerank("crane nest", ["A crane on its nest."])
    list(index.encoder().indexed_vectors())
    index.check()
    index.retrain()


@click.command()
def compile() -> None:
    """Compile the engine now, as when building an image, so that no later command has to."""
    announce_compilation()
    with tempfile.TemporaryDirectory() as folder:
        use_every_feature(Path(folder))
    say("The engine is compiled.")
