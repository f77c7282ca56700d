"""The constants of expanded mode. docs/ranking.md says how they were chosen."""

from typing import NamedTuple


class Expansion(NamedTuple):
    """The three weights of evidence are in units of the query's best score for words."""

    first_depth: int = 100  # the first results, among which the feedback documents are chosen
    feedback_documents: int = 20
    temperature: float = 0.2  # a document that trails the best by this much has 1 / e of its say
    query_weight: float = 0.5  # of closeness to the query's own vector, in choosing feedback documents

    added_words: int = 30
    added_share: float = 0.15  # the added words' total weight, as a share of the query's own
    marked_share: float = 1.0  # the same, when the user has marked documents
    most_holders: int = 20_000  # a word in more documents costs too much time to add

    topic_weight: float = 0.9
    opening_weight: float = 0.3
    length_weight: float = 0.2

    # (hits listed so far, candidates rescored to choose them). Fixed, so that no list depends on k.
    tiers: tuple[tuple[int, int], ...] = ((20, 100), (2_000, 2_000))
