"""The shapes of answers, for OpenAPI. Answers skip them for speed, and the tests compare the two."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from senseir.lexicon.annotation import Tag
from senseir.lexicon.concordance import Line
from senseir.lexicon.word_senses import Breakdown, Point
from senseir.search.results.explanation import Part, QuerySense
from senseir.storage.segment.columns import Value

Spans = list[tuple[int, int]]


class Error(BaseModel):
    detail: str


class Hit(BaseModel):
    id: str
    score: float
    title: str
    snippet: str
    highlights: Spans = Field(description="Start and end in the snippet, in Unicode code points")
    title_highlights: Spans
    fields: dict[str, Any]
    explanation: list[Part] = []


class Results(BaseModel):
    query: str
    senses: list[QuerySense]
    hits: list[Hit]
    total: int
    notes: list[str]
    suggestion: str | None
    added_words: list[str] = []


class _Group(BaseModel):
    label: str
    phrases: list[str] = Field([], description="Set phrases in which the word has this sense")
    count: int = Field(description="Documents")


class Choice(_Group):
    number: int
    name: str | None
    example: Line | None
    query: str = Field(description="Finds this sense only")
    pinned: bool


class Choices(BaseModel):
    words: list[str] = Field(description="The query's ambiguous words")
    word: str | None
    unpinned: str = Field(description="Finds any sense of the word")
    senses: list[Choice]


class Facet(BaseModel):
    field: str
    values: list[tuple[Value, int]] = Field(description="With their numbers of documents, commonest first")
    total: int = Field(description="Distinct values among the matches")


class Facets(BaseModel):
    facets: list[Facet]


class _Shown(_Group):
    share: float
    uses: int
    examples: list[str]
    lines: list[Line]


class Cluster(_Shown):
    cluster: int


class Sense(_Shown):
    number: int
    name: str | None
    clusters: list[Cluster] = []


class Senses(BaseModel):
    word: str
    senses: list[Sense]
    note: str | None = Field(description="Why there are no senses")


class Concordance(BaseModel):
    lines: list[Line]


class Map(BaseModel):
    points: list[Point]


class Shares(BaseModel):
    field: str
    values: list[Breakdown]
    total: int = Field(description="Distinct values, before the cut")


class Tags(BaseModel):
    tags: list[Tag]


class Document(BaseModel):
    id: str
    title: str
    text: str = Field(description="From `offset` on")
    fields: dict[str, Any]
    offset: int
    next_offset: int | None = Field(description="Where the rest of a long text starts")
    length: int = Field(description="Of the whole text")
    highlights: Spans = Field(description="In `text`")
    tags: list[Tag] = Field([], description="Their offsets are into `text`, or into the title")


class Info(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str
    generation: int = Field(description="Grows with each commit")
    documents: int
    fields: list[str]
    date_fields: list[str] = Field(description="Those of the first 20 fields that have a .year and a .month")
    words_with_senses: int


class Words(BaseModel):
    words: list[str]
