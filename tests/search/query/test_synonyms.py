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
