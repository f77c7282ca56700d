import pytest

from senseir import Index

TEXTS = {
    "rebase": "git rebase -i opens a list",
    "merge": "git rebase or git merge, i think, rebase",
    "find": "find [-name PATTERN] or `-newer` or\n-fno-strict",
    "start": "-exec runs what find found",
    "name": "find a name, a 'size'-like thing, a by-type list or --depth",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [{"id": name, "text": text} for name, text in TEXTS.items()]
    return Index.build(documents, tmp_path_factory.mktemp("flags"), senses=False)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("git rebase -i", "rebase"),
        ("what is git rebase -i?", "rebase"),
        ("-i", "rebase"),
        ("find -name", "find"),
        ("find -name=x", "find"),
        ("find -newer", "find"),
        ("find -fno-strict", "find"),
        ("find -exec", "start"),
    ],
)
def test_a_flag_is_a_word_and_ranks_its_page_first(index, query, first):
    results = index.search(query)
    assert results.ids[0] == first and "was searched for" in results.notes[0]
    assert set(results.ids) >= set(index.search(query.partition("-")[0]).ids)


def test_one_letter_is_a_flag_although_no_document_writes_it_so(index):
    assert sorted(index.search("git -a").ids) == ["merge", "rebase"]


@pytest.mark.parametrize(
    "query", ["find -like", "find -type", "find -depth", "find NOT name", 'find -"name"']
)
def test_other_dashes_exclude_and_say_so(index, query):
    results = index.search(query)
    assert results and "name" not in results.ids
    assert results.notes == [f"The query excludes {query.split()[-1].strip('-').strip(chr(34))!r}."]


def test_every_exclusion_is_noted(index):
    notes = index.search('git -"git merge" (list NOT pattern) -title:x* -(size OR depth)').notes
    assert all(
        label in notes[-1] for label in ("'git merge'", "'pattern'", "'x*' in the title", "'size', 'depth'")
    )


def test_only_visible_documents_make_a_flag(index):
    assert index.search("find -name", filter={"id": ["start", "name"]}).ids == ["start"]


def test_a_flags_concordance_has_only_the_flag(index):
    assert [line.id for line in index.concordance("-i")] == ["rebase"]


def test_one_stray_dash_does_not_make_a_common_word_a_flag(build):
    index = build({"stray": "folk -music", "rock": "rock", **{str(n): "rock music" for n in range(150)}})
    assert index.search("rock -music").ids == ["rock"] and index.search("folk -music").ids[0] == "stray"
