"""Reading typed filters, and validating one field's condition into a hashable record."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from senseir.errors import UsageError
from senseir.filtering.bounds import is_before, read_bound, require_bound
from senseir.formats.values import AmbiguousValueError
from senseir.limits import MAX_FILTER_CONDITIONS

Filter = Mapping[str, Any]
"""By field: a value, a mapping of operators that must all hold, or a list of either that are alternatives.

The keys "$and" and "$or" take a list of filters, and "$not" takes one.
"""

_BOUNDS = {">=": "gte", ">": "gt", "<=": "lte", "<": "lt"}
_SIGNS = ("=", "!=", "^=", *_BOUNDS)
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_EXPRESSION = re.compile(rf"({_QUOTED}\s*|[^=<>]+?)([!~^*|]{{0,3}}[=<>][=<>~!]*)(.*)", re.DOTALL)
_DEEPEST = 4

ISO_DATE = re.compile(r"[12]\d{3}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d.*)?)?")

OPERATORS = "Write FIELD=VALUE, FIELD!=VALUE, FIELD^=START, FIELD=LOW..HIGH, or use <, <=, > or >=."


class TypedText(str):
    """A value typed without quotes. If no document has exactly this text, case and accents are ignored."""


class QuotedText(str):
    """A value typed in quotes. It matches only the same text, and is no number, date or range."""


class Expression(NamedTuple):
    field: str
    operator: str
    value: str


def _unquoted(text: str) -> str | None:
    try:
        return str(json.loads(text, strict=False)) if re.fullmatch(_QUOTED, text, re.DOTALL) else None
    except ValueError:  # a backslash that escapes nothing
        return text[1:-1]


def read_expression(text: str) -> Expression:
    """Split one filter, such as year>=1990. A field or a value may stand in quotes, as in JSON."""
    if not (match := _EXPRESSION.fullmatch(text.strip())):
        raise UsageError(f"Cannot read the filter {text!r}. {OPERATORS}")
    name, sign, value = map(str.strip, match.groups())
    if sign not in _SIGNS:
        raise UsageError(
            f"The filter {text!r} has the operator {sign}, which senseir lacks. {OPERATORS} "
            'A value that starts with a sign goes in quotes: age="<18".'
        )
    quoted = _unquoted(value)
    return Expression(
        _unquoted(name) or name, sign, TypedText(value) if quoted is None else QuotedText(quoted)
    )


def write_expression(field: str, value: str | float, operator: str = "=") -> str:
    """Return a typed filter for exactly this stored value, with quotes where they are needed."""
    name = json.dumps(field, ensure_ascii=False) if re.search(r'[=<>"]|^[\s{]|[!~^*|\s]$', field) else field
    if not isinstance(value, str):
        return f"{name}{operator}{json.dumps(value)}"
    is_plain = value.isprintable() and not re.search(r'^[=<>~!"\s]|\s$|\.\.|^[-+]?[\d.]*$', value)
    return f"{name}{operator}{value if is_plain else json.dumps(value, ensure_ascii=False)}"


def _is_bound(text: str) -> bool:
    try:
        return read_bound(text) != (None, None)
    except AmbiguousValueError:
        return True


def _value_or_range(value: str) -> Any:
    low, dots, high = value.partition("..")
    ends = {key: end.strip() for key, end in (("gte", low), ("lte", high)) if end.strip()}
    is_range = isinstance(value, TypedText) and dots and ends and all(map(_is_bound, ends.values()))
    return ends if is_range else value


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps only the last of two equal keys, which would drop a condition."""
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice; join the two conditions with $and")
    return mapping


def filter_from_json(text: str) -> dict[str, Any]:
    try:
        filter = json.loads(text, object_pairs_hook=_unique_keys)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Cannot read the filter {text!r:.100} as JSON: {error}.") from None
    if not isinstance(filter, dict) or not filter:
        raise UsageError(f'A filter in JSON is an object such as {{"year": 1998}}, not {text!r:.100}.')
    return filter


def all_of(filters: Iterable[Filter | None]) -> Filter | None:
    """Join the non-empty filters with $and, in order."""
    members = list(filter(None, filters))
    return {"$and": members} if len(members) > 1 else next(iter(members), None)


def parse_filters(expressions: Iterable[str]) -> dict[str, Any]:
    """Read typed filters. A field's values, ranges and prefixes are alternatives; all else must hold too."""
    if isinstance(expressions, str):
        raise UsageError("Give a list of typed filters, even of one.")
    fields: dict[str, dict[str, Any]] = {}
    for name, sign, value in map(read_expression, expressions):
        operators = fields.setdefault(name, {})
        if key := _BOUNDS.get(sign):
            old = key, operators.get(key, value)
            is_tighter = is_before(name, old, (key, value)) == key.startswith("g")
            operators[key] = value if is_tighter else old[1]
        else:
            wanted = {"prefix": value} if sign == "^=" else _value_or_range(value)
            operators.setdefault("ne" if sign == "!=" else "eq", []).append(wanted)
    for name, operators in fields.items():
        condition_of(name, operators)
    return {name: _shortest(operators) for name, operators in fields.items()}


