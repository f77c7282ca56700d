"""The constants of ranking as they were fitted without each fold, and searching with them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import orjson

from senseir.search.query import disambiguation
from senseir.search.query.disambiguation import Weighting
from senseir.search.stages.context import weights
from senseir.search.stages.context.weights import NAMES, Weights

FILE = Path(__file__).with_name("folds.json")


class Constants(NamedTuple):
    weighting: Weighting
    weights: Weights


def shipped() -> Constants:
    return Constants(disambiguation.DEFAULTS, weights.shipped())


@contextmanager
def using(constants: Constants) -> Iterator[None]:
    """Make searches use these in place of the shipped ones."""
    with (
        patch.object(disambiguation, "DEFAULTS", constants.weighting),
        patch.object(weights, "shipped", lambda: constants.weights),
    ):
        yield


def _as_json(tables: Weights) -> dict[str, dict[str, list[float]]]:
    return {
        field: dict(zip(NAMES, table.astype(float).round(3).tolist(), strict=True))
        for field, table in tables._asdict().items()
    }


def _write(path: Path, members: Mapping[str, Any], levels: int) -> None:
    def laid_out(value: Any, level: int) -> str:
        if level == levels:
            return orjson.dumps(value).decode()
        lines = (f'{"  " * (level + 1)}"{key}": {laid_out(one, level + 1)}' for key, one in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{'  ' * level}}}"

    path.write_text(laid_out(members, 0) + "\n", encoding="utf-8")


def ship(tables: Weights) -> None:
    _write(weights.FILE, _as_json(tables), 2)


def write_folds(system: str, by_fold: Sequence[Weighting | Weights]) -> None:
    """The last of them is fitted on all topics."""
    systems = orjson.loads(FILE.read_bytes())
    systems[system] = {
        str(fold): _as_json(one) if isinstance(one, Weights) else one._asdict()
        for fold, one in enumerate(by_fold)
    }
    _write(FILE, systems, 2)


def read_folds(system: str = "context") -> list[Constants]:
    """Return the constants without each fold, and then those from all topics."""
    systems = orjson.loads(FILE.read_bytes())
    pairs = zip(systems["combined"].values(), systems[system].values(), strict=True)
    return [Constants(Weighting(**weighting), Weights.from_json(tables)) for weighting, tables in pairs]
