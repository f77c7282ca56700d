import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TABLE = (ROOT / "docs" / "architecture.md").read_text().split("## Layers")[1].split("##")[0]
ROW_OF_LAYER = {
    layer: row
    for row, cell in enumerate(re.findall(r"^\| (`[^|]*) \|", TABLE, re.MULTILINE))
    for layer in re.findall(r"`(\w+)`", cell)
}
LAYERS = sorted(
    path.stem for path in (ROOT / "senseir").iterdir() if path.name[0] != "_" and path.suffix != ".typed"
)


def imported_modules(layer):
    for path in [*(ROOT / "senseir" / layer).rglob("*.py"), *(ROOT / "senseir").glob(f"{layer}.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_architecture_page_lists_every_layer():
    assert sorted(ROW_OF_LAYER) == LAYERS


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_above(layer):
    modules = [module.split(".") for module in imported_modules(layer)]
    used = {parts[1] for parts in modules if parts[0] == "senseir" and len(parts) > 1}
    # A name that is no layer comes from the top of the package, and so from the public Index.
    rows = {name: ROW_OF_LAYER.get(name, ROW_OF_LAYER["index"]) for name in used - {layer}}
    assert {name for name, row in rows.items() if row and row >= ROW_OF_LAYER[layer]} == set()
    assert not {"eval", "tests"} & {parts[0] for parts in modules}
