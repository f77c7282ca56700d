import pickle
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import UsageError
from senseir.text.analyzer import Analyzer, encode
from senseir.text.batch import cut_texts
from senseir.text.languages import STEMMERS
from senseir.text.scanner import MAX_TOKEN_BYTES
from senseir.text.strings import unpack

ENGLISH = Analyzer()


@pytest.mark.parametrize(
    "spellings",
    [
        ("café", "cafe\u0301", "cafe", "CAFÉ"),
        ("Łódź", "lodz"),
        ("ﬁsh", "fish", "ｆｉｓｈ", "fi\u00adsh", "fi\u200dsh"),
        ("Straße", "STRASSE"),
        ("İzmir", "izmir"),
        ("crane's", "crane’s", "cranes", "CRANE'S"),
        ("U.S.", "US"),
        ("한국", unicodedata.normalize("NFD", "한국")),
        ("ガス", "ｶﾞｽ"),
        ("كَتَبَ", "كتب"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(spellings):
    terms = [ENGLISH.terms(spelling) for spelling in spellings]
    assert terms[0] and all(other == terms[0] for other in terms)


def test_vowel_signs_stay_in_their_word():
    assert [token.word for token in ENGLISH.tokens("हिन्दी किताब")] == ["हिन्दी", "किताब"]
    assert ENGLISH.terms("कम") != ENGLISH.terms("काम")


def test_single_letters_count_but_clitics_do_not():
    assert ENGLISH.terms("vitamin D, e.g. T cells; I'd say it's not, don't") == [
        "vitamin",
        "d",
        "t",
        "cell",
        "say",
    ]


def test_words_with_senses_are_not_stop_words():
    assert len(ENGLISH.terms("interest system bill fire mill willing")) == 6


def test_unspaced_scripts_give_characters_and_pairs():
    assert ENGLISH.terms("銀行, 東") == ["銀", "銀行", "行", "東"]


def test_a_very_long_word_is_cut_into_pieces_and_not_lost():
    pieces = [token.word for token in ENGLISH.tokens("x" * 1000)]
    assert "".join(pieces) == "x" * 1000 and max(map(len, pieces)) == MAX_TOKEN_BYTES


@pytest.mark.parametrize(("code", "name"), STEMMERS.items())
def test_every_snowball_language_has_stop_words_and_is_known_by_name(code, name):
    analyzer = Analyzer(name.title())
    assert analyzer.language == code and analyzer.terms("zebra")
    assert sum(not analyzer.terms(word) for word in analyzer.stop_words) >= 10


def test_each_language_has_its_own_stems():
    assert Analyzer("de").terms("Die Häuser") == Analyzer("de-AT").terms("haus")
    assert Analyzer("fr").terms("l'élève et les chevaux") == Analyzer("fr").terms("eleve cheval")


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(UsageError, match=r"'klingon'.*de, el, en"):
        Analyzer("klingon")


def test_a_copy_analyses_as_the_original():
    copy = pickle.loads(pickle.dumps(Analyzer("de", stem=False, stop_words=["Haus"])))
    assert copy.terms("das Haus Häuser") == ["das", "hauser"]


@given(
    st.lists(st.sampled_from([*"azZé09 ,-_\n—Ж/:`{", "abcdefg"])).map("".join).filter(lambda t: len(t) < 128)
)
def test_tokens_are_the_runs_of_letters_and_digits(text):
    assert [token[:2] for token in ENGLISH.tokens(text)] == [m.span() for m in re.finditer(r"[^\W_]+", text)]


@given(st.lists(st.text(st.characters() | st.sampled_from("s't. 東’")), max_size=5), st.integers(1, 60))
def test_documents_and_queries_are_analysed_alike(texts, piece_bytes):
    with mock.patch("senseir.text.batch._PIECE_BYTES", piece_bytes):
        cut = cut_texts(ENGLISH, [encode(text) for text in texts], {})
    forms = unpack(cut.tokens.packed)
    expected = [text[token.start : token.end] for text in texts for token in ENGLISH.tokens(text)]
    assert [forms[token] for token in cut.tokens.numbers] == expected


def test_threads_may_share_an_analyzer():
    texts = [" ".join(f"running{'abcdefgh'[n % 8] * (i % 9)}ly" for i in range(200)) for n in range(64)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(Analyzer().terms, texts)) == list(map(Analyzer().terms, texts))
