"""What expanded mode knows about each document."""

from senseir.arrays import Arrays
from senseir.senses.corpus import TokenBatch
from senseir.senses.model import SenseModel


def describe_documents(model: SenseModel, batch: TokenBatch) -> Arrays:
    return {}
