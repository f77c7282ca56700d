"""Why a filter leaves documents out. This describes those documents, so it is never part of an answer."""

from senseir.filtering.conditions import AnyOf, Filter, needs_spelling
from senseir.filtering.fields import Fields
from senseir.filtering.matching import FieldMatcher, near_spellings
from senseir.filtering.tree import conditions_in, steps_of

_VALUES_NAMED = 5
_UNREADABLE = "No range or period holds such a value."


def filter_advice(fields: Fields, filter: Filter | None) -> list[str]:
    """Name the unknown fields, the conditions that no document meets, and the values that cannot be read."""
    advice: list[str] = []
    for name, condition in conditions_in(steps_of(filter)):
        if (stored := fields.resolve(name)) is None:
            advice.append(fields.unknown(name))
        elif stored != "id":
            field = fields.field(stored)
            fields.note_undated(stored, fields.visible, _UNREADABLE, advice)
            if needs_spelling(condition):
                field.note_unreadable(fields.visible, _UNREADABLE, advice)
            if not any(marked.any() for marked in FieldMatcher(field, field).any_of(condition)):
                advice.append(_other_values(fields, stored, condition))
    return list(dict.fromkeys(advice))


def _other_values(fields: Fields, name: str, condition: AnyOf) -> str:
    field = fields.field(name)
    texts = [value for value in condition.values[:_VALUES_NAMED] if isinstance(value, str)]
    if near := [other for text in texts for other in near_spellings(field, text)]:
        return f"For {name}, did you mean {near[0]!r:.60}?"
    if field.span:
        return f"The values of {name} run from {field.span[0]} to {field.span[1]}."
    commonest = [f"{value!r:.60}" for value in list(field.counts(fields.visible))[:_VALUES_NAMED]]
    return (
        f"The values of {name} include {', '.join(commonest)}." if commonest else f"No document has a {name}."
    )
