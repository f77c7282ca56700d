"""The collections that senses are judged on, as token arrays with a word space, and their labelled uses."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eval.cache import cache_path, completing
from eval.datasets import WIKI_QUESTIONS, folder, load
from senseir.arrays import Int8s, Longs
from senseir.formats.document import Document
from senseir.formats.sources.reading import read_documents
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

_FILES = {"news": "reuters.jsonl.xz", "speeches": "speeches.jsonl.xz"}
_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")  # from Debian's package of that name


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

    def frequent(self, words: Iterable[str], least: int) -> dict[str, int]:
        """Return the ids of those of the words that occur at least so often."""
        ids = {word: self.word_id(word) for word in words}
        return {
            word: found
            for word, found in ids.items()
            if found >= 0 and self.vocabulary.frequencies[found] >= least
        }

    def phrase_uses(
        self, word: str, meanings: list[list[str]], most: int | None = _USES_PER_PHRASE
    ) -> Labelled:
        """Return at most so many of the word's occurrences in each phrase, as it is written."""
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
                    chosen = random.permutation(found)[:most]
                    parts.append((chosen, np.full(len(chosen), meaning)))
        return Labelled(*map(np.concatenate, zip(*parts, strict=True)))


def documents(name: str) -> Iterator[Document]:
    if name in _FILES:
        return iter(read_documents(folder(name) / _FILES[name]))
    if name == "manual":
        return (page for page in read_documents(_MANUAL) if page.id.endswith(".html"))
    return load(WIKI_QUESTIONS if name == "wikipedia" else name).read()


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
