"""The options of Index.search as the command, the HTTP API and the MCP server offer them.

A test checks the names and defaults against Index.search. It imports nothing heavy, since --help reads it.
"""

from typing import Any, NamedTuple

from senseir.search.evidence import SWITCHES
from senseir.search.options import BOOST_WEIGHT, FUSIONS, MODES, SIMILARITIES, UNITS, SearchOptions


class Option(NamedTuple):
    kind: type | tuple[str, ...]  # a type, or the choices
    default: Any
    help: str
    metavar: str | None = None  # what stands for its value in --help


_DEFAULT = SearchOptions()

OPTIONS = {
    "mode": Option(MODES, None, "What to rank by. It is context, unless another option implies a mode."),
    "unit": Option(UNITS, _DEFAULT.unit, "What a hit is. One document can have several passages."),
    "similarity": Option(SIMILARITIES, _DEFAULT.similarity, "BM25, or the papers' tf-idf cosine."),
    "fusion": Option(FUSIONS, _DEFAULT.fusion, "How combined mode joins words and senses."),
    "k1": Option(float, _DEFAULT.k1, "BM25's saturation."),
    "b": Option(float, _DEFAULT.b, "BM25's length normalisation."),
    "sense_weight": Option(float, _DEFAULT.sense_weight, "How much senses count; 0 switches them off."),
    "title_weight": Option(float, _DEFAULT.title_weight, "How many times a word in the title counts."),
    "field_weights": Option(dict, None, "How many times a word in a field counts, as in tags=2.", "FIELD=N"),
    "without": Option(
        str, "", f"Evidence to leave out, with commas between: {', '.join(SWITCHES)}.", "NAMES"
    ),
    "diversify": Option(bool, False, "Make the first hits cover an ambiguous word's senses."),
    "min_confidence": Option(
        float, 0.0, "Leave out hits that are less likely than this to answer the query."
    ),
    "reranker_depth": Option(int, _DEFAULT.reranker_depth, "How many hits the reranker gets."),
    "reranker_weight": Option(float, None, "The reranker's share of a score: 1, or 0.5 for embeddings."),
    "sort": Option(
        str, None, "Order all matches by fields; -FIELD descends. The query may be empty.", "FIELD,.."
    ),
    "collapse": Option(str, None, "Keep only the best hits for each value of this field.", "FIELD"),
    "per_group": Option(int, 1, "How many hits to keep for each value of the collapsed field."),
    "boost": Option(
        str, None, "Lift the hits with a high number or a recent date in this field.", "[-]FIELD"
    ),
    "boost_weight": Option(float, BOOST_WEIGHT, "The most of its score that a boosted hit gains."),
    "plain": Option(bool, False, "Read the query as plain words, with no syntax."),
    "correct": Option(bool, None, "Correct typos. Word mode does so only if asked."),
    "as_you_type": Option(bool, False, "The last word may be unfinished."),
}
