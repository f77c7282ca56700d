"""Other systems' runs on a collection, cached: the reference BM25, Whoosh, and a neural model."""

import tempfile
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from eval import minilm
from eval.cache import cache_path, completing
from eval.datasets import Collection

Scores = dict[str, dict[str, float]]  # topic -> document -> score
System = Callable[[Collection], Scores]
Matrix = NDArray[np.float32]  # (topics, documents), in the order of a collection's topics and ids

DEPTH = 1000
K1, B = 1.2, 0.75


def _cached(system: System) -> System:
    @wraps(system)
    def run(collection: Collection) -> Scores:
        path = cache_path("runs", f"{system.__name__}-{collection.name}-{collection.split}.json")
        if not path.exists():
            with completing(path) as partial:
                partial.write_bytes(orjson.dumps(system(collection)))
        scores: Scores = orjson.loads(path.read_bytes())
        return scores

    return run


@_cached
def reference_bm25(collection: Collection) -> Scores:
    """BM25 by bm25s, with Snowball stems and scikit-learn's stop list. Gains are measured against this."""
    import bm25s
    import Stemmer
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def analyse(texts: Sequence[str]) -> Any:
        options = {"stopwords": sorted(ENGLISH_STOP_WORDS), "stemmer": Stemmer.Stemmer("english")}
        return bm25s.tokenize(list(texts), return_ids=False, show_progress=False, **options)

    return bm25s_run(collection, analyse)


def bm25s_run(collection: Collection, analyse: Callable[[Sequence[str]], list[list[str]]]) -> Scores:
    """BM25 by bm25s, over the terms that `analyse` finds in each text."""
    import bm25s

    engine = bm25s.BM25(k1=K1, b=B, method="lucene")
    engine.index(analyse(collection.texts), show_progress=False)
    queries = analyse(list(collection.topics.values()))
    nothing = np.zeros(len(collection.ids), np.float32)
    return best(
        collection, np.array([engine.get_scores(terms) if terms else nothing for terms in queries]), above=0
    )


@_cached
def whoosh(collection: Collection) -> Scores:
    """Whoosh with its stemming analyser and its default BM25F. A query's words are joined by OR."""
    from whoosh import analysis, fields, index, query

    analyzer = analysis.StemmingAnalyzer()
    schema = fields.Schema(text=fields.TEXT(analyzer=analyzer, phrase=False))
    with tempfile.TemporaryDirectory() as folder:
        built = index.create_in(folder, schema)
        with built.writer() as writer:
            for text in collection.texts:
                writer.add_document(text=text)
        with built.searcher() as searcher:
            run = {}
            for topic, text in collection.topics.items():
                words = query.Or([query.Term("text", token.text) for token in analyzer(text)])
                hits = searcher.search(words, limit=None).top_n[:DEPTH]
                run[topic] = {collection.ids[number]: float(score) for score, number in hits}
            return run


def neural(collection: Collection) -> Scores:
    """all-MiniLM-L6-v2 alone."""
    return best(collection, minilm.scores(collection))


def fused_with_neural(collection: Collection, run: Scores) -> Scores:
    """Add to the model's cosine half of a run's score over that topic's top score."""
    scores = minilm.scores(collection)
    column = {document: number for number, document in enumerate(collection.ids)}
    for row, topic in zip(scores, collection.topics, strict=True):
        if hits := run.get(topic):
            row[[column[document] for document in hits]] += (
                0.5 * np.array([*hits.values()]) / max(hits.values())
            )
    return best(collection, scores)


def best(collection: Collection, scores: Matrix, above: float = -np.inf) -> Scores:
    """Return each topic's DEPTH best documents, of those that score more than `above`."""
    run = {}
    for topic, row in zip(collection.topics, scores, strict=True):
        top = np.argsort(-row, kind="stable")[:DEPTH]
        top = top[row[top] > above]
        run[topic] = dict(
            zip([collection.ids[number] for number in top.tolist()], row[top].tolist(), strict=True)
        )
    return run
