"""From labels, as a user writes them, to the windows that a Bayesian discriminator is trained on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from senseir.arrays import Hashes, Ints, Longs
from senseir.errors import DataError
from senseir.formats.labels.examples import Label
from senseir.formats.records.columns import fold_name
from senseir.senses.bayes_training import Examples
from senseir.senses.bayes_windows import RADIUS, documents_at, windows_at
from senseir.senses.corpus import UNKNOWN, Batches, TokenBatch
from senseir.senses.settings import MOST_CLUSTERS
from senseir.text.analyzer import STOP, Analyzer
from senseir.text.strings import StringTable, pack

_GAP = ["", ""]  # keeps a description's words from being taken for the word's neighbours
_LONGEST_NAME = 100


@dataclass
class LabelledWord:
    """All that the labels say about one term. A sense is a place in `senses`."""

    spelling: str
    senses: list[str]
    texts: list[tuple[int, list[str], list[int]]] = field(default_factory=list)  # sense, terms, uses in them
    documents: dict[str, tuple[int, int]] = field(default_factory=dict)  # by id: the sense and the line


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
            elif (earlier := word.documents.setdefault(label.document, (sense, label.line)))[0] != sense:
                fault = f"line {earlier[1]} gives {label.word!r} another sense in the same document"
                raise DataError.at(source, label.line, fault, "Keep one, or label sentences instead.")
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
        return [*terms[:place], term, *terms[place + 1 :]], [place]  # it may be an irregular form
    if places:
        return terms, places
    if not 0 < len(terms) <= 2 * (RADIUS - len(_GAP)):
        fault = (
            f"the text does not hold {label.word!r}, and is too {'long' if terms else 'short'} to describe it"
        )
        raise DataError.at(source, label.line, fault, "Give a sentence in which the word is used.")
    return _description(terms, term)


def _description(terms: list[str], term: str) -> tuple[list[str], list[int]]:
    half = len(terms) // 2
    return [*terms[:half], *_GAP, term, *_GAP, *terms[half:]], [half + len(_GAP)]


def _document_windows(words: Longs, keys: Hashes, batch: TokenBatch) -> tuple[Hashes, Hashes, Ints]:
    """Return the wanted keys that this batch has, and the key and window of each use in those documents."""
    wanted = np.isin(batch.keys, keys)
    positions = np.flatnonzero(np.repeat(wanted, np.diff(batch.starts)) & np.isin(batch.words, words))
    return batch.keys[wanted], batch.keys[documents_at(batch, positions)], windows_at(batch, positions)


def _find_documents(
    words: Longs, keys: Hashes, batches: Batches
) -> tuple[set[int], dict[tuple[int, int], list[Ints]]]:
    present: set[int] = set()
    uses = defaultdict(list)
    for found, owners, windows in batches.map(partial(_document_windows, words, keys)) if len(keys) else ():
        present.update(found.tolist())
        for key, window in zip(owners.tolist(), windows, strict=True):
            uses[int(window[RADIUS]), key].append(window)
    return present, uses


def _text_windows(terms: list[str], places: list[int], word_ids: Mapping[str, int]) -> Ints:
    words = np.array([word_ids.get(term, UNKNOWN) for term in terms], np.int32)
    return windows_at(TokenBatch(words, np.array([0, len(words)]), np.zeros(1, np.uint64)), np.array(places))


def training_examples(
    words: Mapping[str, LabelledWord],
    word_ids: Mapping[str, int],
    batches: Batches,
    source: str,
    *,
    strict: bool = True,
) -> TrainingExamples:
    """Gather each word's windows. One judgment labels every use of the word in a document.

    A labelled document that is missing, or lacks the word, raises DataError if `strict` and is else noted.
    """
    ids = sorted({document for word in words.values() for document in word.documents})
    keys = StringTable.of(pack(ids)).hashes()
    key_of = dict(zip(ids, keys.tolist(), strict=True))
    present, uses = _find_documents(np.array([word_ids[term] for term in words]), keys, batches)
    result = TrainingExamples()
    for term, word in words.items():
        word_id, unused = word_ids[term], 0
        parts = [(sense, _text_windows(terms, places, word_ids)) for sense, terms, places in word.texts]
        for document, (sense, line) in word.documents.items():
            if windows := uses.get((word_id, key_of[document])):
                parts.append((sense, np.array(windows)))
                result.judgments.setdefault(word_id, {})[key_of[document]] = sense
            elif strict:
                fault = (
                    f"does not hold {word.spelling!r}" if key_of[document] in present else "does not exist"
                )
                remedy = 'Correct the id or remove the row. An example sentence belongs in a "text" column.'
                raise DataError.at(source, line, f"the document {document[:200]!r} {fault}", remedy)
            else:
                unused += 1
        if unused:
            result.notes.append(
                f"{unused:,} documents labelled for {word.spelling!r} are gone or lack the word."
            )
        result.examples[word_id] = Examples.in_groups(parts)
    return result
