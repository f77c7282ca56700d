"""What requests may ask for, and the limits on it."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from senseir.errors import UsageError
from senseir.filtering.conditions import Filter, all_of, filter_from_json, parse_filters
from senseir.index import Index
from senseir.lexicon.concordance import Concordance
from senseir.lexicon.word_senses import WordSenses
from senseir.search.option_table import OPTIONS
from senseir.search.options import Fusion, Mode, Similarity, Unit
from senseir.search.query.parser import MAY_HAVE_SYNTAX
from senseir.search.results.results import Results
from senseir.web.latest import ServedIndex

MAX_ADDRESS_BYTES = 32_768
MAX_BODY_BYTES = 2**20
MAX_TEXT = 100_000  # characters tagged, or read from a document, at once
MAX_ROWS = 1_000  # hits, lines, points or values in one answer
MAX_OFFSET = 10_000
MAX_RERANKED = 100
MAX_SEPARATE_COUNTS = 200  # facet values in expanded mode, where each costs a search
_QUICK_CHARACTERS, _QUICK_HITS = 400, 50

QueryText = Annotated[str, Field(max_length=2_000)]
Word = Annotated[str, Field(max_length=200)]
FieldWeight = Annotated[Word, Field(pattern=r"^.+=[0-9]*\.?[0-9]+$")]
Rows = Annotated[int, Field(ge=0, le=MAX_ROWS)]


def _as_list(given: Any) -> Any:
    """A JSON body may give one item in place of a list, and a filter as the object that Python takes."""
    items = given if isinstance(given, list) else [] if given is None or given == {} else [given]
    return [json.dumps(item) if isinstance(item, dict) else item for item in items]


Filters = Annotated[
    list[Annotated[str, Field(max_length=MAX_BODY_BYTES)]], Field(max_length=50), BeforeValidator(_as_list)
]


def _option(name: str, **limits: Any) -> Any:
    return Field(OPTIONS[name].default, description=OPTIONS[name].help, **limits)


def is_json(filter: str) -> bool:
    return filter.lstrip().startswith("{")


def conditions_of(filters: list[str], or_else: Filter | None = None) -> Filter | None:
    """A document that passes `or_else` may fail the typed ones, but none in JSON."""
    if not filters:
        return None
    typed: Filter = parse_filters([text for text in filters if not is_json(text)])
    if typed and or_else:
        typed = {"$or": [typed, or_else]}
    return all_of([*map(filter_from_json, filter(is_json, filters)), typed])


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not widen a search unnoticed

    def given(self) -> dict[str, Any]:
        """Return the parameters that the request sets to something other than their defaults or null."""
        fields = type(self).model_fields
        values = {name: getattr(self, name) for name in self.model_fields_set}
        return {name: value for name, value in values.items() if value not in (None, fields[name].default)}

    def is_quick(self, index: ServedIndex) -> bool:
        """Say whether to answer on the event loop. That saves a thread switch, but blocks others."""
        return False


class Restricted(Parameters):
    filter: Filters = Field(
        default_factory=list,
        description="Such as year>=1990 or tag=law, or a filter in JSON; may be repeated",
    )

    def conditions(self) -> Filter | None:
        return conditions_of(self.filter)


class Filtered(Restricted):
    q: QueryText = Field(
        "", description='Words, "phrases", +required, -excluded, OR, field:word, prefix*, crane#2'
    )


class Matching(Filtered):
    """The parameters that decide what matches. Counts take them too, so that they agree with the search."""

    like: list[str] = Field(
        default_factory=list, max_length=20, description="Find more like this document; may be repeated"
    )
    widen: bool = Field(
        False, description="Typed filters apply neither to a facet of their own field nor to `like`"
    )
    mode: Mode | None = _option("mode")
    unit: Unit = _option("unit")
    sort: Annotated[list[Word], BeforeValidator(_as_list)] = _option("sort", max_length=20)
    correct: bool | None = _option("correct")
    as_you_type: bool = _option("as_you_type")
    diversify: bool = _option("diversify")
    plain: bool = _option("plain")
    similarity: Similarity | None = _option("similarity")
    fusion: Fusion | None = _option("fusion")
    k1: float = _option("k1")
    b: float = _option("b")
    sense_weight: float = _option("sense_weight")
    title_weight: float = _option("title_weight")
    field_weights: list[FieldWeight] = _option("field_weights", max_length=50)
    min_confidence: float = _option("min_confidence")
    without: QueryText = _option("without")

    def search(
        self,
        index: ServedIndex,
        k: int = 0,
        offset: int = 0,
        rerank: bool = False,
        narrower: Filter | None = None,
    ) -> Results:
        options = {name: value for name, value in self.given().items() if name in OPTIONS}
        if self.field_weights:
            pairs = (text.rsplit("=", 1) for text in self.field_weights)
            options["field_weights"] = {name: float(weight) for name, weight in pairs}
        if self.sort == [""]:
            options["sort"] = ""
        options |= {"synonyms": index.synonyms, "reranker": index.reranker if rerank else None}
        conditions = conditions_of(self.filter, {"id": self.like} if self.widen and self.like else None)
        return index.search(
            self.q, k, offset=offset, filter=all_of([conditions, narrower]), relevant=self.like, **options
        )

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Ranking(Matching):
    k: Rows = Field(10, description="The number of hits")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="Skip this many hits")
    collapse: Word | None = _option("collapse")
    per_group: int = _option("per_group", ge=1, le=MAX_ROWS)
    boost: Word | None = _option("boost")
    boost_weight: float = _option("boost_weight")
    rerank: bool = Field(True, description="Use the server's reranker, if it has one")
    reranker_depth: int = _option("reranker_depth", ge=1, le=MAX_RERANKED)
    reranker_weight: float | None = _option("reranker_weight")

    def results(self, index: ServedIndex) -> Results:
        """The reranker is skipped for a count, and while the user types, since it is slow."""
        return self.search(index, self.k, self.offset, self.rerank and self.k > 0 and not self.as_you_type)


class Search(Ranking):
    explain: bool = Field(False, description="Give the parts that add up to each score")
    labels: bool = Field(False, description="Give each of `senses` its label, as `explain` does too")
    days: bool = Field(False, description="Give each hit's dates as YYYY-MM-DD too")

    def is_quick(self, index: ServedIndex) -> bool:
        is_short = len(self.q) <= _QUICK_CHARACTERS and self.k + self.offset <= _QUICK_HITS
        is_plain = self.given().keys() <= {"q", "k", "offset", "mode"} and not MAY_HAVE_SYNTAX.search(self.q)
        return is_short and is_plain and not index.reranker


class PostedSearch(Search):
    q: QueryText | Annotated[dict[Word, float], Field(max_length=MAX_ROWS)] = Field(  # type: ignore[assignment]
        "", description="A query, or an object that gives each word its weight"
    )


class FusedSearch(Ranking):
    rankings: list[Annotated[list[tuple[str | int, float] | str | int], Field(max_length=MAX_OFFSET)]] = (
        Field(max_length=20, description="Each is a list of `[id, score]` or of ids, best first")
    )
    depth: Rows = Field(100, description="How many of the search's own hits take part")
    method: Literal["rank", "score"] = Field("rank", description="Reciprocal ranks, or scaled scores")
    weights: list[float] | None = Field(
        None, description="One for the search if there is one, then one for each ranking"
    )


class MatchCounts(Matching):
    id: list[str] = Field([], max_length=100, description="A document; may be repeated")


class Choices(Matching):
    word: Word | None = Field(None, description="Which of the query's words to offer choices for")
    plus: list[Word] = Field(
        [], max_length=50, description="A word whose `+` was added with its pin, and is removed with it"
    )


class Facets(Matching):
    field: list[Word] = Field(min_length=1, max_length=10, description="May be repeated")
    k: Rows = Field(10, description="The number of values for each field")


class TypedFilter(Parameters):
    filter: QueryText = Field(description="It may be unfinished")
    within: Filters = Field([], description="Read only the documents that pass these filters")
    k: Rows = Field(10, description="The number of completions")


class Completion(Restricted):
    prefix: Word
    k: Rows = 8


class OneWord(Parameters):
    word: Word = Field(description="In any inflection or case")


class VisibleWord(OneWord, Restricted):
    def senses(self, index: Index) -> WordSenses:
        return index.senses(self.word, filter=self.conditions())


class Uses(VisibleWord):
    sense: Word | None = Field(None, description="A number, a name, a topic as 1.2, or several as 1,3")


class Senses(Uses):
    examples: int = Field(3, ge=0, le=20, description="For each sense")
    clusters: bool = Field(False, description="Also list the fine clusters beneath each sense")


class Matches(Filtered):
    word: Word | None = Field(None, description="In place of `q`")
    sense: Word | None = Field(None, description="Of `word`: a number, a name, a topic as 1.2, or several")
    sort: Word | None = Field(None, description="left, right, doubt, FIELD or -FIELD")

    def concordance(self, index: Index) -> Concordance:
        if (self.word is None) != ("q" in self.model_fields_set) or (self.sense and self.word is None):
            raise UsageError("Give either a query as q=..., or a word as word=... with or without sense=...")
        query = self.q if self.word is None else self.word
        if self.sense is not None:
            query = index.senses(query, filter=self.conditions()).query(self.sense)
        return index.concordance(query, filter=self.conditions(), sort=self.sort)


class RankedWords(Restricted):
    k: int = Field(8, ge=0, le=100, description="The number of words")
    field: Word | None = Field(None, description="Such as year, or date.month")
    senses: bool = Field(False, description="Give each word's score and senses too")


class ConcordancePage(Matches):
    days: bool = Field(False, description="Give each line's dates as YYYY-MM-DD too")
    k: Rows = Field(20, description="The number of lines")
    offset: int = Field(0, ge=0, le=2**40)


class Map(VisibleWord):
    k: Rows = Field(300, description="The number of points")


class ByField(Uses):
    field: Word
    topics: bool = Field(False, description="Count topics in place of senses")


class Shares(ByField):
    k: Rows = Field(100, description="Keep the values with the most documents")


class Excerpt(Restricted):
    id: str = Field(description="A document's, or a passage's as ID#NUMBER")
    offset: int | None = Field(
        None, ge=0, description="The first character to return. Without it, the part that has the sought use"
    )
    length: int = Field(MAX_TEXT, ge=1, le=MAX_TEXT, description="The most characters to return")
    tags: bool = Field(False, description="Give the sense of each ambiguous word")
    q: QueryText = Field("", description="Say where this query's words are")
    as_you_type: bool = Field(False, description="The last word of `q` may be unfinished")
    near: int = Field(0, ge=0, description="Return the part that has this offset, such as a passage's start")
    at: int | None = Field(None, ge=0, description="Seek the word at this offset")
    in_title: bool = Field(False, description="`at` is an offset into the title")
    word: Word | None = Field(None, description="Seek this word's first use, from `near` on if there is one")
    sense: int | None = Field(None, description="Seek `word` in this sense only")


class Text(Parameters):
    text: str = Field(max_length=MAX_TEXT)
    title: QueryText = ""
