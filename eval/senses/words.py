"""The model-labelled words of eval/senses/labels/, and which of them are for tuning."""

import tomllib
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from senseir.text.analyzer import Analyzer

GENRES = ("news", "speeches", "rules", "manual", "wikipedia")

_SEEN_IN_DESIGN = """
    strike pound carrier mine said reuter state union party right race interest capital duty power one two
    prices production operations sales including reserve officers
"""


class Labels(NamedTuple):
    is_ambiguous: dict[str, bool]
    phrases: dict[str, list[list[str]]]  # by word, the set phrases of each of its meanings
    pooled: dict[str, bool]  # like is_ambiguous, for words that were labelled because a list showed them


@cache
def _stems(words: str) -> list[str]:
    return Analyzer().terms(words) or [words]


def is_test_word(word: str) -> bool:
    stem = _stems(word)[0]
    return zlib.crc32(stem.encode()) % 2 == 1 and stem not in _stems(_SEEN_IN_DESIGN)


def _verdicts(lists: dict[str, str]) -> dict[str, bool]:
    return {word: key == "several" for key in ("one", "several") for word in lists.get(key, "").split()}


@cache
def labels(genre: str) -> Labels:
    stored = tomllib.loads((Path(__file__).with_name("labels") / f"{genre}.toml").read_text(encoding="utf-8"))
    phrases = {word: [row.split(", ") for row in rows.values()] for word, rows in stored["phrases"].items()}
    return Labels(
        _verdicts(stored) | dict.fromkeys(phrases, True), phrases, _verdicts(stored.get("pooled", {}))
    )


@cache
def _verdicts_by_stem(genre: str) -> dict[str, bool]:
    listed = labels(genre)
    return {_stems(word)[0]: verdict for word, verdict in (listed.pooled | listed.is_ambiguous).items()}


def pooled_verdict(genre: str, word: str) -> bool | None:
    """Say whether any list gives the word several meanings, in whatever inflection. None means unlabelled."""
    return _verdicts_by_stem(genre).get(_stems(word)[0])
