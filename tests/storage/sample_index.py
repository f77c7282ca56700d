"""A small index with every kind of file in it.

`python -m tests.storage.sample_index` writes it to format-N/, for the current format. Do that once for each
new format, and never for a released one: the copy is there to show that old indexes still open.
"""

import json
import shutil
import tempfile
from pathlib import Path

from senseir import Files, Index
from senseir.storage.manifest import FORMAT
from senseir.storage.transaction import LOCK
from tests.corpora import TOPICS, ambiguous_documents

NOTES = {
    "marsh.txt": "A heron stood in the wetland all morning, and a crane built its nest in the marsh.",
    "trips/Łódź.md": "---\nyear: 2021\n---\n# Łódź\n\nThe café by the station faces 東京の銀行.",
    "band.txt": "She plays the bass in a band, and her brother catches bass in the lake.",
}
LABELS = """word,sense,text
bass,fish,He catches a bass in the lake with a rod.
bass,music,The band needs a bass and a drum for the song.
"""


def make_sample(parent):
    for name, text in NOTES.items():
        (parent / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (parent / "notes" / name).write_text(text, "utf-8")
    (parent / "labels.csv").write_text(LABELS, "utf-8")
    index = Index.build(ambiguous_documents(40), parent / "index", labelled=parent / "labels.csv")
    index.add(Files(parent / "notes"))
    index.delete("river-0")
    [crane] = [tag for tag in index.tag("wetland nest heron crane egg marsh") if tag.word == "crane"]
    index.rename_sense("crane", crane.sense, "bird")
    example = "She sat on the bank of the river with a fish on her line."
    index.create_sense("bank", "fishing", uses=["river-2"], texts=[example])
    index.fit(log=[(f"crane {word}", "bird-1") for word in TOPICS["bird"].split()])
    return index


def main():
    target = Path(__file__).parent / f"format-{FORMAT}"
    shutil.rmtree(target, ignore_errors=True)
    with tempfile.TemporaryDirectory() as parent:
        index = make_sample(Path(parent))
        shutil.copytree(index.path, target / "index", ignore=shutil.ignore_patterns(LOCK))
        pins = ("crane#bird", "bank#1", "bank#2", "bank#fishing", "bass#fish")
        expected = {
            "documents": list(index.documents()),
            "pins": {pin: sorted(index.search(pin, 1000).ids) for pin in pins},
        }
    (target / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
