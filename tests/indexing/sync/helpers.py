import json

from senseir import Files


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def records(**texts):
    return "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items())


def add(index, *arguments, **options):
    sources = Files(*arguments, **options)
    index.add(sources)
    return sources.changes


def texts(index):
    return {document["id"]: document["text"].strip() for document in index.documents()}
