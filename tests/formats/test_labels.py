import gzip

import pytest

from senseir.errors import DataError
from senseir.formats.labels import records as labels_records
from senseir.formats.labels.examples import Label, read_labels, write_labels
from senseir.formats.labels.thesaurus import read_thesaurus

EXAMPLES = [("crane", "bird", "A crane, grey and tall, waded"), ("crane", "machine", "Une crane élevée")]
ROWS = "crane{0}bird{0}A crane, grey and tall, waded\ncrane{0}machine{0}Une crane élevée\n"
RECORDS = [
    f'{{"word": "{word}", "Sense": "{sense}", "text": "{text}", "id": 7}}' for word, sense, text in EXAMPLES
]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "file.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        ROWS.format("\t"),
        ROWS.format(","),
        "word,sense,text\n" + ROWS.format(","),
        "My labels\n\nWord;Label;Example\n# birds first\n" + ROWS.format(";") + ";;\n",
        "My labels\n" + ROWS.format("\t").replace("\n", "\r\n"),
        "id,Text,sense,word\n" + "".join(f'1,"{text}",{sense},{word}\n' for word, sense, text in EXAMPLES),
        ("word\tsense\ttext\n" + ROWS.format("\t")).encode("utf-16"),
        gzip.compress(ROWS.format("\t").encode(), mtime=0),  # or the time would be part of the test's id
        "\n\n".join(RECORDS),
        "[\n" + ",\n".join(RECORDS) + "\n]",
    ],
)
def test_labels_read_the_same_however_they_are_saved(saved, content):
    assert [label[:5] for label in read_labels(saved(content))] == [(*row, "", None) for row in EXAMPLES]


def test_a_row_may_name_a_document_or_mark_one_use(saved):
    content = "word,sense,doc_id,text,start\ncrane,bird,007\ncrane,machine,,A crane,2.0\n"
    assert read_labels(saved(content)) == [
        Label("crane", "bird", document="007", line=2),
        Label("crane", "machine", "A crane", start=2, line=3),
    ]


def test_written_labels_read_back(tmp_path):
    labels = [
        Label("crane", "bird", 'Crane\n"Łódź"', start=0, line=1),
        Label("crane", "2", document="d 1", line=2),
    ]
    write_labels(labels, tmp_path / "labels.jsonl")
    assert read_labels(tmp_path / "labels.jsonl") == labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no labels"),
        ("word,sense,text\n", "no labels"),
        ("word,text\ncrane,A crane\n", "line 1: the header lacks a column"),
        ("word,sense,text\ncrane,bird,A crane\ncrane,,A crane\n", "line 3: the sense is missing"),
        ("word,sense,text\ncrane,bird\n", "line 2: the text or document id is missing"),
        ("word,text,sense\ncrane,A crane, tall,bird\n", "line 2: the row has 4 cells"),
        ("word,sense,text,start\ncrane,bird,A crane,two\n", "line 2: the start 'two'"),
        ('{"word": "crane", "sense": ["a"], "text": "x"}', "line 1: the sense is neither a text"),
        (RECORDS[0] + '\n{"word": crane}\n', "line 2: this is not valid JSON"),
    ],
)
def test_a_faulty_file_of_labels_is_refused_with_its_line(saved, content, message):
    with pytest.raises(DataError, match=message):
        read_labels(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "Birds\theron\nBirds\tcrane\nBig tools\thoist\nbirds\tstork\n",
        "1\tBirds\theron\n1\tBirds\tcrane\n1\tBirds\tstork\n16a\tBig tools\thoist\n",
        "Word;Category\nheron;Birds\ncrane;Birds\nstork;Birds\nhoist;Big tools\n",
        "category,name,word\n1,Birds,heron\n1,Birds,crane\n1,Birds,stork\n2,Big tools,hoist\n",
        "category,words\nBirds,heron,crane,stork\nBig tools,hoist\n",
        "My thesaurus\n\nBirds\theron, crane, stork\nBig tools\thoist\n",
        "Birds,heron,crane,stork\nBig tools,hoist,,\n",
        "Big tools: hoist\nBirds: heron, crane, stork\n",
        '{"Birds": ["heron", "crane", "stork"],\n "Big tools": ["hoist"]}',
        '{"category": "Birds", "words": ["heron", "crane", "stork"]}\n'
        '{"category": "Big tools", "word": "hoist"}',
    ],
)
def test_a_thesaurus_reads_the_same_however_it_is_laid_out(saved, content):
    assert read_thesaurus(saved(content)) == {"Birds": ["heron", "crane", "stork"], "Big tools": ["hoist"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "no categories"),
        ("heron\tBirds\nstork\tBirds\n", "Add a header"),
        ("category,word\nBirds,heron\n,stork\n", "line 3: the category is missing"),
        ("1,Birds,heron\n#N/A,Birds,stork\n", "line 1: the category 1 is a number"),
        ("Birds,heron\nTools\n", "line 2: the word is missing"),
        ("category,word\n348,hoist\n", "line 2: the category 348 is a number"),
    ],
)
def test_a_faulty_or_ambiguous_thesaurus_is_refused(saved, content, message):
    with pytest.raises(DataError, match=message):
        read_thesaurus(saved(content))


@pytest.mark.parametrize("read", [read_labels, read_thesaurus])
def test_a_file_past_the_limit_is_refused(saved, monkeypatch, read):
    monkeypatch.setattr(labels_records, "MAX_LABEL_ROWS", 1)
    with pytest.raises(DataError, match="limit of 1"):
        read(saved(ROWS.format("\t")))
