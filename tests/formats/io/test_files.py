import bz2
import gzip
import io
import lzma

import ncompress
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from senseir.errors import DataError
from senseir.formats.io import files
from senseir.formats.io.files import InputFile, format_suffix, read_lines, read_text

TEXT = "".join(f"{number} Łódź\n" for number in range(2000))


def zstd_compress(content):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as stream:
        stream.write(content)
    return packed.getvalue()


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd_compress]


@pytest.mark.parametrize("compress", [*COMPRESSORS, ncompress.compress, bytes])
def test_compression_is_told_by_content_whatever_the_name(save, compress):
    assert read_text(save("a.gz", compress(TEXT.encode()))) == TEXT


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_compressed_file_that_is_cut_short_is_an_error(save, compress):
    with pytest.raises(DataError, match="cut short"):
        read_text(save("a", compress(TEXT.encode())[:-20]))


@pytest.mark.parametrize("compress", [gzip.compress, ncompress.compress, bytes])
def test_standard_input_is_read_like_a_file(monkeypatch, compress):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(compress(TEXT.encode()))))
    assert read_text("-") == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Łódź 東京\n", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("id,text\n1,river bank\n", "utf-16-le"),
        ("It’s a “small” café – €5\n", "cp1252"),
        ("Привет, как ваши дела сегодня\n", "cp1251"),
        ("Łódź jest piękna\n", "cp1250"),
        ("東京の銀行です\n", "cp932"),
    ],
)
def test_encodings_that_windows_writes_give_the_same_text(save, text, encoding):
    assert read_text(save("a.txt", text.encode(encoding))) == text


def test_a_code_page_is_noticed_after_a_long_ascii_start(save):
    text = "river bank\n" * 60_000 + "un café crème\n"
    assert read_text(save("a.txt", text.encode("cp1252"))) == text


def test_a_guessed_code_page_is_reported(read, report):
    read("a.txt", "un café crème".encode("cp1252"))
    read("b.txt", "un café crème")
    read("c.txt", "un café crème".encode("cp1252"), encoding="cp1252")
    (message,) = report.messages()
    assert "read as cp1252" in message
    assert message.endswith("a.txt")


def test_a_named_encoding_wins(save):
    assert read_text(save("a.txt", b"\xe1\xe2"), "iso8859-7") == "αβ"


def test_one_damaged_byte_in_utf8_is_an_error_with_its_line_and_not_garbled_text(save):
    with pytest.raises(DataError, match="line 3: some bytes"):
        list(read_lines(save("a.txt", "café\ncrème\n".encode() + b"\xff\n")))


@given(st.text("aé東\r\n", max_size=30), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_where_chunks_end(text, size, encoding):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", size)
        stream = io.BytesIO(text.encode(encoding))
        blocks = InputFile("a", stream.read(size), stream, encoding).line_blocks(every_line=True)
        lines = [line.decode() for block in blocks for line in block.lines]
    assert lines == io.StringIO(text, newline=None).readlines()


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(DataError, match="nowhere: there is no such file"):
        read_text(tmp_path / "nowhere")
    with pytest.raises(DataError, match="cannot be read"):
        read_text(tmp_path)


def test_the_format_suffix_ignores_case_and_compression():
    assert [format_suffix(name) for name in ("A.TSV.gz", "a.b/c", "fr940104.Z")] == [".tsv", "", ""]
