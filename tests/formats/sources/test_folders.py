import io
import os
import sys

import pytest

from senseir.errors import DataError, MissingExtraError
from senseir.formats.sources.folders import base_folder
from senseir.formats.sources.reading import ReadOptions, list_files, read_documents, read_file


def ids(sources, report=None, **options):
    return [document.id for document in read_documents(sources, ReadOptions(**options), report)]


def test_files_are_named_by_their_paths_and_records_by_their_ids(save, tmp_path):
    for name in ("my notes.txt", "b/Łódź.MD", "b/c/page.html", "b/12345"):
        save(name, "river bank")
    save("b/more.jsonl", '{"id": "d1", "text": "loan"}')
    assert ids(tmp_path) == ["my notes.txt", "b/12345", "d1", "b/Łódź.MD", "b/c/page.html"]


def test_whatever_is_left_out_is_counted_with_its_reason(save, tmp_path, report):
    save("a.txt", "river")
    for name in (".git/HEAD", "~$a.docx", "index/senseir.json", "index/a.txt", "new/a.txt", "a.py", "b.py"):
        save(name, "bank")
    save("zeros.txt", bytes(range(256)) * 4)
    save("package.json", '{"name": "a", "version": "1"}')
    save("prices.csv", "day,low,high\n1,2,3\n")
    os.mkfifo(tmp_path / "pipe.txt")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert ids(tmp_path, report, exclude=(tmp_path / "new",)) == ["a.txt"]
    reasons = {os.path.relpath(path, tmp_path): reason.split(" (")[0] for path, reason in report.not_indexed}
    assert reasons == {
        **dict.fromkeys((".git", "~$a.docx"), "hidden"),
        **dict.fromkeys(("index", "new"), "a senseir index"),
        **dict.fromkeys(("a.py", "b.py", "zeros.txt"), "not a known format"),
        **dict.fromkeys(("package.json", "prices.csv"), "no records with a text"),
        "pipe.txt": "not a regular file",
        "loop": "a link, which may lead out of the folder",
    }
    assert f"Not indexed (2), not a known format (.py): {tmp_path}/a.py and 1 more" in report.messages()


@pytest.mark.parametrize("content", ["1\t0.5\n2\t0.7\n", "1 2 3\n" * 20, "id,price\n1,5\n", "0.5,0x3f\n"])
def test_a_table_of_numbers_in_a_folder_is_not_taken_for_documents(save, tmp_path, report, content):
    save("a.csv", content)
    assert ids(tmp_path, report) == []
    assert (len(report.not_indexed), report.notes) == (1, [])


def test_a_bad_record_in_a_folder_still_stops_the_read(save, tmp_path):
    save("a.csv", "id,text\n1,a\n,b\n")
    with pytest.raises(DataError, match="line 3"):
        ids(tmp_path)


def test_only_the_corpus_of_a_beir_folder_is_read(save, tmp_path):
    save("corpus.jsonl", '{"_id": "d1", "text": "river"}')
    save("queries.jsonl", '{"_id": "q1", "text": "bank"}')
    save("qrels/test.tsv", "query-id\tcorpus-id\tscore\nq1\td1\t1\n")
    assert ids(tmp_path) == ["d1"]


def test_folders_with_the_same_file_names_do_not_collide(save):
    folders = [save(f"{year}/notes/a.txt", "river").parent for year in (2023, 2024)]
    assert ids(folders) == ["2023/notes/a.txt", "2024/notes/a.txt"]


def test_with_the_first_base_a_file_keeps_its_id_and_a_later_folder_gets_others(save):
    file, other = save("first/sub/a.txt", "river"), save("second/sub/a.txt", "bank")
    base = base_folder([str(file.parents[1])], ReadOptions())
    for source in (file, file.parent, file.parents[1]):
        assert ids(source, base_folder=base) == ["sub/a.txt"]
    assert ids(other.parents[1], base_folder=base) == ["../second/sub/a.txt"]


def test_a_stamp_changes_with_its_file_which_can_be_read_alone(save, tmp_path):
    save("a.txt", "river"), save("b/c.txt", "bank")
    before = list_files(tmp_path)
    save("b/c.txt", "bank loan")
    (changed,) = set(list_files(tmp_path)) - set(before)
    assert list(read_file(changed)) == list(read_documents(tmp_path))[1:]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf8_gets_a_storable_id(save, tmp_path):
    save(os.fsdecode(b"caf\xe9.txt"), "river")
    assert ids(tmp_path) == ["caf\\xe9.txt"]


def test_a_wrong_path_fails_before_anything_is_read(save, tmp_path):
    with pytest.raises(DataError, match="nowhere: there is no such file"):
        read_documents([save("a.txt", "river"), tmp_path / "nowhere"], ReadOptions(skip_bad=True))


def test_a_missing_extra_gives_its_install_command(save, tmp_path, report, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(MissingExtraError, match=r"senseir\[pdf\]"):
        ids(save("a.pdf", "%PDF-"))
    assert ids(tmp_path, report) == []
    assert "senseir[pdf]" in report.not_indexed[0][1]


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "text": "a"}',
        '[{"id": 1, "text": "a"}]',
        "id,text\n1,a",
        "1\ta\n",
        "<DOC><DOCNO>1</DOCNO></DOC>",
    ],
)
def test_standard_input_is_recognised_by_content(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert ids("-") == ["1"]


def test_an_unknown_format_is_refused_until_it_is_named(read):
    with pytest.raises(DataError, match="--format"):
        read("a.py", "river")
    assert read("a.py", "river", format="text") == [("a.py", "", "river", None)]


@pytest.mark.parametrize(
    "text", ["", "Dear all,\ntext, title, and so on\n", "1.\tRiver\nbanks are muddy", "[1] A note"]
)
def test_prose_is_not_mistaken_for_records(read, text):
    assert read("a.txt", text) == [("a.txt", "", text, None)]
