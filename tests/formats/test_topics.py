import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.errors import DataError, SenseirError, UsageError
from senseir.formats.qrels import read_qrels
from senseir.formats.runs import read_run
from senseir.formats.topics.reading import read_topics
from senseir.formats.trec.matching import match_topics

EXPECTED = {"1": "river bank, mud", "2": "café loan"}
TREC = """<top>
<num> Number: 051
<dom> Domain: Geography
<title> Topic: river
bank
<desc> Description:
Mud where 1 < 2 &amp; R&reg.
<narr> Narrative: Not money.
<top>
<num> Number: 052
<desc> Description: apple pie
"""
FORMS = {
    "tabs": "1\triver bank, mud\n2\tcafé loan\n",
    "tabs with a header": "Query ID\tQuery\n1\triver bank, mud\n2\tcafé loan\n",
    "tabs below a title": "My topics\n\n1\triver bank, mud\n\t\n2\tcafé loan\t\t\n",
    "tabs with quoted lines": '1\t"river\nbank, mud"\n2\t"café loan"\n',
    "commas": 'qid,query\n1,"river bank, mud"\n2,café loan\n',
    "commas as typed": "1,river bank, mud\n2,café loan\n",
    "semicolons below a title": "Topics;\n;\nText;ID\nriver bank, mud;1\ncafé loan;2\n",
    "spaces": "# two topics\n1 river bank, mud\n2   café loan",
    "a numbered list": "1. river bank, mud\n2) café loan\n",
    "colons": "1:river bank, mud\n2:café loan\n",
    "JSON Lines": '{"_id": "1", "text": "river bank, mud", "metadata": {"query": "x"}}\n'
    '{"qid": 2, "Query": "café loan"}',
    "a JSON array": '[\n {"id": 1, "title": "river bank, mud"},\n {"id": 2.0, "title": "café loan"}\n]',
    "a JSON object": '{"1": "river bank, mud", "2": {"title": "café loan"}}',
    "XML with attributes": "<t><topic number='1' type='x'><query>river <b>bank</b>, mud</query></topic>\n"
    '<!-- <topic number="9"> --><topic id="2"><query>caf&#233; loan</query></topic></t>',
    "XML with child elements": '<?xml version="1.0"?>\n<topics>\n<topic><number>1</number>'
    "<title><![CDATA[river bank, mud]]></title></topic>\n"
    "<topic><query>café loan</query><id>2</id></topic></topics>",
    "Indri": "<parameters>\n<query><number>1</number><text>river bank, mud</text></query>\n"
    "<query><number>2</number><text>café loan</text></query></parameters>",
    "CLEF": "<TOP><NUM>1</NUM><FR-title>river bank, mud</FR-title></TOP><TOP><NUM>2</NUM><FR-title>café loan",
    "documents": "<DOC>\n<DOCNO> 1 </DOCNO>\n river bank,\nmud\n</DOC>\n"
    "<DOC>\n<DOCNO> 2 </DOCNO>\ncafé loan</DOC>",
    "SMART": ".I 1\n.T\nriver\n.A\nSmith\n.W\nbank, mud\n.I 2\n.W\ncafé loan\n",
}
SAVED = {
    "UTF-8": str.encode,
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_topics_however_it_was_saved(save, form):
    for way, encode in SAVED.items():
        assert read_topics(save("topics", encode(FORMS[form]))) == EXPECTED, way


def test_labels_are_not_query_words_and_tags_need_no_closing(save):
    assert read_topics(save("topics", TREC)) == {"51": "river bank", "52": "apple pie"}


@pytest.mark.parametrize("fields", ["title,description,narr", ["Query", "desc+Narrative"]])
def test_chosen_fields_are_joined_in_order(save, fields):
    assert read_topics(save("topics", TREC), fields)["51"] == "river bank Mud where 1 < 2 & R&reg. Not money."


def test_an_unknown_field_is_answered_with_those_that_exist(save):
    with pytest.raises(UsageError, match=r"no field 'summary'. Choose from: desc, dom, narr, title"):
        read_topics(save("topics", TREC), "summary")


def test_a_query_that_reads_like_a_column_name_is_no_header(save):
    assert read_topics(save("topics", "1\ttitle\n2\tquery\n")) == {"1": "title", "2": "query"}


def test_an_empty_query_is_kept(save):
    assert read_topics(save("topics", "q\t\nr\tbank\n")) == {"q": "", "r": "bank"}


def test_cranfields_queries_are_numbered_by_position_unless_told_otherwise(save):
    path, notes = save("cran.qry", ".I 001\n.W\na\n.I 002\n.W\nb\n.I 004\n.W\nc\n"), []
    assert read_topics(path, notes=notes) == {"1": "a", "2": "b", "3": "c"} and "by position" in notes[0]
    assert list(read_topics(path, by_position=False)) == ["1", "2", "4"]
    assert list(read_topics(save("other.qry", ".I 1\n.W\na\n.I 4\n.W\nc\n"))) == ["1", "4"]


def test_a_plain_list_is_numbered_only_on_request(save):
    path = save("topics", "river bank\n1984 novel\n")
    with pytest.raises(DataError, match=r"line 1: .*--topic-ids position"):
        read_topics(path)
    assert read_topics(path, by_position=True) == {"1": "river bank", "2": "1984 novel"}


def test_a_row_whose_id_starts_like_a_comment_is_noted(save):
    notes = []
    assert read_topics(save("a.csv", "qid,query\n#REF!,river\n2,loan\n"), notes=notes) == {"2": "loan"}
    assert "line 2 starts with #" in notes[0]


def test_lines_that_were_passed_over_are_noted(save):
    notes = []
    assert read_topics(save("topics", "Topics\n1\tbank\n#2\tloan\n"), notes=notes) == {"1": "bank"}
    assert len(notes) == 2 and all(any(f"line {line}" in note for note in notes) for line in (1, 3))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "there are no topics"),
        ("1\ta\n\n1\tb\n", "line 3: topic '1' is also on line 1"),
        ("1\ta\nwrapped words\n", "line 2: the line does not start with a topic id"),
        ('{"id": 1, "text": "a"}\n{"id": 2, "text": ', "line 2: this is not valid JSON"),
        ('{"id": 1, "text": "a"}\n\n{"text": "b"}', "line 3: the topic has no id"),
        ('{"id": 1, "words": "a"}', r"no query among its fields \(words\)"),
        ('{"id": ' + "[" * 100_000, "nested deeper"),
        ("<top>\n<num> 1\n<title> a\n<num> 2\n<title> b", "line 4: the topic has a second number"),
        ("<top>\n<num> 1\n<title> a\n</top>\n<num> 2\n<title> b", "line 5: <num> stands outside any topic"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_reported_with_its_line(save, content, message):
    with pytest.raises(DataError, match=message):
        read_topics(save("topics", content))


def test_a_beir_folder_gives_its_queries_and_test_judgments(save, tmp_path):
    save("queries.jsonl", '{"_id": "q", "text": "bank", "metadata": {"narrative": "not money"}}')
    save("qrels/test.tsv", "query-id\tcorpus-id\tscore\nq\td\t1\n")
    assert read_topics(tmp_path, "text,narrative") == {"q": "bank not money"}
    assert read_qrels(tmp_path) == {"q": {"d": 1}}


def test_ir_datasets_gives_topics_and_judgments(save, tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))
    ir_datasets = pytest.importorskip("ir_datasets")
    queries, qrels = str(save("q.tsv", "1\tbank\n")), str(save("qrels", "1 0 d1 2\n"))
    ir_datasets.registry.register(
        "made-up-judged", ir_datasets.create_dataset(queries_tsv=queries, qrels_trec=qrels)
    )
    ir_datasets.registry.register("made-up-unjudged", ir_datasets.create_dataset(queries_tsv=queries))
    assert read_topics("irds:made-up-judged") == {"1": "bank"}
    assert read_qrels("irds:made-up-judged") == {"1": {"d1": 2}}
    with pytest.raises(DataError, match="has no qrels"):
        read_qrels("irds:made-up-unjudged")


