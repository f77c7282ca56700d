"""The made-up files that every page's examples find in their folder."""

import gzip
import json

from tests.corpora import TOPICS, ambiguous_documents

PLACES = ("usa", "japan", "uk")
DOCUMENTS = [
    document | {"date": f"{document['year']}-{number % 12 + 1:02}-15", "places": [PLACES[number % 3]]}
    for number, document in enumerate(
        [
            *ambiguous_documents(),
            *(
                {"id": f"d{number}", "title": "Loans", "text": "A loan rate.", "topic": "money", "year": 1998}
                for number in (17, 18, 19, 40)
            ),
        ]
    )
]
QUERIES = {"1": ("bird", "crane nest"), "2": ("machine", "crane winch"), "3": ("river", "bank mud")}


def _lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def _pages(folder):
    return {
        f"{folder}/{topic}.md": f"# {topic.title()}\n\n## Words\n\nThe crane by the bank: {words}.\n"
        for topic, words in TOPICS.items()
    }


def _run(tag, depth):
    return "".join(
        f"{number} Q0 {topic}-{rank * depth} {rank + 1} {20 - rank} {tag}\n"
        for number, (topic, _) in QUERIES.items()
        for rank in range(10)
    )


FILES = {
    "articles.jsonl": _lines(DOCUMENTS),
    "passages.jsonl": _lines(DOCUMENTS),
    "today.jsonl": _lines([{"id": "t1", "text": "A crane waded in."}]),
    "papers.jsonl.gz": _lines([{"id": "p1", "title": "Cranes", "text": "On the nests of the crane."}]),
    "products.csv": "sku,blurb,details,price\np1,Red kettle,Boils water,12.5\np2,Blue mug,Holds tea,5\n",
    "topics.txt": "".join(
        f"<top>\n<num> {number}\n<title> {query}\n<desc> About a {topic}.\n</top>\n"
        for number, (topic, query) in QUERIES.items()
    ),
    "qrels.txt": "".join(
        f"{number} 0 {topic}-{n} 1\n" for number, (topic, _) in QUERIES.items() for n in range(100)
    ),
    "clicks.csv": "query,id\n"
    + "".join(
        f"crane {word},{topic}-{n}\n"
        for topic in ("bird", "machine")
        for n, word in enumerate(TOPICS[topic].split())
    ),
    "theirs.run": _run("theirs", 2),
    "theirs.run.gz": _run("theirs", 2),
    **{
        name: text
        for folder in ("notes", "reports", "docs", "artikel")
        for name, text in _pages(folder).items()
    },
}


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
