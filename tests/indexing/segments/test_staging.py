import tracemalloc

from senseir.formats.document import Document
from senseir.indexing.segments.staging import batches_of


def test_a_batch_holds_small_fields_in_little_memory():
    documents = [Document(str(number), "", "text", {"year": number}) for number in range(2_000)]
    tracemalloc.start()
    try:
        [batch] = batches_of(documents, 1 << 20)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < 500 * len(batch.ids)
