"""Every word can be found, and the exact thing comes first."""

import pytest

from senseir.formats.stop_words import read_stop_words

OTHERS = {f"other-{number}": f"plain filler text number{number}" for number in range(5)}


def found(build, query, texts, **options):
    index = build({str(number): text for number, text in enumerate(texts)} | OTHERS, senses=False, **options)
    return [int(name) for name in index.search(query, mode="word").ids]


@pytest.mark.parametrize(
    ("query", "wanted", "unwanted"),
    [
        ('"The Who"', "a song by The Who", "who is the man"),
        ("The Who", "a song by The Who", "who is the man"),
        ('"to be or not to be"', "To be, or not to be: that", "not to be or to be"),
        ("WHO", "the WHO reported", "who reported"),
        ("IT", "the IT department", "It is in it"),
        ("+May wheat", "wheat sown in May", "wheat may grow"),
        ('"The Who" drummer', "The Who had a drummer", "the drummer who left"),
        ("=running", "She was Running", "she runs a run"),
        ("=Running", "She was Running", "she was running"),
        ("runn*", "a runner, running", "a run"),
        ("+C++", "written in C++.", "written in C"),
        ("user name", "call getUserName()", "call it"),
        ('"1.2.4"', "see v1.2.4", "see 1.4.2"),
        ("12500", "costs 12,500 euros", "costs 12 or 500"),
        ("email", "an e-mail", "a mail"),
        ("nodejs", "on Node.js", "a node"),
        ('"J.K. Rowling"', "by J. K. Rowling", "by A. B. Rowling"),
        ('"J. K. Rowling"', "by J.K. Rowling", "by Rowling"),
        ("Hawaii", "in Hawaiʻi", "in Haiti"),
        ("Hawaii", "in Hawai'i", "in Haiti"),
        ('"treaty was"', "the treaty¹² was", "the treat was"),
        ("1990", "in 1990³", "in 19903"),
        ("km2", "12 km²", "12 km"),
        ("🦩", "a bird🦩!", "a bird 🐦"),
        ("👍", "fine 👍🏽", "fine 👎"),
        ("🇫🇷", "🇩🇪🇫🇷", "🇷🇫"),
    ],
)
def test_a_query_finds_this_and_not_that(build, query, wanted, unwanted):
    assert found(build, query, [wanted, unwanted]) == [0]


@pytest.mark.parametrize(
    ("query", "exact", "parts"),
    [
        ("AIDS", "a long study of people with AIDS", "aid and aids, first aid"),
        ("vitamin A", "carrots have much vitamin A inside", "a vitamin, a vitamin C"),
        ("C++", "a long book about C++ code", "C and C#, C"),
        ("C#", "a long book about C# code", "C and C++, C"),
        (".NET", "a long book about .NET code", "a net, the NET, net"),
        ("__init__.py", "open the file pkg/__init__.py first", "init py, init.py"),
        ("get_user_name", "now call self.get_user_name() once", "get user name, getUserName"),
        ("getUserName", "now call self.getUserName() once", "get_user_name"),
        ("os.path.join", "now call os.path.join(a, b) once", "os path join, join os path"),
        ("3.10", "this code needs Python 3.10 now", "3 of 10, 10.3 and 310"),
        ("10.0.1.2", "please ping host 10.0.1.2:80 now", "10.0.2.1 or 2.1.0.10"),
        ("ann.lee@example.org", "please write to ann.lee@example.org today", "Ann Lee, example.org"),
        ("e-mail", "send one long e-mail today", "mail, mail"),
    ],
)
def test_the_exact_thing_ranks_first_and_its_parts_still_find_others(build, query, exact, parts):
    assert found(build, query, [parts, exact]) == [1, 0]


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [
        ("es", "trabajo", "el trabajo"),
        ("es", "tiempo", "el tiempo"),
        ("fr", "été", "un été"),
        ("fr", "avions", "des avions"),
        ("ru", "жизнь", "жизнь"),
        ("ru", "время", "время"),
        ("pt", "informação", "as informações"),
        ("tr", "okul", "okulları"),
        ("tr", "okul", "OKULLARI"),
        ("pl", "kot", "kotów"),
        ("hu", "ház", "házból"),
        ("fr", "premier", "première"),
        ("pt", "informacoes", "as informações"),
        ("pt", "informações", "as informacoes"),
        ("pt", '"nao ha informacoes"', "Não há informações"),
        ("pt", '"não há informações"', "nao ha informacoes"),
        ("fr", '"un the a la menthe"', "un thé à la menthe"),
        ("es", '"taza de te"', "una taza de té"),
        ("de", "Bahnhof", "am Hauptbahnhof"),
        ("de", "Hauptbahnhof", "am Bahnhof"),
        ("de", "+Bahnhof", "am Hauptbahnhof"),
        ("nl", "station", "het treinstation"),
        ("fi", "asema", "rautatieasema"),
    ],
)
def test_a_word_is_found_in_its_other_forms(build, language, query, text):
    assert found(build, query, [text], language=language) == [0]


def test_a_word_ranks_before_its_compounds_and_is_not_found_inside_a_simple_word(build):
    assert found(build, "Rand", ["Stadtrand", "Strand", "Rand"], language="de") == [2, 0]


def test_stop_words_weigh_nothing_in_an_ordinary_query_however_it_is_typed(build):
    index = build({"a": "What IS The History Of THE heron", "b": "a heron and a history"}, senses=False)
    expected = index.search("history heron", mode="word").scores
    for query in (
        "What is the history of a heron?",
        "The History Of The Heron",
        "WHAT IS THE HISTORY OF HERONS",
    ):
        assert index.search(query, mode="word").scores == expected


def test_a_field_is_searched_by_name_and_otherwise_only_if_it_has_a_weight(build):
    index = build(
        [
            {"id": "a", "text": "herons", "author": ["Ann Smith", "Bo Lee"], "meta": {"place": "The Hague"}},
            {"id": "b", "text": "a smith", "author": "Lee"},
        ]
    )
    queries = [
        "author:smith",
        'author:"ann smith"',
        'meta.place:"the hague"',
        "author:smi*",
        "smith",
        "text:smith",
    ]
    assert [index.search(query).ids for query in queries] == [["a"]] * 4 + [["b"]] * 2
    assert index.search("smith", mode="word", field_weights={"author": 5}).ids == ["a", "b"]


def test_tokenised_text_is_divided_at_white_space_only(build):
    texts = ["New_York/NNP c++ _x a:b", "New York c x a b"]
    for query in ("new_york/nnp", "c++", "_x", "a:b"):
        assert found(build, query, texts, tokenized=True, stem=False, stop_words=()) == [0]


@pytest.mark.parametrize(
    "content",
    [
        "the\nheron\n",
        "\ufeffthe\r\nheron",
        "# mine\nthe  | article\nheron",
        "the, heron",
        '["the", "heron"]',
        "'the','heron'",
    ],
)
def test_a_stop_list_is_read_as_people_write_it(tmp_path, content):
    (tmp_path / "stop.txt").write_text(content, "utf-8", newline="")
    assert read_stop_words(tmp_path / "stop.txt") == ["the", "heron"]
