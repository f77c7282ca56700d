import pytest

from senseir import Files, Index
from senseir.errors import UsageError
from senseir.search.evidence import SHARED
from senseir.search.rescoring.measuring import LEADERS
from senseir.search.stages import rescoring
from tests.corpora import ambiguous_documents

QUERIES = [
    "crane nest",
    "bank",
    "the steel of a tower",
    "crane#1 water zzz",
    "ste* +tower",
    "heron^3 loan",
    "",
]
FILLERS = {f"filler-{n}": f"An unrelated note about the weather, number {n}." for n in range(8)}


@pytest.mark.parametrize("query", QUERIES)
def test_context_mode_is_the_default_and_has_the_matches_of_combined_mode(crane_index, query):
    context, combined = (crane_index.search(query, 400, mode=mode) for mode in ("context", "combined"))
    assert context == crane_index.search(query, 400)
    assert sorted(context.ids) == sorted(combined.ids)
    assert (context.total, context.counts("topic")) == (combined.total, combined.counts("topic"))


@pytest.mark.parametrize("unit", ["document", "passage"])
@pytest.mark.parametrize("query", QUERIES[:4])
def test_each_list_is_a_falling_prefix_of_a_longer_one_and_adds_up(crane_index, query, unit, monkeypatch):
    # Small tiers, so that some hits come after those that are rescored.
    monkeypatch.setattr(rescoring, "TIERS", ((20, LEADERS), (40, 70), (90, 90)))
    longest = crane_index.search(query, 400, unit=unit)
    assert longest.scores == sorted(longest.scores, reverse=True)
    for k in (0, 1, 20, 21, 40, 41, 64, 90, 91):
        results = crane_index.search(query, k, unit=unit)
        assert (results.ids, results.scores) == (longest.ids[:k], longest.scores[:k])
    for hit in longest[:25] + longest[-3:]:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


@pytest.mark.parametrize("k", [10, 100])
def test_a_batch_on_threads_gives_what_single_searches_give(crane_index, k):
    alone = [crane_index.search(query, k, correct=False) for query in QUERIES]
    assert crane_index.search_many(QUERIES, k, threads=3) == alone


def test_segments_and_deleted_documents_change_nothing(build, crane_index):
    pieces = build(ambiguous_documents())
    pieces.add([*ambiguous_documents()[::5], {"id": "gone", "text": "crane nest"}])
    pieces.delete(["gone"])
    for query in QUERIES[:3]:
        assert pieces.search(query, 100) == crane_index.search(query, 100)


def test_unknown_evidence_is_refused_with_the_choices(crane_index):
    with pytest.raises(UsageError, match=r"'tittle'.*clusters.*title"):
        crane_index.search("crane", without="length,tittle")


@pytest.mark.parametrize("mode", ["context", "expanded"])
@pytest.mark.parametrize(
    ("query", "best", "other"),
    [
        ("world war", "It was a world war, they said.", "War is all over the world, they said."),
        ("interest in banks", "Her interest in banks grew.", "Her interest on banks grew."),
        ("running", "They kept running home.", "They kept runs home."),
        ("C++", "Some of it is written in C++ as well.", "C. C is a language, and C is old."),
        ("AIDS", "The report also counts the cases of AIDS.", "Aid. Aid and more aid."),
        ("1.2.4", "Release v1.2.4 is out", "2.1 4.2"),
        ("nodejs", "Runs on node.js", "he runs and runs"),
        ("🎉", "party time 🎉", "Write to Ann about the party"),
        ("red couch", "a red couch", "two red sofas"),
    ],
)
def test_the_better_match_is_first_in_a_tiny_index(build, query, best, other, mode):
    assert build({"other": other, "best": best} | FILLERS).search(query, mode=mode).ids[0] == "best"


def test_a_weaker_match_gains_nothing_over_a_better_one_by_resembling_it(build):
    index = build({"couch": "a red couch", "sofa": "two red sofas"} | FILLERS)
    assert index.search("couch", synonyms={"couch": ["sofa"]}).ids == ["couch", "sofa"]


@pytest.mark.parametrize("mode", ["context", "expanded"])
def test_the_document_that_a_query_names_is_first_though_many_say_it_more_densely(build, mode):
    long = "The Cold War began early. " + " ".join(f"word{n % 150}" for n in range(600))
    others = [{"id": str(n), "title": f"Note {n}", "text": "A cold war, a cold war."} for n in range(100)]
    index = build([*others, {"id": "named", "title": "Cold War", "text": long, "kind": "long"}], senses=False)
    assert "named" not in index.search("cold war", 90, mode="combined").ids
    results = index.search("cold war", mode=mode)
    assert results.ids[0] == "named"
    assert sum(part.score for part in results[0].explanation) == pytest.approx(results[0].score, rel=1e-4)
    assert sorted(index.search("cold war", 200, mode=mode).ids) == sorted([*map(str, range(100)), "named"])
    assert "named" not in index.search("cold war", mode=mode, filter={"kind": {"ne": "long"}}).ids


