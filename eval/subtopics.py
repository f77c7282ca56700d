"""Ambiguous queries with judged subtopics, made from Wikipedia, SemCor and Reuters."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

from eval.conflated_titles import RESULTS, SNIPPET_WORDS, AmbiguousQueries
from eval.datasets import folder, read_records, wikipedia_articles

_QUERIES = 60
TUNING_QUERIES = 60  # the first of their kind, on which the method was chosen
_LEAST_SUBTOPICS, _LEAST_JUDGED = 4, 30
_NAME = re.compile(r"\b[A-Z][a-z]+(?: (?:of |the |of the )?[A-Z][a-z]+)*\b")

_Result = tuple[dict[str, str], set[str]]
"""A document and its subtopics."""


def _id(document: dict[str, str]) -> str:
    return blake2b(repr(document).encode(), digest_size=8).hexdigest()


def _pooled(results: dict[str, list[_Result]], skipped: int = 0) -> AmbiguousQueries:
    """Make one collection from a sample of the results of queries that have enough subtopics.

    A document that was sampled for one query is also judged for the others that have it as a result.
    """
    chance, samples = random.Random(0), dict[str, list[_Result]]()
    for query in chance.sample(sorted(results), len(results)):
        sample = chance.sample(results[query], min(len(results[query]), RESULTS))
        judged = [subtopics for _, subtopics in sample if subtopics]
        if len(judged) >= _LEAST_JUDGED and len(set().union(*judged)) >= _LEAST_SUBTOPICS:
            samples[query] = sample
    queries = list(samples)[skipped : skipped + _QUERIES]
    documents = {_id(document): document for query in queries for document, _ in samples[query]}
    return AmbiguousQueries(
        [{"id": name, **document} for name, document in documents.items()],
        {q: {_id(one): own for one, own in results[q] if own and _id(one) in documents} for q in queries},
    )


def _runs(words: list[str], sizes: range) -> Iterator[str]:
    """Yield the runs of words that start and end with a capitalised one."""
    for size in sizes:
        for first in range(len(words) - size + 1):
            if words[first].istitle() and words[first + size - 1].istitle():
                yield " ".join(words[first : first + size])


def namesakes(sizes: range, articles: int | None = None, skipped: int = 0) -> AmbiguousQueries:
    """A query is a part of several Wikipedia titles, as "Hudson" is of "Hudson Bay" and "Henry Hudson".

    A result is a snippet around an article's first mention of it. If that mention is one of those titles, the
    title is its subtopic.
    """
    titles = {article["title"] for article in wikipedia_articles()}
    parts = Counter(run for title in titles for run in _runs(title.split(), sizes))
    results = defaultdict(list)
    for article in islice(wikipedia_articles(), articles):
        text, seen = article["text"], set()
        for name in _NAME.finditer(text):
            for run in _runs(name[0].split(), sizes):
                if parts[run] >= _LEAST_SUBTOPICS and run not in seen:
                    seen.add(run)
                    before = text[max(name.start() - 200, 0) : name.start()].split()[-SNIPPET_WORDS:]
                    after = text[name.start() : name.end() + 200].split()[: SNIPPET_WORDS + 3]
                    document = {"title": article["title"], "text": " ".join(before + after)}
                    results[run].append((document, {name[0]} & titles))
    return _pooled(results, skipped)


def dictionary_senses() -> AmbiguousQueries:
    """A query is a verb of SemCor, a result is a sentence, and the subtopics are WordNet's senses."""
    results: dict[str, dict[str, _Result]] = defaultdict(dict)
    for use in read_records(folder("semcor") / "instances.jsonl.gz"):
        if use["pos"] == "v" and use["text"][use["start"] : use["end"]].lower() == use["word"]:
            result = results[use["word"]].setdefault(use["text"], ({"text": use["text"]}, set()))
            result[1].add(use["sense"])
    return _pooled({word: list(own.values()) for word, own in results.items()})


def news_topics() -> AmbiguousQueries:
    """A query is a word of Reuters' headlines, a result is a story, and the subtopics are its topics."""
    results = defaultdict(list)
    for story in read_records(folder("news") / "reuters.jsonl.xz"):
        if story.get("body") and story.get("topics"):
            for word in dict.fromkeys(re.findall(r"\b[a-z]{5,}\b", story["title"].lower())):
                results[word].append(({"title": story["title"], "text": story["body"]}, set(story["topics"])))
    return _pooled(results, TUNING_QUERIES)
