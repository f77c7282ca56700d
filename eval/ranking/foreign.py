"""Queries that a collection cannot answer: those of collections on other subjects."""

from collections.abc import Mapping
from zlib import crc32

from eval.datasets import Collection
from eval.ranking.bench import Bench, genre_of

_FROM_EACH = 12  # topics of each other collection

# These share a subject, whatever their genres. Wikipedia has something on every subject.
_SUBJECTS = (
    {"medline", "nfcorpus", "scifact"},
    {"cisi", "cacm", "code", "docstrings", "python-docs"},
    {"cranfield", "npl"},
)
_ON_EVERYTHING = ("Wikipedia", "web")


def _may_answer(name: str, asking: str) -> bool:
    if genre_of(name) in _ON_EVERYTHING:
        return asking not in ("rules", "code", "chat", "products")
    return name == asking or any({name, asking} <= subject for subject in _SUBJECTS)


def foreign_bench(bench: Bench, others: Mapping[str, Bench]) -> Bench:
    """Return other collections' topics on this one's index, with no relevant document."""
    name, topics = bench.collection.name, dict[str, str]()
    asking = [other for other in others if not _may_answer(name, other)]
    for other in asking:
        listed = dict(zip(others[other].topics, others[other].queries, strict=True))
        drawn = sorted(listed, key=lambda topic: crc32(f"{name}{topic}".encode()))
        topics |= {
            f"{other}/{topic}": listed[topic] for topic in drawn[: _FROM_EACH * len(others) // len(asking)]
        }
    collection = Collection(f"foreign to {name}", bench.collection.folder)
    vars(collection).update(topics=topics, qrels={topic: {"no such document": 1} for topic in topics})
    return Bench(collection, bench.index)
