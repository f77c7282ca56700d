"""Each engine at its best settings, behind one small interface. All rank by BM25 with k1 1.2 and b 0.75."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from eval.cache import cache_path, completing
from senseir.search.options import Mode
from senseir.text.languages import stop_words

THREADS = os.cpu_count() or 1
WHOOSH_SAMPLE = 10_000

_STOP_WORDS = stop_words("en")
_SNIPPET_CHARACTERS = 240
_WORD = re.compile(r"\w+")


class Search(NamedTuple):
    """One way to search at one depth. Both calls go from raw text to ranked results, and count the hits."""

    one: Callable[[str], int]
    many: Callable[[list[str]], int] | None = None  # where the engine has a batch call
    shown: Callable[[str], int] | None = (
        None  # one call that also gives each hit's id and highlighted snippet
    )


class Engine(NamedTuple):
    package: str
    build: Callable[[Path, Path], None]
    searches: Callable[[Path, int], dict[str, Search]]  # the fastest of them is reported
    prepare: Callable[[Path], object] | None = None  # takes the corpus, before the build is timed


def _passages(corpus: Path) -> Iterator[tuple[str, str]]:
    with corpus.open("rb") as lines:
        for record in map(orjson.loads, lines):
            yield record["_id"], f"{record['title']} {record['text']}"


def _senseir(mode: Mode, *flags: str, threads: int = 1) -> Engine:
    def build(corpus: Path, folder: Path) -> None:
        command = [
            sys.executable,
            "-m",
            "senseir",
            "build-index",
            str(corpus),
            "--index",
            str(folder),
            *flags,
        ]
        os.execv(sys.executable, command)  # the command itself is the process that is measured

    def searches(folder: Path, k: int) -> dict[str, Search]:
        from senseir import Index

        index = Index.open(folder)

        def many(queries: list[str]) -> int:
            answers = index.search_many(queries, k, mode=mode, threads=threads)
            return sum(len(results.ids) for results in answers)

        def shown(query: str) -> int:
            return len([(hit.id, hit.snippet, hit.highlights) for hit in index.search(query, k, mode=mode)])

        # The peers correct no typos. A page of hits is timed with every default, correction included.
        return {
            mode: Search(lambda query: len(index.search(query, k, mode=mode, correct=False).ids), many, shown)
        }

    return Engine("senseir", build, searches)


def _tantivy_index(folder: Path) -> Any:
    from tantivy import Filter, Index, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

    schema = SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    schema.add_text_field("text", stored=True, tokenizer_name="english")
    index = Index(schema.build(), path=str(folder))
    analyzer = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
    analyzer = analyzer.filter(Filter.custom_stopword(_STOP_WORDS)).filter(Filter.stemmer("english"))
    index.register_tokenizer("english", analyzer.build())
    return index


def _build_tantivy(corpus: Path, folder: Path) -> None:
    from tantivy import Document

    writer = _tantivy_index(folder).writer(heap_size=1_000_000_000, num_threads=THREADS)
    for name, text in _passages(corpus):
        writer.add_document(Document(id=name, text=text))
    writer.commit()
    writer.wait_merging_threads()


def _search_tantivy(folder: Path, k: int) -> dict[str, Search]:
    from tantivy import SnippetGenerator

    index = _tantivy_index(folder)
    searcher, schema = index.searcher(), index.schema

    def parse(query: str) -> Any:
        return index.parse_query_lenient(" ".join(_WORD.findall(query.lower())), ["text"])[0]

    def one(query: str) -> int:
        return len(searcher.search(parse(query), k, count=False).hits)  # without a count it can prune

    def shown(query: str) -> int:
        parsed = parse(query)
        generator = SnippetGenerator.create(searcher, parsed, schema, "text")
        generator.set_max_num_chars(_SNIPPET_CHARACTERS)
        documents = [searcher.doc(address) for _, address in searcher.search(parsed, k, count=False).hits]
        snippets = [(document["id"], generator.snippet_from_doc(document)) for document in documents]
        return len([(name, snippet.fragment(), snippet.highlighted()) for name, snippet in snippets])

    return {"block-max WAND": Search(one, shown=shown)}


def _bm25s_tokens(texts: list[str], stemmer: Any, as_ids: bool) -> Any:
    import bm25s

    return bm25s.tokenize(
        texts, stopwords=_STOP_WORDS, stemmer=stemmer, return_ids=as_ids, show_progress=False
    )


def _build_bm25s(corpus: Path, folder: Path) -> None:
    import bm25s
    from Stemmer import Stemmer

    model = bm25s.BM25(k1=1.2, b=0.75, backend="numba", csc_backend="scipy")
    model.index(
        _bm25s_tokens([text for _, text in _passages(corpus)], Stemmer("english"), True), show_progress=False
    )
    model.save(str(folder))


def _search_bm25s(folder: Path, k: int) -> dict[str, Search]:
    import bm25s
    from Stemmer import Stemmer

    model, stemmer = bm25s.BM25.load(str(folder)), Stemmer("english")

    def many(queries: list[str]) -> int:
        tokens = [terms or [""] for terms in _bm25s_tokens(queries, stemmer, False)]
        return int((model.retrieve(tokens, k=k, n_threads=1, show_progress=False).scores > 0).sum())

    return {"numba": Search(lambda query: many([query]), many)}


def _build_pisa(corpus: Path, folder: Path) -> None:
    from pyterrier_pisa import PisaIndex

    # Its retriever takes no stop list of ours, so it has Terrier's, which is longer.
    index = PisaIndex(str(folder), text_field="text", threads=THREADS)
    index.index({"docno": name, "text": text} for name, text in _passages(corpus))
    index.bm25(k1=1.2, b=0.75)  # compresses the postings and finds their bounds


def _search_pisa(folder: Path, k: int) -> dict[str, Search]:
    from pyterrier_pisa import PisaIndex, _pisathon

    def search(algorithm: str, quantised: bool) -> Search:
        retriever = PisaIndex(str(folder)).bm25(
            k1=1.2, b=0.75, num_results=k, threads=1, query_algorithm=algorithm, precompute_impact=quantised
        )

        def many(queries: list[str]) -> int:
            """Straight to the compiled module: its transformer makes a data frame for each call."""
            size = len(queries) * k
            found: int = _pisathon.retrieve(
                retriever._ctxt, algorithm, list(enumerate(queries)), k=k, threads=1, query_weighted=0,
                pretokenised=False, result_qidxs=np.empty(size, np.int32),
                result_docnos=np.empty(size, object), result_ranks=np.empty(size, np.int32),
                result_scores=np.empty(size, np.float32),
            )  # fmt: skip
            return found

        return Search(lambda query: many([query]), many)

    return {
        f"{algorithm}{', quantised' * quantised}": search(algorithm, quantised)
        for algorithm in ("maxscore", "block_max_maxscore", "block_max_wand")
        for quantised in (False, True)
    }


def _lucene_input(corpus: Path) -> Path:
    """Anserini reads its own layout, a file for each thread. It is written once, and that is not timed."""
    inputs = cache_path("speed", f"anserini-{corpus.stem}-{THREADS}")
    if not inputs.exists():
        with completing(inputs) as partial, ExitStack() as stack:
            partial.mkdir()
            shards = [stack.enter_context((partial / f"{n}.jsonl").open("wb")) for n in range(THREADS)]
            for number, (name, text) in enumerate(_passages(corpus)):
                shards[number % THREADS].write(orjson.dumps({"id": name, "contents": text}) + b"\n")
    return inputs


def _build_lucene(corpus: Path, folder: Path) -> None:
    inputs = _lucene_input(corpus)
    (folder / "stop-words").write_text("\n".join(_STOP_WORDS))
    options = (
        f"-collection JsonCollection -threads {THREADS} -storePositions -storeContents -memoryBuffer 1000"
    )
    java = [f"{os.environ['JAVA_HOME']}/bin/java", "-Xmx2g", "-cp", os.environ["ANSERINI_JAR"]]
    places = ["-input", inputs, "-index", folder / "index", "-stopwords", folder / "stop-words"]
    subprocess.run(
        [*java, "io.anserini.index.IndexCollection", *options.split(), *map(str, places)], check=True
    )


def _search_lucene(folder: Path, k: int) -> dict[str, Search]:
    os.environ["CLASSPATH"] = os.environ["ANSERINI_JAR"]
    from jnius import autoclass, cast

    analyzer = autoclass("io.anserini.analysis.DefaultEnglishAnalyzer").fromArguments(
        "porter", False, str(folder / "stop-words")
    )
    path = autoclass("java.io.File")(str(folder / "index")).toPath()
    directory = autoclass("org.apache.lucene.store.FSDirectory").open(path)
    reader = autoclass("org.apache.lucene.index.DirectoryReader").open(directory)
    context = cast("org.apache.lucene.index.IndexReaderContext", reader.getContext())
    searcher = autoclass("org.apache.lucene.search.IndexSearcher")(context)
    searcher.setQueryCache(None)
    generator = autoclass("io.anserini.search.query.BagOfWordsQueryGenerator")()
    collectors = autoclass("org.apache.lucene.search.TopScoreDocCollector")

    def search(limit: Callable[[], Any]) -> Search:
        def one(query: str) -> int:
            # Straight to Lucene: Anserini's own searcher reads each hit's stored text.
            found = searcher.search(generator.buildQuery("contents", analyzer, query), limit())
            return min(k, int(found.totalHits.value))

        return Search(one)

    # Given a number, it counts 1,000 hits before it prunes. A manager remembers its threshold, so each
    # query needs a new one, and that call into Java may cost more than it saves.
    return {
        "IndexSearcher": search(lambda: k),
        "pruned early": search(lambda: collectors.createSharedManager(k, None, k)),
    }


def _build_whoosh(corpus: Path, folder: Path) -> None:
    from whoosh import analysis, fields, index

    text = fields.TEXT(analyzer=analysis.StemmingAnalyzer(stoplist=_STOP_WORDS), stored=True)
    with index.create_in(str(folder), fields.Schema(id=fields.ID(stored=True), text=text)).writer(
        limitmb=1000
    ) as writer:
        for name, passage in islice(_passages(corpus), WHOOSH_SAMPLE):
            writer.add_document(id=name, text=passage)


def _search_whoosh(folder: Path, k: int) -> dict[str, Search]:
    from whoosh import index, query

    searcher = index.open_dir(str(folder)).searcher()

    def one(text: str) -> int:
        terms = [query.Term("text", token.text) for token in searcher.schema["text"].analyzer(text)]
        return int(searcher.search(query.Or(terms), limit=k).scored_length())

    return {"BM25F": Search(one)}


OURS = "senseir combined"
WORDS_ONLY = "senseir --no-senses"
DEFAULT = "senseir context"
EXPANDED = "senseir expanded"
TWO_THREADS = "senseir combined, two threads"
SAMPLED = f"Whoosh, first {WHOOSH_SAMPLE:,} passages"
PEERS = ("PISA", "tantivy", "bm25s", "Lucene")

ENGINES = {
    DEFAULT: _senseir("context"),
    OURS: _senseir("combined"),
    TWO_THREADS: _senseir("combined", threads=2),
    EXPANDED: _senseir("expanded"),
    WORDS_ONLY: _senseir("word", "--no-senses"),
    "PISA": Engine("pyterrier-pisa", _build_pisa, _search_pisa),
    "tantivy": Engine("tantivy", _build_tantivy, _search_tantivy),
    "bm25s": Engine("bm25s", _build_bm25s, _search_bm25s),
    "Lucene": Engine("pyjnius", _build_lucene, _search_lucene, _lucene_input),
    SAMPLED: Engine("Whoosh", _build_whoosh, _search_whoosh),
}
SHARES_AN_INDEX = {DEFAULT: OURS, TWO_THREADS: OURS, EXPANDED: OURS}
