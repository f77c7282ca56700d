"""The articles in PubMed's XML."""

import re

from senseir.formats.document import Document
from senseir.formats.io.elements import Element, texts_of

PUBMED_RECORDS = ("pubmedarticle", "pubmedbookarticle")


def pubmed_article(article: Element, source: str) -> Document:
    parts = [
        f"{label}: {words}" if (label := part.attributes.get("label")) else words
        for part in article.descendants("abstracttext")
        for words in texts_of([part])
    ]
    date = next(article.descendants("pubdate"), Element("", {}, 0))
    year = re.search(r"\d{4}", date.text())
    identifiers = [one for ids in article.children("pubmeddata") for one in ids.children("articleidlist")]
    dois = (one for ids in identifiers for one in ids.children() if one.attributes.get("idtype") == "doi")
    fields = {
        "authors": [
            ", ".join(texts_of(author.children("lastname", "forename", "collectivename")))
            for author in article.descendants("author")
        ],
        "journal": next((journal.first_text("title") for journal in article.descendants("journal")), ""),
        "year": year and int(year[0]),
        "doi": next(iter(texts_of(dois)), ""),
        "language": article.first_text("language"),
        "types": texts_of(article.descendants("publicationtype")),
        "keywords": texts_of(article.descendants("descriptorname", "keyword")),
    }
    title, text = article.first_text("articletitle", "vernaculartitle", "booktitle"), "\n\n".join(parts)
    searched = ("authors", "keywords")
    return Document(article.first_text("pmid"), title, text, fields, source, article.line, searched=searched)
