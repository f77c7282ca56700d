"""A batch of documents as token arrays: the part of it that senses are learned from and tagged on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Ints, Longs
from senseir.compiled import kernel
from senseir.senses.corpus import TokenBatch
from senseir.text.analyzer import Analyzer
from senseir.text.batch import analyse
from senseir.text.strings import StringTable, pack

Tokenized = Mapping[str, NDArray[Any]]


@kernel
def _count_terms(tokens: Ints, starts: Longs, term_count: int) -> Ints:
    """Return each term's frequency, document frequency and last document plus one."""
    counts = np.zeros((term_count, 3), np.int32)
    for document in range(len(starts) // 2):
        for at in range(starts[2 * document], starts[2 * document + 2]):
            term = np.uint32(tokens[at])
            counts[term, 0] += 1
            counts[term, 1] += counts[term, 2] <= document
            counts[term, 2] = document + 1
    return counts


def tokenize_batch(analyzer: Analyzer, ids: Sequence[str], titles_and_texts: Sequence[bytes]) -> Arrays:
    """Document d has its title at 2d and its text at 2d + 1, here and in the "starts" returned."""
    texts = analyse(analyzer, titles_and_texts)
    id_table = StringTable.of(pack(ids))
    return {
        **id_table.to_arrays("ids"),
        **texts.terms.to_arrays("terms"),
        "words": texts.words,
        "word_terms": texts.word_terms,
        "word_counts": texts.word_counts,
        "term_counts": _count_terms(texts.tokens, texts.starts, texts.terms.size)[:, :2],
        "keys": id_table.hashes(),
        "tokens": texts.tokens,
        "starts": texts.starts,
    }


def token_batch(tokenized: Tokenized, vocabulary: StringTable) -> TokenBatch:
    """Rename the batch's own terms to the word ids of a vocabulary."""
    word_ids = vocabulary.find(tokenized["terms.packed"])
    starts = tokenized["starts"][::2].copy()
    return TokenBatch(word_ids.take(tokenized["tokens"]), starts, tokenized["keys"].copy())
