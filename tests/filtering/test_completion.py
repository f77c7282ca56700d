import pytest

from senseir import Index
from senseir.filtering.completion import complete_filter
from senseir.filtering.conditions import parse_filters

DOCUMENTS = [
    {"places": ["japan", "usa"], "date": "1987-03-02", "by": "1..2"},
    {"places": ["usa", "New York"], "date": "1987-03-20", "by": "Jack"},
    {"places": ["usa", "japan"], "date": "1988-06-01"},
    {"places": ["jamaica"], "date": "1988-06-01"},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [{"id": number, "text": "bank"} | fields for number, fields in enumerate(DOCUMENTS)]
    built = Index.build(documents, tmp_path_factory.mktemp("completion"), senses=False)
    built.delete(3)
    return built


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("", {"by=": 2, "date=": 3, "places=": 3}),
        ("Pla", {"places=": 3}),
        ("places=", {"places=usa": 3, "places=japan": 2, "places=New York": 1}),
        ("PLACES != Ja", {"places!=japan": 2}),
        ("places=york", {"places=New York": 1}),
        ("places=pan", {}),
        ("ja", {"places=japan": 2, "by=Jack": 1}),
        ("by=1", {'by="1..2"': 1}),
        ("date=mar", {"date=March 1987": 2}),
        ("date=1988", {"date=1988": 1, "date=June 1988": 1}),
        ("date.month=1987", {"date.month=1987-03": 2}),
        ("nothing=", {}),
        ("places=~", {}),
    ],
)
def test_a_filter_is_completed_and_each_count_is_what_it_gives(index, typed, expected):
    assert complete_filter(index.reader.fields, typed) == list(expected.items())
    for expression, count in expected.items():
        if not expression.endswith("=") and "!=" not in expression:
            assert index.search("bank", filter=parse_filters([expression])).total == count
