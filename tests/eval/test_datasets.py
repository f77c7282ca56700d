import gzip
import hashlib
import io
import json
import tarfile
import threading
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from eval import datasets, manifests, tables
from senseir.errors import DataError

SENSE_FILES = {
    "classes_map.txt": '{"0": "crane_crane_(bird)"}',
    "train.data.txt": "1\ta crane flew\n",
    "train.gold.txt": "0\n",
}
SENSE_FILES |= {"test.data.txt": "0\tcrane nests\n", "test.gold.txt": "0\n"}
SENSEVAL = """<instance id="x:1:">\n<answer instance="x:1:" senseid="cord"/>\n<context>
<wf pos=\"\"\">&amp;</wf> <head><wf pos="NN">line</wf></head> <wf pos=".">.</wf>\n</context>\n</instance>"""
PRODUCT = "COL title VAL {} COL category VAL fans COL brand VAL acme COL modelno VAL  COL price VAL 9.0 "
CLAUSES = [
    {"DocumentID": 1, "PassageID": "1.", "Passage": " "},
    {"DocumentID": 1, "PassageID": "1.1", "Passage": "lift and\ndrag "},
]
CONVERSATION = {
    "conversation": {
        "speaker_a": "Al",
        "session_1_date_time": "noon",
        "session_1": [{"speaker": "Al", "dia_id": "D1:1", "text": "lift"}],
    },
    "qa": [
        {"question": "unanswerable", "evidence": ["D1:1"], "category": 5},
        {"question": "lost", "evidence": ["D9:9"], "category": 1},
        {"question": "lift", "evidence": ["D1:1"], "category": 2},
    ],
}
# Each collection in small, as its makers distribute it.
UPSTREAM = {
    "cranfield": {
        "cran.all.1400": ".I 1\n.T\nwing\n.A\nsmith\n.W\nlift and\ndrag\n",
        "cran.qry": ".I 001\n.W\nwhy\n.I 004\n.W\nlift\n",
        "cranqrel": "2 1 1\n",
    },
    "npl": {
        "doc-text": "1\nlift and\ndrag\n   /\n",
        "query-text": "2\nlift\n/\n",
        "rlv-ass": "2\n  1\n   /\n",
    },
    "scifact": {
        "scifact/corpus.jsonl": '{"_id": "1", "title": "", "text": "lift and drag"}',
        "scifact/queries.jsonl": '{"_id": "2", "text": "lift"}\n{"_id": "3", "text": "drag"}',
        "scifact/qrels/test.tsv": "query-id\tcorpus-id\tscore\n2\t1\t1\n",
        "scifact/qrels/train.tsv": "query-id\tcorpus-id\tscore\n3\t1\t1\n",
    },
    "xquad-de": {
        "xquad.de.json": json.dumps(
            {
                "data": [
                    {
                        "title": "T",
                        "paragraphs": [
                            {"context": "lift and drag", "qas": [{"id": "2", "question": "lift"}]}
                        ],
                    }
                ]
            }
        )
    },
    "ambient": {
        "topics.txt": "ID\tdescription\n1\tWing\n23\tLater\n",
        "subTopics.txt": "ID\tdescription\n1.1\tlift\n1.2\trare\n",
        "results.txt": "ID\turl\ttitle\tsnippet\n1.1\tu\t\t&amp;lt;b&amp;gt;lift and drag\n23.1\tu\tt\t\n",
        "STRel.txt": "subTopicID\tresultID\n1.1\t1.1\n1.1\t1.2\n1.1\t1.3\n1.2\t1.1\n",
    },
    "rules": {
        "Documents/1.json": json.dumps(CLAUSES),
        "__MACOSX/Documents/._1.json": "\0",
        "ObliQA_dev.json": json.dumps([{"Question": "lift", "Passages": CLAUSES}]),
    },
    "code": {
        "code_idx_map.txt": json.dumps({"def lift():\n    pass": 1, "def drag(): ...": 0}),
        "cosqa-retrieval-dev-500.json": json.dumps([{"doc": "lift", "retrieval_idx": 1}]),
    },
    "chat": {f"locomo10/{number}.json": json.dumps(CONVERSATION) for number in (26, 30)},
    "products": {
        f"{split}.txt": f"{PRODUCT.format(walmart)}\t{PRODUCT.format(amazon)}\t{label}\n"
        for split, walmart, amazon, label in [
            ("train", "drag", "wing", 0),
            ("valid", "lift", "rotor", 1),
            ("test", "lift", "wing", 1),
        ]
    },
    "news": {f"data/reuters_json/reuters-00{n}.json": json.dumps([{"id": str(n)}]) for n in (1, 0)},
    "coarsewsd20": {f"data/CoarseWSD-20/crane/{name}": text for name, text in SENSE_FILES.items()},
    "senseval": {f"{word}.pos": SENSEVAL for word in ("line", "hard", "serve", "interest")},
    "semcor": {
        "brown1/tagfiles/br-a01.xml": '<p><s><wf>No</wf></s><s><wf pn="x" lemma="x" lexsn="1:0">Al</wf>'
        '<wf lemma="take_place" lexsn="2:30:00::">took_place</wf><punc>.</punc></s></p>'
    },
    "comtrans": {"alignment-en-fr.txt": "the bank\nla banque\n0-0 1-1 \n"},
    "roget1911": {
        "heads/head7.txt": "<headword>#<b>#[007] #7# State #</b>#</headword>\n"
        "<sg><i>state, </i>lot (fate)</sg>,;\n<sg>mood ,<cref> 8 <i>other</i></cref></sg>,;"
    },
    "wikipedia": {
        "text/AA/wiki_00": f'<doc id="12" url="u" title="A &amp; B">\nA\n\n{"word " * 40}\nend\n</doc>\n'
        '<doc id="13" url="u" title="Stub">\nStub\n\nshort\n</doc>\n',
        "queries.dev.tsv": "7\twhat is a word\n",
    },
    "wiki-entities": {
        "queries-v2.txt": "d\tletters\ne\tunjudged\na\todd checksum\n",
        "qrels-v2.txt": "d Q0 <dbpedia:A_&_B> 2\nd Q0 <dbpedia:Stub> 1\ne Q0 <dbpedia:A_&_B> 0\n"
        "a Q0 <dbpedia:A_&_B> 1\n",
    },
    "wiki-questions": {
        "NQ-open.dev.jsonl": '{"question": "no", "answer": ["wor"]}\n'
        '{"question": "last", "answer": ["\\u00c9nd!"]}'
    },
}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """Serve the small collections on loopback, and point every manifest there. Gives the served folder."""
    pytest.importorskip("pooch")
    served = tmp_path / "served"
    served.mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def local_manifest(name):
        manifest = manifests.read_manifest(name)
        if name == "homonyms":
            return replace(
                manifest, settings={"most_per_sense": 1, "queries": {"crane_crane_(bird)": "crane bird"}}
            )
        archive = f"{name}.zip" if manifest.downloads[0]["url"].endswith(".zip") else f"{name}.tar.gz"
        content = packed(UPSTREAM[name], archive)
        if not (served / archive).exists():
            (served / archive).write_bytes(content)
        source = {
            "url": f"http://127.0.0.1:{server.server_port}/{archive}",
            "hash": hashlib.sha256(content).hexdigest(),
        }
        return replace(manifest, downloads=[source])

    monkeypatch.setattr(datasets, "read_manifest", local_manifest)
    monkeypatch.setenv("SENSEIR_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SENSEIR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield served
    server.shutdown()
    server.server_close()


def packed(files, name):
    buffer = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, text in files.items():
                archive.writestr(zipfile.ZipInfo(path), text)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(buffer.getvalue(), mtime=0)


@pytest.mark.parametrize("name", ["cranfield", "npl", "scifact", "xquad-de", "ambient"])
def test_a_missing_collection_is_downloaded_converted_and_its_counts_checked(upstream, capsys, name):
    collection = datasets.load(name)
    [(topic, query)], [document] = collection.topics.items(), collection.documents
    assert (query, document["text"]) == ("lift", "lift and drag") and collection.qrels[topic][
        document["id"]
    ] > 0
    assert "corpus.jsonl has 1 lines, not" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "corpus", "qrels"),
    [
        ("rules", [{"_id": "r0", "text": "lift and\ndrag"}], {"q1": {"r0": 1}}),
        (
            "code",
            [{"_id": "f0", "text": "def drag(): ..."}, {"_id": "f1", "text": "def lift():\n    pass"}],
            {"q1": {"f1": 1}},
        ),
        (
            "chat",
            [{"_id": "c26-D1:1", "text": "Al: lift", "thread": "c26-session_1"}],
            {"q2": {"c26-D1:1": 1}},
        ),
        (
            "products",
            [
                {"_id": "p0", "title": "wing", "text": "fans acme "},
                {"_id": "p1", "title": "rotor", "text": "fans acme "},
            ],
            {"q1": {"p0": 1, "p1": 1}},
        ),
    ],
)
def test_an_everyday_collection_keeps_its_spacing_and_only_judged_queries(upstream, name, corpus, qrels):
    collection = datasets.load(name)
    assert list(datasets.read_records(collection.corpus)) == corpus and collection.qrels == qrels
    assert collection.topics == dict.fromkeys(qrels, "lift")


