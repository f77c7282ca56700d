"""A collection in which each sense of "crane" is used in two subjects, and "winter" means one thing."""

import random

from tests.corpora import TOPICS

SUBJECTS = {
    ("bird", "zoo"): "keeper aviary visitor cage hatch breed chick ticket",
    ("bird", "tundra"): "arctic siberia route thaw lichen flyway autumn journey",
    ("machine", "port"): "container harbour quay freighter dock berth cargo tonnage",
    ("machine", "city"): "skyscraper concrete scaffold builder permit storey facade architect",
    ("river", "farm"): "barley tractor harvest meadow cattle fence orchard plough",
    ("money", "shop"): "till receipt customer discount counter basket aisle voucher",
}


def documents_with_topics(per_subject=120, seed=0):
    """Ids such as zoo-7 give the subject."""
    chance, documents = random.Random(seed), []
    for number in range(per_subject):
        for (kind, subject), own in SUBJECTS.items():
            words = chance.choices(TOPICS[kind].split(), k=9) + chance.choices(own.split(), k=5)
            words += ["crane"] * chance.choice([1, 1, 2]) * (kind in ("bird", "machine"))
            words += ["winter"] * (kind == "bird")
            chance.shuffle(words)
            fields = {"kind": kind, "subject": subject, "year": 1990 + number % 3}
            documents.append({"id": f"{subject}-{number}", "text": " ".join(words), **fields})
    return documents
