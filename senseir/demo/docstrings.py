"""Docstrings as documents, and their See Also lists as judgments."""

import inspect
import pkgutil
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module

from senseir.formats.qrels import Qrels
from senseir.formats.topics.reading import Topics

PACKAGES = ("numpy", "scipy", "sklearn")

# Build tools, test helpers, deprecated aliases, and copies of another subpackage's text.
_LEFT_OUT = frozenset((
    "compat", "conftest", "core", "ctypeslib", "datasets", "distutils", "experimental", "externals", "f2py",
    "fftpack", "matlib", "matrixlib", "misc", "setup", "testing", "tests", "typing", "version",
))  # fmt: skip
_INNER = (
    "numpy.polynomial.chebyshev", "numpy.polynomial.hermite", "numpy.polynomial.laguerre",
    "numpy.polynomial.legendre", "numpy.polynomial.polynomial", "scipy.cluster.hierarchy",
    "scipy.cluster.vq", "scipy.signal.windows", "scipy.sparse.csgraph", "scipy.sparse.linalg",
    "scipy.spatial.distance", "scipy.spatial.transform", "scipy.stats.mstats", "scipy.stats.qmc",
    "sklearn.feature_extraction.text", "sklearn.metrics.pairwise",
)  # fmt: skip
_FEWEST_WORDS = 10
_HEADING = re.compile(r"(?m)^[ \t]*([A-Z][A-Za-z ]+?):?[ \t]*\n[ \t]*[-=]{3,}[ \t]*$")
_CODE = re.compile(r"(?m)^[ \t]*>>>.*(?:\n[ \t]*\S.*)*")
_SET = re.compile(r"(?<=\{)'\w+'(?:, '\w+')+(?=\})")  # some are printed in another order by each process
_ROLE = re.compile(r":[a-z:]+:(?=`)")


@dataclass(frozen=True)
class DocstringCollection:
    documents: list[dict[str, str]]
    topics: Topics  # a docstring's first sentence, under the docstring's own id
    qrels: Qrels  # the docstrings that it refers to


def collect_docstrings(packages: Iterable[str] = PACKAGES) -> DocstringCollection:
    """Return one document for each distinct docstring of the packages' public functions and classes."""
    ids: dict[str, str] = {}  # every public name -> the id of its docstring
    first_name: dict[str, str] = {}
    documents, summaries, references = [], {}, {}
    for name, docstring in _docstrings(packages):
        text, see_also = split_see_also(docstring)
        if len(text.split()) < _FEWEST_WORDS:
            continue
        ids[name] = first_name.setdefault(text, name)
        if ids[name] == name:
            documents.append({"id": name, "title": name, "text": text})
            summaries[name], references[name] = _summary(text), see_also
    qrels = {}
    for name, listed in references.items():
        targets = {_resolve(reference, name, ids) for reference in listed} - {name}
        if summaries[name] and (grades := dict.fromkeys(sorted(filter(None, targets)), 1)):
            qrels[name] = grades
    return DocstringCollection(documents, {name: summaries[name] for name in qrels}, qrels)


def split_see_also(docstring: str) -> tuple[str, list[str]]:
    """Return a docstring's prose without its See Also section, and the names in that section."""
    opening, *sections = _HEADING.split(_ROLE.sub("", docstring))
    kept, names = [opening], []
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading.lower() == "see also":
            lines = inspect.cleandoc(f"\n{body}").split("\n")
            listed = (line.partition(":")[0] for line in lines if not line.startswith(" "))
            names += [name.strip(" `~.()") for line in listed for name in line.split(",")]
        elif heading != "References":
            kept.append(body)
    prose = _CODE.sub("", "\n\n".join(kept)).replace("`", "")
    prose = _SET.sub(lambda found: ", ".join(sorted(found[0].split(", "))), prose)
    return re.sub(r"\n\s*\n", "\n\n", prose).strip(), [name for name in names if name]


def _summary(text: str) -> str:
    """Return the first paragraph, passing over the signature with which compiled functions begin."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
    prose = (paragraph for paragraph in paragraphs if not re.match(r"[\w.]+\(|[\w, ]+ = [\w.]+\(", paragraph))
    return next(prose, "").partition(". ")[0]


def _resolve(reference: str, origin: str, ids: dict[str, str]) -> str | None:
    """Look a name up as Sphinx does: beside the docstring first, then further and further out."""
    parts = origin.split(".")
    candidates = (".".join([*parts[:depth], reference]) for depth in range(len(parts) - 1, -1, -1))
    return next((ids[name] for name in candidates if name in ids), None)


def _docstrings(packages: Iterable[str]) -> Iterator[tuple[str, str]]:
    for package in packages:
        for module in _modules(package):
            for name, value in _members(module):
                if (docstring := getattr(value, "__doc__", None)) and isinstance(docstring, str):
                    yield name, inspect.cleandoc(docstring)


def _modules(package: str) -> list[str]:
    found = pkgutil.iter_modules(import_module(package).__path__)
    public = sorted(one.name for one in found if not one.name.startswith("_") and one.name not in _LEFT_OUT)
    inner = [name for name in _INNER if name.startswith(f"{package}.")]
    return [package, *(f"{package}.{name}" for name in public), *inner]


def _members(module_name: str) -> list[tuple[str, object]]:
    """Return a module's public callables, each class followed by the methods that it defines."""
    members: list[tuple[str, object]] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # deprecated names warn when they are looked at
        try:
            module = import_module(module_name)
        except ImportError:  # a part that this version lacks, or that needs another package
            return []
        for name in sorted(set(getattr(module, "__all__", ())) & set(dir(module))):
            if not name.startswith("_") and callable(value := vars(module).get(name)):
                members.append((f"{module_name}.{name}", value))
                for method, function in sorted(vars(value).items()) if inspect.isclass(value) else ():
                    if inspect.isroutine(function) and not method.startswith(("_", "set_")):
                        members.append((f"{module_name}.{name}.{method}", function))
    return members
