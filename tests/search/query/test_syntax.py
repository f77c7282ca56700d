import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseir import Index
from senseir.search.query.parser import parse
from senseir.search.query.tree import Clause, Occur, Word
from tests.corpora import TINY
from tests.oracles import document_terms

DOCUMENTS = [
    {"id": "order", "title": "Notes", "text": "the river bank was steep"},
    {"id": "reversed", "title": "Bank", "text": "river cruises and e-mail"},
    {"id": "gap", "title": "", "text": "bank of the river; mail e"},
    {"id": "far", "title": "", "text": "river " * 300 + "bank"},
    {"id": "uni", "title": "Élèves", "text": "universal universities 東京の銀行"},
    {"id": "kyoto", "title": "", "text": "京都 東"},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.build(DOCUMENTS, tmp_path_factory.mktemp("syntax"), senses=False)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"river bank"', "order far"),
        ("“rivers banks” cruise", "order far"),
        ('"bank river"', ""),  # a phrase does not run from the title into the text
        ('"bank of the river"', "gap"),
        ('"bank in a river"', ""),
        ('"the river"', "order gap"),
        ('"river was"', ""),
        ('river -"the river"', "reversed far"),
        ('title:"the bank"', ""),
        ('"the river" -mail', "order"),
        ('"river river river"', "far"),
        ('river -"river bank"', "reversed gap"),
        ("+steep river", "order"),
        ("river -steep -cruise", "gap far"),
        ("+e-mail", "reversed"),
        ("+the steep", "order gap"),
        ("+absent river", ""),
        ("title:bank", "reversed"),
        ("river -Title:bank", "order gap far"),
        ("cruis*", "reversed"),
        ("universit*", "uni"),
        ("ELEV*", "uni"),
        ("title:no*", "order"),
        ("river -ste*", "reversed gap far"),
        ("+zzz* river", ""),
        ("銀行", "uni"),
        ('"東京"', "uni"),
        ("-river", ""),
    ],
)
def test_syntax_selects_these_documents(index, query, expected):
    assert sorted(index.search(query).ids) == sorted(expected.split())


@pytest.mark.parametrize(
    "query",
    ["note: what's a bank (river?", "C# vs F# bank", "issue #2 bank", '"bank', "bank - river", "-5 bank",
     "* bank", "--bank", "title: bank", '12" bank, 7" river',
     "https://bank.example/river#mud", "bank#2", "+ bank"],
)  # fmt: skip
def test_what_is_not_syntax_is_plain_words(build, query):
    tiny = build(TINY)
    results, plain = tiny.search(query), tiny.search(query, plain=True)
    assert len(results) == 2 and results.ids == plain.ids and results.scores == pytest.approx(plain.scores)


@pytest.mark.parametrize(
    "marks", ["«»", "»«", "‹›", "„“", "„”", "””", "‚‘", "「」", "『』", "《》", "＂＂", "〝〞"]
)
def test_other_languages_quotation_marks_make_phrases(index, marks):
    opening, closing = marks
    assert sorted(index.search(f"{opening}river bank{closing}").ids) == ["far", "order"]
    assert (
        index.search(f"river -{opening}bank the river{closing}~1 -title:{opening}notes{closing}").total == 2
    )
    assert index.search(f"{opening}river bank").ids == index.search("river bank").ids


def test_french_spaces_and_inner_quotes_stay_inside_a_phrase(index):
    assert sorted(index.search('«\u00a0river "bank"\u00a0»').ids) == ["far", "order"]


def test_a_phrase_does_not_cross_the_items_of_a_list(build):
    tags = {"list": ["red", "wine"], "item": ["dry", "red wine"], "lines": "red\nwine"}
    index = build([{"id": name, "text": "x", "tags": value} for name, value in tags.items()])
    for query in ('tags:"red wine"', 'tags:"wine red"~5'):
        assert sorted(index.search(query).ids) == ["item", "lines"]


@pytest.mark.parametrize("mode", ["word", "context", "expanded"])
def test_a_query_of_only_stop_words_is_searched_for(build, mode):
    texts = {"at": "runs jobs later", "cron": "runs jobs at set times, in order", "vi": "edits the text"}
    index = build([{"id": name, "title": name, "text": text} for name, text in texts.items()])
    for query in ("at", "At", "at?", "at^2", "at -text"):
        assert index.search(query, mode=mode).ids == ["at", "cron"]
    assert sorted(index.search("the OR in", mode=mode).ids) == ["cron", "vi"]
    assert [results.ids for results in index.search_many(["the", "at edits", "the of"], mode=mode)] == [
        ["vi"],
        ["vi"],
        [],
    ]


def test_a_phrase_finds_its_stop_words_without_their_accents(build):
    index = build({"a": "la porte après minuit", "b": "la porte avant minuit"}, stop_words=["après", "apres"])
    assert index.search('"porte apres minuit"').ids == ["a"]


