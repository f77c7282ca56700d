"""The shapes of answers, for OpenAPI. They are not validated at run time, for speed, but in tests."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from senseir.lexicon.annotation import Tag
from senseir.lexicon.breakdown import Breakdown
from senseir.lexicon.concordance import Line
from senseir.search.results.explanation import Part
from senseir.search.results.stored_passages import Passage
from senseir.storage.segment.columns import Value

Spans = list[tuple[int, int]]
Days = Annotated[dict[str, str], Field(description="The fields that are dates, as YYYY-MM-DD")]


class Hit(BaseModel):
    id: str
    score: float
    confidence: float = Field(description="From 0 to 1: how likely the hit is to answer the query")
    title: str
    snippet: str
    highlights: Spans = Field(description="Start and end in the snippet, in Unicode code points")
    title_highlights: Spans
    fields: dict[str, Any]
    passage: Passage
    explanation: list[Part] = []
    days: Days = {}


class QuerySense(BaseModel):
    word: str
    sense: int
    weight: float = Field(description="The probability that the query means it")
    name: str | None
    label: str = Field("", description="Only with `labels` or `explain`")


class Results(BaseModel):
    query: str
    mode: str = Field(description="The one that was used")
    senses: list[QuerySense]
    hits: list[Hit]
    total: int = Field(description="Documents that match")
    notes: list[str]
    suggestion: str | None
    corrected: str | None = Field(description="The query as it was searched, if it had typos")
    added_words: list[str] = []


class Matches(BaseModel):
    total: int = Field(description="Documents")
    passages: int | None = Field(description="Only with unit=passage")
    ids: list[str] = Field(description="Those asked for that match")


class FusedHit(BaseModel):
    id: str
    score: float


class _Group(BaseModel):
    label: str = Field(description="Empty for a word's only sense")
    phrases: list[str] = Field([], description="Set phrases in which the word has this sense")
    count: int = Field(description="Documents")


class _Choice(_Group):
    number: int
    pin: str
    example: Line | None
    query: str = Field(description="Finds this one only")
    toggled: str = Field(description="Adds this one to those that are pinned, or takes it from them")
    pinned: bool


class SenseChoice(_Choice):
    name: str | None


class TopicChoice(_Choice):
    sense: int


class Pin(BaseModel):
    word: str
    sense: int
    topic: int | None
    name: str | None = Field(description="Of the sense")
    label: str


class Choices(BaseModel):
    query: str = Field(description="As it was searched, with typos corrected")
    words: list[str] = Field(description="The query's words that have several senses or topics")
    word: str | None
    unpinned: str = Field(description="Finds any sense of the word")
    senses: list[SenseChoice] = Field(description="Empty if the word shows one")
    topics: list[TopicChoice] = Field(description="Of its only sense, or else of those that are pinned")
    adds_plus: bool = Field(description="The choices' queries also make the word required")
    plain: str = Field(description="The query without any pin")
    pins: list[Pin]


class Facet(BaseModel):
    field: str
    values: list[tuple[Value, int]] = Field(description="With their numbers of documents, commonest first")
    total: int = Field(description="Distinct values among the matches")
    filters: list[str] = Field(description="The filter that chooses each value")
    replaced: list[str] = Field(description="The request's filters on this field, which the counts leave out")


class Completion(BaseModel):
    expression: str
    documents: int


class CheckedFilter(BaseModel):
    filter: str
    error: str | None = Field(description="Why it cannot be read")
    documents: int = Field(description="That pass it")
    notes: list[str]
    meant: str | None = Field(description="The one filter that has what was typed as its value")
    completions: list[Completion]


class StoredField(BaseModel):
    name: str
    kind: Literal["date", "number", "text"]
    span: tuple[Value, Value] | None
    counted_by: str = Field(description="The name that suits a facet, such as date.month")


class Collocate(BaseModel):
    word: str
    uses: int
    score: float


class _Profile(_Group):
    share: float = Field(description="Of the word's uses")
    uses: int
    document_share: float = Field(description="Of the word's documents")
    examples: list[str]
    lines: list[Line]


class Cluster(_Profile):
    cluster: int


class Topic(_Profile):
    number: int
    pin: str
    clusters: list[int]


class Sense(_Profile):
    number: int
    name: str | None
    pin: str
    collocates: list[Collocate]
    topics: list[Topic]
    clusters: list[Cluster] = []


class Edit(BaseModel):
    number: int
    description: str


class Senses(BaseModel):
    word: str
    senses: list[Sense]
    note: str | None = Field(description="Why there are no senses")
    edits: list[Edit]


class BriefSense(BaseModel):
    number: int
    name: str | None
    label: str
    share: float = Field(description="Of the word's uses")


class RankedWord(BaseModel):
    word: str
    score: float
    senses: list[BriefSense]


class RankedWords(BaseModel):
    words: list[str]
    ranked: list[RankedWord] = []


class Concordance(BaseModel):
    lines: list[Line] = Field(description="With `days`, each has that too")
    total: int
    notes: list[str]


class Shares(BaseModel):
    field: str
    values: list[Breakdown]
    filters: list[str] = Field(description="The filter that chooses each value")
    total: int = Field(description="Distinct values, before the cut")


@dataclass(frozen=True)
class DocumentTag(Tag):
    notable: bool = False  # the first use of one of the text's most ambiguous words
    sought: bool = False  # the use that `at` or `word` asks for


class Document(BaseModel):
    id: str
    title: str
    text: str = Field(description="From `offset` on")
    fields: dict[str, Any]
    offset: int
    next_offset: int | None = Field(description="Where the rest of a long text starts")
    length: int = Field(description="Of the whole text")
    highlights: Spans = Field(description="In `text`")
    headings: Spans
    code: Spans
    days: Days
    tags: list[DocumentTag] = Field([], description="Their offsets are into `text`, or into the title")


class Info(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str
    generation: int = Field(description="Grows with each commit")
    documents: int
    fields: list[str]
    date_fields: list[str] = Field(description="Those of the first 20 fields that have a .year and a .month")
    words_with_senses: int
    editable: bool = Field(description="The server was started with --edit")


class Completions(BaseModel):
    words: list[str]
    queries: list[str] = Field(description="Each of `words`, in quotes if it could be read as syntax")
