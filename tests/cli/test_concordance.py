import json

from click.testing import CliRunner

from senseir.cli import command


def concordance(index, *arguments):
    return CliRunner().invoke(command, ["concordance", *arguments, "--index", str(index.path)])


def test_matches_stand_in_one_column_with_their_references(crane_index):
    options = ["crane#2", "--sort", "right", "--filter", "year>=1998", "--limit", "7"]
    expected = crane_index.concordance("crane#2", filter={"year": {"gte": 1998}}, sort="right")
    result = concordance(crane_index, *options)
    rows = result.stdout.splitlines()
    assert [row.split()[-1].partition("@")[0] for row in rows] == [line.id for line in expected[:7]]
    assert set.intersection(*({n for n in range(len(r)) if r[n : n + 5].lower() == "crane"} for r in rows))
    assert f"{len(expected)} matches" in result.stderr
    listed = json.loads(concordance(crane_index, *options, "--json").stdout)
    assert (listed["total"], listed["lines"]) == (len(expected), list(map(vars, expected[:7])))
    assert len(concordance(crane_index, *options, "--csv").stdout.splitlines()) == 8


def test_documents_stay_text(build):
    index = build({"=a\x1b[2J": "=1+1 \x9b2J \u202e bank"})
    assert not set("\x1b\x9b\u202e") & set(concordance(index, "bank").stdout)
    assert '"=' not in concordance(index, "bank", "--csv").stdout
