import io

import pytest

docx = pytest.importorskip("docx")


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def with_xml(xml, document=None):
    document = document or docx.Document()
    body = docx.oxml.parse_xml(f"<w:body {docx.oxml.ns.nsdecls('w', 'm', 'r')}>{xml}</w:body>")
    document.element.body[:0] = list(body)
    return saved(document)


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def test_a_word_file_gives_its_headings_tables_code_comments_and_headers(read_one):
    document = docx.Document()
    document.core_properties.title = ""
    document.add_heading("Mud", 2)
    paragraph = document.add_paragraph("ri")
    document.add_comment(paragraph.add_run("ver\tbank"), "check this")
    for cell, text in zip(document.add_table(2, 2)._cells, ("a", "b", "c\nd", "e"), strict=True):
        cell.text = text
    style = document.styles.add_style("Source Code", 1)
    document.add_paragraph("if a:", style)
    document.add_paragraph("  b", style)
    document.sections[0].header.paragraphs[0].text = "draft"
    found = read_one("a.docx", saved(document))
    assert found.text == "Mud\n\nriver\tbank\n\na | b\nc d | e\n\nif a:\n  b\n\ncheck this\n\ndraft"
    assert found.outline == (((0, 2, "Mud", ""),), ((32, 41),))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            f"{run('ri')}<w:r><w:txbxContent><w:p>{run('box')}</w:p></w:txbxContent></w:r>{run('ver')}",
            "river\n\nbox",
        ),
        (f"{run('so')}<m:oMath><m:r><m:t>E=mc</m:t></m:r></m:oMath>{run('holds')}", "so E=mc holds"),
        (f"{run('a')}<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:del>{run('old')}</w:del>", "a"),
        (
            f"<w:ruby><w:rt>{run('きょう')}</w:rt><w:rubyBase>{run('京')}</w:rubyBase></w:ruby>{run('都')}",
            "京都 (きょう)",
        ),
    ],
)
def test_a_paragraph_has_the_words_that_a_reader_sees(read_one, content, text):
    assert read_one("a.docx", with_xml(f"<w:p>{content}</w:p>")).text == text


@pytest.mark.parametrize(
    ("kind", "content", "text"),
    [
        ("text/html", b"<p>wombat", "wombat"),
        ("message/rfc822", b"Content-Type: text/html\n\n<p>wombat", "wombat"),
        ("application/xml", with_xml(f"<w:p>{run('wombat')}</w:p>"), "wombat"),
        ("application/rtf", rb"{\rtf1 wombat}", ""),
    ],
    ids=["html", "mht", "docx", "rtf"],
)
def test_an_embedded_file_is_read_or_reported(read_one, report, kind, content, text):
    document = docx.Document()
    part = docx.opc.part.Part(
        docx.opc.packuri.PackURI("/word/chunk.bin"), kind, content, document.part.package
    )
    relation = document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.A_F_CHUNK)
    assert read_one("a.docx", with_xml(f'<w:altChunk r:id="{relation}"/>', document)).text == text
    assert len(report.notes) == (not text)
