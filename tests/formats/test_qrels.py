import pytest

from senseir.errors import DataError
from senseir.formats.qrels import Judgment, read_judgments, read_qrels

FORMS = {
    "TREC": "1 0 d1 1\n1 0 d#2 0\n2 0 d3 2\n",
    "untidy": "\ufeff# judged\r\n1\tQ0\td1\t1.0\r\n\r\n 1  0 d#2\t0 \r\n# more\r\n2 0 d3 2\r\n2 0 d3 2",
    "BEIR": "query-id\tcorpus-id\tscore\r\n1\td1\t1\r\n1\td#2\t0\r\n2\td3\t2\r\n",
    "BEIR without its header": "1\td1\t1\n1\td#2\t0\n2\td3\t2\n",
    "a header between spaces": "topic iteration docno relevance\n1 0 d1 1\n1 0 d#2 0\n2 0 d3 2\n",
    "a spreadsheet": "Judgments;;\n;;\nGrade;Doc ID;Query ID\n1,0;d1;1\n0;d#2;1\n;;\n2;d3;2\n",
    "worded header": "Query ID\tDocument ID\tRelevance\n1\td1\t1\n1\td#2\t0\n2\td3\t2\n",
    "commas": '1, 0, d1, 1\n"1","0","d#2","0"\n2,0,d3,2\n',
    "nested JSON": '{"1": {"d1": 1, "d#2": 0}, "2": {"d3": 2}}',
    "JSON Lines": "\n".join(
        f'{{"query_id": {topic}, "doc_id": "{document}", "relevance": {grade}}}'
        for topic, document, grade in ((1, "d1", 1), (1, "d#2", 0), (2, "d3", 2))
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_judgments(save, form):
    assert read_qrels(save("qrels", FORMS[form])) == {"1": {"d1": 1, "d#2": 0}, "2": {"d3": 2}}


@pytest.mark.parametrize("content", ["1 0 my%20notes.txt 1", "1\t0\tmy notes.txt\t1", "1\tmy notes.txt\t1"])
def test_an_id_with_a_space_is_escaped_or_stands_between_tabs(save, content):
    assert read_qrels(save("qrels", content)) == {"1": {"my notes.txt": 1}}


def test_commas_inside_ids_do_not_make_a_table(save):
    assert read_qrels(save("qrels", "1 0 Paris,_Texas 1\n1 0 a;b 2\n")) == {
        "1": {"Paris,_Texas": 1, "a;b": 2}
    }


def test_cranfields_code_1_is_the_best_grade_and_minus_1_is_not_relevant(save):
    notes = []
    assert read_qrels(save("qrels", "1 184 1 \n1 29 4 \n1 486 -1"), notes) == {
        "1": {"184": 4, "29": 1, "486": 0}
    }
    assert "Cranfield" in notes[0]


@pytest.mark.parametrize("content", ["1 0 a 2\n1 0 b -1\n", "qid docno rel\n1 a 2\n1 b -1\n"])
def test_a_negative_grade_in_other_forms_does_not_turn_the_scale_over(save, content):
    assert read_qrels(save("qrels", content)) == {"1": {"a": 2, "b": -1}}


@pytest.mark.parametrize("content", ["     1     28\t0\t0.000000\r\n", "01 0028  0 0\n", "1 28\n"])
def test_each_line_of_a_smart_file_is_a_relevant_pair(save, content):
    assert read_qrels(save("qrels", content)) == {"1": {"28": 1}}


def test_subtopics_are_kept_and_a_document_gets_its_best_grade(save):
    path = save("qrels", "1 4 d 1\n1 5 d 0\n")
    assert read_judgments(path) == [Judgment("1", "d", 1, "4"), Judgment("1", "d", 0, "5")]
    assert read_qrels(path) == {"1": {"d": 1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", "there are no judgments"),
        ("1 0 a 1\n\n1 0 b\n1 0 c 1\n", "line 3: the line has 3 columns, not 4"),
        ("1 0 a 1\n1 0 b 0.5\n", "line 2: the grade '0.5' is not a whole number"),
        ("1 0 a 99999999\n", "from -1000 to 1000"),
        ("1 0 a 1\n1 0 a 0\n", "line 2: document 'a' has grade 0 for topic '1', but grade 1 on line 1"),
        ("1 0 15\n1 0 16\n", "the grade is missing"),
        ("1 Q0 a 1 2.5 run\n", "as a run has"),
        ("qid,docno,remark\n1,a,fine\n", "do not name a topic, a document and a grade"),
    ],
)
def test_a_fault_is_reported_with_its_line(save, content, message):
    with pytest.raises(DataError, match=message):
        read_qrels(save("qrels", content))


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "collection"),
    [("smart/cranqrel", "cranfield"), ("smart/CISI.REL", "cisi"), ("beir/scifact-test.tsv", "scifact")],
)
def test_judgments_as_distributed_equal_their_trec_form(data_dir, name, collection):
    trec_form = data_dir / "retrieval" / collection / "qrels.txt"
    assert read_qrels(data_dir / "formats" / name) == read_qrels(trec_form)


@pytest.mark.data
def test_every_line_of_the_fields_own_files_is_a_judgment(data_dir):
    paths = list((data_dir / "formats" / "qrels").iterdir())
    assert paths and all(len(read_judgments(path)) == len(path.read_bytes().splitlines()) for path in paths)


def test_rows_of_units_and_of_sums_are_no_judgments(save):
    assert read_qrels(save("a.csv", "query-id,corpus-id,score\n,,-\n1,d1,2\nTotal,,2\n")) == {"1": {"d1": 2}}
