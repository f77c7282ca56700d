"""The senses or topics that a query's words could have, each with the query that keeps only that one."""

import re
from dataclasses import asdict
from typing import Any

from senseir.arrays import Bools
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.profile import Sense, Topic
from senseir.lexicon.word_senses import WordSenses
from senseir.web.api.parameters import Choices
from senseir.web.latest import ServedIndex
from senseir.web.pins import TypedQuery

_MOST_WORDS = 6
_WORDS_CONSIDERED = 100
# These are tokens, but nobody would ask for their sense: AT&T, U.S., US and a single letter.
_ABBREVIATION = re.compile(r"\b(?:\w+(?:&\w+)+|\w(?:\.\w)+|[A-Z]{2}|[A-Za-z])\b")


def _offered_words(inventory: Inventory, query: TypedQuery) -> list[str]:
    """Return the words that can be narrowed: pinned ones, then the most ambiguous, then those with topics."""
    ranks, spelled_out = {}, set(map(inventory.term, query.words(without=_ABBREVIATION)))
    for word in query.words()[:_WORDS_CONSIDERED]:
        is_word = inventory.term(word) in spelled_out or query.clusters(word).any()
        if is_word and len(inventory.used_topics(own := inventory.word_id(word))) > 1:
            score = inventory.distinctness[own] if inventory.is_ambiguous(own) else -1
            ranks[word] = (not query.clusters(word).any(), -score)
    return sorted(ranks, key=ranks.__getitem__)[:_MOST_WORDS]


def _is_pinned(group: Sense | Topic, pinned: Bools) -> bool:
    return bool(group.count) and all(pinned[cluster.cluster] for cluster in group.clusters)


def _pin_suffix(group: Sense | Topic) -> str:
    return group.pin.rpartition("#")[2]


def _pinned_groups(senses: WordSenses, pinned: Bools) -> list[tuple[Sense, Sense | Topic]]:
    """Return each pinned sense, and each pinned topic of a sense that is not pinned whole."""
    return [
        (sense, group)
        for sense in senses
        for group in ((sense,) if _is_pinned(sense, pinned) else sense.topics)
        if _is_pinned(group, pinned)
    ]


def sense_choices(index: ServedIndex, asked: Choices) -> dict[str, Any]:
    """Offer the word asked for, or else the first that can be narrowed.

    A word with several senses offers those, and the topics of any that are pinned. A word with one sense
    offers only its topics.
    """
    results = asked.search(index)
    reader = results.reader.visible
    query = TypedQuery(reader, results.corrected or asked.q)
    best = [] if asked.plain else _offered_words(reader.inventory, query)
    word = asked.word if asked.word in best else next(iter(best), None)
    unpinned = TypedQuery(reader, query.unpinned(word, asked.plus)) if word else query
    listed = WordSenses(reader.lexicon, word or "")
    senses = [sense for sense in listed if sense.count]
    pinned = query.clusters(word or "")
    opened = [sense for sense in senses if len(senses) == 1 or (sense.marks & pinned).any()]

    def toggled(group: Sense | Topic) -> str:
        marks = pinned & ~group.marks if _is_pinned(group, pinned) else pinned | group.marks
        pins = [_pin_suffix(own) for _, own in _pinned_groups(listed, marks)]
        return unpinned.pinned(listed.word, ",".join(pins)) if pins else unpinned.text

    def choice(group: Sense | Topic) -> dict[str, Any]:
        narrowed = unpinned.pinned(word or "", _pin_suffix(group))
        return {
            "number": group.number,
            "pin": group.pin,
            "label": group.label,
            "phrases": group.phrases,
            "query": narrowed,
            "toggled": toggled(group),
            "count": asked.changed(q=narrowed, as_you_type=False).search(index).total,
            "example": next(map(asdict, group.lines), None),
            "pinned": _is_pinned(group, pinned),
        }

    pins = [
        {
            "word": own,
            "sense": sense.number,
            "topic": None if group is sense else group.number,
            "name": sense.name,
            "label": group.label,
        }
        for own in best
        if (marks := query.clusters(own)).any()
        for sense, group in _pinned_groups(WordSenses(reader.lexicon, own), marks)
    ]
    return {
        "query": query.text,
        "words": [own for own in query.words() if own in best],
        "word": word,
        "senses": [choice(sense) | {"name": sense.name} for sense in senses if len(senses) > 1],
        "topics": [
            choice(topic) | {"sense": sense.number}
            for sense in opened
            for topic in sense.topics
            if len(sense.topics) > 1
        ],
        "adds_plus": bool(word and unpinned.needs_plus(word)),
        "unpinned": unpinned.text,
        "plain": query.without_pins(asked.plus) if pins else query.text,
        "pins": pins,
    }
