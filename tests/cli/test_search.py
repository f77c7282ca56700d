import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from senseir.cli import command


def search(index, *arguments, **options):
    return CliRunner().invoke(command, ["search", "--index", str(index.path), *arguments], **options)


def modules_loaded_by(*arguments):
    program = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); import senseir.__main__"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_json_is_one_object_with_query_senses_and_hits(crane_index):
    answer = json.loads(search(crane_index, "crane bird", "--json", "-k", "3", "--count-by", "topic").stdout)
    assert answer["query"] == "crane bird" and answer["senses"][0].keys() >= {
        "word",
        "sense",
        "label",
        "weight",
    }
    assert [hit["id"] for hit in answer["hits"]] == crane_index.search("crane bird", 3).ids
    assert answer["hits"][0].keys() >= {"id", "score", "title", "snippet"}
    assert sum(answer["counts"]["topic"].values()) == answer["total"]


def test_options_reach_the_ranking(crane_index):
    result = search(
        crane_index, "crane", "bird", "--mode=word", "--b=0", "--filter=year=1991", "--offset=2", "--explain"
    )
    expected = crane_index.search("crane bird", mode="word", b=0, filter={"year": 1991}, offset=2)[0]
    assert (
        result.stdout.startswith(f"  3. {expected.id}  {expected.score:.4f}")
        and "x sense 1.000" in result.stdout
    )


def test_no_hits_is_success_with_the_reason_on_standard_error(crane_index):
    result = search(crane_index, "crnae", "--no-correct")
    assert (result.exit_code, result.stdout) == (0, "") and "Did you mean 'crane'?" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status"),
    [([], 2), (["x", "--b", "7"], 2), (["x", "--filter", "year"], 2), (["x", "--index", "nowhere"], 1)],
)
def test_faults_have_a_status_and_no_traceback(crane_index, arguments, status):
    result = search(crane_index, *arguments)
    assert (
        result.exit_code == status and isinstance(result.exception, SystemExit) and "Error" in result.stderr
    )


def test_documents_cannot_control_the_terminal(build):
    index = build([{"id": "a\x1b[2J\nb", "title": "\x1b]0;x\x07", "text": "bank \x9b31m \u202e"}])
    output = search(index, "bank", color=True).stdout
    assert (
        "a\\x1b[2J b" in output and not set(output) & {"\x07", "\x9b", "\u202e"} and "\x1b[2J" not in output
    )


def test_help_loads_no_numpy_and_search_no_scikit_learn(crane_index):
    assert not modules_loaded_by("--help") & {"numpy", "numba"}
    loaded = modules_loaded_by("search", "crane bird", "--index", str(crane_index.path))
    assert "numba" in loaded and not loaded & {"sklearn", "scipy.sparse", "pandas", "tqdm"}


@pytest.mark.parametrize(
    "words", [["crane", "-heron"], ["-marsh crane"], ["crane", "-keel"], ["--", "-nest", "crane"]]
)
def test_an_excluded_word_is_not_taken_for_an_option(crane_index, words):
    answer = json.loads(search(crane_index, "--json", "-k5", *words).stdout)
    assert answer["query"] == " ".join(words).removeprefix("-- ") and len(answer["hits"]) == 5


def test_a_flag_that_is_taken_for_an_option_is_refused_with_the_ways_to_search_for_it(crane_index):
    refused = search(crane_index, "crane", "-t")
    assert refused.exit_code == 2 and "put the whole query in quotes" in refused.stderr
    for words in (["crane -t"], ["--", "crane", "-t"]):
        assert "-t was searched for as a flag" in search(crane_index, *words).stderr


def test_asking_for_no_hits_counts_the_matches(crane_index):
    result = search(crane_index, "crane", "-k", "0")
    assert (result.stdout, result.stderr) == (f"Matches: {crane_index.search('crane').total}\n", "")


def test_help_cuts_no_summary_short_and_a_misspelt_command_gets_a_suggestion():
    assert "...\n" not in CliRunner().invoke(command, ["--help"]).stdout.partition("Commands:")[2]
    assert "Did you mean 'search'?" in CliRunner().invoke(command, ["serach"]).stderr


def test_filters_in_json_groups_boosts_and_sort_keys_reach_the_search(crane_index):
    either = {"$or": [{"topic": "bird"}, {"year": 1995}]}
    flags = ["--filter-json", json.dumps(either), "--filter", "year>1991", "--collapse=year", "--per-group=2"]
    options = {"filter": either | {"year": {"gt": 1991}}, "collapse": "year", "per_group": 2}
    for flag, option in (
        ("--sort=-year,title", {"sort": ["-year", "title"]}),
        ("--boost=year", {"boost": "year"}),
    ):
        answer = json.loads(search(crane_index, "crane", "--json", flag, *flags).stdout)
        assert (
            [hit["id"] for hit in answer["hits"]]
            == crane_index.search("crane", **options, **option).ids
            != []
        )


def test_a_person_is_told_a_fields_values_and_a_program_is_not(crane_index):
    assert "'machine'" in search(crane_index, "crane", "--filter", "topic=x").stderr
    assert "machine" not in search(crane_index, "crane", "--filter", "topic=x", "--json").output
    assert search(crane_index, "wetl", "--complete", "--filter", "topic=money").stdout.strip() == ""
