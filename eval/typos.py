"""How well a search recovers from typos, and how often it replaces a real word that a collection lacks.

python -m eval.typos [--indexes NAME]
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from random import Random
from string import ascii_lowercase

from eval.datasets import load
from eval.ranking.bench import MEASURES, Bench, index_argument, reported_bench
from eval.tables import markdown_table, publish
from senseir import Index

COLLECTIONS = (
    "wiki-questions",
    "wiki-entities",
    "nfcorpus",
    "scifact",
    "cranfield",
    "medline",
    "npl",
    "cisi",
)
SOURCES = ("medline", "npl", "cisi", "scifact", "ambient")  # of real words
HELD_OUT = ("cacm", "chat", "rules", "products")  # of real words on which no rule was chosen
SAMPLE = 400
JARGON = """
    airbyte alembic apollo argocd avro axios babel bazel bigquery blazor bootstrap buildah caddy ceph
    clickhouse cmake cockroach cordova couchdb cuda cypress dagster dask datadog debezium deno docusaurus
    duckdb ember envoy etcd fastapi fedora figma firebase fluentd flutter gatsby gitlab grpc gunicorn
    haproxy hashmap hive hudi iceberg influx ionic jaeger jekyll jinja jquery julia kibana kinesis kubectl
    lodash logstash matlab minio mocha monad mutex mypy nagios netlify numba nuxt ocaml okta openssl packer
    parquet podman polars postman protobuf pulsar puppet pytest rabbitmq redux rollup rsync saltstack scipy
    selenium sentry serverless sidecar snowflake splunk sqoop swagger systemd tmux tomcat traefik ubuntu
    vagrant vercel vite wasm webhook yarn zabbix zookeeper
""".split()  # noqa: SIM905
_LONG_WORD = re.compile(r"\b[A-Za-z]{5,}\b")


def with_slip(query: str) -> str:
    """Drop, add, replace or swap letters once, anywhere in one word of five letters or more."""
    chance, words = Random(query), list(_LONG_WORD.finditer(query))
    if not words:
        return query
    word = chance.choice(words)
    while True:
        at, letter = chance.randrange(word.start(), word.end()), chance.choice(ascii_lowercase)
        left = min(at, word.end() - 2)
        mistyped = chance.choice(
            [
                query[:at] + query[at + 1 :],
                query[:at] + letter + query[at:],
                query[:at] + letter + query[at + 1 :],
                query[:left] + query[left + 1] + query[left] + query[left + 2 :],
            ]
        )
        if mistyped.lower() != query.lower():
            return mistyped


def quality(bench: Bench, queries: Sequence[str], correct: bool) -> tuple[float, int]:
    """Return the mean nDCG@10, and the number of queries that were corrected."""
    answers = bench.index.search_many(queries, 10, plain=True, correct=correct)
    scores = bench.score([results.addresses for results in answers])
    return float(scores[:, MEASURES.index("nDCG@10")].mean()), sum(bool(one.corrected) for one in answers)


def row(bench: Bench) -> list[object]:
    mistyped = list(map(with_slip, bench.queries))
    (clean, _), (checked, changed) = (quality(bench, bench.queries, correct) for correct in (False, True))
    (broken, _), (mended, _) = (quality(bench, mistyped, correct) for correct in (False, True))
    return [
        bench.collection.name,
        len(mistyped),
        clean,
        checked,
        changed,
        broken,
        mended,
        f"{mended / clean:.1%}",
    ]


@cache
def common_words(name: str) -> list[str]:
    """Return the words that four of a collection's documents write in lower case."""
    counts = Counter(word for text in load(name).texts for word in set(re.findall(r"\b[a-z]{4,}\b", text)))
    return sorted(word for word, count in counts.items() if count >= 4)


@cache
def misspellings() -> dict[str, str]:
    """Return the misspellings that the codespell package has collected, each with its one correction."""
    lines = files("codespell_lib").joinpath("data", "dictionary.txt").read_text("utf-8").splitlines()
    pairs = (line.split("->") for line in lines)
    return {typed: meant for typed, meant in pairs if (typed + meant).isalpha() and meant.islower()}


def absent(index: Index, words: Sequence[str]) -> list[str]:
    """Return a sample of the words whose stem no document has."""
    terms = index.snapshot.analyzer.normalise(list(words))[1]
    counts = index.snapshot.locate(terms)[1].tolist()
    stop_words = index.snapshot.analyzer.stop_words
    found = [word for word, count in zip(words, counts, strict=True) if not count and word not in stop_words]
    return Random(0).sample(found, min(SAMPLE, len(found)))


def words_row(bench: Bench) -> list[object]:
    index, cells = bench.index, list[object]()
    tuned, held_out = (
        {word for name in names if name != bench.collection.name for word in common_words(name)}
        for names in (SOURCES, HELD_OUT)
    )
    held_out -= tuned | {word for name in ("nfcorpus", "cranfield", "code") for word in common_words(name)}
    for words in (absent(index, sorted(some)) for some in (tuned, held_out, JARGON)):
        answers = index.search_many(words, 1, correct=True)
        replaced = sum(bool(one.corrected) for one in answers)
        suggested = sum(bool(one.suggestion) for one in answers) - replaced
        cells += [len(words), f"{replaced / len(words):.1%}", f"{suggested / len(words):.0%}"]
    known, terms = misspellings(), index.snapshot.analyzer.terms
    meant = sorted({*known.values()})
    near = index.reader.dictionary.near
    held = {word for word in Random(0).sample(meant, 3_000) if near(word, 0)}
    typed = absent(index, [word for word in known if known[word] in held])
    answers = index.search_many(typed, 1, correct=True)
    right = sum(terms(one.corrected or "") == terms(known[one.query]) for one in answers)
    return [bench.collection.name, *cells, f"{right / len(typed):.0%}"]


def main() -> None:
    version = index_argument(__doc__)
    benches = [reported_bench(name, 0, version) for name in COLLECTIONS]
    header = ["Collection", "Queries", "Clean", "Clean, with correction", "Of those, changed"]
    header += ["With a typo", "With a typo and correction", "Share of clean"]
    words_header = ["Collection"]
    for kind in ("Absent words", "Held-out words", "Jargon"):
        words_header += [kind, "Replaced", "Suggestion"]
    words_header.append("Misspellings put right")
    tables = {
        "typos": markdown_table(header, map(row, benches), digits=4),
        "absent-words": markdown_table(words_header, map(words_row, benches)),
    }
    for name, table in tables.items():
        print(table, end="\n\n")
        publish("experiments/typos.md", name, table)


if __name__ == "__main__":
    main()
