"""A query as tokens in their order, stop words included. Retrieval knows only its distinct terms."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs
from senseir.compiled import inner_kernel, signed, view_kernel
from senseir.search.query.batch import QueryBatch
from senseir.search.rescoring.keys import HAS_SHARE, KeyedWords, hashed_key
from senseir.search.rescoring.matches import Terms
from senseir.senses.corpus import NO_CLUSTER
from senseir.text.analyzer import Analyzer
from senseir.text.folding import fold_all
from senseir.text.strings import find_string, hash_bytes, pack
from senseir.text.terms import bare

MOST_QUERY_TOKENS = 128
"""Only a query's first tokens give evidence. All of them count in retrieval."""

NO_WORD = NO_PIN = -1

KEY, HASH, TERM_START, TERM_END, PIN = range(5)
"""The columns of Query.words. PIN is the row of `pins` that says which clusters of the word may match."""

SIZE, INFLECTION = range(2)
"""The columns of Query.tokens. SIZE counts the bytes of the token's spelling."""


class QueryStrings(NamedTuple):
    """A batch's tokens as terms, then their spellings, and then retrieval's terms."""

    packed: Bytes
    starts: Longs  # query q has the tokens starts[q]:starts[q + 1]


def query_strings(analyzer: Analyzer, batch: QueryBatch) -> QueryStrings:
    typed, starts = batch.tokens or analyzer.split(batch.texts)
    spellings = fold_all(analyzer.spellings(typed))
    rows = map(bare, batch.terms.terms)
    return QueryStrings(pack([*analyzer.terms_of(typed), *spellings, *rows]), starts)


class Query(NamedTuple):
    """One query inside a kernel. A *word* is an index into its distinct terms."""

    strings: Bytes
    sequence: Longs  # the word of each token
    tokens: Longs
    words: Longs
    shares: Floats  # of the query's weight, by word. They add up to one, and a stop word has none
    pins: Floats
    log_documents: float  # the mean over its words of the log of their document frequency


@view_kernel
def describe_strings(packed: Bytes) -> Longs:
    """Return a row of start, end and hash for each packed string."""
    strings, count, start = np.empty((len(packed), 3), np.int64), 0, 0
    for end in range(len(packed)):
        if packed[end] == 0:
            strings[count, 0], strings[count, 1] = start, end
            strings[count, 2] = signed(hash_bytes(packed, signed(start), signed(end)))
            count, start = count + 1, end + 1
    return strings[:count]


@inner_kernel
def _weigh_word(terms: Terms, number: int, row_hashes: Longs, word: Longs) -> tuple[float, int]:
    """Return the weight and document frequency that retrieval gave a word, and record its pin."""
    weight, documents, word[PIN] = 0.0, 0, NO_PIN
    for row in range(terms.starts[number], terms.starts[number + 1]):
        if row_hashes[row] == word[HASH] and terms.frequencies[row]:
            weight, documents = max(weight, terms.weights[row]), max(documents, terms.frequencies[row])
            if terms.has_pins and terms.tables[row, NO_CLUSTER] == 0:
                word[PIN] = row
    return weight, documents


@view_kernel
def read_query(batch: QueryStrings, strings: Longs, terms: Terms, number: int, keyed: KeyedWords) -> Query:
    """Return one query of the batch. Its words stay marked in keyed.query_words until `forget_query`."""
    first, total_tokens, (model_terms, offsets, slots) = (
        batch.starts[number],
        batch.starts[-1],
        keyed.terms,
    )
    size = min(batch.starts[number + 1] - first, MOST_QUERY_TOKENS)
    sequence, tokens = np.empty(size, np.int64), np.empty((size, 2), np.int64)
    words, shares = np.empty((size, 5), np.int64), np.empty(size, np.float32)
    count, total, logs, indexed = 0, 0.0, 0.0, 0
    for token in range(size):
        term, spelling = first + token, total_tokens + first + token
        tokens[token, SIZE] = strings[spelling, 1] - strings[spelling, 0]
        tokens[token, INFLECTION] = strings[spelling, 2] & 0xFF  # as text.forms.inflections does
        start, end, hashed = strings[term, 0], strings[term, 1], np.uint64(strings[term, 2])
        key = find_string(model_terms, offsets, slots, batch.packed, start, end, hashed)
        key = key if key >= 0 else hashed_key(keyed, hashed)
        if not keyed.query_words[key]:
            words[count, KEY], words[count, HASH] = key, signed(hashed)
            words[count, TERM_START], words[count, TERM_END] = start, end
            shares[count], documents = _weigh_word(
                terms, number, strings[2 * total_tokens :, 2], words[count]
            )
            total, logs = total + shares[count], logs + np.log(max(documents, 1))
            count, indexed = count + 1, indexed + (documents > 0)
            keyed.query_words[key] = count
        sequence[token] = signed(keyed.query_words[key]) - 1
    for word in range(count):  # in "The Who", the stop words are all that there is
        shares[word] = shares[word] / total if total > 0 else 1 / count
        keyed.query_words[words[word, KEY]] += HAS_SHARE * (shares[word] > 0)
    mean = logs / max(indexed, 1)
    return Query(batch.packed, sequence, tokens, words[:count], shares[:count], terms.tables, mean)


@inner_kernel
def forget_query(query: Query, keyed: KeyedWords) -> None:
    for word in range(len(query.words)):
        keyed.query_words[query.words[word, KEY]] = 0
