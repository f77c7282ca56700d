"""data_manifests/: what each collection is, and fetching one that is not at hand."""

import hashlib
import shutil
import sys
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from senseir.errors import DataError, UsageError
from senseir.formats.io.files import read_lines

MANIFESTS = Path(__file__).resolve().parent.parent / "data_manifests"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    name: str
    place: str  # its folder inside SENSEIR_DATA
    about: str
    upstream: str
    credit: str
    licence: str
    converter: str  # a function in eval/conversion/, as "module.function"
    checked: str  # how far the download and its conversion have been verified
    downloads: list[dict[str, str]]  # each has "url", and "hash" where one is known
    lines: dict[str, int]  # by pattern of file names
    sha256: dict[str, str]  # of the copy that the published figures were measured on
    settings: dict[str, Any] = field(default_factory=dict)  # for the converter


def manifest_names() -> list[str]:
    return sorted(path.stem for path in MANIFESTS.glob("*.toml"))


def read_manifest(name: str) -> Manifest:
    if name not in manifest_names():
        raise UsageError(f"There is no collection {name!r}. Choose from: {', '.join(manifest_names())}.")
    return Manifest(name=name, **tomllib.loads((MANIFESTS / f"{name}.toml").read_text(encoding="utf-8")))


def download(manifest: Manifest, target: Path) -> None:
    """Fetch a collection and convert it into `target`, which appears only once it is whole."""
    from importlib import import_module

    module, _, function = manifest.converter.partition(".")
    convert = getattr(import_module(f"eval.conversion.{module}"), function)
    print(f"Fetching {manifest.name}. Licence: {manifest.licence}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=target.parent) as work:
        raw, converted = Path(work, "raw"), Path(work, "converted")
        raw.mkdir()
        converted.mkdir()
        for source in manifest.downloads:
            _fetch(source["url"], source.get("hash"), raw, manifest)
        convert(raw, converted, **manifest.settings)
        for difference in miscounts(manifest, converted):
            print(f"{manifest.name} is not as its manifest says: {difference}.", file=sys.stderr)
        shutil.move(converted, target)


def miscounts(manifest: Manifest, folder: Path) -> list[str]:
    found = {
        pattern: sum(1 for path in folder.glob(pattern) for _ in read_lines(path, "utf-8"))
        for pattern in manifest.lines
    }
    return [
        f"{pattern} has {found[pattern]:,} lines, not {count:,}"
        for pattern, count in manifest.lines.items()
        if found[pattern] != count
    ]


def changed_files(manifest: Manifest, folder: Path) -> list[str]:
    """Return the files that are not, byte for byte, those that the published figures were measured on."""
    return [
        name
        for name, digest in manifest.sha256.items()
        if not (folder / name).exists() or hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest
    ]


def _fetch(url: str, known_hash: str | None, folder: Path, manifest: Manifest) -> None:
    import pooch

    name = url.rpartition("/")[2]
    unpack = None
    if name.endswith((".zip", ".tar.gz")):
        unpack = (pooch.Unzip if name.endswith(".zip") else pooch.Untar)(extract_dir="unpacked")
    try:
        pooch.retrieve(url, known_hash, fname=name, path=folder, processor=unpack)
    except (OSError, ValueError) as error:
        remedy = f"Try again, or put the collection in $SENSEIR_DATA/{manifest.place}."
        raise DataError.at(url, None, f"the download failed ({error})", remedy) from error
