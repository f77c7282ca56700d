"""Finding the examples on a page.

A fenced block is Python (`python`), commands (`sh`), commands with their output (`console`), or a file to
create (`csv title="labels.csv"`). Other blocks are not run, and may not look like code. A comment on the line
above a block, which readers do not see, can say more:

    <!-- example: needs data -->        It runs with the tests marked `data`; likewise `server` and `model`.
    <!-- example: output differs -->    Its output comes from real data, so it is run but not compared.

A comment that starts with the line `<!-- setup` holds Python that prepares or checks the examples around it.
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
OPENSEARCH = re.compile(r"https?://localhost:9200/[\w-]+")

_BLOCK = re.compile(
    r"^ *<!-- setup\n(?P<setup>.*?)^ *-->"
    r"|^(?: *<!-- example: (?P<remarks>[^\n]*?) -->\n+)?"
    r"(?P<fence> *(?:```+|~~~+))(?P<info>[^\n`]*)\n(?P<code>.*?)^(?P=fence)",
    re.MULTILINE | re.DOTALL,
)
_KINDS = {"python": "python", "py": "python", "sh": "sh", "bash": "sh", "shell": "sh", "console": "console"}
_REMARKS = {"needs data", "needs server", "needs model", "output differs"}
_CODE = re.compile(r"^(?:\$ |>>> |senseir [a-z-]+\b|from senseir|import senseir|index\.\w+\()", re.MULTILINE)


class Example(NamedTuple):
    place: str
    kind: str  # python, sh, console or file
    code: str
    name: str = ""  # of a file
    remarks: frozenset = frozenset()

    @property
    def needs(self):
        """Return the marker of the tests that can run it, or None."""
        if "needs server" in self.remarks or OPENSEARCH.search(self.code):
            return "server"
        if "needs model" in self.remarks:
            return "model"
        return "data" if "needs data" in self.remarks or "from eval." in self.code else None


def examples_in(text, page="page"):
    for block in _BLOCK.finditer(text):
        line = text.count("\n", 0, block.start("code" if block["setup"] is None else "setup"))
        place, code = f"{page}:{line}", textwrap.dedent(block["setup"] or block["code"] or "")
        if block["setup"] is not None:
            yield Example(place, "python", code)
            continue
        remarks = frozenset(block["remarks"].split(", ") if block["remarks"] else ())
        assert remarks <= _REMARKS, f"{place}: an example can be marked only as {sorted(_REMARKS)}"
        if title := re.search(r'title="(.*?)"', block["info"]):
            yield Example(place, "file", code, title[1], remarks)
        elif kind := _KINDS.get(block["info"].strip()):
            yield Example(place, kind, code, "", remarks)
        else:
            assert not _CODE.search(code), (
                f"{place}: nothing runs this example. Mark it python, sh or console."
            )
