import random

import numpy as np
import pytest

from senseir import Index
from senseir.search import evidence as column
from senseir.search.evidence import EVIDENCE
from senseir.search.rescoring import weights
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.rescoring.weights import NAMES
from senseir.search.stages.rescoring import Rescoring
from senseir.storage.segment.addresses import document_of, segment_of
from tests.corpora import TOPICS, ambiguous_documents
from tests.search.rescoring.oracle import Oracle, content, unit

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
    [rescoring], terms = [trace for trace in answer.traces if isinstance(trace, Rescoring)], answer.own_terms
    known = {
        term: w
        for term, w, n in zip(terms.terms, terms.weights.tolist(), terms.frequencies, strict=True)
        if n
    }
    oracle = Oracle(index, query, {term: weight / sum(known.values()) for term, weight in known.items()})
    hits, measured = rescoring.of_query(answer.place)
    given = [None] * len(hits.addresses) if hits.passages is None else hits.passages.tolist()
    excerpts = [oracle.excerpt(*pair) for pair in zip(hits.addresses.tolist(), given, strict=True)]
    return hits, measured, oracle, excerpts


def lengths_of(index, hits):
    segments = index.snapshot.segments
    return np.array([segments[segment_of(a)].segment.lengths[document_of(a)] for a in hits.addresses])


def query_weights(measured):
    table = weights.shipped().table
    return table[:, 0] * np.exp(table[:, 1:] @ measured.traits[0])


@pytest.mark.parametrize("unit_of_hits", ["document", "passage"])
@pytest.mark.parametrize("query", QUERIES[1:])
def test_every_kind_of_evidence_follows_its_formula(index, query, unit_of_hits):
    hits, measured, oracle, numbered = measured_and_oracle(index, query, unit=unit_of_hits)
    excerpts = [(title, [*passages.values()]) for title, passages in numbered]
    scores = measured.evidence[:, : column.TOPIC] @ query_weights(measured)[: column.TOPIC]
    odds = np.exp((2 * (scores - scores.max())).clip(-6))
    odds[(-scores).argsort(kind="stable")[8:]] = 0
    lengths = lengths_of(index, hits)
    if unit_of_hits == "passage":
        lengths = np.array([len(content(title.tokens + one.tokens)) for title, [one] in excerpts])
    usual = np.exp(np.log1p(lengths).mean())
    letters = oracle.letters(
        [
            title.tokens + (passages.get(best, passages.get(0)).tokens if passages else [])
            for (title, passages), best in zip(numbered, measured.passages.tolist(), strict=True)
        ]
    )

    for row, feedback in enumerate(oracle.feedback(excerpts, odds / odds.sum())):
        whole, coverage = oracle.whole_document(hits.addresses[row])
        expected = whole | oracle.wording(*excerpts[row]) | feedback
        expected |= {
            "retrieval": hits.scores[row] / hits.scores.max(),
            "reranker": 0,
            "letters": letters[row],
        }
        expected |= {"brevity": usual / (lengths[row] + usual), "related": oracle.related(*excerpts[row])}
        if unit_of_hits == "passage":
            expected["opening"] = oracle.opening(excerpts[row][1][0].tokens)
        found = measured.evidence[row].tolist()
        assert dict(zip(NAMES, found, strict=False)) == pytest.approx(expected, abs=2e-3)
        cosine = max(oracle.direction(*excerpts[row]) @ unit(oracle.vector(*oracle.shares)), 0)
        assert (found[column.COSINE], found[column.COVERAGE]) == pytest.approx((cosine, coverage), abs=1e-4)


def test_the_evidence_of_a_candidate_below_the_leaders_fades_with_its_score(crane_index):
    answer = crane_index.search("crane nest", 100).answer
    hits, measured = answer.traces[0].of_query(0)
    expected = np.minimum(hits.scores / hits.scores[:LEADERS].min(), 1)
    assert expected.min() < 0.9
    assert measured.evidence[:, column.EXACTNESS] == pytest.approx(expected, rel=1e-4)


def test_those_queries_call_on_every_kind(index):
    totals = sum(measured_and_oracle(index, query)[1].evidence.sum(axis=0) for query in QUERIES)
    unused = {name for name, total in zip(NAMES, totals, strict=False) if not total}
    assert unused == {"reranker"} | (set() if index.snapshot.model else {"related", "topic"})


@pytest.mark.parametrize("query", QUERIES)
def test_traits_follow_their_formulas(index, query):
    hits, measured, oracle, _ = measured_and_oracle(index, query)
    holding = np.log(index.snapshot.locate([*oracle.shares])[1]).mean()
    coverage = max(oracle.whole_document(address)[1] for address in hits.addresses)
    expected = [
        len(oracle.shares) ** -0.5,
        (np.log1p(lengths_of(index, hits)).mean() - 2) / 5,
        (holding - 5) / 4,
        np.log(len(index) + 1) / 13.8,
        coverage * sum(oracle.idfs.values()) / np.log(len(index) + 2) / 4,
    ]
    assert measured.traits[0] == pytest.approx(np.clip(expected, 0, 1), abs=1e-5)


def test_a_score_is_that_of_retrieval_plus_the_weighted_evidence(index):
    hits, measured, _, _ = measured_and_oracle(index, QUERIES[2])
    scaled = query_weights(measured)
    expected = hits.scores.max() * measured.evidence[:, : column.WEIGHTED] @ scaled / scaled[0]
    assert index.search(QUERIES[2], 20).scores == pytest.approx(sorted(expected)[::-1][:20], rel=1e-4)


@pytest.mark.parametrize("kind", EVIDENCE)
def test_each_kind_can_be_switched_off(index, kind):
    for hit in index.search(QUERIES[1], 3, without=kind):
        assert kind not in {part.kind for part in hit.explanation}
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


def test_without_any_evidence_the_ranking_is_that_of_combined_mode(index):
    context, combined = (
        index.search(QUERIES[2], 500, without=[*EVIDENCE], mode=mode) for mode in ("context", "combined")
    )
    assert context == combined
