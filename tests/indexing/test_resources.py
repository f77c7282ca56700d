import pytest

from senseir.indexing import resources
from senseir.indexing.resources import Resources

GB = 1 << 30


@pytest.mark.parametrize(
    ("cores", "machine", "workers"), [(2, 64, 2), (16, 64, 16), (16, 8, 6), (16, 3, 2), (4, 2, 2)]
)
def test_the_default_memory_gives_each_core_a_thread_as_far_as_the_machine_allows(
    monkeypatch, cores, machine, workers
):
    monkeypatch.setattr(resources, "_cores", lambda: cores)
    monkeypatch.setattr(resources, "_machine_memory", lambda: machine * GB)
    chosen = Resources(memory=resources.default_memory.__wrapped__())
    assert chosen.workers == workers and chosen.memory <= machine * GB * 3 / 4
    assert chosen.sample_share == 1  # so the ranking is the same on each
