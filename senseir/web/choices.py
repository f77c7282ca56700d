"""The senses that a query's words could have, each with the query that keeps only that sense."""

from dataclasses import asdict
from typing import Any

from senseir.index import Index
from senseir.web.api.parameters import Choices
from senseir.web.pins import TypedQuery

_MOST_WORDS = 6
_WORDS_CONSIDERED = 100


def sense_choices(index: Index, asked: Choices) -> dict[str, Any]:
    """Offer the senses of the word asked for, or else of a pinned word, or else of the most ambiguous one."""
    reader = index.reader
    query = TypedQuery(reader, asked.search(index).corrected or asked.q)
    words = [] if asked.plain else query.words()[:_WORDS_CONSIDERED]
    ids = {word: reader.inventory.word_id(word) for word in words}
    scores = {word: reader.inventory.distinctness[own] for word, own in ids.items() if own >= 0}
    pins = {word: query.senses(word) for word, score in scores.items() if score > 0}
    best = sorted(pins, key=lambda word: (not pins[word], -scores[word]))[:_MOST_WORDS]
    word = asked.word if asked.word in best else next(iter(best), None)
    unpinned = TypedQuery(reader, query.unpinned(word, asked.plus)) if word else query

    def choices(word: str) -> list[dict[str, Any]]:
        return [
            {
                "number": sense.number,
                "name": sense.name,
                "label": sense.label,
                "phrases": sense.phrases,
                "query": (pinned := unpinned.pinned(word, sense.number)),
                "count": asked.changed(q=pinned, as_you_type=False).search(index).total,
                "example": next(map(asdict, sense.lines), None),
                "pinned": sense.number in pins[word],
            }
            for sense in index.senses(word)
        ]

    return {
        "words": [own for own in words if own in best],
        "word": word,
        "senses": choices(word) if word else [],
        "adds_plus": bool(word and unpinned.needs_plus(word)),
        "unpinned": unpinned.text,
        "plain": query.without_pins(asked.plus) if any(pins.values()) else query.text,
        "pins": [
            {"word": own, "sense": sense.number, "name": sense.name, "label": sense.label}
            for own in best
            if pins[own]
            for sense in index.senses(own).pinned(pins[own][0])
        ],
    }
