"""Notes that explain why a filter leaves documents out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from senseir.errors import DataError, UsageError
from senseir.filtering.conditions import AnyOf, Filter, TypedText, depends_on_format
from senseir.filtering.fields import Fields
from senseir.filtering.matching import FieldMatcher, similar_values
from senseir.filtering.tree import Node, conditions_in, steps_of

_NAMED = 5  # values or fields in one note
_NUMERAL = re.compile(r"[-+\d.,/]+")
_UNREADABLE = "No range or period holds such a value."

_notes: WeakKeyDictionary[Fields, tuple[str, ...]] = WeakKeyDictionary()


def filter_notes(passing: Fields) -> tuple[str, ...]:
    """Return the filter's notes for a search. They describe only documents that pass.

    Under restricted(), they may also describe those that pass just the application's own filter.
    """
    if passing.steps and passing not in _notes:
        _notes[passing] = tuple(_find_notes(passing))
    return _notes[passing] if passing.steps else ()


def _find_notes(passing: Fields) -> list[str]:
    is_empty = not any(marked.any() for marked in passing.visible)
    notes = [_nothing_passes(passing)] if is_empty else [*_inexact_values(passing)]
    if (outer := passing.outer) and any(marked.any() for marked in outer.visible):
        with suppress(DataError, UsageError):  # a value that is ambiguous only among documents that fail
            notes += _advice(outer, passing.steps[len(outer.steps) :], with_values=is_empty)
    return notes


def _nothing_passes(passing: Fields) -> str:
    conditions = list(conditions_in(passing.steps))
    names = list(dict.fromkeys(name for name, _ in conditions))
    values = (value for _, condition in conditions for value in condition.values[:1])
    note = f"No document passes the filter on {' and '.join(names[:_NAMED])}."
    # A name is suggested only if the filter has one field. Otherwise a tenant could probe for hidden fields.
    if len(names) == 1 and (everything := Fields(passing.snapshot)).resolve(names[0]) is None:
        from difflib import get_close_matches

        near = get_close_matches(names[0], everything.names, 1, cutoff=0.7)
        return f"{note} That field is unknown." + "".join(f" Did you mean {one!r}?" for one in near)
    if passing.unknown_negated:
        return f"{note} The field {passing.unknown_negated[0]!r} is unknown, so its negation matches nothing."
    if any(type(value) is str and _NUMERAL.fullmatch(value) for value in values):
        return f"{note} A string matches only the same text; for other spellings give a number or a range."
    return note


def _inexact_values(passing: Fields) -> Iterator[str]:
    for name, text in dict.fromkeys(passing.inexact):
        if isinstance(text, TypedText):
            near = " or ".join(map(repr, similar_values(passing.field(name, []), text)))
            yield f"Read {name}={text} {f'as {near}' if near else 'without its case and accents'}."


def filter_advice(fields: Fields, filter: Filter | None) -> list[str]:
    return _advice(fields, steps_of(filter), with_values=True)


def _advice(fields: Fields, steps: tuple[Node, ...], with_values: bool) -> list[str]:
    """Name the unknown fields, the values that cannot be read, and the conditions that no document meets.

    This describes all the documents of `fields`, so the caller must be allowed to see those.
    """
    advice: list[str] = []
    for name, condition in conditions_in(steps):
        if (stored := fields.resolve(name)) is None:
            advice.append(fields.unknown(name))
        elif stored != "id":
            field = fields.field(stored)
            fields.note_undated(stored, fields.visible, _UNREADABLE, advice)
            if depends_on_format(condition):
                field.note_unreadable(fields.visible, _UNREADABLE, advice)
            if with_values and not any(marks.any() for marks in FieldMatcher(field, field).any_of(condition)):
                advice.append(_other_values(fields, stored, condition))
    return list(dict.fromkeys(advice))


def _other_values(fields: Fields, name: str, condition: AnyOf) -> str:
    field = fields.field(name)
    texts = [value for value in condition.values[:_NAMED] if isinstance(value, str)]
    if near := [other for text in texts for other in similar_values(field, text)]:
        return f"For {name}, did you mean {near[0]!r:.60}?"
    if field.span:
        return f"The values of {name} run from {field.span[0]} to {field.span[1]}."
    commonest = [f"{value!r:.60}" for value in list(field.counts(fields.visible))[:_NAMED]]
    return (
        f"The values of {name} include {', '.join(commonest)}." if commonest else f"No document has a {name}."
    )
