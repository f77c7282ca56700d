"""The collections that senses are judged on, as token arrays with a word space, and their labelled uses."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from eval.cache import cache_path, completing
from eval.datasets import WIKI_QUESTIONS, folder, load, read_records
from senseir.arrays import Int8s, Longs
from senseir.formats.document import Document
from senseir.indexing.in_memory import tokenize
from senseir.indexing.segments.tokens import token_batch, tokenize_documents
from senseir.indexing.segments.vocabulary import collect_vocabulary
from senseir.senses.corpus import UNKNOWN, InMemory, TokenBatch, Vocabulary
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space.learning import learn_word_space
from senseir.storage.segment.batches import join_batches
from senseir.text.analyzer import Analyzer
from senseir.text.gaps import SPACE
from senseir.text.strings import StringTable, frozen, pack

_DOCUMENTS_AT_ONCE = 20_000
_TOKENS_AT_ONCE = 2_000_000
_USES_PER_PHRASE = 40

OTHER = -1
"""The meaning of an occurrence that has none of the labelled ones."""


class Labelled(NamedTuple):
    """Occurrences of one word, each with a meaning numbered from 0."""

    positions: Longs
    meanings: Longs


@dataclass(frozen=True)
class Text:
    vocabulary: Vocabulary
    batch: TokenBatch
    word_vectors: Int8s

    @cached_property
    def batches(self) -> InMemory:
        return InMemory(self.batch.split(_TOKENS_AT_ONCE))

    @cached_property
    def _lookup(self) -> StringTable:
        return StringTable.of(pack(self.vocabulary.terms))

    def word_id(self, word: str) -> int:
        terms = Analyzer().terms(word)
        return int(self._lookup.find(pack(terms))[0]) if terms else UNKNOWN

    def frequent(self, words: str, least: int) -> dict[str, int]:
        """Return the ids of those of the words that occur at least so often."""
        ids = {word: self.word_id(word) for word in words.split()}
        return {
            word: found
            for word, found in ids.items()
            if found >= 0 and self.vocabulary.frequencies[found] >= least
        }

    def phrase_uses(self, word: str, meanings: list[list[str]]) -> Labelled:
        """Return a sample of the word's occurrences in each phrase, as it is written."""
        batch, word_id, random = self.batch, self.word_id(word), np.random.default_rng(0)
        everywhere, parts = np.flatnonzero(batch.words == word_id), []
        for meaning, phrases in enumerate(meanings):
            for phrase in phrases:
                _, tokens = tokenize([phrase], vocabulary=self.vocabulary)
                for own in np.flatnonzero(tokens.words == word_id)[:1]:
                    places = (everywhere[:, None] + np.arange(len(tokens.words)) - own).clip(
                        0, len(batch.words) - 1
                    )
                    same = (batch.words[places] == tokens.words) & (batch.shapes[places] == tokens.shapes)
                    found = everywhere[same.all(axis=1) & (batch.breaks[places[:, 1:]] == SPACE).all(axis=1)]
                    chosen = random.permutation(found)[:_USES_PER_PHRASE]
                    parts.append((chosen, np.full(len(chosen), meaning)))
        return Labelled(*map(np.concatenate, zip(*parts, strict=True)))


def documents(name: str) -> Iterator[Document]:
    """ "news" is the text of line, hard, serve and interest, most of which comes from newspapers."""
    if name == "speeches":
        records = read_records(folder("speeches") / "speeches.jsonl.xz")
    elif name == "news":
        records = read_records(folder("senseval") / "instances.jsonl.gz")
    else:
        return load(WIKI_QUESTIONS if name == "passages" else name).read()
    return (Document(str(number), "", record["text"]) for number, record in enumerate(records))


def _prepare(source: Iterable[Document]) -> Text:
    source, parts, settings = iter(source), [], SenseSettings()
    while some := list(islice(source, _DOCUMENTS_AT_ONCE)):
        parts.append(tokenize_documents(Analyzer(), some))
    vocabulary = collect_vocabulary(lambda: parts, settings.vocabulary_size)
    lookup = StringTable.of(pack(vocabulary.terms))
    batches = [token_batch(part, lookup) for part in parts]
    return Text(vocabulary, join_batches(batches), learn_word_space(vocabulary, InMemory(batches), settings))


@cache
def text(name: str) -> Text:
    """Return a collection. It is cached, so delete the cache when the word space changes."""
    path = cache_path("senses", f"{name}.pickle")
    if not path.exists():
        with completing(path) as partial, partial.open("wb") as file:
            pickle.dump(_prepare(documents(name)), file)
    with path.open("rb") as stored:
        found: Text = pickle.load(stored)
    frozen(found.word_vectors)
    return found


@cache
def homonym_uses() -> dict[str, Labelled]:
    """Return the collection's 20 words, in alphabetical order, with their first use in each sentence."""
    collection, found, uses = load("homonyms"), text("homonyms"), {}
    for word in sorted({query.split()[0] for query in collection.topics.values()}):
        topics = [topic for topic, query in collection.topics.items() if query.split()[0] == word]
        meanings = {name: number for number, topic in enumerate(topics) for name in collection.qrels[topic]}
        positions = np.flatnonzero(found.batch.words == found.word_id(word))
        sentences, firsts = np.unique(
            np.searchsorted(found.batch.starts, positions, "right") - 1, return_index=True
        )
        uses[word] = Labelled(
            positions[firsts], np.array([meanings.get(collection.ids[n], OTHER) for n in sentences])
        )
    return uses


def best_f1(meanings: Longs, senses: Longs) -> list[float]:
    """Return, for each meaning, the F1 of the sense that finds it best."""
    found = senses[:, None] == np.unique(senses)
    wanted = meanings[:, None] == np.unique(meanings[meanings != OTHER])
    scores = 2 * (wanted.T.astype(np.int64) @ found) / (wanted.sum(axis=0)[:, None] + found.sum(axis=0))
    return [float(score) for score in scores.max(axis=1)]
