"""The constants of expanded mode. docs/ranking.md gives the formulas, and says how they were chosen."""

from typing import NamedTuple


class Expansion(NamedTuple):
    """The weights of evidence are in units of the query's best score for words."""

    # A document against the query
    related: float = 1.0
    coverage: float = 0.9
    opening: float = 0.4
    length: float = 0.1

    # A document against the first results
    lead: float = 3.5
    topic: float = 0.8
    added: float = 0.1
    neighbours: float = 1.0

    temperature: float = 0.3  # a first result that trails the best by this much has 1 / e of its say
    shared_words: float = 0.6  # what listed words in common add to the cosine of two documents
    loneliness: float = 0.4  # a document's likeness to an imagined neighbour that scores nothing
    sense_share: float = 0.5  # of the chosen sense's vector in a query word's

    feedback_documents: int = 20
    added_words: int = 30
    added_share: float = 0.15  # the added words' total weight in the postings, as a share of the query's own
    marked_share: float = 1.0  # the same, when the user has marked documents
    most_holders: int = 20_000  # a word in more documents costs too much time to add

    # The first hits are chosen among few candidates, and later ones among more. No list depends on k.
    first_hits: int = 20
    first_candidates: int = 100
    later_hits: int = 1_000  # each further tier has ten times as many
    candidates_per_later_hit: float = 1.5
