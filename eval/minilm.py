"""The neural baseline, all-MiniLM-L6-v2. `python -m eval.minilm` encodes the collections once."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from eval.cache import cache_path, completing
from eval.datasets import AMBIGUOUS, THE_SEVEN, Collection, load

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
MAX_TOKENS = 256  # the limit that the model was published with
BATCH_TOKENS = 512


def scores(collection: Collection) -> NDArray[np.float32]:
    """Return the cosines, (topics, documents), in the order of `collection.topics` and `collection.ids`."""
    queries = cached_vectors(collection.name, list(collection.topics.values()))
    return queries @ cached_vectors(collection.name, collection.texts).T


def encode(texts: Sequence[str]) -> NDArray[np.float32]:
    """Return a unit vector for each text: the mean of its tokens' vectors."""
    tokenizer, session = _model()
    tokens = [list(tokenizer.encode(text).ids) for text in texts]
    vectors = np.empty((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
    lengths = np.array([len(ids) for ids in tokens])
    for length in np.unique(lengths):  # texts of one length need no padding
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) * length // BATCH_TOKENS)):
            ids = np.array([tokens[row] for row in batch], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def cached_vectors(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    digest = xxhash.xxh3_64_hexdigest("\0".join(texts).encode())
    path = cache_path("minilm", f"{name}-{digest}.npy")
    if not path.exists():
        with completing(path) as partial:
            np.save(partial, encode(texts))
    vectors: NDArray[np.float32] = np.load(path)
    return vectors


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return tokenizer.compile(), onnxruntime.InferenceSession(
        hf_hub_download(MODEL, "onnx/model.onnx"), options
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or (*THE_SEVEN, *AMBIGUOUS, "xquad-en"):
        print(name, scores(load(name)).shape, flush=True)
