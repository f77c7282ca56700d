import re

import pytest
from click.testing import CliRunner

from senseir import Index
from senseir.cli import command
from senseir.cli.commands.demo import QUERY
from senseir.demo import docstrings

MODULE = '''
__all__ = ["Tree", "alias", "grow", "prune"]

def grow():
    """grow(seed)

    Make a tree taller. It takes some years, and needs both water and light.

    See Also
    --------
    prune, Tree.fell : Ways to undo it,
        in a secretword.
    :func:`missing`, grow

    Examples
    --------
    >>> grow(codeword)
    3

    That is all.
    """

def prune():
    """Cut the dead branches off a tree, so that the rest gets more light."""

alias = prune

class Tree:
    """Short."""

    def fell(self):
        """Cut this tree down to the ground, and leave its roots where they are."""
'''


def test_see_also_lists_become_judgments_and_are_not_indexed(tmp_path, monkeypatch):
    (tmp_path / "orchard").mkdir()
    (tmp_path / "orchard" / "__init__.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    collection = docstrings.collect_docstrings(["orchard"])
    texts = {document["id"]: document["text"] for document in collection.documents}
    assert list(texts) == ["orchard.Tree.fell", "orchard.alias", "orchard.grow"]
    assert collection.topics == {"orchard.grow": "Make a tree taller"}
    assert collection.qrels == {"orchard.grow": {"orchard.Tree.fell": 1, "orchard.alias": 1}}
    assert texts["orchard.grow"].endswith("water and light.\n\nThat is all.")


def test_the_text_does_not_depend_on_the_order_in_which_a_set_was_printed():
    assert docstrings.split_see_also("Use {'b', 'a'}.") == docstrings.split_see_also("Use {'a', 'b'}.")


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = CliRunner().invoke(command, ["demo", "--index", str(folder)], catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout, Index.open(folder)


def test_the_demo_shows_senses_both_rankings_and_the_four_modes(shown):
    output, index = shown
    assert len(index) > 3000 and "tree#1" in output and "rank#2" in output
    assert all(index.search(QUERY, mode=mode).ids[0] in output for mode in ("word", "context"))
    assert re.search(r"measure +word +sense .* combined .* context", output) and re.search(
        r"\nAP +0\.[3-9]", output
    )


def test_senses_keep_more_of_the_first_hits_to_the_querys_sense(shown):
    output = shown[0]
    meant = re.search(r"point to rank(#\d)", output)[1]
    by_word, context = zip(*re.findall(r"(?m)^ \d\. (#\d|  ) \S+ +(#\d)?", output), strict=True)
    assert context.count(meant) > by_word.count(meant)


def test_no_real_see_also_section_reaches_the_index(shown):
    assert not [
        one["id"] for one in shown[1].documents() if re.search(r"(?im)^\s*see also:?\s*$", one["text"])
    ]
