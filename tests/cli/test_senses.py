import csv
import io
import json

import pytest
from click.testing import CliRunner

from senseir.cli import command
from tests.corpora import TINY, ambiguous_documents
from tests.topic_corpus import documents_with_topics


def senses(index, *arguments):
    return CliRunner().invoke(command, ["senses", *arguments, "--index", str(index.path)])


def table(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"), newline="")))


def test_the_command_shows_what_python_shows(crane_index):
    output = senses(crane_index, "crane", "--clusters").stdout
    listed = json.loads(senses(crane_index, "crane", "--json").stdout)
    for sense, shown in zip(crane_index.senses("crane"), listed["senses"], strict=True):
        assert (
            f"crane#{sense.number}  {sense.label}  ({sense.share:.0%} of uses, in {sense.count} documents)"
            in output
        )
        assert all(line.id in output for line in sense.lines)
        assert all(f"cluster {cluster.cluster}  {cluster.label}" in output for cluster in sense.clusters)
        assert (shown["number"], shown["label"], shown["examples"]) == (
            sense.number,
            sense.label,
            sense.examples,
        )
    assert f"of {listed['discourse']['pairs']} pairs" in output


def test_a_word_without_senses_succeeds_and_says_why(crane_index):
    result = senses(crane_index, "the", "--json")
    assert (result.exit_code, json.loads(result.stdout)["senses"]) == (0, [])
    assert "stop word" in result.stderr


def test_shares_by_field_come_as_text_json_and_csv(crane_index):
    assert "100%" in senses(crane_index, "bank", "--by", "topic").stdout.splitlines()[-1]
    values = json.loads(senses(crane_index, "bank", "--by", "topic", "--json").stdout)["by"]["values"]
    assert [(row["value"], sorted(row["shares"].values())) for row in values] == [
        ("money", [0, 1]),
        ("river", [0, 1]),
    ]
    rows = table(senses(crane_index, "bank", "--by", "topic", "--csv"))
    assert [int(row["documents"]) for row in rows] == [
        count for row in values for count in row["counts"].values()
    ]


def test_csv_has_a_row_for_each_use_with_its_fields(crane_index):
    first, second = crane_index.senses("crane")
    assert len(table(senses(crane_index, "crane", "--csv"))) == first.uses + second.uses
    rows = table(senses(crane_index, "crane#2", "--csv"))
    assert len(rows) == second.uses
    assert all(row["year"] == str(crane_index.get(row["id"])["year"]) for row in rows)


def test_documents_stay_text_in_the_terminal_and_in_a_spreadsheet(build):
    marked = {"word": "clash", "meta": {"by": ["a", "b"]}}
    index = build(
        [d | marked | {"id": "=" + d["id"], "text": "=\x1b[2J " + d["text"]} for d in ambiguous_documents()]
    )
    coloured = CliRunner().invoke(command, ["senses", "crane", "--index", str(index.path)], color=True)
    assert "\x1b[2J" not in coloured.stdout
    rows = table(senses(index, "crane", "--csv"))
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert (rows[0]["document word"], rows[0]["meta.by"]) == ("clash", "a; b")


def test_the_command_renames_and_merges(build):
    index = build(ambiguous_documents())
    assert "crane#2 [wader]" in senses(index, "crane", "--rename", "2", "wader").stdout
    merged = json.loads(senses(index, "crane", "--merge", "wader", "1", "--json").stdout)["senses"]
    assert [(sense["number"], sense["name"]) for sense in merged] == [(2, "wader")]


@pytest.mark.parametrize("arguments", [["--by", "colour"], ["--csv", "--json"], ["--merge", "1", "9"]])
def test_bad_usage_exits_with_two_before_any_output(crane_index, arguments):
    result = senses(crane_index, "crane", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_the_command_corrects_and_undoes(build):
    index = build(ambiguous_documents())
    reference = senses(index, "crane#1").stdout.splitlines()[-3].split()[-1]
    assert "Moved 1 use to #2: " in senses(index, "crane", "--move", reference, "2").stderr
    assert "[wader]" in senses(index, "crane", "--new", "wader", "--example", "A crane on its nest.").stdout
    assert "Edit 3: Moved part of #2" in senses(index, "crane", "--split", "2").stdout
    assert "Undid edit 3" in senses(index, "crane", "--undo").stderr
    listed = json.loads(senses(index, "crane", "--undo-edit", "1", "--json").stdout)
    assert [edit["number"] for edit in listed["edits"]] == [2]


def test_without_a_word_the_command_lists_words(crane_index):
    assert {row["word"] for row in table(senses(crane_index, "-k", "2", "--csv"))} == {"bank", "crane"}
    assert "crane" in senses(crane_index).stdout
    assert json.loads(senses(crane_index, "--by", "topic", "--json").stdout)["words"][0]["score"] > 0.5


def test_a_word_too_rare_for_senses_still_has_its_uses_as_csv(build):
    assert [row["id"] for row in table(senses(build(TINY), "bank", "--csv"))] == ["d1", "d2"]


def test_a_pinned_word_shows_that_sense_alone_and_an_unknown_pin_is_refused(crane_index):
    output = senses(crane_index, "crane#2").stdout
    assert "crane#2" in output and "crane#1" not in output
    assert [s["number"] for s in json.loads(senses(crane_index, "crane#2", "--json").stdout)["senses"]] == [2]
    refused = senses(crane_index, "crane#7")
    assert refused.exit_code == 2 and "Its senses are 1, 2" in refused.stderr


def test_topics_are_listed_pinned_and_counted_by_a_field(build):
    index = build(documents_with_topics())
    [sense] = index.senses("winter")
    output = senses(index, "winter", "--by", "year").stdout
    assert "winter#1  (100% of uses, in 240 documents)" in output and "#1.1     #1.2" in output
    assert all(f"{topic.pin}  {topic.label}  (50% of uses, in 120" in output for topic in sense.topics)
    assert "winter#1.1" not in senses(index, "winter#1.2").stdout
    assert len(table(senses(index, "winter#1.2", "--csv", "--filter", "year=1990"))) == 40
    rows = table(senses(index, "crane#1,2.2", "--by", "year", "--csv", "--filter", "year=1990"))
    assert [(row["sense"], row["topic"], row["documents"]) for row in rows] == [
        ("1", "1", "40"),
        ("1", "2", "40"),
        ("2", "2", "40"),
    ]
