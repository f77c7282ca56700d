"""Remake docs/images/search.png, on a small collection that is shuffled together from the sentences below.

python -m eval.screenshot
"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eval.browser import chromium
from eval.speed.serving import serving
from eval.tables import DOCS
from senseir import Index

# By section: its number of documents, then titles, subjects, what those do, and further sentences.
_SECTIONS = {
    "Nature": (
        190,
        "Spring on the marsh|Counting the flocks|A wetland returns|Birds of the river meadows",
        "The sandhill crane|The crowned crane",
        """builds its nest in shallow water, far out on the marsh
        leaves the wetland in October with the other birds
        feeds its chicks at the edge of the marsh
        calls to the flock from the reeds of the wetland
        returns to the same nest on the marsh each spring
        is the tallest of the birds in this wetland""",
        """The birds of the marsh live on roots and frogs.
        Draining the wetland had left the flocks nowhere to nest.
        Herons and other wading birds nest along the same marsh.
        The chicks leave the nest early and follow the flock.
        Flocks of birds rest in the wetland on their way south.
        Reeds hide each nest from the edge of the marsh.""",
    ),
    "Building": (
        240,
        "The new harbour bridge|Raising the steel frame|Safety on the site|Forty floors in forty weeks",
        "A tower crane|A mobile crane",
        """can lift twelve tonnes of steel across the site
        must lower its load when wind closes the site
        hoisted the last steel girder onto the concrete piers
        swings each load of concrete over the site
        needs a concrete base before it can lift steel
        will lift the heaviest load on the site""",
        """Riggers check the load before every lift.
        Concrete blocks balance the load during a lift.
        Steel arrives at the site by night.
        The site engineers plan each lift weeks ahead.
        The steel frame carries the load of the concrete floors.
        Nobody on the site may walk under a load of steel.""",
    ),
    "Crafts": (
        110,
        "First steps in origami|A thousand folds|Choosing your paper|An evening of folding",
        "A paper crane|An origami crane",
        """begins as a square sheet with a crease along each diagonal
        is the first thing that most children fold from a square
        takes about twenty folds of a single sheet
        opens from a flat diamond of folded paper
        keeps its shape if every fold has a sharp crease
        looks best folded from a thin square sheet""",
        """Thin paper holds a crease better than card.
        Origami needs no glue, only a square of paper.
        Press every fold of the paper flat with a thumbnail.
        Turn the sheet over and fold each corner to the crease.
        A careless fold leaves a crease in the paper for good.
        Origami paper comes in square sheets of every colour.""",
    ),
    "Film": (
        70,
        "The opening shot|Moving the camera|Notes from the studio|One scene, one take",
        "The camera crane|The studio crane",
        """carries the first shot of the film over the rooftops
        lets the director follow the actors through the scene
        drifts from a close shot to the whole scene
        was hired by the director for a single shot
        rises above the actors as the film ends
        gave the film its most famous scene""",
        """The director wanted the whole scene in one shot.
        A wide lens keeps the actors in the shot as the camera moves.
        The director later cut that scene from the film.
        Lighting the scene took longer than the shot itself.
        The actors rehearsed the scene before the camera ran.
        No other shot in the film moves the camera so far.""",
    ),
}


def documents() -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    for section, (count, titles, subjects, deeds, others) in _SECTIONS.items():
        for number in range(count):
            first = f"{chance.choice(subjects.split('|'))} {chance.choice(deeds.splitlines())}."
            yield {
                "id": f"{section.lower()}-{number}",
                "title": chance.choice(titles.split("|")),
                "text": " ".join(" ".join([first, *chance.sample(others.splitlines(), 2)]).split()),
                "section": section,
                "year": chance.randint(2019, 2024),
            }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        index = Index.build(documents(), Path(scratch, "magazine"))
        with serving(index.path) as address, chromium() as browser:
            page = browser.new_page(viewport={"width": 1180, "height": 876}, device_scale_factor=1.25)
            page.goto(f"{address}/?q=crane")
            page.locator(".facet").first.wait_for()
            page.screenshot(path=DOCS / "images" / "search.png")


if __name__ == "__main__":
    main()
