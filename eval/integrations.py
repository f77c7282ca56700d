"""`python -m eval.integrations`: senseir's ranking through other engines.

SENSEIR_OPENSEARCH names a server, as `.ci/opensearch start` prints it.
"""

import argparse
import os
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path

from eval import baselines
from eval.baselines import DEPTH, Scores
from eval.datasets import Collection, load
from eval.tables import markdown_table, percent, publish
from senseir import Index
from senseir.evaluation import Retrieved, evaluate
from senseir.evaluation.scoring import RunLike

COLLECTIONS = ("cranfield", "homonyms")
TOLERANCE = 0.01
_LEAST_OF_WHOOSH = 0.95  # of its AP with its own analyser, whose stems and stop list differ

OWN_CONTEXT, OPENSEARCH_CONTEXT = "senseir, `context`", "OpenSearch, `context`"
OWN, PLAIN_WHOOSH, WHOOSH_WORDS, WHOOSH_SENSES = (
    "senseir",
    "Whoosh, its stemming analyser",
    "Whoosh, `SenseAnalyzer` with senses off",
    "Whoosh, `SenseAnalyzer`",
)


def through_opensearch(index: Index, collection: Collection, mode: str = "combined") -> Scores:
    from senseir.integrations import opensearch

    encoder = index.encoder()
    client, name = opensearch.connect(f"{os.environ['SENSEIR_OPENSEARCH']}/senseir-{secrets.token_hex(4)}")
    opensearch.load(encoder, client, name, shards=2)
    try:
        searcher = opensearch.OpenSearchSearcher(encoder, client, name)
        return {
            topic: {hit.id: hit.score for hit in searcher.search(query, DEPTH, plain=True, mode=mode)}
            for topic, query in collection.topics.items()
        }
    finally:
        client.indices.delete(index=",".join(client.indices.get(index=name)))


def through_qdrant(index: Index, collection: Collection) -> Scores:
    from qdrant_client import QdrantClient

    from senseir.integrations.qdrant import QdrantSearcher
    from senseir.integrations.qdrant import load as load_into_qdrant

    encoder, client = index.encoder(), QdrantClient(":memory:")
    load_into_qdrant(encoder, client, "all")
    searcher = QdrantSearcher(encoder, client, "all")
    return {
        topic: {hit.id: hit.score for hit in searcher.search(query, DEPTH, plain=True)}
        for topic, query in collection.topics.items()
    }


def through_pyterrier(index: Index, collection: Collection) -> Scores:
    """With an index of its own making."""
    import pandas as pd

    from senseir.integrations.pyterrier import Indexer, Retriever

    records = ({"docno": d["id"], "title": d["title"], "text": d["text"]} for d in index.documents())
    with tempfile.TemporaryDirectory() as folder:
        retriever = Retriever(Indexer(folder).index(records), DEPTH, mode="combined")
        frame = retriever.transform(pd.DataFrame(collection.topics.items(), columns=["qid", "query"]))
    return {topic: rows.set_index("docno")["score"].to_dict() for topic, rows in frame.groupby("qid")}


def through_whoosh(index: Index, collection: Collection) -> Scores:
    from whoosh.fields import STORED, TEXT, Schema
    from whoosh.index import create_in

    from senseir.integrations.whoosh import SenseAnalyzer, sense_query

    with tempfile.TemporaryDirectory() as saved, tempfile.TemporaryDirectory() as folder:
        index.encoder().save(saved)
        built = create_in(folder, Schema(id=STORED, text=TEXT(SenseAnalyzer(saved), phrase=False)))
        with built.writer() as writer:
            for name, text in zip(collection.ids, collection.texts, strict=True):
                writer.add_document(id=name, text=text)
        run = {}
        with built.searcher() as searcher:
            for topic, query in collection.topics.items():
                hits = searcher.search(sense_query(searcher, "text", query, plain=True), limit=None)
                run[topic] = {hit["id"]: hit.score for hit in hits[:DEPTH]}
        return run


SAME_SCORE: dict[str, Callable[[Index, Collection], Scores]] = {
    "OpenSearch, two shards": through_opensearch,
    "Qdrant, local mode": through_qdrant,
    "PyTerrier": through_pyterrier,
}


def average_precision(run: RunLike, collection: Collection) -> float:
    return evaluate(run, collection.qrels, "AP").measures["AP"]


def measure(collection: Collection, folder: Path) -> dict[str, float]:
    index = Index.build(collection.documents, folder / "senses")
    words = Index.build(collection.documents, folder / "words", senses=False)
    runs: dict[str, RunLike] = {
        OWN: Retrieved(index, collection.topics, mode="combined"),
        **{name: system(index, collection) for name, system in SAME_SCORE.items()},
        WHOOSH_SENSES: through_whoosh(index, collection),
        WHOOSH_WORDS: through_whoosh(words, collection),
        PLAIN_WHOOSH: baselines.whoosh(collection),
        OWN_CONTEXT: Retrieved(index, collection.topics, mode="context"),
        OPENSEARCH_CONTEXT: through_opensearch(index, collection, "context"),
    }
    return {name: average_precision(run, collection) for name, run in runs.items()}


def table(results: dict[str, dict[str, float]]) -> str:
    header = ["Engine", *(cell for name in results for cell in (f"AP, {name}", "Against senseir"))]
    rows = []
    for system in next(iter(results.values())):
        pairs = [
            (ap[system], None if system == OWN else percent(ap[system] / ap[OWN] - 1))
            for ap in results.values()
        ]
        rows.append([system, *(cell for pair in pairs for cell in pair)])
    return markdown_table(header, rows, digits=4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--publish", action="store_true", help="rewrite the table in docs/experiments/other-engines.md"
    )
    arguments = parser.parse_args()
    if not os.environ.get("SENSEIR_OPENSEARCH"):
        parser.error("set SENSEIR_OPENSEARCH=$(.ci/opensearch start)")
    with tempfile.TemporaryDirectory() as folder:
        results = {name: measure(load(name), Path(folder, name)) for name in COLLECTIONS}
    print(table(results))
    if arguments.publish:
        publish("experiments/other-engines.md", "engines", table(results))
    for name, ap in results.items():
        twins = dict.fromkeys(SAME_SCORE, OWN) | {OPENSEARCH_CONTEXT: OWN_CONTEXT}
        if apart := [system for system, own in twins.items() if abs(ap[system] / ap[own] - 1) > TOLERANCE]:
            raise SystemExit(f"More than {TOLERANCE:.0%} from senseir on {name}: {'; '.join(apart)}.")
        if min(ap[WHOOSH_WORDS], ap[WHOOSH_SENSES]) < _LEAST_OF_WHOOSH * ap[PLAIN_WHOOSH]:
            raise SystemExit(f"SenseAnalyzer ranks worse than Whoosh's own analyser on {name}.")
    if results["homonyms"][WHOOSH_SENSES] <= results["homonyms"][PLAIN_WHOOSH]:
        raise SystemExit("Senses do not help Whoosh on homonyms.")


if __name__ == "__main__":
    main()
