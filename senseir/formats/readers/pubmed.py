"""The articles in PubMed's XML."""

import re

from senseir.formats.document import Document
from senseir.formats.io.elements import Element, texts_of

PUBMED_RECORDS = ("pubmedarticle", "pubmedbookarticle", "medlinecitation", "deletecitation", "deletedocument")

_SHOWN_IDS = 20


def pubmed_article(article: Element, source: str, left_out: set[str]) -> Document | None:
    if article.name.startswith("delete"):
        pmids = texts_of(article.children("pmid"))
        shown = " ".join(pmids[:_SHOWN_IDS]) + " ..." * (len(pmids) > _SHOWN_IDS)
        left_out.add(f"DeleteCitation, which withdraws {len(pmids):,} (use `senseir delete {shown}`)")
        return None
    if any(article.descendants("affiliation", "grant", "chemical", "reference")):
        left_out.add("PubMed's affiliations, grants, chemicals and references")
    parts = [
        f"{label}: {words}" if (label := part.attributes.get("label")) else words
        for part in article.descendants("abstracttext")
        for words in texts_of([part])
    ]
    date = next(article.descendants("pubdate"), Element("", {}, 0))
    year = re.search(r"\d{4}", date.text())
    # The ids of the papers that it cites lie deeper.
    lists = [ids for part in article.children() for ids in part.children("articleidlist")]
    dois = [one for ids in lists for one in ids.children() if one.attributes.get("idtype") == "doi"]
    located = (one for one in article.descendants("elocationid") if one.attributes.get("validyn") != "N")
    dois += (one for one in located if one.attributes.get("eidtype") == "doi")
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
