"""A whole filter as a validated, hashable tree: conditions joined by $and, $or and $not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from senseir.errors import UsageError
from senseir.filtering.conditions import AnyOf, Filter, TypedText, condition_of, depends_on_format
from senseir.limits import MAX_FILTER_CONDITIONS, MAX_FILTER_NESTING, MAX_FILTER_VALUES


class FieldCondition(NamedTuple):
    name: str
    condition: AnyOf


@dataclass(frozen=True)
class Clause:
    """The conditions on fields in one mapping. All must hold."""

    conditions: tuple[FieldCondition, ...]


@dataclass(frozen=True)
class Junction:
    operator: Literal["$and", "$or", "$not"]
    members: tuple["Node", ...]  # $not negates their conjunction


@dataclass(frozen=True)
class NegatedFields:
    """The fields that one mapping negates. If one is unknown nothing passes, so a typo fails safe."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class EndOfOwnFilter:
    """Follows the application's own filter in restricted(). Notes may describe what passes that filter."""


Node = Clause | Junction | NegatedFields | EndOfOwnFilter


class _Restricted(dict[str, Any]):
    """An $and of the application's own filters, followed by at most one that its user asked for."""

    def __init__(self, own: list[Filter], asked: list[Filter]) -> None:
        super().__init__({"$and": [*own, *asked]})
        self.own, self.asked = own, asked


def conditions_in(nodes: tuple[Node, ...]) -> Iterator[FieldCondition]:
    for node in nodes:
        if isinstance(node, Clause):
            yield from node.conditions
        elif isinstance(node, Junction):
            yield from conditions_in(node.members)


def negates(nodes: tuple[Node, ...]) -> bool:
    return any(
        isinstance(node, NegatedFields) or (isinstance(node, Junction) and negates(node.members))
        for node in nodes
    )


def _has_ne(condition: AnyOf) -> bool:
    return any(other.unwanted for part in condition.parts() for other in part.others)


def _is_exact(nodes: tuple[Node, ...]) -> bool:
    """Say whether these conditions mean the same whatever values are stored."""
    return not any(
        depends_on_format(condition) or any(TypedText in part.types for part in condition.parts())
        for _, condition in conditions_in(nodes)
    )


class _Checker:
    """Validates a filter. It counts conditions as it goes, so that an oversized one is refused early."""

    def __init__(self) -> None:
        self._conditions = self._values = 0

    def steps(self, filter: Any, depth: int, is_in_not: bool = False) -> tuple[Node, ...]:
        if not isinstance(filter, Mapping):
            raise UsageError(f'A filter is a mapping such as {{"year": 1998}}, not {filter!r:.100}.')
        if not filter:
            raise UsageError("$and, $or or $not holds an empty filter, which everything passes. Remove it.")
        if depth > MAX_FILTER_NESTING:
            raise UsageError(f"The filter nests $and, $or and $not more than {MAX_FILTER_NESTING} deep.")
        own, parts = list[FieldCondition](), list[tuple[Node, ...]]()
        negated: list[str] = []
        for key, value in filter.items():
            if key == "$not":
                inner = self.steps(value, depth + 1, is_in_not=True)
                parts.append((Junction("$not", inner),))
                negated += [name for name, _ in conditions_in(inner)]
            elif key == "$or":
                members = self._members(key, value, depth, is_in_not)
                parts.append((Junction("$or", tuple(Junction("$and", member) for member in members)),))
            elif key == "$and":
                members = self._members(key, value, depth, is_in_not)
                if isinstance(filter, _Restricted) and filter.asked and len(filter) == 1 and not depth:
                    members.insert(-1, (EndOfOwnFilter(),))
                parts.append(tuple(step for member in members for step in member))
            else:
                own.append(self._condition(key, value))
        if own:
            parts.insert(0, (Clause(tuple(sorted(own, key=lambda one: depends_on_format(one.condition)))),))
        if len(parts) > 1:
            parts.sort(key=_is_exact, reverse=True)
        negated += [name for name, condition in own if _has_ne(condition)]
        if negated and not is_in_not:  # the outermost $not checks every name within it
            parts.insert(0, (NegatedFields(tuple(negated)),))
        return tuple(step for part in parts for step in part)

    def _members(self, key: str, filters: Any, depth: int, is_in_not: bool) -> list[tuple[Node, ...]]:
        if not isinstance(filters, list | tuple) or not filters:
            raise UsageError(f"{key} takes a list of one or more filters, not {filters!r:.100}.")
        return [self.steps(member, depth + 1, is_in_not) for member in filters]

    def _condition(self, name: Any, wanted: Any) -> FieldCondition:
        if not isinstance(name, str):
            raise UsageError(f"A field's name is a string, not {name!r}.")
        if name.lower() in ("$and", "$or", "$not", "$nor"):
            raise UsageError(f"A filter has no operator {name}. Use $and, $or or $not.")
        condition = condition_of(name, wanted)
        for part in condition.parts():
            self._conditions += max(sum(len(other.prefixes or [""]) for other in part.others), 1)
            self._values += len(part.values)
        if self._conditions > MAX_FILTER_CONDITIONS or self._values > MAX_FILTER_VALUES:
            raise UsageError(
                f"A filter has at most {MAX_FILTER_CONDITIONS} conditions and {MAX_FILTER_VALUES:,} values. "
                "A list of one field's values is one condition."
            )
        return FieldCondition(name, condition)


def steps_of(filter: Filter | None) -> tuple[Node, ...]:
    """Return what must all hold, in the order in which it is applied. None and {} give no steps.

    Each step sees only the documents that the earlier ones left, so another tenant's documents cannot decide
    how a date or a typed value is read. $and keeps its order. In a mapping, exact conditions go first.
    """
    is_absent = filter is None or (isinstance(filter, Mapping) and not filter)
    return () if is_absent else _Checker().steps(filter, 0)


def restricted(own: Filter | None, asked: Filter | None) -> Filter | None:
    """Return the filter that passes only what both do. `asked` may be empty, and cannot widen `own`."""
    if own is None:
        return asked
    if isinstance(asked, _Restricted):
        return _Restricted([own, *asked.own], asked.asked)
    return _Restricted([own], [asked] if asked is not None and steps_of(asked) else [])
