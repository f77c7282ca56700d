"""Concordances: matches of a word or a query, each on one line with the text around it."""

from senseir.lexicon.concordance.lines import Line
from senseir.lexicon.concordance.listing import Concordance

__all__ = ["Concordance", "Line"]
