import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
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


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in (ROOT / "senseir").rglob("*.py")}


def dependencies(module):
    """The modules that one imports anywhere in its text, with the packages that importing them runs."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            full = [f"{node.module}.{alias.name}" for alias in node.names]
            names |= {name if name in MODULES else node.module for name in full}
    packages = {name[: dot.start()] for name in names for dot in re.finditer(r"\.", name)}
    foreign = {package for package in packages if not f"{module}.".startswith(f"{package}.")}
    return (names | foreign) & MODULES.keys() - {module}


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter({module: dependencies(module) for module in MODULES}).prepare()


def test_no_folder_holds_more_than_sixteen_modules():
    sizes = Counter(path.parent for path in MODULES.values() if not path.name.startswith("__"))
    assert {folder.name: size for folder, size in sizes.items() if size > 16} == {}