@pytest.mark.parametrize(
    ("name", "target", "sense"),
    [
        ("coarsewsd20", "crane", "crane_crane_(bird)"),
        ("senseval", "line", "cord"),
        ("semcor", "took place", "take_place%2:30:00::"),
    ],
)
def test_labelled_text_keeps_its_targets_place(upstream, name, target, sense):
    first = next(datasets.read_records(datasets.folder(name) / "instances.jsonl.gz"))
    assert (first["text"][first["start"] : first["end"]], first["sense"]) == (target, sense) and first[
        "start"
    ]


def test_the_other_sets_are_converted(upstream):
    pairs = datasets.read_records(datasets.folder("comtrans") / "en-fr.jsonl.gz")
    assert list(pairs) == [{"en": "the bank", "fr": "la banque", "alignment": "0-0 1-1"}]
    rows = gzip.decompress((datasets.folder("roget1911") / "categories.tsv.gz").read_bytes())
    assert rows == b"7\tState\tstate\n7\tState\tlot\n7\tState\tmood\n"
    stories = datasets.read_records(datasets.folder("news") / "reuters.jsonl.xz")
    assert list(stories) == [{"id": "0"}, {"id": "1"}]
    assert datasets.load("homonyms").qrels == {"q1": {"d0": 1}}
    passages = list(datasets.read_records(datasets.wikipedia_passages()))
    assert len(passages) == 2 and passages[1] == {"_id": "wiki-12-1", "title": "A & B", "text": "end"}
    assert datasets.timing_queries() == ["what is a word"]


