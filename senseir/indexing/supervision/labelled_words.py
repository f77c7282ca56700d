"""From labels, as a user writes them, to the windows that a Bayesian discriminator is trained on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from senseir.arrays import Hashes, Ints, Longs
from senseir.errors import DataError
from senseir.formats.labels.examples import Label
from senseir.formats.records.columns import fold_name
from senseir.indexing.supervision.offsets import TokenOffsets
from senseir.senses.bayes_training import Examples
from senseir.senses.bayes_windows import RADIUS, windows_at
from senseir.senses.corpus import UNKNOWN, Batches, TokenBatch
from senseir.senses.settings import MOST_CLUSTERS
from senseir.senses.tagging.use_keys import use_keys
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, pack
from senseir.text.terms import STOP

_GAP = ["", ""]  # keeps a description's words from being taken for the word's neighbours
_LONGEST_NAME = 100


@dataclass
class LabelledWord:
    """All that the labels say about one term. A sense is an index into `senses`."""

    spelling: str
    senses: list[str]
    texts: list[tuple[int, list[str], list[int]]] = field(default_factory=list)  # sense, terms, uses in them
    # By a document's id and the start of one use, or None for all: the sense and the label's line.
    documents: dict[tuple[str, int | None], tuple[int, int]] = field(default_factory=dict)


@dataclass
class TrainingExamples:
    examples: dict[int, Examples] = field(default_factory=dict)
    judgments: dict[int, dict[int, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def group_labels(labels: Iterable[Label], analyzer: Analyzer, source: str) -> dict[str, LabelledWord]:
    """Return the labels by term, or raise DataError. Senses are numbered in the order that they come."""
    by_term: defaultdict[str, list[Label]] = defaultdict(list)
    for label in labels:
        by_term[_term(label, analyzer, source)].append(label)
    words = {}
    for term, group in by_term.items():
        senses = _sense_names(group, source)
        numbers = {fold_name(name): number for number, name in enumerate(senses)}
        word = words[term] = LabelledWord(group[0].word, senses)
        for sense, name in enumerate(senses):  # a name is a cue too, so that "crane bird" finds the bird
            cues = [] if name.isdecimal() else analyzer.terms(name)
            word.texts.append((sense, *_description(cues, term)))
        for label in group:
            sense = numbers[fold_name(label.sense)]
            if label.text:
                word.texts.append((sense, *_uses(label, term, analyzer, source)))
                continue
            earlier = word.documents.setdefault((label.document, label.start), (sense, label.line))
            if earlier[0] != sense:
                fault = f"line {earlier[1]} gives {label.word!r} another sense in the same document"
                raise DataError.at(source, label.line, fault, "Keep one, or give each a start.")
    return words


def _term(label: Label, analyzer: Analyzer, source: str) -> str:
    terms = analyzer.sequences([label.word])[0]
    if len(terms) != 1:
        fault = f"{label.word[:60]!r} is indexed as {len(terms)} words, and only a single word has senses"
        raise DataError.at(source, label.line, fault, "Label one word; are the columns word, sense, text?")
    if terms[0].startswith(STOP):
        fault = f"{label.word!r} is a stop word, which has no senses"
        raise DataError.at(source, label.line, fault, "Remove its rows.")
    return terms[0]


def _sense_names(labels: list[Label], source: str) -> list[str]:
    first: dict[str, Label] = {}
    for label in labels:
        if not (key := fold_name(label.sense)) or len(label.sense) > _LONGEST_NAME:
            fault = f"the sense {label.sense[:40]!r} cannot be typed in a query"
            raise DataError.at(source, label.line, fault, f"Use 1 to {_LONGEST_NAME} letters or digits.")
        earlier = first.setdefault(key, label).sense
        if len({re.sub(r"[\s_.-]", "", name.casefold()) for name in (earlier, label.sense)}) > 1:
            fault = f"a query could not tell the senses {earlier!r} and {label.sense!r} apart"
            raise DataError.at(source, label.line, fault, "Spell them alike, or with different letters.")
    if not 2 <= len(first) <= MOST_CLUSTERS:
        fault = f"{labels[0].word!r} has {'only one sense' if len(first) == 1 else f'{len(first)} senses'}"
        raise DataError.at(source, labels[0].line, fault, f"Give examples of 2 to {MOST_CLUSTERS} senses.")
    keys = sorted(first, key=int) if all(map(str.isdecimal, first)) else list(first)
    for number, key in enumerate(keys, 1):
        if key.isdecimal() and int(key) != number:
            fault = f"the sense named {key} would be number {number}, so {labels[0].word}#{key} is ambiguous"
            raise DataError.at(source, first[key].line, fault, "Name the senses, or number them from 1.")
    return [first[key].sense for key in keys]


def _uses(label: Label, term: str, analyzer: Analyzer, source: str) -> tuple[list[str], list[int]]:
    """Return an example's terms and the places of the word. A text without the word describes the sense."""
    terms, spans = analyzer.spans(label.text)
    places = [place for place, other in enumerate(terms) if other == term]
    if label.start is not None:
        place = int(np.searchsorted(spans[:, 1], label.start, "right"))
        if place == len(terms) or (places and place not in places):
            fault = f"{label.word!r} does not stand at character {label.start} of the text"
            raise DataError.at(source, label.line, fault, "Correct the start, or leave it out.")
        terms = [*terms[:place], term, *terms[place + 1 :]]  # it may be an irregular form
        own = _nearest_to(place, places, len(terms))
        return terms[own], [place - own.start]
    if places:
        return terms, places
    if not 0 < len(terms) <= 2 * (RADIUS - len(_GAP)):
        fault = (
            f"the text does not hold {label.word!r}, and is too {'long' if terms else 'short'} to describe it"
        )
        raise DataError.at(source, label.line, fault, "Give a sentence in which the word is used.")
    return _description(terms, term)


