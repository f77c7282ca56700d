import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_table_has_been_measured(page):
    assert re.findall(r"<!-- table (\S+) -->\s*<!-- end table -->", read(page)) == []


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\((docs/[\w/-]+\.md)", read(PAGES[0]))) == {
        page.relative_to(ROOT).as_posix() for page in PAGES[2:]
    }


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*", read(PAGES[0]), re.MULTILINE)
    assert command in read(ROOT / ".ci" / "run").splitlines()
