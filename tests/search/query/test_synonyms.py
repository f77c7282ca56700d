import pytest

from senseir import DataError, Index, UsageError
from senseir.formats.synonyms import read_synonyms

TEXTS = {
    "couch": "a red couch",
    "sofa": "two red sofas",
    "nyc": "NYC at night",
    "ny": "New York at night",
    "new": "a new york ham",
    "york": "York is new",
}
RULES = "# Furniture\ncouch, sofa\n\nnyc, new york\nsettee => couch\n"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.build(
        [{"id": name, "text": text} for name, text in TEXTS.items()], tmp_path_factory.mktemp("synonyms")
    )


@pytest.fixture
def search(index, tmp_path):
    def search(query, rules=RULES, encoding="utf-8"):
        (path := tmp_path / f"synonyms-{len(list(tmp_path.iterdir()))}.txt").write_text(rules, encoding)
        return index.search(query, synonyms=path, mode="combined").ids

    return search


def test_a_synonym_matches_and_the_word_itself_ranks_first(search):
    assert search("couches") == ["couch", "sofa"] and search("Sofa") == ["sofa", "couch"]
    assert search("+couch +red") == ["couch", "sofa"] and search("red -couch") == []


def test_several_words_are_a_phrase_on_either_side(search):
    assert (
        sorted(search("nyc")) == ["new", "ny", "nyc"]
        and "nyc" in search("new york")
        and "nyc" not in search("york")
    )


def test_an_arrow_goes_one_way_and_quotes_turn_synonyms_off(search):
    assert search("settee") == search('"couch"') == search("=couch") == ["couch"]


@pytest.mark.parametrize(
    "rules", ["couch;sofa;;\r\n;;;\r\n", 'My synonyms\n"couch"\t"sofa"\n', "sep=;\nCOUCH ; Sofa"]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_a_spreadsheet_saves_it_means_the_same(search, rules, encoding):
    assert search("couch", rules, encoding) == ["couch", "sofa"]


@pytest.mark.parametrize("line", ["a => b => c", "=> b", "lonely"])
def test_a_bad_rule_is_named_by_its_line(search, line):
    with pytest.raises(DataError, match="line 2"):
        search("couch", f"couch, sofa\n{line}\n")


def test_synonyms_may_be_a_dict(index):
    assert index.search("divan", synonyms={"divan": ["sofa"]}).ids == ["sofa"]
    with pytest.raises(UsageError):
        index.search("divan", synonyms={"divan": 3})


@pytest.mark.parametrize(
    "rules",
    [
        "Word,Remarks,Synonym 1\ncouch,seen in nyc,sofa\n",
        "term;synonyms\ncouch;sofa\n",
        "couch, sofa  # furniture, nyc\n",
        "```\ncouch -> sofa\n```\n",
    ],
)
def test_a_header_a_column_of_remarks_and_a_comment_are_no_synonyms(tmp_path, rules):
    (tmp_path / "rules.csv").write_text(rules)
    assert read_synonyms(tmp_path / "rules.csv") in (
        {"couch": ["sofa"]},
        {"couch": ["sofa"], "sofa": ["couch"]},
    )


def test_a_rule_for_an_identifier_does_not_apply_to_its_letters(index):
    rules = {"C++": ["sofa"], ".NET": ["sofa"]}
    found = [index.search(query, synonyms=rules).ids for query in ("c++", ".net", "C", "C#", "net")]
    assert found == [["sofa"], ["sofa"], [], [], []]


@pytest.mark.parametrize("query", ["cpp", "+cpp"])
def test_an_identifier_as_a_synonym_matches_only_itself(tmp_path, query):
    index = Index.build([{"id": text, "text": f"in {text} code"} for text in ("C", "C++", "C#")], tmp_path)
    assert index.search(query, synonyms={"cpp": ["C++"]}).ids == ["C++"]


def test_an_acronym_is_not_the_word_that_it_is_spelled_like(build):
    texts = ["IT staff", "information technology", "it rains", "AIDS care", "HIV care", "first aid"]
    index = build({text: text for text in texts})
    rules = {
        "IT": ["information technology"],
        "information technology": ["IT"],
        "AIDS": ["HIV"],
        "HIV": ["AIDS"],
    }

    def found(query):
        return sorted(index.search(query, synonyms=rules, mode="word").ids)

    assert found("does it rain") == ["it rains"] and "HIV care" not in found("aid")
    assert (
        found("IT")
        == found("information technology")
        == found("+IT")
        == ["IT staff", "information technology"]
    )
    assert found("hiv") == found("+hiv") == ["AIDS care", "HIV care"] and "HIV care" in found("aids")


@pytest.mark.parametrize(
    ("line", "key"),
    [(r"a\=>b => sofa", "a=>b"), (r"a\,b => sofa", "a,b"), (r"\#1 => sofa", "#1"), ("a\0b => sofa", "a b")],
)
def test_a_backslash_escapes_and_a_nul_is_a_space(tmp_path, line, key):
    (tmp_path / "rules.txt").write_text(f"{line}\n\0\0")
    assert read_synonyms(tmp_path / "rules.txt") == {key: ["sofa"]}


def test_a_nul_in_a_synonym_does_not_disturb_the_others(index):
    assert sorted(index.search("divan", synonyms={"divan": ["red\0sofa", "ham"]}).ids) == ["new", "sofa"]
