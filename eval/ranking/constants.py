"""The constants of ranking as they were fitted without each fold or genre, and searching with them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import orjson

from senseir.search.query import disambiguation
from senseir.search.query.disambiguation import Weighting
from senseir.search.reader import Reader
from senseir.search.rescoring import weights
from senseir.search.rescoring.weights import Weights
from senseir.search.scoring import similarity
from senseir.search.scoring.similarity import Mixture

FILE = Path(__file__).with_name("folds.json")
FOLDS = 4
ALL = "all"
"""Constants are kept under the name of what they were fitted without: a fold's number, a genre, or this."""


class Constants(NamedTuple):
    weighting: Weighting
    mixture: Mixture
    weights: Weights


def shipped() -> Constants:
    return Constants(disambiguation.DEFAULTS, similarity.DEFAULTS, weights.shipped())


@contextmanager
def using(constants: Constants, reader: Reader) -> Iterator[None]:
    """Make a reader's searches use these in place of the shipped ones."""
    with (
        patch.object(disambiguation, "DEFAULTS", constants.weighting),
        patch.object(similarity, "DEFAULTS", constants.mixture),
        patch.object(weights, "shipped", lambda: constants.weights),
        patch.object(reader, "_last_similarity", (None, None)),
    ):
        yield


def _write(path: Path, members: Mapping[str, Any]) -> None:
    def laid_out(value: Any, level: int) -> str:
        if level == 2:
            return orjson.dumps(value).decode()
        lines = (f'{"  " * (level + 1)}"{key}": {laid_out(one, level + 1)}' for key, one in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{'  ' * level}}}"

    path.write_text(laid_out(members, 0) + "\n", encoding="utf-8")


def ship(fitted: Weights) -> None:
    _write(weights.FILE, fitted.to_json())


def write_held_out(system: str, by_name: Mapping[str, Any]) -> None:
    _write(FILE, orjson.loads(FILE.read_bytes()) | {system: by_name})


def first_pass() -> dict[str, Constants]:
    """Return the held-out constants of the first pass, each with the shipped weights."""
    return {
        name: Constants(Weighting(**stored["weighting"]), Mixture(**stored["mixture"]), weights.shipped())
        for name, stored in orjson.loads(FILE.read_bytes())["combined"].items()
    }


def held_out(system: str = "context") -> dict[str, Constants]:
    stored, constants = orjson.loads(FILE.read_bytes())[system], first_pass()
    return {name: constants[name]._replace(weights=Weights.from_json(one)) for name, one in stored.items()}


def read_folds(system: str = "context") -> list[Constants]:
    """Return the constants that were fitted without each fold."""
    constants = held_out(system)
    return [constants[str(fold)] for fold in range(FOLDS)]
