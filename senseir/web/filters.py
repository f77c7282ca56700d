"""What the filter panel shows: facets, the check of a typed filter, and dates."""

from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Any

import numpy as np

from senseir.errors import DataError, UsageError
from senseir.filtering.advice import filter_advice, filter_notes
from senseir.filtering.completion import complete_filter, loose_value
from senseir.filtering.conditions import parse_filters, read_expression, write_expression
from senseir.filtering.field import PERIODS
from senseir.filtering.fields import Fields
from senseir.filtering.typed_column import fold_value
from senseir.formats.values import day_as_written
from senseir.storage.segment.columns import Value
from senseir.web.api.parameters import MAX_SEPARATE_COUNTS, Facets, TypedFilter, conditions_of, is_json
from senseir.web.latest import ServedIndex

_MOST_YEARS = 40  # a longer span is counted by decade


def _stored_name(fields: Fields, name: str) -> str:
    """Return the field that a filter reads. Both `date` and `date.month` read `date`."""
    resolved = fields.resolve(name) or name
    dated, _, period = resolved.rpartition(".")
    return dated if period in PERIODS and not fields.has(resolved) else resolved


def _replaced(index: ServedIndex, asked: Facets, field: str) -> list[str]:
    """Return the typed filters on a field, other than exclusions. Choosing a facet value replaces them."""
    typed = [text for text in asked.filter if asked.widen and not is_json(text)]
    fields = index.reader.fields.under(conditions_of(list(filter(is_json, asked.filter))))
    return [
        text
        for text, (name, operator, _) in zip(typed, map(read_expression, typed), strict=True)
        if operator != "!=" and _stored_name(fields, name) == _stored_name(fields, field)
    ]


def _listed_values(field: str, counts: dict[Value, int], k: int, replaced: list[str]) -> dict[Value, str]:
    """Return the k commonest values and the chosen ones, each with the filter that chooses it."""
    listed = {value: write_expression(field, value) for value in islice(counts, k)}
    for text in replaced:
        name, operator, typed = read_expression(text)
        is_one_value = ".." not in typed or text == write_expression(field, str(typed))
        if (name, operator) == (field, "=") and is_one_value and text not in listed.values():
            same = [value for value in counts if str(value) == typed]
            alike = (value for value in counts if fold_value(str(value)) == fold_value(typed))
            listed[next(iter(same or alike), str(typed))] = text
    return listed


def count_facets(index: ServedIndex, asked: Facets) -> list[dict[str, Any]]:
    # Expansion learns its words from the documents that pass the filter, so each filter has its own matches.
    counts_separately = bool(asked.like) or asked.mode == "expanded"
    if counts_separately and asked.k * len(asked.field) > MAX_SEPARATE_COUNTS:
        raise UsageError(
            f"In expanded mode each count is a search, so k times the number of fields is at most "
            f"{MAX_SEPARATE_COUNTS}. Ask for fewer."
        )
    narrowed, facets = asked.search(index), []
    for field in asked.field:
        replaced = _replaced(index, asked, field)
        kept = [text for text in asked.filter if text not in replaced]
        counts = (asked.changed(filter=kept).search(index) if replaced else narrowed).counts(field)
        listed = _listed_values(field, counts, asked.k, replaced)
        values = [(value, counts.get(value, 0)) for value in listed]
        if counts_separately:
            values = [(value, _total_with(index, asked, kept, text)) for value, text in listed.items()]
            values.sort(key=lambda pair: -pair[1])
        facets.append(
            {
                "field": field,
                "values": values,
                "total": len(counts),
                "filters": [listed[value] for value, _ in values],
                "replaced": replaced,
            }
        )
    return facets


def _total_with(index: ServedIndex, asked: Facets, kept: list[str], expression: str) -> int:
    """Count the matches with one more filter. The documents named by `like` are exempt from it."""
    chosen = {"$or": [parse_filters([expression]), {"id": asked.like}]}
    return asked.changed(filter=kept).search(index, narrower=chosen).total


def checked_filter(fields: Fields, asked: TypedFilter) -> dict[str, Any]:
    completions = complete_filter(fields, asked.filter, asked.k)
    notes: list[str] = []
    error, documents = None, 0
    try:
        conditions = conditions_of([asked.filter])
        passing = fields.under(conditions)
        documents = sum(map(np.count_nonzero, passing.visible))
        notes = [*filter_notes(passing), *filter_advice(fields, conditions)]
    except (UsageError, DataError) as fault:
        error = str(fault)
    typed = loose_value(asked.filter.rpartition("=")[2])
    meant = [text for text, _ in completions if loose_value(text.rpartition("=")[2].strip('"')) == typed]
    return {
        "filter": asked.filter,
        "error": error,
        "documents": int(documents),
        "notes": notes,
        "meant": meant[0] if len(meant) == 1 and typed and not documents else None,
        "completions": [completion._asdict() for completion in completions],
    }


def _counted_by(fields: Fields, name: str) -> str:
    """Dates and years are counted by the period that suits their span."""
    kind, span = fields.field(name).kind, fields.field(name).span
    if span and kind == "number" and "year" in name.lower() and span[0] >= 1000 and span[1] < 3000:
        return f"{name}.decade" if span[1] - span[0] > _MOST_YEARS else name
    if not span or kind != "date":
        return name
    years = (date.fromisoformat(span[1]) - date.fromisoformat(span[0])).days / 365
    with suppress(DataError):  # 01/02/2024 has a year, but no certain month
        if years <= 1 and fields.field(f"{name}.month"):
            return f"{name}.month"
    return f"{name}.decade" if years > _MOST_YEARS else f"{name}.year"


def described_field(fields: Fields, name: str) -> dict[str, Any]:
    if (kind := fields.field(name).kind) == "text":
        return {"name": name, "kind": kind, "span": None, "counted_by": name}
    return {
        "name": name,
        "kind": kind,
        "span": fields.field(name).span,
        "counted_by": _counted_by(fields, name),
    }


def days_of(stored: dict[str, Any]) -> dict[str, str]:
    """Return those of a document's fields that name a day, in ISO form."""
    days = {name: day_as_written(value) for name, value in stored.items() if isinstance(value, str)}
    return {name: day.isoformat() for name, day in days.items() if day}
