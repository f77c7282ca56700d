from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from senseir.storage.form_counts import FormCounts

WORDS = ["crane", "Crane", "cranes", "the", "nest", "heron", "Baxter", "winch", "egret", "marsh"]


@pytest.mark.parametrize("share", [0.2, 0.8])
def test_counts_are_those_of_the_live_documents_in_any_order_of_asking(build, share):
    chance = Random(0)
    rows = [
        {name: " ".join(chance.choices(WORDS, k=2)) for name in ("title", "text", "by")} for _ in range(30)
    ]
    [live] = build([row | {"id": n} for n, row in enumerate(rows)], senses=False).snapshot.segments
    is_live = np.array([chance.random() < share for _ in rows])
    uses = Counter(word for n in np.flatnonzero(is_live) for word in " ".join(rows[n].values()).split())
    forms = np.arange(live.segment.forms.size)
    expected = [0 if word == "the" else uses[word] for word in live.segment.forms.strings(forms)]
    shared = FormCounts(replace(live, live=is_live))
    for form in forms:
        for counts in (FormCounts(replace(live, live=is_live)), shared):
            assert counts.of(np.array([form])).tolist() == [expected[form]]
    assert shared.of_all().tolist() == expected
