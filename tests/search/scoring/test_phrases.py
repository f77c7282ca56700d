from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from senseir.formats.document import Document
from senseir.indexing.segments.staging import batches_of
from senseir.indexing.segments.writing import segment_in_memory
from senseir.search.scoring.counting import count_phrases
from senseir.search.scoring.phrases import find_in_segment
from senseir.search.scoring.slots import Phrase, Slot, literal_phrase, phrase_of
from senseir.storage.segment.tokens import COMMON_FORMS
from senseir.text.analyzer import Analyzer

ENGLISH = Analyzer()
WORDS = ["the", "The", "of", "run", "running", "Runner", "mud"]
SLOTS = {
    Slot(("_the",)): {"the", "The"},
    Slot(("_of", "mud")): {"of", "mud"},
    Slot(("run",)): {"run", "running"},
    Slot(words=("running",)): {"running"},
    Slot(words=("The",)): {"The"},
    Slot(pattern="runn*"): {"running", "Runner"},
}


def segment_of(documents):
    [batch] = batches_of(documents, 1 << 30)
    return segment_in_memory(ENGLISH, None, batch)


def occurs(words, slots, slop):
    places = [[place for place, word in enumerate(words) if word in SLOTS[slot]] for slot in slots]
    return any(
        len(set(chosen)) == len(chosen) and np.ptp(np.array(chosen) - np.arange(len(chosen))) <= slop
        for chosen in product(*places)
    )


texts = st.lists(st.sampled_from(WORDS), max_size=6)


@given(
    st.lists(st.tuples(texts, texts, texts, st.booleans()), min_size=1, max_size=5),
    st.lists(st.sampled_from(list(SLOTS)), min_size=1, max_size=3),
    st.integers(0, 3),
    st.sampled_from([None, "title", "text", "tags"]),
)
@settings(max_examples=300)
def test_a_phrase_is_in_the_documents_where_trying_every_placing_finds_it(documents, slots, slop, field):
    segment = segment_of(
        Document(str(n), " ".join(title), " ".join(text), {"tags": " ".join(tags)})
        for n, (title, text, tags, _) in enumerate(documents)
    )
    parts = {None: (0, 1), "title": (0,), "text": (1,), "tags": (2,)}[field]
    expected = [n for n, d in enumerate(documents) if d[3] and any(occurs(d[p], slots, slop) for p in parts)]
    phrase, among = Phrase(tuple(slots), slop, field), np.array([d[3] for d in documents])
    assert count_phrases(segment, ENGLISH, [phrase], among)[phrase].documents.tolist() == expected


def can_place(words, slots, slop):
    """Try every origin, and find a matching of slots to places with scipy."""
    accepts = np.array([[word in SLOTS[slot] for word in words] for slot in slots], np.bool_)
    offsets = np.arange(len(words)) - np.arange(len(slots))[:, None]
    graphs = (accepts & (offsets >= low) & (offsets <= low + slop) for low in range(-len(slots), len(words)))
    return any((maximum_bipartite_matching(csr_array(graph), "column") >= 0).all() for graph in graphs)


def test_slots_that_accept_the_same_words_are_placed_whenever_they_can_be():
    chance, outcomes = np.random.default_rng(1), []
    texts = [chance.choice([*WORDS, "x"], chance.integers(1, 40)).tolist() for _ in range(12)]
    segment = segment_of(Document(str(n), "", " ".join(words)) for n, words in enumerate(texts))
    for _ in range(80):
        slots = [list(SLOTS)[n] for n in chance.integers(len(SLOTS), size=chance.integers(2, 9))]
        slop = int(chance.choice([1, 2, 4, 7, 15, 999_999]))
        found = find_in_segment(segment, ENGLISH, Phrase(tuple(slots), slop), np.ones(len(texts), np.bool_))
        expected = [can_place(words, slots, slop) for words in texts]
        assert sorted(set(found.documents.tolist())) == np.flatnonzero(expected).tolist()
        assert (found.starts[1:] >= found.ends[:-1]).all()
        for document, _, start, end in zip(*found, strict=True):
            first = sum(map(len, texts[:document]))
            assert can_place(texts[document][start - first : end - first], slots, slop)
        outcomes += expected
    assert 0.2 < np.mean(outcomes) < 0.8


def test_no_document_is_lost_however_many_matches_come_before_it():
    text = "sea sea cat cow sea cat cow cow sun sea cow sun cat"
    segment = segment_of(Document(str(n), "", text) for n in range(100))
    phrase = Phrase((Slot(pattern="s*"), Slot(pattern="c*")), 2)
    assert len(set(find_in_segment(segment, ENGLISH, phrase, np.ones(100, np.bool_)).documents)) == 100


IDENTIFIERS = {
    "theRun": ["the", "run"],
    "RunningOfMud": ["running", "of", "mud"],
    "mudXMud": ["mud", "x", "mud"],
    "TheRunner": ["the", "Runner"],
    "seaSea": ["sea", "sea"],
}


def occurs_in_parts(words, slots, slop):
    """Only ordinary slots accept a part, and an identifier without such a part stays one token."""
    split = []
    for word in words:
        parts = IDENTIFIERS.get(word, [])
        accepting = [{slot for slot in slots if slot.terms and part in SLOTS[slot]} for part in parts]
        whole = {slot for slot in slots if word in SLOTS[slot] or (slot.pattern and word == "RunningOfMud")}
        split += accepting if any(accepting) and not whole else [whole]
    places = [[place for place, accepting in enumerate(split) if slot in accepting] for slot in slots]
    return any(
        len(set(chosen)) == len(chosen) and np.ptp(np.array(chosen) - np.arange(len(chosen))) <= slop
        for chosen in product(*places)
    )