def _shortest(operators: dict[str, Any]) -> Any:
    if list(operators) != ["eq"]:
        return operators
    first, *others = operators["eq"]
    return first if isinstance(first, dict) and not others else operators["eq"]


@dataclass(frozen=True)
class AnyOf:
    """A document passes if it has one of the values, or meets one of the other conditions."""

    values: tuple[Any, ...]
    types: tuple[type, ...]  # so that a cache key tells True from 1, and typed text from quoted
    others: tuple["AllOf", ...] = ()

    def parts(self) -> Iterator["AnyOf"]:
        """Yield this condition and all that are nested in it."""
        yield self
        for other in self.others:
            for inner in filter(None, (other.wanted, other.unwanted)):
                yield from inner.parts()


@dataclass(frozen=True)
class AllOf:
    """A mapping of operators, all of which must hold."""

    limits: tuple[tuple[str, Any], ...]  # such as ("gte", 1990); one value must lie within all of them
    prefixes: tuple[str, ...] | None
    wanted: AnyOf | None  # "eq"
    unwanted: AnyOf | None  # "ne"


def depends_on_format(condition: AnyOf) -> bool:
    """Say whether what passes may depend on the format in which the field stores dates and numbers."""

    def is_parsed(value: Any) -> bool:
        if isinstance(value, TypedText):
            return _is_bound(value)
        return isinstance(value, date) or (type(value) is str and bool(ISO_DATE.fullmatch(value)))

    return any(
        any(other.limits for other in part.others) or any(map(is_parsed, part.values))
        for part in condition.parts()
    )


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, str):  # a member of an enumeration stands for its value
        return value if isinstance(value, TypedText | QuotedText) else str.__str__(value)
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = TypedText(value) if value.dtype.kind == "M" else value.item()
    if isinstance(value, str | int | float | date):
        return value
    if isinstance(value, Number):
        return TypedText(value)
    if value is None or callable(value) or isinstance(value, Iterable):
        raise UsageError(f"The filter on {name} takes text, numbers and dates, not {value!r}.")
    return str(value)


def _listed(name: str, wanted: Any) -> list[Any]:
    if isinstance(wanted, Iterator):  # a search may read its filter more than once
        raise UsageError(f"The filter on {name} is an iterator. Give a list.")
    return list(wanted) if np.iterable(wanted) and not isinstance(wanted, str | bytes | Mapping) else [wanted]


def condition_of(name: str, wanted: Any, depth: int = 0) -> AnyOf:
    """Validate what a filter asks of one field."""
    if depth > _DEEPEST:
        raise UsageError(f"The filter on {name} nests more than {_DEEPEST} deep.")
    items = _listed(name, wanted)
    values = tuple(_plain(name, item) for item in items if not isinstance(item, Mapping))
    if len(items) - len(values) > MAX_FILTER_CONDITIONS:
        raise UsageError(f"The filter on {name} has more than {MAX_FILTER_CONDITIONS} conditions.")
    others = tuple(_all_of(name, item, depth) for item in items if isinstance(item, Mapping))
    return AnyOf(values, tuple(map(type, values)), others)


def _all_of(name: str, operators: Mapping[Any, Any], depth: int) -> AllOf:
    keys = (*_BOUNDS.values(), "eq", "ne", "prefix")
    if not operators:
        raise UsageError(f"The condition on {name} is empty. Give a value, or one of {', '.join(keys)}.")
    for key in operators:
        if key not in keys:
            raise UsageError(f"The filter on {name} has the key {key!r}. Use one of {', '.join(keys)}.")
    limits = tuple((key, _plain(name, operators[key])) for key in _BOUNDS.values() if key in operators)
    for low in limits:
        require_bound(name, low[1])
        for high in limits:
            if low[0].startswith("g") and high[0].startswith("l") and is_before(name, high, low):
                raise UsageError(
                    f"The range for {name} is reversed: nothing is from {low[1]} up to {high[1]}. Write "
                    f"{name}={high[1]}..{low[1]} or, for what lies outside that, {name}!={high[1]}..{low[1]}."
                )
    prefixes = None
    if "prefix" in operators:
        prefixes = tuple(str(_plain(name, prefix)) for prefix in _listed(name, operators["prefix"]))
        if "" in prefixes:
            raise UsageError(f"The filter on {name} has an empty prefix, with which every value starts.")
    wanted, unwanted = (
        condition_of(name, operators[key], depth + 1) if key in operators else None for key in ("eq", "ne")
    )
    return AllOf(limits, prefixes, wanted, unwanted)
