import random

import numpy as np
import pytest

from senseir import Index
from senseir.search.evidence import EVIDENCE, FROM_FEEDBACK
from senseir.search.stages import subject
from senseir.search.stages.context import weights
from senseir.search.stages.context.ranking import Ranker
from senseir.search.stages.context.weights import NAMES
from senseir.storage.segment.addresses import document_of, segment_of
from tests.corpora import TOPICS, ambiguous_documents
from tests.search.stages.context.oracle import Oracle, content, unit

QUERIES = [
    "crane",
    "the nests of cranes",
    "steel tower crane in the marsh",
    "bank loan bank",
    "egret zzz wing",
]


def long_document(number):
    chance = random.Random(number)

    def words(count):
        topic = chance.choice([*TOPICS.values()]).split()
        return " ".join(chance.choices([*topic, "cranes", "nests", "bank", "of", "the", "in"], k=count))

    sections = (f"# {words(2)}\n\n{words(chance.randint(5, 90))}." for _ in range(chance.randint(1, 9)))
    return {"id": f"long-{number}", "title": words(number % 4), "text": "\n\n".join(sections)}


@pytest.fixture(scope="module", params=[True, False], ids=["senses", "no senses"])
def index(request, tmp_path_factory):
    """Two segments, the second with a word that the model lacks."""
    documents = [*ambiguous_documents(12), *map(long_document, range(14))]
    index = Index.build(documents, tmp_path_factory.mktemp("evidence"), senses=request.param)
    index.add([{"id": f"new-{n}", "title": "Egret", "text": f"An egret wing, ibis {n}."} for n in range(3)])
    index.add([{"id": "untitled", "title": "Crane", "text": ""}])
    return index


def measured_and_oracle(index, query, **options):
    answer = index.search(query, correct=False, **options).answer
    [ranker], terms = [trace for trace in answer.traces if isinstance(trace, Ranker)], answer.own_terms
    known = {
        term: w
        for term, w, n in zip(terms.terms, terms.weights.tolist(), terms.frequencies, strict=True)
        if n
    }
    oracle = Oracle(index, query, {term: weight / sum(known.values()) for term, weight in known.items()})
    hits, measured = ranker.measure(answer.place)
    given = [None] * len(hits.addresses) if hits.passages is None else hits.passages.tolist()
    excerpts = [oracle.excerpt(*pair) for pair in zip(hits.addresses.tolist(), given, strict=True)]
    return hits, measured, oracle, [(title, [*passages.values()]) for title, passages in excerpts]


@pytest.mark.parametrize("unit_of_hits", ["document", "passage"])
@pytest.mark.parametrize("query", QUERIES[1:])
def test_every_kind_of_evidence_follows_its_formula(index, query, unit_of_hits):
    hits, measured, oracle, excerpts = measured_and_oracle(index, query, unit=unit_of_hits)
    table = weights.shipped().feedback if unit_of_hits == "document" else weights.shipped().passage_feedback
    scaled = (
        table[:, 0] * np.exp(table[:, 1:] @ measured.traits[0]) * np.isin(NAMES, FROM_FEEDBACK, invert=True)
    )
    scores = measured.evidence @ scaled
    odds = np.exp((scores - scores.max()).clip(-6))
    odds[(-scores).argsort(kind="stable")[8:]] = 0
    lengths = np.array(
        [index.snapshot.segments[segment_of(a)].segment.lengths[document_of(a)] for a in hits.addresses]
    )
    if unit_of_hits == "passage":
        lengths, usual = np.array([len(content(title.tokens + one.tokens)) for title, [one] in excerpts]), 80
    else:
        usual = np.exp(np.log1p(lengths).mean())

    for row, feedback in enumerate(oracle.feedback(excerpts, odds / odds.sum())):
        expected = oracle.wording(*excerpts[row]) | oracle.word_space(*excerpts[row]) | feedback
        expected |= {"retrieval": hits.scores[row] / hits.scores.max(), "anchor": 0}
        expected["length"] = lengths[row] / (lengths[row] + usual)
        assert dict(zip(NAMES, measured.evidence[row].tolist(), strict=True)) == pytest.approx(
            expected, abs=2e-3
        )
        cosine = oracle.direction(*excerpts[row]) @ unit(oracle.vector(*oracle.shares))
        assert measured.cosines[row] == pytest.approx(cosine, abs=1e-4)


def test_those_queries_call_on_every_kind(index):
    totals = sum(measured_and_oracle(index, query)[1].evidence.sum(axis=0) for query in QUERIES)
    unused = {name for name, total in zip(NAMES, totals, strict=True) if not total}
    assert unused == {"anchor"} | (
        set() if index.snapshot.model else {"context", "related", "subject", "topic"}
    )


@pytest.mark.parametrize("query", QUERIES)
def test_traits_follow_their_formulas(index, query):
    hits, measured, oracle, _ = measured_and_oracle(index, query)
    lengths = [index.snapshot.segments[segment_of(a)].segment.lengths[document_of(a)] for a in hits.addresses]
    holding = np.log(index.snapshot.locate([*oracle.shares])[1]).mean()
    expected = [
        len(oracle.shares) ** -0.5,
        (np.log1p(lengths).mean() - 4.5) / 2.5,
        (np.log(len(index) + 1) - holding) / 8,
        (holding - 5) / 4,
    ]
    assert measured.traits[0] == pytest.approx(np.clip(expected, 0, 1), abs=1e-5)


def test_a_score_is_that_of_retrieval_plus_the_weighted_evidence(index):
    hits, measured, _, _ = measured_and_oracle(index, QUERIES[2])
    table = weights.shipped().first
    scaled = table[:, 0] * np.exp(table[:, 1:] @ measured.traits[0])
    expected = hits.scores.max() * measured.evidence @ scaled / scaled[0]
    assert index.search(QUERIES[2], 20).scores == pytest.approx(sorted(expected)[::-1][:20], rel=1e-4)


@pytest.mark.parametrize("kind", EVIDENCE)
def test_each_kind_can_be_switched_off(index, kind):
    for hit in index.search(QUERIES[1], 3, without=kind):
        assert kind not in {part.kind for part in hit.explanation}
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


def test_without_any_evidence_the_ranking_is_that_of_combined_mode(index):
    assert index.search(QUERIES[2], 500, without=[*EVIDENCE]) == index.search(
        QUERIES[2], 500, mode="combined"
    )


def test_combined_mode_without_clusters_multiplies_by_the_cosine_with_the_query(index):
    hits, _, oracle, excerpts = measured_and_oracle(index, QUERIES[2], without="clusters")
    cosines = np.array([oracle.direction(*one) @ unit(oracle.vector(*oracle.shares)) for one in excerpts])
    results = index.search(QUERIES[2], 500, mode="combined", without="clusters")
    scores = dict(zip(results.addresses.tolist(), results.scores, strict=True))
    expected = hits.scores * np.exp(subject.STRENGTH * cosines.clip(0))
    assert [scores[address] for address in hits.addresses.tolist()] == pytest.approx(expected, rel=1e-4)
    assert {part.sense_weight for part in results[0].explanation} <= {1, None}
    assert sum(part.score for part in results[0].explanation) == pytest.approx(results[0].score, rel=1e-4)
