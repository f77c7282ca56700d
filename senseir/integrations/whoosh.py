"""Senses inside a Whoosh index: a token for each word's cluster, beside the word's own."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from senseir.errors import UsageError
from senseir.extras import requires_extra
from senseir.search.encoding.encoder import Encoder
from senseir.search.encoding.features import CLUSTER, cluster_counts, feature_name
from senseir.search.encoding.tagging import TaggedText
from senseir.text.terms import STOP

with requires_extra("whoosh"):
    from whoosh.analysis import Analyzer, Token
    from whoosh.query import NullQuery, Or, Term


class SenseAnalyzer(Analyzer):  # type: ignore[misc]
    """Whoosh stores the analyser in its schema, as the path of a saved encoder that must stay there."""

    def __init__(self, encoder_path: str | os.PathLike[str]) -> None:
        self.path = str(Path(encoder_path).absolute())
        self.fingerprint = Encoder.load(self.path).fingerprint

    def __getstate__(self) -> dict[str, str]:
        return {"path": self.path, "fingerprint": self.fingerprint}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SenseAnalyzer) and self.__getstate__() == other.__getstate__()

    @cached_property
    def encoder(self) -> Encoder:
        encoder = Encoder.load(self.path)
        if encoder.fingerprint != self.fingerprint:
            raise UsageError(
                f"The senses in {self.path} are no longer those that this Whoosh index was made with. Put "
                "the earlier encoder back, or index the documents again."
            )
        return encoder

    def __call__(
        self, value: str, positions: bool = False, chars: bool = False, removestops: bool = True,
        start_pos: int = 0, start_char: int = 0, mode: str = "", keeporiginal: bool = False, **more: Any,
    ) -> Iterator[Any]:  # fmt: skip
        """Whoosh's own query parser gets only the words, since it would require every token."""
        snapshot = self.encoder.snapshot
        terms, spans = snapshot.analyzer.spans(value)
        counts = cluster_counts(None if mode == "query" else snapshot.model, terms)
        clusters = TaggedText(snapshot, value, "").clusters() if counts.any() else counts
        token = Token(positions, chars, removestops=removestops, mode=mode, **more)
        token.pos = start_pos - 1
        for term, (start, end), count, cluster in zip(terms, spans.tolist(), counts, clusters, strict=True):
            token.stopped = term[0] == STOP
            if token.stopped and removestops:
                continue
            token.pos += 1  # stop words leave no gap, as Whoosh's phrases expect
            for text in (term, feature_name(term, cluster)) if count else (term,):
                token.text, token.original, token.boost = text, value[start:end], 1.0
                token.startchar, token.endchar = start_char + start, start_char + end
                yield token


def sense_query(searcher: Any, field: str, text: str, *, plain: bool = False) -> Any:
    """Return the query that ranks a field with a SenseAnalyzer by words and senses."""
    analyzer = getattr(searcher.schema[field], "analyzer", None)
    if not isinstance(analyzer, SenseAnalyzer):
        raise UsageError(
            f"The field {field!r} has no senses. Index it with TEXT(analyzer=SenseAnalyzer(...))."
        )
    vector = analyzer.encoder.encode_query(text, plain=plain)
    terms = [feature.partition(CLUSTER)[0] for feature in vector]
    counts = cluster_counts(analyzer.encoder.snapshot.model, terms)
    # The analyser gives a word that has no clusters only its own token.
    tokens = [feature if count else term for feature, term, count in zip(vector, terms, counts, strict=True)]
    # Whoosh multiplies by each token's own idf, which would favour small clusters.
    boosts = {
        token: weight / searcher.idf(field, token)
        for token, weight in zip(tokens, vector.values(), strict=True)
    }
    largest = max(boosts.values(), default=1)  # Whoosh's pruning drops good hits where a boost is above 1
    return Or([Term(field, name, boost / largest) for name, boost in boosts.items()]) if boosts else NullQuery