def test_a_name_leads_to_the_section_that_has_it_as_its_anchor(tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "news.html").write_text("<h1>News</h1><p>pathlib.Path.open is faster. Use pathlib.Path.open.</p>")
    (site / "paths.html").write_text(
        "<h1>pathlib</h1><p>A Path can open.</p><h2 id='pathlib.Path.open'>Path.open()</h2><p>Reads.</p>"
    )
    index = Index.build(Files(site), tmp_path / "index")
    assert index.search("pathlib.Path.open", mode="combined").ids[0] == "news.html"
    for unit in ("document", "passage"):
        hit = index.search("pathlib.Path.open", unit=unit)[0]
        assert (hit.id, hit.passage.anchor) == ("paths.html", "pathlib.Path.open")
        assert "heading" in {part.kind for part in hit.explanation}


def test_a_hits_passage_is_where_the_query_stands_as_a_phrase(build):
    filler = " ".join(f"word{n}" for n in range(60))
    sections = [f"# Part {n}\n\n{filler}." for n in range(9)]
    sections[3] += " A heron was there, and the sky was grey."
    sections[6] += " A grey heron was there, and the sky was."
    assert build({"long": "\n\n".join(sections)}).search("grey heron")[0].passage.heading == ("Part 6",)


def test_a_pinned_word_gives_no_evidence_in_another_sense(crane_index):
    [pin] = {sense.sense for sense in crane_index.search("crane nest").senses if sense.word == "crane"}
    for hit in crane_index.search(f"crane#{pin} steel", 400):
        if hit.id.startswith("machine") and not any(part.word == "crane" for part in hit.explanation):
            assert "phrase" not in {part.kind for part in hit.explanation}
    assert any(part.kind == "phrase" for hit in crane_index.search("crane steel") for part in hit.explanation)


def package(name, text):
    return {"id": name, "title": name, "text": text}


@pytest.mark.parametrize("mode", ["context", "expanded"])
@pytest.mark.parametrize(
    ("query", "first"),
    [("erlang", "erlang"), ("Erlang base", "erlang-base"), ("python requests", "python3-requests")],
)
def test_an_exact_title_is_first_above_a_family_of_near_copies(build, query, first, mode):
    family = [
        package(f"{stem}-{suffix}", f"{stem} OTP modules: {stem} {suffix} runtime of Ericsson")
        for stem in ("erlang", "python-requests")
        for suffix in ["base", *(f"part{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(80))]
    ]
    heads = [package("erlang", "A concurrent language"), package("python3-requests", "HTTP for human beings")]
    results = build([*family, *heads]).search(query, mode=mode)
    assert results.ids[0] == first and "named" in {part.kind for part in results[0].explanation}


def test_a_title_with_only_the_querys_stem_or_one_of_its_parts_is_not_exact(build):
    index = build([package("University", "x"), package("getUniverse", "x"), package("universe12x", "x")])
    assert not [part for hit in index.search("universe") for part in hit.explanation if part.kind == "named"]


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("dsc-w120", "DSCW120P"),
        ("dscw120p", "dsc-w120"),
        ("python", "python3"),
        ("item count", "getItemCount"),
    ],
)
def test_a_code_is_found_however_it_is_divided(build, query, written):
    index = build({"right": f"see {written} here", "wrong": "see dscw730 and counters here"} | FILLERS)
    assert index.search(query, correct=False).ids[0] == "right"


def test_near_copies_do_not_vote_for_each_other(build):
    copies = {f"copy-{n}": "heron quillwort sedge bulrush alder" for n in range(10)}
    others = {
        f"other-{n}": f"heron note{chr(97 + n)} loosestrife willow marsh{chr(97 + n)}" for n in range(10)
    }
    fillers = {f"filler-{n}": f"weather {n}" for n in range(200)}
    hit = next(hit for hit in build(copies | others | fillers).search("heron sedge") if hit.id in copies)
    trace = hit._answer.traces[0]
    evidence = trace.of_query(0)[1].evidence
    assert 0 < evidence[:10, SHARED].max() < 0.15  # each has only its own vote, of one in eight
