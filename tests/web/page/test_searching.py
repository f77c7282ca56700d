"""Searching, choosing a sense and moving among results."""

import csv

import pytest
from playwright.sync_api import expect

from tests.web.page.site import asked, follow, search_box, settled, shown, topics, total, typed, visit

pytestmark = pytest.mark.browser


def test_choosing_a_sense_changes_the_results_and_going_back_restores_them(page, index, machine):
    search_box(visit(page, "/")).fill("crane")
    page.keyboard.press("Enter")
    expect(page.locator(".choice strong")).to_have_text([sense.label for sense in index.senses("crane")])
    assert shown(page) == index.search("crane", diversify=True).ids
    assert topics(page) == {"bird", "machine"}

    page.locator(f"[data-key=sense-{machine}]").click()
    assert (asked(page)["q"], topics(page)) == ([f"crane#{machine}"], {"machine"})
    expect(page.locator(".choice[aria-current] .count")).to_have_text(f"{total(page)} results")
    page.reload()
    assert topics(page) == {"machine"}
    page.go_back()
    expect(search_box(page)).to_have_value("crane")
    assert topics(page) == {"bird", "machine"}


def test_the_inferred_sense_is_marked(page, machine):
    expect(visit(page, "/", q="crane steel hoist").locator(".choice.likely .badge")).to_have_text(
        str(machine)
    )


@pytest.mark.parametrize("query", ["+crane nest", "crane nest"])
def test_undoing_a_sense_gives_back_the_query_as_it_was_typed(page, query):
    visit(page, "/", q=query, word="crane").locator("[data-key=sense-1]").click()
    assert asked(page)["q"] == ["+crane#1 nest"]
    page.locator(".choice[data-key=sense-2]").click()
    assert asked(follow(page, "All senses"))["q"] == [query]


def test_the_keyboard_alone_completes_searches_and_chooses(page, index):
    visit(page, "/", q="bank").keyboard.press("/")
    page.keyboard.type("cra")
    expect(page.locator("#search [role=option]").first).to_have_text("crane")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(settled(page).locator(".choices h2")).to_have_text("Which crane?")
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".choice[aria-current]")).to_be_focused()
    assert shown(page) == index.search("crane#2").ids
    page.keyboard.press("Enter")
    assert topics(page) == {"bird", "machine"}


def test_the_results_and_the_next_page_are_few_keys_away(page):
    search_box(visit(page, "/", q="crane bank")).focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".hit a").first).to_be_focused()
    for _ in range(10):
        page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Next")).to_be_focused()
    page.keyboard.press("Enter")
    assert asked(page)["page"] == ["2"]
    page.keyboard.press("Tab")
    expect(page.locator(".hit a").first).to_be_focused()
    expect(page.locator(".hit").first).to_be_in_viewport()


def test_pages_have_numbers_and_one_past_the_end_is_the_last(page, index):
    ids = index.search("crane", 1000, mode="word").ids
    last = -(-len(ids) // 10)
    assert shown(follow(visit(page, "/", q="crane", mode="word"), "Page 3")) == ids[20:30]
    assert shown(visit(page, "/", q="crane", mode="word", page=999)) == ids[10 * (last - 1) :]
    expect(page.locator("[aria-current=page]")).to_have_text(str(last))
    assert asked(page)["page"] == [str(last)]


def test_modes_filters_pages_and_the_export_follow_the_address(page, index):
    follow(visit(page, "/", q="crane nest"), "Words", exact=True)
    assert shown(page) == index.search("crane nest", mode="word").ids
    page.locator(".facet .value", has_text="machine").first.click()
    settled(page).get_by_label("Add a filter").fill("year=1990..1995")
    page.keyboard.press("Enter")
    expect(page.locator(".removable")).to_have_count(2)
    conditions = {"topic": "machine", "year": {"lte": 1995}}
    expected = index.search("crane nest", 1000, mode="word", filter=conditions).ids
    assert shown(follow(page, "Next")) == expected[10:20] != []
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows] == expected


def test_a_result_explains_itself(page, index):
    best = index.search("crane hoist")[0]
    visit(page, "/", q="crane hoist").get_by_role("button", name="Why this result").first.click()
    expect(page.locator(".why:visible tfoot")).to_contain_text(f"{best.score:.2f}")


@pytest.mark.parametrize("link", ["Compare rankings", "More like this", "Explore this word", "a hit"])
def test_going_back_to_the_results_loses_nothing(page, link):
    before = asked(visit(page, "/", q="crane bank", mode="sense", filter="year>1991", word="crane", page=2))
    (page.locator(".hit a") if link == "a hit" else page.get_by_role("link", name=link)).first.click()
    assert asked(follow(page, "Back to the results")) == before


