"""More ambiguous queries like ambient's, made by giving many Wikipedia articles one made-up title."""

import random
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from eval.datasets import wikipedia_articles

QUERIES = 22  # a collection, as in ambient
_ARTICLES = 20_000
RESULTS, _JUDGED_RESULTS = 100, 60  # for each query; the others are about subjects that are not listed
_SUBTOPICS = range(4, 13)
_TITLE_WORDS, SNIPPET_WORDS = 3, 11  # either side of the title


class AmbiguousQueries(NamedTuple):
    documents: list[dict[str, str]]
    subtopics: dict[str, dict[str, set[str]]]  # by query, then by document


def _mentions() -> Iterator[list[tuple[list[str], list[str]]]]:
    """Yield, for each article, the words before and after each mention of its title."""
    for article in islice(wikipedia_articles(), _ARTICLES):
        pieces = [piece.split() for piece in re.split(rf"\b{re.escape(article['title'])}\b", article["text"])]
        if len(article["title"].split()) <= 2 and len(pieces) > 4:
            yield list(pairwise(pieces))


def _result(word: str, mentions: list[tuple[list[str], list[str]]], chance: random.Random) -> dict[str, str]:
    """Use up one mention for the snippet, and borrow another for the title."""
    before, after = chance.choice(mentions)
    title = [*before[-_TITLE_WORDS:], word, *after[:_TITLE_WORDS]]
    before, after = mentions.pop(chance.randrange(len(mentions)))
    return {
        "title": " ".join(title),
        "text": " ".join([*before[-SNIPPET_WORDS:], word, *after[:SNIPPET_WORDS]]),
    }


def conflated_titles(collections: int, seed: int) -> Iterator[AmbiguousQueries]:
    """Yield collections that share no article. Subtopics have Zipf's sizes; unjudged subjects have 1 or 2."""
    chance, articles = random.Random(seed), list(_mentions())
    chance.shuffle(articles)
    for _ in range(collections):
        made = AmbiguousQueries([], {})
        for letter in "abcdefghijklmnopqrstuvwxyz"[:QUERIES]:
            word, ranks = f"Zorv{letter}k", range(1, chance.choice(_SUBTOPICS) + 1)
            sizes = [max(round(_JUDGED_RESULTS * r**-1.3 / sum(r**-1.3 for r in ranks)), 1) for r in ranks]
            while sum(sizes) < RESULTS:
                sizes.append(chance.choice([1, 1, 2]))
            for subject, size in enumerate(sizes):
                enough = (place for place, own in enumerate(articles) if size <= len(own) <= 12 * size)
                mentions = articles.pop(next(enough))
                for _ in range(size):
                    name = f"{letter}{chance.getrandbits(48):x}"
                    made.documents.append({"id": name, **_result(word, mentions, chance)})
                    if subject < len(ranks):
                        made.subtopics.setdefault(word, {})[name] = {str(subject)}
        yield made