def test_a_phrase_is_found_again_under_a_wider_filter(build):
    index = build({str(n): f"state {'of the' if n % 3 else 'in an'} art" for n in range(12)})
    assert index.search('"state of the art"', filter={"id": ["0", "1"]}).ids == ["1"]
    assert sorted(map(int, index.search('"state of the art"').ids)) == [1, 2, 4, 5, 7, 8, 10, 11]


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ('"steep river"', "No document has 'steep river'."),
        ("+steep +cruise", "No document that meets the other conditions has 'cruise'."),
        ("+title:steep", "No document has 'steep' in its title."),
        ("title:steep", "No title has those words."),
        ("zzz*", "No indexed word starts with 'zzz'."),
        ("+zzzzzz river", "No document has 'zzzzzz'."),
    ],
)
def test_syntax_that_leaves_no_hits_says_why_once(index, query, note):
    results = index.search(query)
    assert results == [] and results.notes == [note]


def test_swapped_letters_are_suggested_before_a_commoner_word(build):
    assert build({"a": "open tone", "b": "opie opie", "c": "opie"}).search("opne").suggestion == "open"


def test_a_clause_may_combine_marks():
    [clause] = parse("+title:crane#wading-bird^2", lambda name: name).clauses
    assert clause == Clause(
        Word("crane", 7, pin="wading-bird", pin_alternatives=("wading-bird",)), Occur.REQUIRED, "title", 2
    )


def test_a_pin_matches_only_its_sense(crane_index):
    for mode in ("word", "combined"):
        by_sense = [crane_index.search(f"crane#{n}", 400, mode=mode).counts("topic") for n in (1, 2)]
        assert sorted(list(counts) for counts in by_sense) == [["bird"], ["machine"]]
    assert {*crane_index.search("crane -crane#1", 400).ids} == {*crane_index.search("crane#2", 400).ids}


def test_a_pin_to_a_missing_sense_matches_nothing_and_says_so(crane_index):
    results = crane_index.search("crane#9")
    assert results == [] and "Its senses are 1, 2" in results.notes[0]


pieces = st.sampled_from(
    [
        *'"+-*?,«»#: “”\0()^~=.',
        " OR ",
        " AND ",
        "NOT ",
        "title:",
        "text:",
        "crane",
        "ban",
        "the",
        "1",
        "東京",
        "\ud800",
        "²",
        " ",
        " ",
    ]
)


@given(
    st.lists(pieces | st.text(max_size=2), max_size=12).map("".join),
    st.sampled_from(["combined", "context", "expanded"]),
    st.sampled_from(
        [
            {},
            {"as_you_type": True},
            {"unit": "passage"},
            {"sort": "id"},
            {"synonyms": {"crane": ["the", "a b"]}},
        ]
    ),
)
@settings(max_examples=400)
def test_no_query_raises(crane_index, query, mode, options):
    assert crane_index.search(query, mode=mode, **options).to_json(explain=True)["query"] == query


@given(st.lists(st.sampled_from(["crane", "bird", "nest", "wing", "egg"]), min_size=2, max_size=3))
def test_a_phrase_finds_what_a_scan_of_the_text_finds(crane_index, words):
    analyzer = crane_index.snapshot.analyzer
    wanted = " ".join(words)
    expected = {
        d["id"]
        for d in crane_index.documents()
        if f" {wanted} " in f" {' '.join(document_terms(analyzer, {'text': d['text']}))} "
    }
    assert set(crane_index.search(f'"{wanted}"', 400).ids) == expected


@given(
    st.lists(
        st.lists(st.sampled_from(["the", "of", "bank", "mud"]), max_size=4).map(" ".join),
        min_size=9,
        max_size=9,
    )
)
@settings(max_examples=15)
def test_a_phrase_with_stop_words_finds_what_a_scan_finds_in_any_segment(tmp_path_factory, texts):
    phrase = f"{texts.pop()} bank"
    documents = [{"id": str(n), "title": texts[n], "text": texts[n + 4]} for n in range(4)]
    index = Index.build(documents[:2], tmp_path_factory.mktemp("stop"), senses=False)
    index.add(documents[2:])
    for words in (phrase.split(), phrase.split()[::-1]):
        wanted = " ".join(words)
        expected = {d["id"] for d in documents if wanted in d["title"] or wanted in d["text"]}
        assert set(index.search(f'"{wanted}"').ids) == expected


def test_an_unknown_word_gets_a_suggestion(crane_index):
    results = crane_index.search("+Crnae wetlnad bird", correct=False)
    assert results.suggestion == "+crane wetland bird" and "Did you mean 'crane'?" in results.notes[0]
    assert crane_index.search("crane").suggestion is None


def test_a_title_of_stop_words_comes_before_texts_that_are_full_of_them(build):
    others = [{"id": str(n), "title": f"Look at {n}", "text": "at home at last"} for n in range(100)]
    index = build([*others, {"id": "at", "title": "at", "text": "delayed execution of jobs " * 9}])
    assert index.search("at").ids[0] == index.search("At?", mode="word").ids[0] == "at"