def test_queries_on_wikipedia_are_judged_by_titles_and_by_answers(upstream):
    entities, questions = map(datasets.load, (datasets.WIKI_ENTITIES, datasets.WIKI_QUESTIONS))
    assert (entities.topics, entities.qrels, entities.ids) == (
        {"d": "letters"},
        {"d": {"wiki-12": 2}},
        ["wiki-12"],
    )
    assert (questions.topics, questions.qrels) == ({"nq1": "last"}, {"nq1": {"wiki-12-1": 1}})
    assert questions.ids == ["wiki-12-0", "wiki-12-1"]


def test_a_sphinx_inventory_gives_each_python_name_its_page(tmp_path):
    from eval.conversion.sphinx import api_names

    listed = b"os.getcwd py:function 1 library/os.html#$ -\nintro std:label -1 index.html#$ Start here\n"
    (tmp_path / "objects.inv").write_bytes(b"#\n" * 4 + zlib.compress(listed))
    api_names(tmp_path, tmp_path, str(tmp_path), 10)
    assert datasets.Collection("site", tmp_path).qrels == {"os.getcwd": {"library/os.html": 1}}
    with pytest.raises(DataError, match="Install"):
        api_names(tmp_path, tmp_path, str(tmp_path / "absent"), 10)


def test_a_wrong_checksum_leaves_nothing_behind_and_a_good_download_is_kept(upstream, tmp_path):
    (upstream / "scifact.zip").write_bytes(b"something else")
    with pytest.raises(DataError, match="SENSEIR_DATA/retrieval/scifact"):
        datasets.load("scifact")
    assert not list((tmp_path / "cache" / "data" / "retrieval").iterdir())
    (upstream / "scifact.zip").unlink()
    datasets.load("scifact")
    (upstream / "scifact.zip").write_bytes(b"something else")
    assert datasets.load("scifact", "train").topics == {"3": "drag"}


