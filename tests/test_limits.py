"""The limits on queries and words. Those on files are tested with their readers."""

from pathlib import Path

import pytest

from senseir import UsageError, limits
from senseir.text.scanner import MAX_TOKEN_BYTES
from tests.corpora import TINY


def test_the_page_states_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "reference/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            spellings = (f"{value:,} ", f"{value / 2**20:g} MiB", f"{value / 2**30:g} GiB")
            assert any(f"| {spelling}" in page for spelling in spellings), name


def test_constraints_are_accepted_up_to_the_limit_and_refused_past_it(build):
    index = build(TINY)
    query = "river" + "".join(f" -word{number}" for number in range(limits.MAX_QUERY_CONSTRAINTS))
    assert index.search(query).ids == ["d1"]
    with pytest.raises(UsageError, match=str(limits.MAX_QUERY_CONSTRAINTS)):
        index.search(query + " -more")
    assert index.search(query + " -more", plain=True).ids == ["d1"]


def test_a_prefix_finds_all_of_its_words_however_many(build):
    common = " ".join(f"code{number}" for number in range(limits.MAX_PREFIX_TERMS))
    results = build({"common": f"{common} {common}", "rare": "codex"}, senses=False).search("code*")
    assert results.ids == ["common", "rare"] and not results.notes


def test_a_word_past_the_limit_is_still_found(build):
    word = "acgt" * MAX_TOKEN_BYTES + "ł"
    assert build(TINY | {"gene": word}).search(f"+{word}").ids == ["gene"]
