"""Queries that are ready for retrieval: weighted terms, and the documents that they may match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from senseir.arrays import Longs
from senseir.search.query import typos
from senseir.search.query.interpretation import Interpretation
from senseir.search.query.last_word import with_last_word_finished
from senseir.search.query.parser import MAY_HAVE_SYNTAX, parse, plain_words, weighted_words
from senseir.search.query.tree import Group
from senseir.search.query.variants import may_need_counting
from senseir.search.query.weighting import weigh_texts
from senseir.search.reader import Reader
from senseir.search.request import Query, Request
from senseir.search.scoring.slots import Phrase
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks
from senseir.text.analyzer import SplitTexts


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    """What is known about a query that is more than plain words."""

    typed: str
    binding: tuple[Phrase, ...] = ()  # its phrases and pinned words
    browses: bool = False  # it asks for no word, and every allowed document matches
    corrected: str | None = None
    as_typed: Longs | None = None  # the documents that have a corrected query's words uncorrected


@dataclass(slots=True)
class QueryBatch:
    """Queries that share their masks, so one kernel call serves all. A parsed query has its own batch."""

    places: Sequence[int]  # of each query among those that the caller gave
    texts: Sequence[str]  # the wanted words in order, with no syntax
    terms: WeightedTerms
    masks: Masks
    notes: Sequence[str] = ()
    has_pins: bool = False
    parsed: ParsedQuery | None = None
    tokens: SplitTexts | None = None  # of `texts`, if they have been split already


def read_queries(reader: Reader, queries: Sequence[Query], request: Request) -> Iterator[QueryBatch]:
    """Parse and weigh queries, and apply their constraints within the reader's filter."""
    snapshot, allowed = reader.snapshot, reader.allowed
    is_rewritten = request.as_you_type or request.synonyms is not None or request.sort is not None
    batches: list[dict[int, str]] = [{}]  # a query that needs postings of its own, or a check, is alone
    for place, query in enumerate(queries):
        if (
            is_rewritten
            or not isinstance(query, str)
            or (not request.plain and MAY_HAVE_SYNTAX.search(query))
        ):
            yield _read_parsed(reader, place, query, request)
        elif len(queries) > 1 and (request.correct or may_need_counting(snapshot.analyzer, query)):
            batches.append({place: query})
        else:
            batches[0][place] = query
    masks = snapshot.live if allowed is None else Masks([*allowed])
    for batch in filter(None, batches):
        places, texts = list(batch), list(batch.values())
        tokens = snapshot.analyzer.split(texts)
        terms = weigh_texts(snapshot, texts, request.options, visible=reader.visible.snapshot, tokens=tokens)
        if request.correct and (correction := typos.correct_plain(reader, texts[0], terms)):
            yield _interpret(reader, places[0], texts[0], correction.tree, correction, request)
        else:
            yield QueryBatch(places, texts, terms, masks, tokens=tokens)


def _read_parsed(reader: Reader, place: int, query: Query, request: Request) -> QueryBatch:
    if isinstance(query, Mapping):
        typed, tree = weighted_words(query)
    else:
        typed, tree = query, plain_words(query) if request.plain else parse(query, reader.find_field)
    if request.as_you_type and isinstance(query, str):
        tree = with_last_word_finished(reader, typed, tree, request.synonyms)
    if request.synonyms:
        tree = request.synonyms.applied(tree)
    correction = typos.correct(reader, typed, tree) if request.correct and isinstance(query, str) else None
    return _interpret(reader, place, typed, correction.tree if correction else tree, correction, request)


def _interpret(
    reader: Reader, place: int, typed: str, tree: Group, correction: typos.Correction | None, request: Request
) -> QueryBatch:
    read = Interpretation(reader, tree, request.options)
    allowed = read.constrain(reader.allowed)
    browses = request.sort is not None and not request.relevant and (read.only_excludes or not typed.strip())
    if read.only_excludes and not browses:
        read.notes.append("The query only excludes. Add a word to search for.")
    parsed = ParsedQuery(
        typed, read.binding, browses, *((correction.text, correction.as_typed) if correction else ())
    )
    masks = reader.snapshot.live if allowed is None else Masks([*allowed])
    notes = [*(correction.notes if correction else ()), *dict.fromkeys(read.notes)]
    return QueryBatch([place], [read.text], read.terms, masks, notes, read.has_pins, parsed)
