"""Texts as token arrays without an index, for experiments and estimators."""

from collections.abc import Sequence

from senseir.formats.document import Document
from senseir.indexing.segments.tokens import token_batch, tokenize_documents
from senseir.indexing.segments.vocabulary import collect_vocabulary
from senseir.senses.corpus import TokenBatch, Vocabulary
from senseir.storage.segment.batches import join_batches
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, pack

_TEXTS_PER_BATCH = 2_000


def tokenize(
    texts: Sequence[str],
    ids: Sequence[str] | None = None,
    *,
    analyzer: Analyzer | None = None,
    vocabulary: Vocabulary | None = None,
    vocabulary_size: int = 100_000,
) -> tuple[Vocabulary, TokenBatch]:
    """Return the texts' vocabulary, or the one given, and the texts in its word ids.

    Token i of a text is `analyzer.tokens(text)[i]`. Ids default to the texts' places.
    """
    analyzer = analyzer or Analyzer()
    ids = [str(place) for place in range(len(texts))] if ids is None else ids
    parts = []
    for first in range(0, max(len(texts), 1), _TEXTS_PER_BATCH):
        chunk = slice(first, first + _TEXTS_PER_BATCH)
        pairs = zip(ids[chunk], texts[chunk], strict=True)
        parts.append(tokenize_documents(analyzer, (Document(name, "", text) for name, text in pairs)))
    vocabulary = vocabulary or collect_vocabulary(lambda: parts, vocabulary_size)
    table = StringTable.of(pack(vocabulary.terms))
    return vocabulary, join_batches([token_batch(part, table) for part in parts])