def test_the_data_folder_comes_before_any_download(upstream, tmp_path):
    (own := tmp_path / "data" / "retrieval" / "npl").mkdir(parents=True)
    assert datasets.folder("npl") == own and not (tmp_path / "cache").exists()


def test_passages_are_whole_paragraphs_joined_until_they_have_forty_words():
    short, long = "a " * 39, "b " * 40
    assert datasets.cut_into_passages(f"{short}\n \nc\n{long}\nd\ne") == [f"{short} c", long, "d e"]


def test_every_manifest_is_complete():
    listed = [*map(manifests.read_manifest, manifests.manifest_names())]
    assert {*datasets.THE_SEVEN} < {manifest.name for manifest in listed}
    assert all(one.credit and one.licence and one.lines and one.sha256 for one in listed)


def test_publishing_replaces_one_named_table_and_nothing_else(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "<!-- table a -->\nold\n<!-- end table -->\ntext\n<!-- table b -->\nkept\n<!-- end table -->"
    )
    tables.publish(page, "a", tables.markdown_table(["x|y", "n"], [[0.12345, 1200]]))
    assert "a -->\n| x\\|y | n |\n|---|---|\n| 0.123 | 1,200 |\n<!-- end" in page.read_text()
    assert "old" not in page.read_text() and "kept" in page.read_text()
    with pytest.raises(ValueError, match="must hold"):
        tables.publish(page, "c", "")


@pytest.mark.data
def test_the_data_folder_holds_the_measured_copies(data_dir):
    for manifest in map(manifests.read_manifest, manifests.manifest_names()):
        if manifest.name != datasets.PYTHON_DOCS:  # it is made from a package, which Debian may update
            assert manifests.changed_files(manifest, data_dir / manifest.place) == []


@pytest.mark.data
@pytest.mark.usefixtures("data_dir")
def test_answers_are_found_in_the_passages_that_the_measured_judgments_name():
    from eval.conversion.wikipedia import AnswerFinder

    questions = datasets.load(datasets.WIKI_QUESTIONS)
    asked = datasets.read_records(questions.folder / "queries.jsonl")
    finder = AnswerFinder({record["_id"]: record["answers"] for record in asked})
    passages = {
        f"{article['_id']}-{number}": text
        for article in islice(datasets.wikipedia_articles(), 50)
        for number, text in enumerate(datasets.cut_into_passages(article["text"]))
    }
    found = {(topic, name) for name, text in passages.items() for topic in finder.answered_by(text)}
    assert len(found) > 50
    assert found == {
        (topic, name) for topic, row in questions.qrels.items() for name in row if name in passages
    }


@pytest.mark.data
@pytest.mark.parametrize("name", ["cranfield", "cisi"])
def test_the_distributed_files_convert_to_the_measured_collection(data_dir, tmp_path, name):
    from eval.conversion.retrieval import smart

    smart(data_dir / "formats" / "smart", tmp_path, **manifests.read_manifest(name).settings)
    converted, measured = datasets.Collection(name, tmp_path), datasets.load(name)
    assert (converted.topics, converted.qrels, converted.ids) == (
        measured.topics,
        measured.qrels,
        measured.ids,
    )
    assert sum(one != other for one, other in zip(converted.texts, measured.texts, strict=True)) <= 1
