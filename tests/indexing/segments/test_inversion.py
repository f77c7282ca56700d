from collections import Counter, defaultdict

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from senseir.formats.document import Document
from senseir.indexing.segments.inversion import invert
from senseir.indexing.segments.staging import batch_arrays, batches_of
from senseir.lexicon.matches import token_facts
from senseir.storage.array_file import ArraysInMemory
from senseir.storage.segment.postings import ENTRY_SIZE, parts_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import COUNT_BITS, TEXT_FIELD
from senseir.text.analyzer import Analyzer
from senseir.text.strings import unpack

WORDS = ["ant", "the", "bee", "cat"]
tokens = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([0, 1, 255])), max_size=8)


def indexed(documents):
    """Index (title, text) pairs, each a list of (word, cluster)."""
    written = [[" ".join(word for word, _ in part) for part in document] for document in documents]
    [batch] = batches_of((Document(str(n), *parts) for n, parts in enumerate(written)), 1 << 20)
    arrays = ArraysInMemory(batch_arrays(Analyzer(), batch))
    clusters = np.array([cluster for document in documents for part in document for _, cluster in part], "u1")
    unknown = np.full(len(arrays["tokens.form_terms"]), -1, np.int32)
    return Segment(ArraysInMemory({**arrays, **invert(arrays, clusters), "tokens.form_words": unknown}))


def read_back(postings):
    firsts, found = postings.entries[::ENTRY_SIZE], defaultdict(Counter)
    for term, first, end in zip(unpack(postings.terms), firsts[:-1], firsts[1:], strict=True):
        for place, cluster, count in zip(*parts_of(postings, np.arange(first, end)), strict=True):
            found[term, postings.documents[first + place]][cluster] += count
    return found


@given(st.lists(st.tuples(tokens, tokens), min_size=1, max_size=5))
@example([([("ant", 1)], [("bee", 0)] * 300 + [("ant", 1), ("bee", 1)])])
@example(
    [([], [("ant", cluster)] + [("bee", cluster)] * 2) for cluster in range(200)]
)  # more pairs than codes
def test_postings_and_tokens_hold_every_use_and_its_cluster(documents):
    expected, segment = defaultdict(Counter), indexed(documents)
    for number, (title, text) in enumerate(documents):
        for term, cluster in [*title, *text, *((f":{word}", cluster) for word, cluster in title)]:
            if not term.endswith("the"):
                expected[term, number][cluster] += 1
        clusters = []
        for passage in map(segment.passage, range(*segment.tokens.first_passages[number : number + 2])):
            positions = passage.first_token + np.arange(len(passage.forms))
            clusters += token_facts(segment, np.full_like(positions, number), positions).clusters.tolist()
        assert clusters == [255 if word == "the" else cluster for word, cluster in title + text]
    assert read_back(segment.postings) == expected
    assert segment.lengths.tolist() == [sum(word != "the" for word, _ in t + x) for t, x in documents]


def test_a_long_text_lists_the_passages_of_each_term():
    words = np.random.default_rng(0).choice(WORDS, 2_000, p=[0.002, 0.5, 0.02, 0.478]).tolist()
    segment = indexed([([], [("ant", 0)]), ([("ant", 0)], [(word, 0) for word in words])])
    passages = {n: segment.passage(n) for n in range(*segment.tokens.first_passages[1:])}
    for word in ("ant", "bee", "cat"):
        term = unpack(segment.terms.packed).index(word)
        listed = segment.tokens.passage_postings[slice(*segment.tokens.passage_entries[term : term + 2])]
        counts = {n: p.text.split().count(word) for n, p in passages.items() if p.field == TEXT_FIELD}
        assert listed.tolist() == [n << COUNT_BITS | min(count, 15) for n, count in counts.items() if count]
