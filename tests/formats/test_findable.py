"""What the readers take from a file can be found in an index of it."""

import pytest

from senseir import Files, Index
from tests.formats.samples import epub_of

FILES = {
    "Sourdough.md": "---\ntags: [levain]\ndescription: A tangy loaf\n---\n# Bread\n\nFeed it.",
    "Ciabatta.txt": "Wet dough.",
    "page.html": "<nav>Pricing</nav><h1>Herons</h1><p>They wade.</p><h2 id=nests>Nests</h2><p>In reeds.</p>",
    "a.csv": "id,summary,notes\nrow,Tall,okapi\n",
    "a.jsonl": '{"id": "line", "text": "teaser", "body": "giraffe"}',
    "b.jsonl": '{"id": "nested", "text": "x", "meta": {"abstract": "A quokka smiled at us.", "by": "Zed"}}',
    "c.jsonl": '{"id": "thread", "text": "x", "comments": [{"by": "Zed", "body": "A wombat dug a hole."}]}',
    "a.ris": "TY  - JOUR\nDO  - 10.1000/paper\nTI  - Mud\nKW  - alluvium\nER  -\n",
    "a.epub": epub_of("<p>estuary</p>"),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for name, content in FILES.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Index.build(Files(folder), tmp_path_factory.mktemp("index"), senses=False)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        *((word, ["Sourdough.md"]) for word in ("sourdough", "levain", "tangy")),
        ("ciabatta", ["Ciabatta.txt"]),
        ("okapi", ["row"]),
        ("giraffe", ["line"]),
        ("quokka", ["nested"]),
        ("wombat", ["thread"]),
        ("zed", []),
        ("alluvium", ["10.1000/paper"]),
        ("estuary", ["a.epub"]),
        ("reeds", ["page.html"]),
        ("pricing", []),
    ],
)
def test_names_tags_and_columns_of_prose_are_found_and_menus_are_not(index, query, ids):
    assert [hit.id for hit in index.search(query)] == ids


def test_changing_a_field_from_python_keeps_a_files_headings_name_and_tags(tmp_path):
    (tmp_path / "Sourdough.md").write_text(FILES["Sourdough.md"])
    index = Index.build(Files(tmp_path / "Sourdough.md"), tmp_path / "index", senses=False)
    for stars in (1, 2):
        index.add([index.get("Sourdough.md") | {"stars": stars}])
        assert index.search("+levain +sourdough").ids == ["Sourdough.md"]
        assert index.search("feed")[0].passage.heading == ("Bread",)
