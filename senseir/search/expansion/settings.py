"""The constants of expanded mode. docs/ranking.md gives the formulas, and says how they were chosen."""

from typing import NamedTuple


class Expansion(NamedTuple):
    """The weights of evidence are in units of the query's best score for words."""

    # A document against the query
    coverage: float = 0.45
    opening: float = 0.7
    length: float = 0.3

    # A document against the first results
    lead: float = 1.8
    topic: float = 0.7
    added: float = 0.3
    neighbours: float = 0.3

    temperature: float = 0.2  # a first result that trails the best by this much has 1 / e of its say

    feedback_documents: int = 10
    added_words: int = 30
    added_share: float = 0.15  # the added words' total weight in the postings, as a share of the query's own
    marked_share: float = 1.0  # the same, when the user has marked documents
    most_holders: int = 20_000  # a word in more documents costs too much time to add

    # The first hits are chosen among few candidates, and later ones among more. No list depends on k.
    first_hits: int = 20
    first_candidates: int = 64
    later_hits: int = 1_000  # each further tier has ten times as many
    candidates_per_later_hit: float = 1.5
