"""The converter for an installed Sphinx site: the names in its objects.inv, and the page of each."""

import re
import zlib
from pathlib import Path

from eval.conversion import write_judged_topics
from senseir.errors import DataError

_PYTHON_OBJECT = re.compile(r"(?m)^(\S+) py:\w+ -?\d+ ([^#\s]+)")


def api_names(raw: Path, out: Path, site: str, names: int) -> None:
    inventory = Path(site, "objects.inv")
    if not inventory.exists():
        raise DataError.at(inventory, None, "it is missing", "Install the package that its manifest names.")
    listed = zlib.decompress(inventory.read_bytes().split(b"\n", 4)[4]).decode()  # after four header lines
    pages = dict(_PYTHON_OBJECT.findall(listed))
    chosen = sorted(pages, key=lambda name: zlib.crc32(name.encode()))[:names]
    write_judged_topics(out, {name: name for name in chosen}, {name: {pages[name]: 1} for name in chosen})
