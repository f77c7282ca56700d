import json

import pytest
from click.testing import CliRunner

from senseir.cli import command


@pytest.mark.parametrize(
    "line",
    [
        "search crane --sort year --sort id",
        "senses crane --by year --by topic",
        "senses crane --rename 1 bird --rename 2 machine",
        "run --topics a.txt --topics b.txt --output run",
        "build-index notes --labelled a.csv --labelled b.csv",
    ],
)
def test_a_second_file_field_or_edit_is_refused_and_not_dropped(line):
    result = CliRunner().invoke(command, line)
    assert result.exit_code == 2 and "was given more than once" in result.output


def test_a_later_setting_overrides_an_earlier_one(crane_index):
    line = [
        "search",
        "crane",
        "--json",
        "--index",
        "x",
        "-k",
        "5",
        "--index",
        str(crane_index.path),
        "-k",
        "2",
    ]
    assert len(json.loads(CliRunner().invoke(command, line).stdout)["hits"]) == 2
