"""The integrations rank as senseir does, on real collections."""

import pytest

from eval import baselines, integrations
from eval.datasets import load
from eval.integrations import average_precision
from senseir import Index
from senseir.evaluation import Retrieved

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def index_of(data_dir, tmp_path_factory):
    names = integrations.COLLECTIONS
    return {name: Index.build(load(name).documents, tmp_path_factory.mktemp(name)) for name in names}


@pytest.mark.parametrize("name", integrations.COLLECTIONS)
@pytest.mark.parametrize(
    "engine",
    [
        pytest.param(integrations.through_opensearch, marks=pytest.mark.server),
        integrations.through_qdrant,
        integrations.through_pyterrier,
    ],
)
def test_another_engine_is_within_one_percent_of_senseir(index_of, name, engine):
    collection = load(name)
    for topic in list(collection.topics)[12:]:
        del collection.topics[topic], collection.qrels[topic]
    own = average_precision(Retrieved(index_of[name], collection.topics, mode="combined"), collection)
    assert own > 0.2
    assert average_precision(engine(index_of[name], collection), collection) == pytest.approx(own, rel=0.01)


def test_whoosh_with_senses_beats_plain_whoosh_on_homonyms(index_of):
    collection = load("homonyms")
    with_senses = average_precision(integrations.through_whoosh(index_of["homonyms"], collection), collection)
    assert with_senses > 1.2 * average_precision(baselines.whoosh(collection), collection)
