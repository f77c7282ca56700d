import gzip
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.errors import DataError
from senseir.formats.runs import read_run, strictly_falling, write_run
from senseir.formats.trec.ids import escape_id, unescape_id

IDS = st.lists(
    st.sampled_from([*"a% \t\n\xa0\u3000#é\x1c", "%20", "%25", "20", "25", "%C2", "%A0"]), min_size=1
).map("".join)
FORMS = {
    "TREC": "1 Q0 a 1 1200.5 x\n1 Q0 b 2 3 x\n2 Q0 c 1 -1e-3 x\n",
    "out of order, with wrong ranks": "1 Q0 b 1 3 x\n2 Q0 c 7 1 x\n1 Q0 a 2 1200.5 x\n",
    "untidy": "\ufeff# run\r\n1\tQ0\ta\t1\t 9\tx and more\r\n\r\n"
    "# 1 Q0 z 1 9\r\n\ufeff1 Q0 b 2 3 x\r\n2 Q0 c 1 1",
    "MS MARCO": "1\tb\t2\n1\ta\t1\n2\tc\t1\n",
    "three columns with scores": "1\tb\t2.5\n1\ta\t3\n2\tc\t1\n",
    "a spreadsheet": "Results;;\nscore;qid;docno\n3,5;1;b\n1.200,5;1;a\n1;2;c\n",
    "ranks alone": "qid,docno,rank\n1,b,10\n1,a,2\n2,c,1\n",
    "JSON": '{"1": {"b": 3, "a": 1200.5}, "2": {"c": 1}}',
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rankings(save, form):
    assert dict(read_run(save("run", FORMS[form]))) == {"1": ["a", "b"], "2": ["c"]}


def test_scores_that_are_equal_as_32_bit_floats_tie_and_go_by_id_descending(save):
    assert read_run(save("run", "1 Q0 a 1 40.000001 x\n1 Q0 b 2 40.0 x\n1 Q0 c 3 39 x\n"))["1"] == [
        "b",
        "a",
        "c",
    ]


@given(IDS)
def test_escaping_leaves_no_whitespace_and_can_be_undone(identifier):
    assert escape_id(identifier).split() == [escape_id(identifier)]
    assert unescape_id(escape_id(identifier)) == identifier


@pytest.mark.parametrize("identifier", ["doc#3", "100%", "Caf%C3%A9", "a%25b", "é"])
def test_ids_that_other_tools_can_read_are_written_as_they_are(identifier):
    assert escape_id(identifier) == identifier


@given(st.lists(IDS, min_size=1, max_size=8, unique=True), st.sampled_from([0.0, 1.0, -2.5, 40.000001]))
def test_the_order_written_is_the_order_read_even_when_all_scores_tie(tmp_path, ids, score):
    write_run(tmp_path / "run", [("my topic", ids, [score] * len(ids))], "my run")
    assert dict(read_run(tmp_path / "run")) == {"my topic": ids}
    assert all(len(line.split()) == 6 for line in (tmp_path / "run").read_text("utf-8").splitlines())


@given(st.lists(st.floats(-1e6, 1e6, width=32), max_size=30))
def test_scores_are_lowered_only_where_they_tie_and_by_the_least_step(scores):
    expected = []
    for score in map(np.float32, sorted(scores, reverse=True)):
        expected.append(min(score, np.nextafter(expected[-1], np.float32(-np.inf))) if expected else score)
    assert strictly_falling(sorted(scores, reverse=True)).tolist() == expected


def test_a_name_that_ends_in_gz_is_compressed(tmp_path):
    write_run(tmp_path / "new" / "run.gz", [("1", ["a"], np.float32([2.5]))])
    assert gzip.decompress((tmp_path / "new" / "run.gz").read_bytes()) == b"1 Q0 a 1 2.5 senseir\n"


def test_a_failure_while_writing_leaves_the_old_run_and_nothing_else(save, tmp_path):
    path = save("run", "old")
    with pytest.raises(DataError, match="'#2' would not be read as a result"):
        write_run(path, [("1", ["a"], [1.0]), ("#2", ["a"], [1.0])])
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "there are no results"),
        (
            "1 Q0 a 1 3 x\n2 Q0 a 1 3 x\n1 Q0 a 2 2 x\n",
            "line 3: topic '1' has document 'a' here and on line 1",
        ),
        ("1 Q0 a 1 3 x\n1 Q0 b 2 nan x\n", "line 2: the score is not a number"),
        ("1 Q0 a 1 3 x\n1 Q0 b 2 high x\n", "line 2: the score 'high' is not a number"),
        ("1 Q0 a 1 3 x\n1 Q0 my notes 2 2 x\n", "line 2: the rank 'notes' is not a number"),
        ("1 Q0 a 1 3 x\n1 Q0 b", "line 2: the line has 3 columns"),
        ("qid;docno;score\n1;a;1,234\n", "line 2: the score '1,234' can be read in two ways"),
        ("1 0 a 1\n", "as judgments have"),
    ],
)
def test_a_fault_is_reported_with_its_line(save, content, message):
    with pytest.raises(DataError, match=message):
        read_run(save("run", content))


def test_a_run_in_memory_is_smaller_than_its_file(save):
    lines = (
        f"{topic} Q0 {1000000 + rank} {rank} {-rank} name\n" for topic in range(30) for rank in range(1000)
    )
    path = save("run", "".join(lines))
    read_run(save("warm-up", "1 Q0 a 1 1 x"))
    tracemalloc.start()
    run = read_run(path)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(run) == 30 and held < path.stat().st_size
