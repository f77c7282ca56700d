import csv
import io
import random
import re

import pytest

from senseir import Index, UsageError
from tests.corpora import TINY, ambiguous_documents


def long_text(seed):
    chance = random.Random(seed)
    words = ["crane", "Cranes", "éclair", "the", "nest,", "wing.", "\n\n", "  ", "東京", "egg", "x" * 30]
    return " ".join(chance.choices(words, k=900))


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Two segments, deletions, and texts of several passages."""
    built = Index.build(ambiguous_documents(), tmp_path_factory.mktemp("concordance"))
    built.add(
        [{"id": f"long-{n}", "title": "Crane", "text": long_text(n), "year": 1980 + n} for n in range(3)]
    )
    built.delete([f"bird-{n}" for n in range(0, 100, 3)])
    return built


def plainly(index, pattern):
    return [
        (document["id"], source, match.start(), " ".join(match[0].split()))
        for document in index.documents()
        for source in ("title", "text")
        for match in re.finditer(pattern, document[source])
    ]


def places(lines):
    return [(line.id, line.source, line.start, line.word) for line in lines]


@pytest.mark.parametrize(
    ("query", "pattern"),
    [
        ("crane", r"(?i)\bcranes?\b"),
        ("=Cranes", r"\bCranes\b"),
        ("ecl*", "éclair"),
        ('"the crane"', r"(?i)\bthe\W+cranes?\b"),
        ("heron éclair", r"(?i)heron|éclair"),
        ("the", r"(?i)\bthe\b"),
    ],
)
def test_every_match_is_listed_once_in_reading_order(index, query, pattern):
    assert places(index.concordance(query)) == plainly(index, pattern) != []


def test_a_line_is_the_text_around_its_match_cut_between_words(index):
    for line in index.concordance("crane"):
        text = index.get(line.id)[line.source]
        before, after = (re.sub(r"\s+", " ", part) for part in (text[: line.start], text[line.start :]))
        left, right = line.left.removeprefix("… "), line.right.removesuffix(" …")
        assert before.endswith(left) and after.startswith(line.word + right)
        assert (left == line.left) == (left == before.lstrip()) or not before.strip()
        assert len(left) <= 80 and (left == line.left or len(left) > 30)
        assert (line.title, line.fields["year"]) == (index.get(line.id)["title"], index.get(line.id)["year"])


def test_a_pin_lists_the_uses_of_its_sense(index):
    for sense in index.senses("crane"):
        lines = list(index.concordance(f"crane#{sense.number}"))
        assert sorted(places(lines)) == sorted(places(index.senses("crane").lines(sense.number)))
        assert ({line.sense for line in lines}, len(lines)) == ({sense.number}, sense.uses)


def test_filters_and_exclusions_choose_the_documents(index):
    lines = index.concordance("crane -nest", filter={"year": 1993})
    assert {line.id for line in lines} == set(index.search("crane -nest", 999, filter={"year": 1993}).ids)
    assert {line.word.lower() for line in lines} == {"crane"}


@pytest.mark.parametrize("side", ["left", "right"])
def test_sorting_by_a_side_follows_the_nearest_three_words(index, side):
    def neighbours(line):
        words = re.findall(r"\w+", getattr(line, side).lower())
        return (words[::-1] if side == "left" else words)[:3]

    lines = list(index.concordance("bank", sort=side))
    assert lines == sorted(index.concordance("bank"), key=neighbours)


def test_sorting_by_a_field_keeps_each_documents_order(index):
    lines = index.concordance("crane", sort="-year")
    assert list(lines) == sorted(index.concordance("crane"), key=lambda line: -line.fields["year"])
    assert lines.page(5, 4) == lines[5:9] == list(lines)[5:9] and lines[-1].id == "long-0"


def test_csv_has_the_lines_with_their_senses_and_fields(index):
    lines = index.concordance("crane", sort="right")
    rows = list(csv.DictReader(io.StringIO(b"".join(lines.csv()).decode("utf-8-sig"), newline="")))
    labels = {sense.number: sense.label for sense in index.senses("crane")}
    assert [(row["left"], row["right"], row["id"], row["label"], row["year"]) for row in rows] == [
        (line.left, line.right, line.id, labels.get(line.sense, ""), str(line.fields["year"]))
        for line in lines
    ]


def test_a_word_without_senses_has_a_concordance(build):
    lines = build(TINY, senses=False).concordance("bank")
    assert [(str(line), line.sense) for line in lines] == [("river bank mud", None), ("bank loan rate", None)]


@pytest.mark.parametrize("query", ["", "zzz", "crane#9", "?!"])
def test_no_match_comes_with_a_reason(index, query):
    lines = index.concordance(query, sort="left")
    assert (len(lines), list(lines), len(b"".join(lines.csv()).splitlines())) == (0, [], 1) and lines.notes


def test_an_unknown_order_or_a_negative_page_is_refused(index):
    with pytest.raises(UsageError, match="colour"):
        index.concordance("crane", sort="colour")
    with pytest.raises(UsageError, match="negative"):
        index.concordance("crane").page(-1)


def test_a_prefix_that_finds_only_stop_words_is_not_said_to_find_nothing(index):
    lines = index.concordance("th*")
    assert lines[0].word == "The" and not lines.notes
