from email.message import EmailMessage

import pytest

from senseir.formats.io import files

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
