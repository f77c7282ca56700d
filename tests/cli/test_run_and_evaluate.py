import json
from pathlib import Path

import lxml.html
import pytest
from click.testing import CliRunner

from senseir.cli import command
from senseir.formats.runs import read_run
from tests.corpora import TINY

TOPICS = """<top><num> Number: 001 <title> crane wetland <desc> Description: heron nest </top>
<top><num> Number: 002 <title> bank -loan <desc> teller </top>
<top><num> Number: 003 <title> the of <desc> zzz </top>"""


@pytest.fixture
def senseir(crane_index, tmp_path, monkeypatch):
    """Run a command in a folder with `topics` and `qrels`. INDEX stands for the shared index's option."""
    monkeypatch.chdir(tmp_path)
    Path("topics").write_text(TOPICS)
    kinds = {1: "bird", 2: "money", 3: "river"}
    Path("qrels").write_text(
        "".join(f"{topic} 0 {kinds[topic]}-{n} 1\n" for topic in kinds for n in range(100))
    )

    def senseir(line, status=0):
        words = [
            part
            for word in line.split()
            for part in (("--index", str(crane_index.path)) if word == "INDEX" else [word])
        ]
        done = CliRunner().invoke(command, words, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return senseir


def test_a_run_has_the_order_of_search_with_topics_as_plain_words(senseir, crane_index):
    done = senseir("run INDEX --topics topics --output run -k 50")
    expected = {"1": "crane wetland", "2": "bank loan"}
    assert dict(read_run("run")) == {
        topic: crane_index.search(query, 50).ids for topic, query in expected.items()
    }
    assert "Topic 3 has no hits" in done.stderr and "stop words" in done.stderr and not done.stdout


def test_the_settings_and_the_chosen_fields_are_recorded_beside_the_run(senseir):
    senseir("run INDEX --topics topics --output out/run --fields title,desc --mode word --k1 0.9")
    settings = json.loads(Path("out/run.settings.json").read_text())
    assert (settings["mode"], settings["k1"], settings["k"], settings["index"]["documents"]) == (
        "word",
        0.9,
        1000,
        400,
    )
    assert settings["queries"]["1"]["text"] == "crane wetland heron nest"


def test_rank_sum_is_reported_as_combined_mode(senseir):
    senseir("run INDEX --topics topics --output run --fusion rank-sum")
    assert Path("run").read_text().split()[5] == "senseir-combined"
    assert json.loads(Path("run.settings.json").read_text())["mode"] == "combined"
    line = "evaluate INDEX --qrels qrels --topics topics --fusion rank-sum --json"
    assert [run["name"] for run in json.loads(senseir(line).stdout)["runs"]] == ["word", "sense", "combined"]
    assert "Leave out the mode" in senseir(f"{line} --mode context", 2).stderr


def test_a_run_on_standard_output_leaves_no_file(senseir):
    assert (
        senseir("run INDEX --topics topics --output - -k 1 --name mine").stdout.split()[5::6] == ["mine"] * 2
    )
    assert sorted(path.name for path in Path().iterdir()) == ["qrels", "topics"]


def test_evaluating_an_index_equals_evaluating_its_four_runs(senseir):
    for mode in ("word", "sense", "combined", "context"):
        senseir(f"run INDEX --topics topics --output {mode} --mode {mode}")
    direct = json.loads(senseir("evaluate INDEX --qrels qrels --topics topics --json").stdout)
    assert direct == json.loads(
        senseir("evaluate --qrels qrels word word.settings.json sense combined context --json").stdout
    )
    word, _, combined, _ = direct["runs"]
    assert combined["measures"]["AP"] > word["measures"]["AP"] and combined["empty_topics"] == ["3"]
    assert {"AP", "nDCG@10", "P@10", "R@1000", "IPrec@0.0", "IPrec@1.0"} <= word["measures"].keys()


def test_the_table_gives_gain_p_depth_and_each_topic_on_request(senseir):
    lines = senseir(
        "evaluate INDEX --qrels qrels --topics topics -m map -k 200 -q --mode word --mode combined"
    ).stdout.splitlines()
    assert lines[3].split() == ["3", "AP", "0.0000", "0.0000"]
    assert lines[5].split() == ["measure", "word", "combined", "gain", "p"] and "%" in lines[6]
    assert "Judged topics: 3. Most hits for one topic:" in lines[8] and "1 judged topic (3)" in lines[-1]


def test_a_repeated_ranking_option_is_swept(senseir):
    def measures(options):
        line = f"evaluate INDEX --qrels qrels --topics topics --json -m AP --mode word {options}"
        return {run["name"]: run["measures"]["AP"] for run in json.loads(senseir(line).stdout)["runs"]}

    swept = measures("--k1 1.5 --k1 0 --b 0.3")
    assert swept == {f"word k1={k1}": measures(f"--k1 {k1} --b 0.3")["word"] for k1 in (1.5, 0)}
    assert len(set(swept.values())) == 2
    assert list(measures("--no-diversify --diversify --similarity cosine --similarity bm25"))[:2] == [
        "word similarity=cosine diversify=off",
        "word similarity=cosine diversify=on",
    ]


def test_many_runs_go_down_the_page_and_a_table_can_be_had_for_a_paper(senseir):
    line = "evaluate INDEX --qrels qrels --topics topics --k1 1 --k1 2 --all-pairs --test randomisation"
    assert senseir(line).stdout.splitlines()[2].split()[:2] == ["word", "k1=2"]
    assert senseir(f"{line} --format markdown").stdout.startswith("| Run | AP | nDCG@10 |")


def test_a_report_names_its_index_topics_and_judgments(senseir, crane_index):
    senseir("run INDEX --topics topics --output run")
    for source in ("run", "INDEX --topics topics"):
        senseir(f"evaluate --qrels qrels {source} --report report.html")
        named = lxml.html.parse("report.html").xpath("//dd/text()")
        assert named == [f"{crane_index.path} (400 documents)", "topics", "qrels"]


def test_a_report_of_runs_shows_the_senses_that_were_recorded_unless_the_run_has_changed(senseir):
    senseir("run INDEX --topics topics --output run")
    assert "IPrec" not in senseir("evaluate --qrels qrels run run -m AP --report report.html").stdout
    assert "crane#" in Path("report.html").read_text() and "<polyline" in Path("report.html").read_text()
    Path("run").write_text("1 Q0 bird-1 1 1 other\n")
    senseir("evaluate --qrels qrels run --report report.html")
    assert "crane" not in Path("report.html").read_text()


def test_a_hit_with_its_topics_id_can_be_dropped_and_the_evaluation_says_so(senseir, build):
    index = f"--index {build(TINY).path}"
    Path("topics").write_text("d1\triver bank\n")
    Path("qrels").write_text("d1 0 d2 1\n")
    assert (
        "dropped: 1"
        in senseir(f"run {index} --topics topics --output run -k 1 --ignore-identical-ids").stderr
    )
    assert dict(read_run("run")) == {"d1": ["d2"]}
    assert "without hits whose id" in senseir("evaluate --qrels qrels run").stdout
    shown = senseir(f"evaluate {index} --qrels qrels --topics topics -m AP --ignore-identical-ids").stdout
    assert "1.0000" in shown and "dropped: 1" in shown and "no senses" in shown


def test_reranking_orders_another_runs_first_hits_as_search_would(senseir, crane_index):
    senseir("run INDEX --topics topics --output first --mode word")
    senseir("run INDEX --topics topics --output second --rerank first -k 120")
    candidates, score = (
        read_run("first")["2"][:120],
        {hit.id: hit.score for hit in crane_index.search("bank loan", 400, mode="combined")},
    )
    assert read_run("second")["2"] == sorted(candidates, key=lambda document: -score[document]) != candidates


def test_runs_are_fused_over_all_their_topics_however_those_are_spelled(senseir):
    Path("one").write_text("051 Q0 a 1 9 x\n051 Q0 my%20b 2 8 x\n051 Q0 c 3 0 x\n")
    Path("two").write_text("qid,docno,score\n51,c,0.2\n51,my b,0.9\n52,d,1\n")
    assert "one has no hits for 1 of the 2" in senseir("fuse one two --output both").stderr
    assert dict(read_run("both")) == {"051": ["my b", "c", "a"], "52": ["d"]}
    senseir("fuse one two --output both --method score --weight 18 --weight 1 -k 2")
    assert read_run("both").scored("051") == [("a", 18), ("my b", 17)]
    assert "input files" in senseir("fuse one two --output two", 2).stderr


def test_a_passage_run_is_judged_by_passage_or_else_by_document(senseir, build):
    text = "\n\n".join(
        f"{word} " + "Some filler words stand here. " * 30 for word in ("heron", "mud", "heron")
    )
    index = build({"long": text, "short": "A heron in the mud of a river"})
    Path("topics").write_text("1\theron\n")
    senseir(f"run --index {index.path} --topics topics --output run --unit passage")
    assert read_run("run")["1"] == index.search("heron", unit="passage").passage_ids
    assert len(read_run("run")["1"]) == 3
    for judged, retrieved in (("short#0", 3), ("short", 2)):
        Path("qrels").write_text(f"1 0 {judged} 1\n")
        for source in ("run", f"--index {index.path} --topics topics --unit passage --mode context"):
            answer = json.loads(senseir(f"evaluate --qrels qrels {source} -m NumRet,R@5 --json").stdout)
            assert answer["runs"][0]["measures"] == {"NumRet": retrieved, "R@5": 1}


def test_field_weights_add_up_and_a_repeated_field_is_swept(senseir):
    weights = "--field-weight topic=0 --field-weight title=2 --field-weight topic=3"
    shown = senseir(f"evaluate INDEX --qrels qrels --topics topics --mode word -m AP {weights}").stdout
    assert "field_weights=topic:0+title:2" in shown and "field_weights=topic:3+title:2" in shown


def test_a_diversified_run_covers_both_senses_of_a_bare_word(senseir):
    Path("topics").write_text("1\tcrane\n")
    senseir("run INDEX --topics topics --output run -k 4 --diversify")
    assert {document.split("-")[0] for document in read_run("run")["1"]} == {"bird", "machine"}


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("evaluate --qrels qrels", 2, "Give one or more RUN files"),
        ("evaluate --qrels qrels other --k1 2", 2, "--k1 is for searching an index"),
        ("evaluate INDEX --qrels qrels --topics topics --b 0.5 --b 2", 2, "b must be"),
        ("evaluate INDEX INDEX --qrels qrels --topics topics", 2, "--index takes one value"),
        ("evaluate --qrels qrels other -m ndgc", 2, "Did you mean nDCG?"),
        ("evaluate --qrels qrels other --report qrels", 2, "one of the input files"),
        ("evaluate --qrels missing other", 1, "no such file"),
        ("evaluate --qrels other qrels", 1, "line 1: the line has 6 columns, as a run has"),
        ("evaluate --qrels qrels other", 1, "none of its 1 topic (9)"),
        ("run INDEX --topics topics --output topics", 2, "one of the input files"),
        ("run INDEX --topics topics --output run --fields narr", 2, "no field 'narr'"),
        ("run INDEX --topics topics --output topics/run", 1, "cannot be written"),
        ("run INDEX --topics topics --output run --rerank foreign", 1, "no document 'x'"),
    ],
)
def test_a_fault_gets_its_status_and_a_message_and_writes_nothing(senseir, line, status, message):
    Path("other").write_text("9 Q0 bird-1 1 1 other\n")
    Path("foreign").write_text("1 Q0 x 1 1 other\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in senseir(line, status).stderr
    assert before == {path: path.read_bytes() for path in Path().iterdir()}
