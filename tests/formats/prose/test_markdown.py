import pytest


@pytest.mark.parametrize(
    "text",
    [
        "Returns List<Widget> or Vec<T>, Box<B> and Map<K, V>.",
        "A <template> element ends with </template> and hides nothing.",
        "The <script> tag\n\nriver",
        "<table> makes a table, and <title> a title.\n\nriver",
        "[^1]: Wombat",
        "Mud[^a]\n\n[^a]: Wombat burrows",
        "Start with <?php and end with ?> too",
    ],
)
def test_text_that_looks_like_markup_is_kept(read_one, text):
    assert read_one("a.md", text).text == text


def test_real_markup_goes_and_code_and_rows_keep_their_lines(read_one):
    markdown = (
        "The *river* <b>[bank](http://a.example)</b><br>mud\n\n"
        '<p align="center">logo\n\n<style>\np {}\n</style>\n\n'
        "```c\nif (a)\n    List<B> c;\n```\n\n| a | b |\n|---|---|\n| c | d |\n"
    )
    document = read_one("a.md", markdown)
    assert document.text == "The river bank\nmud\n\nlogo\n\nif (a)\n    List<B> c;\n\na | b\nc | d"
    assert [document.text[start:end] for start, end in document.outline.blocks] == ["if (a)\n    List<B> c;"]


def test_the_first_heading_is_the_title_and_headings_have_githubs_anchors(read_one):
    document = read_one("a.md", "## What's `mud`?\n\n### Use\n\n### Use\n\n# Loans {#money}\n")
    assert document.title == "What's mud?"
    assert [section[1:] for section in document.outline.sections] == [
        (2, "What's mud?", "whats-mud"),
        (3, "Use", "use"),
        (3, "Use", "use-1"),
        (1, "Loans", "money"),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "---\ntitle: Mud\nid: 007\ndescription: Wet earth\ntags: [silt, clay]\n---",
        '+++\ntitle = "Mud"\nid = "007"\ndescription = "Wet earth"\ntags = ["silt", "clay"]\n+++',
    ],
)
def test_front_matter_gives_the_title_and_fields_and_its_description_and_tags_are_searched(read_one, header):
    fields = {"source_id": "007", "description": "Wet earth", "tags": ["silt", "clay"]}
    note = read_one("a.md", f"{header}\nriver")
    assert (note.title, note.text, note.fields, note.searched) == (
        "Mud",
        "river",
        fields,
        ("description", "tags"),
    )


def test_markdown_between_two_rules_is_not_front_matter(read):
    assert read("a.md", "---\nriver bank\n\n---\n# Mud")[0][1:3] == ("Mud", "river bank\n\nMud")


@pytest.mark.parametrize(
    ("name", "content", "title", "searched"),
    [
        ("Sourdough.md", "Feed it.", "Sourdough", []),
        ("Sourdough.txt", "Feed it.", "Sourdough", []),
        ("Sourdough.md", "# Bread", "Bread", ["Sourdough"]),
        ("01-sourdough.md", "# Sourdough bread", "Sourdough bread", []),
        ("art.md", "# Start", "Start", ["art"]),
        ("d12.txt", "Feed it.", "", []),
    ],
)
def test_a_file_can_be_found_by_its_name(read_one, name, content, title, searched):
    document = read_one(name, content)
    assert (document.title, [document.fields[name] for name in document.searched]) == (title, searched)
