"""`python -m eval.ranking.mixed`: nine collections inside one index with the Wikipedia passages."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eval.datasets import AMBIGUOUS, THE_SEVEN, Collection, load, read_records, wikipedia_passages
from eval.ranking.bench import SEEDS, Bench, System, cached_index
from eval.ranking.comparison import COMBINED, EXPANDED, OFF, WORD, Measured, gains, marked_cells, senses_off
from eval.tables import markdown_table, percent, publish
from senseir import Index
from senseir.search.options import SearchOptions
from senseir.storage.snapshot import Masks

NAMES = (*THE_SEVEN, *AMBIGUOUS)
_AP = 0


def _documents() -> Iterator[dict[str, Any]]:
    for name in NAMES:
        yield from (row | {"id": f"{name}/{row['id']}", "source": name} for row in load(name).documents)
    yield from read_records(wikipedia_passages())


def _measure(collection: Collection, indexes: Sequence[Index], is_filtered: bool) -> Measured:
    benches = [Bench(collection, index, f"{collection.name}/") for index in indexes]
    for bench in benches if is_filtered else ():
        bench.masks = Masks([*bench.index.reader.fields.allowed({"source": collection.name}, [])])
    systems = {WORD: System(SearchOptions(mode="word"))}
    for name in (COMBINED, EXPANDED):
        shipped = System(SearchOptions(mode=name.strip("`")))
        systems |= {OFF.format(name): senses_off(shipped), name: shipped}
    return {
        name: np.array([bench.score(bench.rank(system)) for bench in benches])
        for name, system in systems.items()
    }


def main() -> None:
    indexes = [cached_index("mixed", _documents(), seed) for seed in SEEDS]
    rows: list[list[object]] = []
    for title, is_filtered in (("Among all documents", False), ("Among its own", True)):
        results = {name: _measure(load(name), indexes, is_filtered) for name in NAMES}
        columns = [marked_cells(measured, _AP) for measured in results.values()]
        rows.append([f"**{title}**", *[None] * (len(NAMES) + 1)])
        for name in columns[0]:
            gain = percent(gains(results, name, WORD)[:, _AP].mean()) if name != WORD else None
            rows.append([name, gain, *(column[name] for column in columns)])
    table = markdown_table(["AP", "Gain on the seven", *NAMES], rows)
    print(table)
    publish("reference/ranking.md", "mixed", table)


if __name__ == "__main__":
    main()
