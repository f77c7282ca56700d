"""Made-up collections as word ids."""

import numpy as np
from hypothesis import strategies as st

from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import UNKNOWN, InMemory, TokenBatch
from tests.corpora import ambiguous_documents

IS_STOP = np.array([True, False, True, False, False, False, False, False])


def batch_of(documents, keys=None):
    return TokenBatch(
        np.array([word for document in documents for word in document], np.int32),
        np.cumsum([0, *map(len, documents)]),
        np.array(range(len(documents)) if keys is None else keys, np.uint64),
    )


def id_documents():
    """Short documents over the words of IS_STOP, with unknown words and many repeats."""
    return st.lists(st.lists(st.integers(UNKNOWN, len(IS_STOP) - 1), max_size=30), max_size=4)


def documents_of(batch):
    return np.split(batch.words, batch.starts[1:-1])


def shuffled(batch, seed, tokens):
    """The same documents in another order, in batches of about this many tokens."""
    return InMemory(batch.select(np.random.default_rng(seed).permutation(len(batch.keys))).split(tokens))


def cranes(per_topic=100):
    """Return the vocabulary, the batch and each document's topic."""
    documents = ambiguous_documents(per_topic)
    texts = [f"{document['title']} {document['text']}" for document in documents]
    return *tokenize(texts), np.array([document["topic"] for document in documents])
