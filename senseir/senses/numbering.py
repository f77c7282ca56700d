"""The numbers and names by which people choose some of a word's clusters."""

import re

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.formats.records.columns import fold_name
from senseir.senses.labelled.edits import EditedSenses

TOPIC_PIN = re.compile(r"(\d{1,5})\.(\d{1,12})")


def senses_named(senses: EditedSenses, pin: str) -> list[int]:
    """Return the senses with this number or name. Two can share a thesaurus category."""
    if pin.isdecimal() and len(pin) < 6:
        asked = [int(pin)]
    else:
        key = fold_name(pin)
        asked = [number for number, name in senses.names.items() if name and fold_name(name) == key]
    return sorted(set(map(senses.current, asked)) & set(senses.numbers.tolist()))


class Numbering:
    """The sense and the topic of each of one word's clusters, after the word's edits.

    A topic is identified by the sense and the number that it was learned with. When an edit takes topic 1.2
    to sense 3, it becomes 3.102: its old numbers, joined by a 0. So no edit or undo can give its number to
    other uses. Topic 0 of any sense holds the clusters that were made for taught uses.
    """

    def __init__(self, edited: EditedSenses, learned_senses: Longs, learned_topics: Longs) -> None:
        self.edited, self.senses = edited, edited.numbers
        self._learned_senses, self._learned_topics = learned_senses, learned_topics
        pairs = zip(learned_senses.tolist(), learned_topics.tolist(), strict=True)
        self._moved_topics = np.array([topic and int(f"{sense}0{topic}") for sense, topic in pairs], np.int64)
        self.topics: Longs = np.where(self.senses == learned_senses, learned_topics, self._moved_topics)

    def clusters(self, pin: str) -> Bools:
        """Mark the clusters of a sense's number or name, or of a topic such as "1.2"."""
        if not (match := TOPIC_PIN.fullmatch(pin)):
            return np.isin(self.senses, senses_named(self.edited, pin))
        sense, topic = map(int, match.groups())
        learned = (self._learned_senses == sense) & (self._learned_topics == topic)
        moved = self._moved_topics == topic
        remaining: Bools = (learned | moved) & (self.senses == self.edited.current(sense))
        # A topic that was moved to another sense as a whole keeps its old pin.
        return remaining if remaining.any() else learned | (moved & (topic > 0))