code = st.lists(st.sampled_from([*WORDS, *IDENTIFIERS, "x"]), max_size=12)


@given(
    st.lists(st.tuples(code, code, code), min_size=1, max_size=4),
    st.lists(st.sampled_from(list(SLOTS)), min_size=2, max_size=3),
    st.integers(0, 3),
    st.sampled_from([None, "title", "text", "tags"]),
)
@settings(max_examples=300)
def test_a_phrase_is_also_in_the_documents_whose_split_identifiers_have_it(documents, slots, slop, field):
    segment = segment_of(
        Document(str(n), " ".join(title), " ".join(text), {"tags": " ".join(tags)})
        for n, (title, text, tags) in enumerate(documents)
    )

    def has_phrase(words):
        whole = ["Runner" if word == "RunningOfMud" else word for word in words]  # only the pattern takes it
        return occurs(whole, slots, slop) or occurs_in_parts(words, slots, slop)

    fields = {None: (0, 1), "title": (0,), "text": (1,), "tags": (2,)}[field]
    expected = [n for n, document in enumerate(documents) if any(has_phrase(document[f]) for f in fields)]
    among = np.ones(len(documents), np.bool_)
    found = find_in_segment(segment, ENGLISH, Phrase(tuple(slots), slop, field), among)
    assert list(dict.fromkeys(found.documents.tolist())) == expected
    assert (found.starts[1:] > found.starts[:-1]).all()
    tokens = [word for document in documents for words in document for word in words]
    assert all(has_phrase(tokens[start:end]) for start, end in zip(found.starts, found.ends, strict=True))


items = st.lists(
    st.sampled_from(["run ", "mud ", "mudRun ", "mud\n", "run-\n", "東京", "\n", "x " * 600]), max_size=3
)


@given(
    st.lists(st.lists(items.map("".join), max_size=4), min_size=1, max_size=3),
    st.sampled_from(["run mud", "mud mud", "mud run mud", "東京東京", "mud 東京"]),
    st.integers(0, 3),
)
@settings(max_examples=200)
def test_a_phrase_is_in_a_list_only_if_it_is_in_one_item(lists, text, slop):
    def holding(values):
        segment = segment_of(
            Document(str(n), "", "mud", {"a": "run", "tags": v}) for n, v in enumerate(values)
        )
        phrase, among = phrase_of(ENGLISH, text, "tags", slop), np.ones(len(values), np.bool_)
        return set(find_in_segment(segment, ENGLISH, phrase, among).documents.tolist())

    assert holding(lists) == {n for n, own in enumerate(lists) if own and holding(own)}


@pytest.fixture(scope="module")
def long_text():
    """With more forms than have a code of their own, and matches across passages."""
    chance = np.random.default_rng(0)
    words = [f"w{n}" for n in range(COMMON_FORMS + 9_000)] + ["the", "of", "mud"] * 20_000
    words = chance.permutation(words).tolist()
    return words, segment_of([Document("a", "", " ".join(words))])


def test_every_match_in_a_long_text_is_found_at_its_place(long_text):
    words, segment = long_text
    passage_starts = segment.passages[1:-1:40, 0].tolist()
    for start in [0, len(words) - 3, *(place - 1 for place in passage_starts)]:
        wanted = words[start : start + 3]
        matches = find_in_segment(
            segment, ENGLISH, phrase_of(ENGLISH, " ".join(wanted)), np.ones(1, np.bool_)
        )
        expected = [p for p, word in enumerate(words) if word == wanted[0] and words[p : p + 3] == wanted]
        assert matches.starts.tolist() == expected and (matches.ends - matches.starts == 3).all()
        assert (segment.passages[:, 0].searchsorted(expected, "right") - 1 == matches.passages).all()
    assert len(segment.tokens.rare) and next(segment.read([0])).text == " ".join(words)


def test_one_word_is_counted_whether_its_forms_are_common_or_rare(long_text):
    words, segment = long_text
    rare = segment.forms.strings(np.array([COMMON_FORMS + 7, COMMON_FORMS + 5_000]))
    for wanted in (["the"], rare[:1], ["the", "mud", "w5", *rare], ["absent"]):
        phrase = Phrase((Slot(words=tuple(wanted)),))
        counts = count_phrases(segment, ENGLISH, [phrase], np.ones(1, np.bool_))[phrase].counts
        assert counts.sum() == sum(map(words.count, wanted))


def test_prefixes_that_overlap_are_each_counted_in_full(long_text):
    words, segment = long_text
    phrases = {prefix: Phrase((Slot(pattern=f"{prefix}*"),)) for prefix in ("w", "w7", "w70", "m", "w1")}
    counted = count_phrases(segment, ENGLISH, list(phrases.values()), np.ones(1, np.bool_))
    for prefix, phrase in phrases.items():
        assert counted[phrase].counts.tolist() == [sum(word.startswith(prefix) for word in words)]


def test_a_literal_needs_its_own_punctuation():
    texts = ["x.ab.cd++,", "ab cd++", "ab.cd+", "ab..cd++", "東京 .AB.CD++", "(ab.cd++"]
    segment = segment_of(Document(str(n), "", text) for n, text in enumerate(texts))
    for literal, expected in ((".ab.cd++", [0, 4]), ("ab.cd++", [0, 4, 5])):
        matches = find_in_segment(segment, ENGLISH, literal_phrase(ENGLISH, literal), np.ones(6, np.bool_))
        assert matches.documents.tolist() == expected