SEEDS = [
    *FORMS.values(), TREC, "1 0 d1 1\n1 0 d2 0\n", "query-id\tcorpus-id\tscore\n1\td\t1\n", "1 5 2\n1 6 -1\n",
    "1 Q0 d1 1 2.5 x\n1 Q0 d2 2 1 x\n", "qid,docno,rank\n1,d,1\n", "1\td\t1\n1\te\t2\n", '{"1": {"d": 1}}',
]  # fmt: skip
DAMAGE = [
    b"",
    b"\n",
    b"\t",
    b" ",
    b",",
    b'"',
    b"\0",
    b"\xff",
    b"<",
    b"{",
    b"}",
    b"#",
    b"%20",
    b"nan",
    b"1e999",
]
DAMAGE += [b"\\ud800", b"null", b"[]", b"</top>", b".I", b"9" * 5000, b"&#" + b"9" * 9 + b";"]
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 6), st.sampled_from(DAMAGE)), max_size=4)


@given(EDITS)
def test_damaged_files_raise_only_our_own_errors(tmp_path, edits):
    path = tmp_path / "damaged"
    for seed in SEEDS[len(edits) % 2 :: 2]:
        content = seed.encode()
        for start, length, insertion in edits:
            start %= len(content) + 1
            content = content[:start] + insertion + content[start + length :]
        path.write_bytes(content)
        for read in (read_topics, read_qrels, read_run):
            try:
                assert dict(read(path))
            except SenseirError as error:
                assert str(path) in str(error)


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "count", "topic", "fields", "start"),
    [
        ("topics/topics.51-100.gz", 50, "51", None, "Airbus Subsidies"),
        ("topics/topics.adhoc.51-100.txt", 50, "51", "concepts", "1. Airbus Industrie"),
        ("topics/topics.adhoc.401-450.txt", 50, "401", "desc", "What language and cultural"),
        ("topics/topics.robust04.txt", 250, "700", None, "gasoline tax U.S."),
        ("topics/topics.beir-v1.0.0-scifact.test.tsv.gz", 300, "3", None, "1,000 genomes project"),
        ("topics/topics.cacm.txt", 64, "3", None, "Intermediate languages"),
        ("topics/topics.clef06fr.mono.fr.txt", 49, "309-AH", None, 'Les Drogues "Dures"'),
        ("topics/topics.covid-round5.xml", 50, "1", "title,description", "coronavirus origin what is"),
        ("topics/topics.dl19-passage.txt", 43, "156493", None, "do goldfish grow"),
        ("topics/topics.web.201-250.txt", 50, "201", None, "raspberry pi"),
        ("docs/test.shakespeare-merchant.basic.topics", 7, "TEST05", None, "lies -twenty"),
        ("smart/CISI.QRY", 112, "3", None, "What is information science?"),
        ("smart/cran.qry", 225, "3", None, "what problems of heat conduction"),
        ("trec-npl/query-text.trec", 93, "6", None, "NUMBER REPRESENTATION"),
    ],
)
def test_the_fields_own_topic_files_are_read(data_dir, name, count, topic, fields, start):
    topics = read_topics(data_dir / "formats" / name, fields)
    assert len(topics) == count and topics[topic].startswith(start) and all(topics.values())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<top>\n<num> Number: MB001 </num>\n<query> river </query>\n</top>", {"1": "river"}),
        ("<top>\n<num> Number: MB226\n<title> river\n</top>", {"MB226": "river"}),
        ("20001:1:river otters\n20002:4:3:10 to yuma\n", {"20001": "river otters", "20002": "3:10 to yuma"}),
        ("1:river otters\n2:3:10 to yuma\n3:mud\n", {"1": "river otters", "2": "3:10 to yuma", "3": "mud"}),
        ("id,query,weight\n-,,(kg)\n1,river,2\nTotal,,2\n", {"1": "river"}),
        ("1:café crème\n".encode() + b"2:la ni\xf1a\n", {"1": "café crème", "2": "la niña"}),
    ],
)
def test_topics_are_read_as_trec_meant_them(save, content, expected):
    assert read_topics(save("topics.txt", content)) == expected


def test_microblog_topics_match_their_judgments_however_the_run_names_them():
    assert match_topics(["MB001", "226"], ["1", "MB226"], "run") == {"1": "MB001", "MB226": "226"}
