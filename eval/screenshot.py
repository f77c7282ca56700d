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

# By section: its number of documents, then titles, sentences with the word, and sentences without it.
_SECTIONS = {
    "Nature": (
        190,
        "Spring on the marsh|Counting the flocks|A wetland returns|Birds of the river meadows",
        """Each pair of cranes builds its nest in shallow water, far out on the marsh.
        Flocks of cranes leave the wetland in October and fly south to winter.
        A young crane stays with the parent birds until they return to the nest in spring.
        At dawn we heard a crane calling from the reeds of the marsh.""",
        """The birds feed on roots, frogs and fallen grain.
        Draining the wetland had left the flocks nowhere to roost.
        Herons and other wading birds nest along the same marsh.
        Two eggs hatch in May, and the chicks soon follow the flock.""",
    ),
    "Building": (
        240,
        "The new harbour bridge|Raising the steel frame|Safety on the site|A tower in forty weeks",
        """The tower crane can lift twelve tonnes of steel at the end of its boom.
        In a strong wind the crane must lower its load and the site closes.
        A mobile crane hoisted the last steel girder onto the concrete piers.
        From the cab, the crane operator cannot always see the load.""",
        """Riggers check each cable and hook before a heavy lift.
        Concrete blocks balance the load on the far side of the tower.
        Steel arrives at the site by night, when the roads are empty.
        The engineers plan every lift weeks ahead.""",
    ),
    "Crafts": (
        110,
        "First steps in origami|A thousand folds|Choosing your paper|An evening of folding",
        """To fold a paper crane, begin with a square sheet and crease both diagonals.
        The crane is the first origami model that most children learn to fold.
        We threaded each paper crane on a string with others of the same colour.
        Pull gently, and the folded crane opens from a flat paper diamond.""",
        """Thin paper holds a crease better than card.
        Origami needs no glue or scissors, only a square and patience.
        Press every fold flat with a thumbnail.
        Turn the sheet over and fold each corner to the crease.""",
    ),
    "Film": (
        70,
        "The opening shot|Moving the camera|Notes from the studio|One scene, one take",
        """The film opens with a crane shot that carries the camera over the rooftops.
        The director put the camera on a crane to follow the actors upstairs.
        A studio crane lets the camera drift from a close-up to the whole scene.
        That crane shot took the film crew three nights of rehearsal.""",
        """The director wanted the whole scene in a single shot.
        A wide lens keeps both actors in focus as the camera moves.
        The editor cut the film to ninety minutes.
        Lighting the scene took longer than the shot itself.""",
    ),
}


def documents() -> Iterator[dict[str, Any]]:
    chance = random.Random(0)
    for section, (count, titles, with_word, without) in _SECTIONS.items():
        for number in range(count):
            sentences = [chance.choice(with_word.splitlines()), *chance.sample(without.splitlines(), 2)]
            yield {
                "id": f"{section.lower()}-{number}",
                "title": chance.choice(titles.split("|")),
                "text": " ".join(map(str.strip, sentences)),
                "section": section,
                "year": chance.randint(2019, 2024),
            }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        index = Index.build(documents(), Path(scratch, "magazine"))
        with serving(index.path) as address, chromium() as browser:
            page = browser.new_page(viewport={"width": 1180, "height": 850}, device_scale_factor=1.25)
            page.goto(f"{address}/?q=crane")
            page.locator(".facet").first.wait_for()
            page.screenshot(path=DOCS / "images" / "search.png")


if __name__ == "__main__":
    main()
