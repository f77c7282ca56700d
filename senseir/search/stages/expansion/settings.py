"""The constants of expanded mode. docs/reference/ranking.md gives the formulas."""

from typing import NamedTuple


class Expansion(NamedTuple):
    """The weights of evidence are in units of the query's best score for words."""

    # A document against the query
    coverage: float = 0.59
    opening: float = 0.77
    length: float = 0.25

    # A document against the first results
    lead: float = 1.69
    topic: float = 1.03
    added: float = 0.36
    neighbours: float = 0.57

    temperature: float = 0.26  # a first result that trails the best by this much has 1 / e of its say

    feedback_documents: int = 10
    added_words: int = 30
    added_share: float = 0.15  # the added words' weight in finding candidates, as a share of the query's
    text_share: float = 0.4  # the same for words read from text: of marked documents, or without a model
    most_holders: int = 20_000  # a word in more documents costs too much time to add

    # The first hits are chosen among few candidates, and later ones among more. No list depends on k.
    first_hits: int = 20
    first_candidates: int = 64
    later_hits: int = 1_000  # each further tier has ten times as many
    candidates_per_later_hit: float = 1.5
