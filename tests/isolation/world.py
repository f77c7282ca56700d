"""One tenant's documents, among hidden and deleted ones in which made-up texts are planted."""

import random
from dataclasses import dataclass

from senseir import Index
from tests.corpora import TOPICS, ambiguous_documents

TENANT = "12e4"
OTHER_TENANTS = ["120000", "12E4", "12e4 ", "120e3"]  # what a loose comparison takes for the tenant
COMMON = [word for words in TOPICS.values() for word in words.split()]


@dataclass
class World:
    mixed: Index
    alone: Index  # of the visible documents only
    visible: list[dict]
    planted: dict[str, list[str]]  # by where they stand: words, titles, ids, fields, values

    @property
    def secrets(self):
        return [text for texts in self.planted.values() for text in texts]


def made_up(chance):
    return "".join(chance.choice("zxqvk") + chance.choice("aeiou") for _ in range(4)) + "x"


def with_slip(word):
    return word[:-2] + ("a" if word[-2] != "a" else "o") + word[-1]


def make_world(seed, folder, senses, all_deleted=False):
    chance = random.Random(seed)
    planted = {
        kind: [made_up(chance) for _ in range(4)] for kind in ("word", "title", "id", "field", "value")
    }
    visible, others = [], []
    for number, document in enumerate(ambiguous_documents(60 if senses else 14, seed)):
        is_deleted = number % 7 == 1
        if not is_deleted and (all_deleted or number % 7 in (0, 2, 4)):
            own = {
                "size": chance.choice([5, "5.00", "1.1", "7", 12]),
                "day": chance.choice(["01/02/2020", "03/04/2021"]),  # only hidden dates show the order
                "label": chance.choice(["red", "Box 2", "Box 10"]),
                "author": {"name": chance.choice(["Ada Finch", "Bo Wren"])},
            }
            visible.append(document | own | {"tenant": TENANT})
            continue
        word, title, name, field, value = (chance.choice(texts) for texts in planted.values())
        slipped = with_slip(chance.choice(["plumage", "mortgage"]))  # rightly spelt among the visible
        own = {
            "id": f"{name}-{number}",
            "title": f"{document['title']} {title}",
            "text": f"{word} ".join(document["text"].partition(" ")[::2][::-1])
            + f" crane {word} bank {word} {slipped}",
            "tenant": TENANT if is_deleted else chance.choice(OTHER_TENANTS),
            "size": chance.choice([f"{value} {number}", "1.10", "1.2.3", 5.0]),
            "day": chance.choice(["25/12/2020", value]),
            "label": chance.choice(["RED", value]),
            "year": chance.choice([value, 1066]),
            "editor": {"name": value},
            "Topic": value,
            field: f"{value} crane",
        }
        others.append(document | own)
    everything = sorted(visible + others, key=lambda document: int(document["id"].rpartition("-")[2]) % 2)
    visible = [document for document in everything if document in visible]
    half = len(everything) // 2
    mixed = Index.build(everything[:half] if not senses else everything, folder / "mixed", senses=senses)
    if not senses:
        mixed.add(everything[half:])
    mixed.delete([document["id"] for document in others if document["tenant"] == TENANT])
    assert mixed.info()["deleted_documents"], "A merge has removed what was planted."
    planted["id"] += [document["id"] for document in others[:4]]
    return World(mixed, Index.build(visible, folder / "alone", senses=False), visible, planted)
