import sys
from base64 import b64encode
from email.message import EmailMessage

import pytest

from senseir.formats.io import files
from tests.formats.samples import epub_of, pdf_of

FIRST = b"""\
From: =?utf-8?q?L=C3=A9e=2C_Ann?= <ann@example.org>
To: bo@example.org, "Dam, Cy" <cy@example.org>
Subject: =?iso-8859-1?q?Caf=E9?= on the
 river
Date: Tue, 02 Jan 2024 03:04:05 -0500
Message-ID: <1@example.org>
Content-Type: text/plain; charset=iso-8859-2
Content-Transfer-Encoding: quoted-printable

=A6l=B1sk is fa=\x20
r.

From here it is wet.
"""
FIELDS = {
    "from": "Lée, Ann <ann@example.org>",
    "to": ["bo@example.org", "Dam, Cy <cy@example.org>"],
    "date": "2024-01-02T03:04:05-05:00",
}
EXPECTED = ("Café on the river", "Śląsk is far.\n\nFrom here it is wet.", FIELDS)
SEPARATOR = b"From ann@example.org Tue Jan  2 03:04:05 2024\n"
MBOX = SEPARATOR + FIRST + b"\n" + SEPARATOR + "Subject: Łódź\n\n>From me, café\n".encode()


@pytest.mark.parametrize("name", ["a.eml", "a.txt", "1704.M1P2.h:2,S"])
def test_a_message_is_decoded_and_has_its_sender_and_date(read, name):
    assert read(name, FIRST.replace(b"\n", b"\r\n")) == [(name, *EXPECTED)]


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "2024-January.txt"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_each_message_of_an_mbox_is_a_document(read, name, line_end):
    first, second = read(name, MBOX.replace(b"\n", line_end))
    assert first == ("1@example.org", *EXPECTED)
    assert second[1:] == ("Łódź", "From me, café", None)


def test_an_mbox_reads_the_same_in_any_chunks(read, monkeypatch):
    whole = read("a.mbox", MBOX)
    monkeypatch.setattr(files, "CHUNK_BYTES", 50)
    assert read("a.mbox", MBOX) == whole


def test_one_of_the_alternatives_is_read_and_other_attachments_are_reported(read_one, report):
    message = EmailMessage()
    message.set_content("")
    message.add_alternative("<p>river</p><p style='display:none'>preview</p>", subtype="html")
    message.add_attachment("wombat", filename="notes.txt")
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="Bérlet.pdf")
    document = read_one("a.eml", bytes(message))
    assert (document.text, document.fields) == (
        "river\n\nwombat",
        {"attachments": ["notes.txt", "Bérlet.pdf"]},
    )
    assert "Left out attachments" in report.messages()[0]


def test_a_memo_is_not_taken_for_mail(read):
    memo = "From: Ann\nTo: Bo\nAbout: wombats\n\nDig."
    assert read("a.txt", memo)[0][2] == memo


@pytest.mark.parametrize(("placing", "reports"), [({}, 1), ({"disposition": "inline", "cid": "<logo>"}, 0)])
def test_an_attached_picture_is_reported_but_not_one_that_the_message_shows(
    read_one, report, placing, reports
):
    message = EmailMessage()
    message.set_content("The receipt is attached.")
    message.add_attachment(b"PNG", maintype="image", subtype="png", filename="scan.png", **placing)
    assert read_one("a.eml", bytes(message)).fields == {"attachments": ["scan.png"]}
    assert len(report.messages()) == reports


@pytest.mark.parametrize(
    "sentence",
    [
        "From 9:30 we meet.",
        "From 9:30 we meet.\nAgenda: herons",
        "From 9:30 on 3 May 2024 we meet.\nBring boots.",
        "From Ann\nPS: bring boots",
    ],
)
def test_a_sentence_that_starts_with_from_does_not_end_a_message(read, sentence):
    mbox = b"".join(SEPARATOR + f"Subject: {name}\n\nHello.\n\n{sentence}\n\n".encode() for name in "ab")
    [(_, _, text, _), _] = read("a.mbox", mbox)
    assert text == f"Hello.\n\n{sentence}"


@pytest.mark.parametrize(
    "separator",
    [
        "From - Tue Jan 02 03:04:05 2024",
        "From ann at example.org  Tue Jan  2 03:04:05 2024",
        "From 1787@xxx Tue Jan 02 03:04:05 +0000 2024",
        "From MAILER-DAEMON",
        "From ",
    ],
)
def test_any_programs_separator_starts_a_message(read, separator):
    mbox = "".join(f"{separator}\nSubject: {name}\nTo: bo@example.org\n\nwet\n\n" for name in "ab")
    assert [document[1:3] for document in read("a.mbox", mbox)] == [("a", "wet"), ("b", "wet")]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("系统通知", "gb2312"),
        ("系统", "gbk"),
        ("小", "gb2312"),
        ("RÓŻNE", "iso-8859-2"),
        ("PÓŁ", "iso-8859-2"),
    ],
)
def test_a_label_wins_over_bytes_that_are_utf_8_by_chance(read, text, label):
    encoded = b64encode(text.encode(label)).decode()
    head = f"Subject: =?{label}?B?{encoded}?=\nContent-Type: text/plain; charset={label}\n\n"
    assert read("a.eml", head.encode() + text.encode(label))[0][1:3] == (text, text)


@pytest.mark.parametrize(
    ("text", "label"), [("café 😀", "iso-8859-1"), ("Łódź", "iso-8859-2"), ("系统", "gbk")]
)
def test_utf_8_under_a_stale_label_is_still_read(read, text, label):
    assert read("a.eml", f"Subject: a\nContent-Type: text/plain; charset={label}\n\n{text}")[0][2] == text


@pytest.mark.parametrize(
    ("plain", "text"),
    [
        ("View this in your browser.", "View this in your browser.\n\nHerons nest here.\n\nEgrets too."),
        ("*Herons* nest\nhere.\nEgrets too.", "*Herons* nest\nhere.\nEgrets too."),
    ],
)
def test_the_html_adds_what_the_plain_part_lacks(read_one, plain, text):
    message = EmailMessage()
    message.set_content(plain)
    message.add_alternative("<p><b>Herons</b> nest here.</p><p>Egrets too.</p>", subtype="html")
    assert read_one("a.eml", bytes(message)).text == text


@pytest.mark.parametrize(
    ("content", "subtype", "name"),
    [
        (pdf_of("wombat"), "pdf", "scan"),
        (pdf_of("wombat"), "octet-stream", "Scan.PDF"),
        (epub_of("wombat"), "epub+zip", "book.epub"),
        (b"wombat", "octet-stream", "notes.md"),
    ],
    ids=["pdf", "pdf by name", "epub", "text by name"],
)
def test_an_attached_document_is_read(read_one, report, content, subtype, name):
    message = EmailMessage()
    message.set_content("Attached.")
    message.add_attachment(content, maintype="application", subtype=subtype, filename=name)
    assert read_one("a.eml", bytes(message)).text == "Attached.\n\nwombat" and not report.messages()


def test_a_message_keeps_its_id_whether_or_not_its_attachment_can_be_read(read, report, monkeypatch):
    message = EmailMessage()
    message.set_content("Attached.")
    message.add_attachment(pdf_of("wombat"), maintype="application", subtype="pdf", filename="a.pdf")
    [whole] = read("a.mbox", SEPARATOR + bytes(message))
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    [bare] = read("a.mbox", SEPARATOR + bytes(message))
    assert whole[0] == bare[0] and bare[2] == "Attached." and "senseir[pdf]" in report.messages()[0]