def _nearest_to(place: int, places: list[int], size: int) -> slice:
    """Return the tokens that are nearer to one use than to the word's others, which may have other senses."""
    start = max(((other + place) // 2 + 1 for other in places if other < place), default=0)
    return slice(start, min(((other + place + 1) // 2 for other in places if other > place), default=size))


def _own_context(window: Ints) -> Ints:
    own = _nearest_to(RADIUS, np.flatnonzero(window == window[RADIUS]).tolist(), len(window))
    return np.pad(window[own], (own.start, len(window) - own.stop), constant_values=UNKNOWN)


def _description(terms: list[str], term: str) -> tuple[list[str], list[int]]:
    half = len(terms) // 2
    return [*terms[:half], *_GAP, term, *_GAP, *terms[half:]], [half + len(_GAP)]


class _Use(NamedTuple):
    offset: int  # in tokens from the start of its document
    key: int
    window: Ints


_UsesByDocument = dict[tuple[int, int], list[_Use]]  # by word id and document key


def _uses_in_batch(words: Longs, keys: Hashes, batch: TokenBatch) -> tuple[list[int], _UsesByDocument]:
    """Return the wanted keys that this batch has, and the words' uses in those documents."""
    batch, uses = batch.select(np.isin(batch.keys, keys)), _UsesByDocument()
    for word in np.intersect1d(words, batch.words).tolist():
        positions = np.flatnonzero(batch.words == word)
        documents = batch.documents_at(positions)
        offsets = (positions - batch.starts[documents]).tolist()
        found = map(_Use, offsets, use_keys(batch, positions).tolist(), windows_at(batch, positions))
        for key, use in zip(batch.keys[documents].tolist(), found, strict=True):
            uses.setdefault((word, key), []).append(use)
    return batch.keys.tolist(), uses


def _find_documents(words: Longs, keys: Hashes, batches: Batches) -> tuple[set[int], _UsesByDocument]:
    present, uses = set(), _UsesByDocument()
    for found, own in batches.map(partial(_uses_in_batch, words, keys)) if len(keys) else ():
        present.update(found)
        uses |= own
    return present, uses


def text_windows(word_ids: Iterable[int], places: list[int]) -> Ints:
    """Return the windows at these places of one text."""
    words = np.array([*word_ids, UNKNOWN], np.int32)
    batch = TokenBatch(words, np.array([0, len(words)]), np.zeros(1, np.uint64))
    return windows_at(batch, np.array(places, np.int64))


def training_examples(
    words: Mapping[str, LabelledWord],
    word_ids: Mapping[str, int],
    batches: Batches,
    source: str,
    offsets: TokenOffsets,
    *,
    strict: bool = True,
) -> TrainingExamples:
    """Gather each word's windows. A document's label without a start is for all its uses of the word.

    A labelled document that is missing, or lacks the word, raises DataError if `strict` and is else noted.
    """
    ids = sorted({document for word in words.values() for document, _ in word.documents})
    keys = StringTable.of(pack(ids)).hashes()
    key_of = dict(zip(ids, keys.tolist(), strict=True))
    present, uses = _find_documents(np.array([word_ids[term] for term in words]), keys, batches)
    result = TrainingExamples()
    for term, word in words.items():
        word_id, unused = word_ids[term], 0
        parts = [
            (sense, text_windows((word_ids.get(t, UNKNOWN) for t in terms), places))
            for sense, terms, places in word.texts
        ]
        for (document, start), (sense, line) in word.documents.items():
            key = key_of[document]
            found = uses.get((word_id, key), [])
            if start is not None:
                found = [
                    use._replace(window=_own_context(use.window))
                    for use in found
                    if use.offset in offsets.get((document, start), ())
                ]
            if found:
                parts.append((sense, np.array([use.window for use in found])))
                result.judgments.setdefault(word_id, {})[key if start is None else found[0].key] = sense
            elif strict:
                place = "" if start is None else f" at character {start} of its text"
                fault = f"does not hold {word.spelling!r}{place}" if key in present else "does not exist"
                remedy = 'Correct the row or remove it. An example sentence belongs in a "text" column.'
                raise DataError.at(source, line, f"the document {document[:200]!r} {fault}", remedy)
            else:
                unused += 1
        if unused:
            result.notes.append(
                f"{unused:,} documents labelled for {word.spelling!r} are gone or lack the word."
            )
        result.examples[word_id] = Examples.in_groups(parts)
    return result
