"""Burstiness: a word that is repeated where it occurs tends to be the subject (Church and Gale 1995)."""

from typing import Any

from senseir.compiled import inner_kernel

_PRIOR_DOCUMENTS = 3  # a pseudocount of documents with one use each, which smooths rare words


def burstiness(frequencies: Any, document_frequencies: Any) -> Any:
    """Return a word's mean uses in a document that holds it. Takes numbers or arrays."""
    return (frequencies + _PRIOR_DOCUMENTS) / (document_frequencies + _PRIOR_DOCUMENTS)


compiled_burstiness = inner_kernel(burstiness)
