"""`python -m eval.languages`: XQuAD in four languages, against the best settings of tantivy and bm25s."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import bm25s
import Stemmer
import tantivy

from eval.baselines import Scores, bm25s_run
from eval.datasets import Collection, load
from eval.tables import markdown_table, publish
from senseir import Index
from senseir.evaluation import Evaluation, compare, compare_modes, evaluate

LANGUAGES = {"en": "english", "de": "german", "ar": "arabic", "zh": "chinese"}
MEASURE = "nDCG@10"
NGRAMS = {"zh": ((1, 1), (2, 2), (1, 2))}  # for other languages, the next line's
SPACED_NGRAMS = ((3, 3), (4, 4), (5, 5))


def tantivy_runs(collection: Collection, code: str) -> Iterator[tuple[str, Scores]]:
    def builder(tokenizer: Any) -> Any:
        return tantivy.TextAnalyzerBuilder(tokenizer).filter(tantivy.Filter.lowercase())

    for low, high in NGRAMS.get(code, SPACED_NGRAMS):
        grams = builder(tantivy.Tokenizer.ngram(low, high, False))
        yield (
            f"{low}-grams" if low == high else f"{low}- and {high}-grams",
            tantivy_run(collection, grams.build()),
        )
    if code in NGRAMS:
        return
    for stops, folds in product(
        (False, True) if code != "ar" else (False,), (False, True)
    ):  # it has no Arabic list
        words = builder(tantivy.Tokenizer.simple())
        words = words.filter(tantivy.Filter.stopword(LANGUAGES[code])) if stops else words
        words = words.filter(tantivy.Filter.stemmer(LANGUAGES[code]))
        words = words.filter(tantivy.Filter.ascii_fold()) if folds else words
        yield "stems" + ", stop words" * stops + ", folding" * folds, tantivy_run(collection, words.build())


def tantivy_run(collection: Collection, analyzer: Any) -> Scores:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    schema.add_text_field("text", tokenizer_name="chosen", index_option="freq")
    index = tantivy.Index(schema.build())
    index.register_tokenizer("chosen", analyzer)
    writer = index.writer(num_threads=1)
    for document, text in zip(collection.ids, collection.texts, strict=True):
        writer.add_document(tantivy.Document(id=document, text=text))
    writer.commit()
    index.reload()
    searcher, run = index.searcher(), {}
    for topic, text in collection.topics.items():
        terms = (
            tantivy.Query.term_query(index.schema, "text", term, "freq") for term in analyzer.analyze(text)
        )
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        run[topic] = {searcher.doc(at)["id"][0]: score for score, at in searcher.search(query, 10).hits}
    return run


def bm25s_runs(collection: Collection, code: str) -> Iterator[tuple[str, Scores]]:
    def analyse(texts: Sequence[str], **options: Any) -> Any:
        return bm25s.tokenize(list(texts), return_ids=False, show_progress=False, **options)

    if code == "zh":
        import jieba

        def segmented(texts: Sequence[str], cut: Any) -> list[list[str]]:
            return [[word.lower() for word in cut(text) if word.isalnum()] for text in texts]

        yield "jieba's words", bm25s_run(collection, partial(segmented, cut=jieba.cut))
        yield "jieba's search mode", bm25s_run(collection, partial(segmented, cut=jieba.cut_for_search))
        return
    for stops in (False, True) if code != "ar" else (False,):  # it has no Arabic list
        options = {"stopwords": code if stops else None, "stemmer": Stemmer.Stemmer(LANGUAGES[code])}
        yield "stems" + ", stop words" * stops, bm25s_run(collection, partial(analyse, **options))


def best_of(runs: Iterator[tuple[str, Scores]], collection: Collection) -> Evaluation:
    scored = [evaluate(run, collection.qrels, MEASURE, name=name) for name, run in runs]
    return max(scored, key=lambda evaluation: evaluation.measures[MEASURE])


def row(code: str) -> list[object]:
    collection = load(f"xquad-{code}")
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(collection.documents, folder, language=code)
        ours = compare_modes(
            index, collection.topics, collection.qrels, MEASURE, modes=("word", "combined")
        ).runs
    peers = [best_of(runs(collection, code), collection) for runs in (tantivy_runs, bm25s_runs)]
    differences = compare([max(peers, key=lambda peer: peer.measures[MEASURE]), *ours]).differences
    marked = [
        f"{run.measures[MEASURE]:.3f}" + "\\*" * differences[run.name][MEASURE].significant for run in ours
    ]
    return [f"xquad-{code}", *marked, *(f"{peer.measures[MEASURE]:.3f} ({peer.name})" for peer in peers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--publish", action="store_true", help="rewrite the table in docs/experiments/languages.md"
    )
    arguments = parser.parse_args()
    table = markdown_table([MEASURE, "`word`", "`combined`", "tantivy", "bm25s"], [*map(row, LANGUAGES)])
    print(table)
    if arguments.publish:
        publish("experiments/languages.md", "languages", table)


if __name__ == "__main__":
    main()
