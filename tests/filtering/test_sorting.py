import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from senseir import DataError, Index, UsageError
from senseir.filtering.sorting import first_in_order


def values_and_keys(chance):
    """Return a value for each field as it is stored, and what it sorts by."""
    number, word = (
        chance.choice([2**60, 0, 0]) + chance.randint(-5, 12),
        chance.choice(["Émile", "ed", "Zoë"]),
    )
    moment = datetime(2020, 1, 13, tzinfo=UTC) + timedelta(hours=chance.randrange(60))
    zoned = moment.astimezone(timezone(timedelta(hours=chance.randint(-9, 9))))
    several = chance.sample(range(30), chance.randint(1, 3))
    return {
        "price": (chance.choice([number, str(number)]), [number]),
        "date": (chance.choice([zoned.isoformat(), f"{moment:%d %b %Y %H:%M}"]), [moment]),
        "name": (word, [{"Émile": "emile", "Zoë": "zoe"}.get(word, word)]),
        "sizes": (several, several),
    }


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    chance, documents, keys = random.Random(0), [], {}
    for number in range(120):
        fields = {name: pair for name, pair in values_and_keys(chance).items() if chance.random() < 0.8}
        documents.append(
            {"id": number, "text": "bank", "price": "ask"} | {n: p[0] for n, p in fields.items()}
        )
        keys[str(number)] = {"id": [number]} | {name: pair[1] for name, pair in fields.items()}
    index = Index.build(documents[:50], tmp_path_factory.mktemp("sorted"), senses=False)
    index.add(documents[50:90])
    index.add(documents[90:])
    index.delete(range(0, 120, 11))
    return index, keys


def ids_in_order(index, sort, k=1000, masks=None, notes=None):
    masks = masks or [live.live for live in index.snapshot.segments]
    addresses = first_in_order(index.reader.fields, sort, masks, k, [] if notes is None else notes)
    return [index.snapshot.document(address).id for address in addresses.tolist()]


@pytest.mark.parametrize("field", ["price", "date", "name", "sizes", "id"])
@pytest.mark.parametrize("sign", ["", "-"])
def test_the_order_is_that_of_a_plain_stable_sort_with_missing_values_last(collection, field, sign):
    (index, keys), chance = collection, np.random.default_rng(0)
    segments = index.snapshot.segments
    masks = [live.live & (chance.random(len(live.live)) < 0.7) for live in segments]
    ids = [
        s.segment.ids.string(n) for s, mask in zip(segments, masks, strict=True) for n in np.flatnonzero(mask)
    ]
    first = max if sign else min
    valued = sorted(
        (n for n in ids if field in keys[n]), key=lambda n: first(keys[n][field]), reverse=bool(sign)
    )
    expected = valued + [name for name in ids if field not in keys[name]]
    for k in (0, 1, 7, len(valued) + 2, 1000):
        assert ids_in_order(index, sign + field, k, masks) == expected[:k]


def test_values_that_cannot_be_read_are_counted(collection):
    ids_in_order(collection[0], "price", notes=(notes := []))
    assert "is no number, such as 'ask'" in notes[0]


@pytest.mark.parametrize("sort", ["", "-", "prize", 3])
def test_a_bad_field_is_refused(collection, sort):
    with pytest.raises(UsageError):
        ids_in_order(collection[0], sort)


def test_dates_of_unknown_order_are_not_guessed_and_bare_years_sort_among_dates(build):
    def dated(*dates):
        return build([{"id": on, "text": "bank", "on": on} for on in dates], senses=False)

    with pytest.raises(DataError, match="Cannot sort by on"):
        ids_in_order(dated("01/02/2024", "02/01/2024"), "on")
    assert ids_in_order(dated("2024-02-01", "2024", "2023 Dec"), "on") == ["2023 Dec", "2024", "2024-02-01"]


@pytest.mark.parametrize("sort", [["name", "-price"], ["-sizes", "name", "date"], ["-name", "-id"]], ids=str)
def test_several_keys_sort_as_plain_stable_sorts_from_the_last_to_the_first(collection, sort):
    index, keys = collection
    expected = [document["id"] for document in index.documents()]
    for key in reversed(sort):
        field, descends = key.lstrip("-"), key.startswith("-")
        firsts = {n: (max if descends else min)(keys[n][field]) for n in expected if field in keys[n]}
        expected = sorted(firsts, key=firsts.get, reverse=descends) + [n for n in expected if n not in firsts]
    for k in (1, 7, 40, 100, 1000):
        assert ids_in_order(index, sort, k) == ids_in_order(index, ",".join(sort), k) == expected[:k]


@pytest.mark.parametrize(
    "values",
    [
        ["Box 2", "box 2b", "Box 10", "Box 010 a", "Boxer"],
        ["1.9", "1.10"],
        ["1.2", "1.9.1", "1.10", "1.10.2", "10.0"],
        ["-3", "1.05", "1.10", "1.25", "1.9", "12"],
        [1.1, 1.25, 1.9],
    ],
)
def test_text_and_versions_sort_in_natural_order_and_numbers_by_size(build, values):
    index = build([{"id": str(value), "text": "bank", "v": value} for value in values[::-1]], senses=False)
    assert ids_in_order(index, "v") == ids_in_order(index, "-v")[::-1] == list(map(str, values))