def test_more_like_this_keeps_the_filters_and_the_next_query_the_mode(page, index):
    first = shown(visit(page, "/", q="crane", mode="word", filter="year=1993"))[0]
    assert (
        shown(follow(page, "More like this")) == index.search("", relevant=first, filter={"year": 1993}).ids
    )
    page.locator(".hit a").first.click()
    search_box(settled(page)).fill("nest")
    page.keyboard.press("Enter")
    assert asked(page) == {"q": ["nest"], "mode": ["word"], "filter": ["year=1993"]}


def test_a_pinned_search_is_compared_with_its_plain_words(page, index, machine):
    visit(page, "/", q="crane load", word="crane").locator(f"[data-key=sense-{machine}]").click()
    seen = shown(page)
    follow(page, "Compare rankings")
    assert shown(page, "[aria-label='Your search']") == seen
    assert shown(page, "[aria-label='Plain words']") == index.search("crane load", mode="word").ids


@pytest.mark.parametrize(
    ("parameters", "advice"),
    [
        ({"q": "heron", "filter": "topic=money"}, "Remove the filter topic=money"),
        ({"q": '"heron vault"'}, "Search for any of the words heron vault"),
    ],
)
def test_no_hits_comes_with_links_that_find_some(page, parameters, advice):
    item = visit(page, "/", **parameters).locator(".no-hits li", has_text=advice)
    promised = item.locator(".count").inner_text()
    assert f"{total(follow(page, advice))} results" == promised != "0 results"


def test_results_come_while_typing_and_are_one_step_in_the_history(page, index):
    visit(page, "/", q="vault").keyboard.press("/")
    for keys, text in [("wetl", "wetl"), ("and hero", "wetland hero")]:
        page.keyboard.type(keys)
        page.wait_for_url(lambda url, text=text: url.endswith(f"typed={text.replace(' ', '+')}"))
        assert shown(page) == index.search(text, as_you_type=True).ids != []
    expect(search_box(page)).to_be_focused()
    page.go_back()
    assert asked(page) == {"q": ["vault"]}


def test_a_typo_is_corrected_visibly_and_the_visitor_can_insist(page, index):
    expect(visit(page, "/", q="wetlnd").locator(".suggestion")).to_contain_text("Showing results for wetland")
    assert shown(page) == index.search("wetland").ids
    assert shown(follow(page, "wetlnd")) == []


def test_the_collection_can_be_browsed_and_sorted_without_a_query(page, index):
    assert total(follow(visit(page, "/"), "All documents")) == len(index)
    page.locator(".facet .value", has_text="japan").click()
    settled(page).get_by_label("Sort").select_option(label="date, newest first")
    assert shown(page) == index.search("", filter={"places": "japan"}, sort="-date").ids


def test_a_hit_shows_its_headings_and_opens_at_its_passage(page):
    expect(visit(page, "/", q="wombat burrows").locator(".path bdi")).to_have_text(["Care", "Housing"])
    page.get_by_label("Passages").check()
    assert shown(page) == ["manual", "manual"]
    page.locator(".hit a").first.click()
    expect(page.locator(".passage mark", has_text="burrows")).to_be_in_viewport()
    expect(page.locator(".text").get_by_role("heading")).to_have_count(3)


def test_a_pin_leaves_operators_and_brackets_alone(page):
    query = '(crane OR  "grey heron"~2) AND nest^2'
    visit(page, "/", q=query, word="crane").locator("[data-key=sense-1]").click()
    assert asked(page)["q"] == [query.replace("crane", "crane#1")]
    assert asked(follow(page, "All senses"))["q"] == [query]


def test_several_senses_can_be_chosen_and_left_out_again(page, index):
    follow(visit(page, "/", q="crane#1"), "Also show sense 2")
    assert (asked(page)["q"], total(page)) == (["crane#1,2"], index.search("crane#1,2").total)
    expect(page.locator(".choice[data-key=sense-2]")).to_be_focused()
    page.locator(".choice[data-key=sense-1]").click()
    assert asked(page)["q"] == ["crane#2"]


@pytest.mark.parametrize("name", ["Concordance", "Compare rankings", "Words", "Next"])
def test_each_link_finishes_the_word_that_is_being_typed(page, name):
    parameters = asked(follow(typed(visit(page, "/", q="vault"), "wetl"), name, exact=True))
    assert parameters["q"] == ["wetland"] and "typed" not in parameters


def test_passages_are_counted_and_their_pages_are_known_at_once(page, index):
    passages = index.search("crane", 1000, unit="passage")
    visit(page, "/", q="crane", unit="passage")
    expect(page.locator(".total")).to_have_text(f"{len(passages)} passages in {passages.total} documents")
    expect(page.locator(".numbers a").last).to_have_text(str(-(-len(passages) // 10)))


def test_a_snippet_and_a_document_leave_out_the_markup_of_a_heading(page):
    expect(visit(page, "/", q="housing").locator(".snippet mark")).to_have_text("Housing")
    assert "#" not in page.locator(".snippet").inner_text()
    page.locator(".snippet").locator("..").get_by_role("link").first.click()
    expect(page.locator(".text .heading mark")).to_have_text("Housing")
    assert "#" not in page.locator(".text").inner_text()
