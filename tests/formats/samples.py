"""Small files in the binary formats."""

import io
import zipfile


def pdf_of(*pages, catalog="", page="", more=()):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for index, lines in enumerate(pages):
        content = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {5 + 2 * index} 0 R{page}>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate([*objects, *more], 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def zip_of(members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return saved.getvalue()


def epub_of(*chapters, **more):
    """The chapters lie in the zip file in reverse, so that only the spine tells their order."""
    items = "".join(
        f'<item id="c{n}" href="c%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in range(len(chapters))
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<metadata><dc:title>Rivers</dc:title><dc:creator>Ann</dc:creator></metadata>"
        f'<manifest>{items}<item id="t" href="toc.ncx"/></manifest><spine>{spine}</spine></package>'
    )
    page = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'
    contents = (
        '<ncx><navPoint><navLabel><text>Loans</text></navLabel><content src="c%201.xhtml"/></navPoint></ncx>'
    )
    return zip_of(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": package,
            "b/toc.ncx": contents,
            **{f"b/c {n}.xhtml": page.format(body) for n, body in reversed(list(enumerate(chapters)))},
            **more,
        }
    )
