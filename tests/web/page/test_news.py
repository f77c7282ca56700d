"""The page on the real news, where rare words, headlines and untidy text show what made-up documents hide."""

import re

import pytest
from playwright.sync_api import expect

from eval.speed.serving import serving
from senseir import Files, Index
from tests.web.page.site import asked, follow, press, search_box, settled, shown, tap, total, typed, visit

pytestmark = [pytest.mark.browser, pytest.mark.data]
IN_FIREFOX = True


@pytest.fixture(scope="session")
def index(data_dir, tmp_path_factory):
    return Index.build(Files(data_dir / "news" / "reuters.jsonl.xz"), tmp_path_factory.mktemp("news"))


@pytest.fixture(scope="session")
def address(index):
    with serving(index.path, "--edit") as address:
        yield address


def test_more_like_this_leaves_the_sort_behind(page, index):
    first = shown(visit(page, "/", q="coffee", sort="date"))[0]
    assert shown(follow(page, "More like this")) == index.search("", relevant=first).ids


def test_a_senses_link_finds_as_many_documents_as_it_says(page):
    follow(visit(page, "/", q="interest", mode="expanded", filter="places=usa"), "Explore")
    link = page.get_by_role("link", name="Search its").last
    promised = int(re.sub(r"\D", "", link.inner_text()))
    link.click()
    assert total(page) == promised


@pytest.mark.parametrize("month", ["date.month=1987-03", "date=March 1987"])
def test_a_range_replaces_the_month_and_the_boxes_show_what_holds(page, index, month):
    boxes = visit(page, "/", q="oil", filter=month).locator(".dates input")
    assert [box.input_value() for box in boxes.all()] == ["1987-03-01", "1987-03-31"]
    days = {"gte": "1987-04-01", "lte": "1987-04-10"}
    for box, day in zip(boxes.all(), days.values(), strict=True):
        box.fill(day)
    page.get_by_role("button", name="Apply").click()
    assert total(page) == index.search("oil", filter={"date": days}).total > 0
    assert [box.input_value() for box in boxes.all()] == [*days.values()]


def test_a_suggested_headline_finds_its_story(page):
    search_box(visit(page, "/", q="oil", sort="date")).fill("bp <bp> does")
    page.get_by_role("option", name="DOES NOT PLAN TO HIKE").click()
    expect(page.locator(".hit h3").first).to_contain_text("BP <BP> DOES NOT PLAN TO HIKE")


def test_a_typed_word_is_whole_for_the_export_and_after_a_sort(page, index):
    export = typed(visit(page, "/"), "gold").get_by_role("link", name="Export")
    assert "as_you_type" not in export.get_attribute("href")
    page.get_by_label("Sort").select_option(label="date, oldest first")
    assert shown(page) == index.search("gold", sort="date").ids


@pytest.mark.parametrize(("start", "word"), [("intere", "interest"), ("coff", "coffee")])
def test_a_hit_and_enter_lead_to_what_was_just_shown(page, start, word):
    typed(visit(page, "/"), start).locator(".hit h3 a").first.click()
    expect(page.locator(".text mark").first).to_contain_text(word, ignore_case=True)
    page.go_back()
    expect(search_box(page)).to_have_value(start)
    search_box(page).press("Enter")
    assert asked(page) == {"q": [word]}


def test_a_comparison_says_what_is_left_out(page, index):
    sense = min(index.senses("interest"), key=lambda own: own.count)
    holders = set(index.search(sense.pin, 10_000).ids)
    visit(page, "/compare", q=sense.pin, sort="date")
    expect(page.get_by_text("Your sort by date is left aside")).to_be_visible()
    plain = page.locator("[aria-label='Plain words'] .hit")
    left_out = ["left out" in text for text in plain.all_inner_texts()]
    assert any(left_out) and left_out == [name not in holders for name in shown(page)[:10]]


def test_abbreviations_have_no_senses_and_long_lists_say_where_they_end(page):
    for query in ("AT&T", "U.S."):
        assert total(visit(page, "/", q=query)) and not page.locator(".choices").count()
    expect(visit(page, "/", q="").locator(".limit")).to_contain_text("first 10,000")


def test_a_phone_shows_both_contexts_of_a_long_match(phone):
    right = visit(phone, "/concordance", q='"securities and exchange commission"').locator(".right").first
    match, whole = right.locator("mark").bounding_box(), right.bounding_box()
    assert whole["width"] * whole["height"] > 1.5 * match["width"] * match["height"]
    expect(phone.locator(".left").first).to_be_in_viewport()


def test_on_a_phone_the_panel_covers_neither_its_word_nor_its_button(phone):
    word = visit(phone, "/document", id="1").locator(".notable").nth(3)
    word.evaluate("word => word.scrollIntoView({ block: 'end' })")
    tap(word)
    expect(phone.get_by_role("button", name="Move to")).to_be_in_viewport(ratio=0.99)
    box = settled(phone) and word.bounding_box()
    assert 0 < box["y"] + box["height"] <= phone.locator(".meaning").bounding_box()["y"]


def test_a_list_of_clusters_stays_open_after_a_move_and_after_going_back(page, index):
    sense = max(index.senses("interest"), key=lambda own: len(own.clusters))
    entry = visit(page, "/word", word="interest").locator(".entry").nth(sense.number - 1)
    press(entry, "Fine clusters")
    press(entry.locator(".clusters"), "Move to")
    press(entry.locator(".clusters"), "A new sense")
    expect(entry.locator(".clusters > li")).to_have_count(len(sense.clusters) - 1)
    expect(entry.locator(".clusters button").first).to_be_focused()
    example = entry.locator(".clusters .example a").last
    example.focus()
    height = example.bounding_box()["y"]
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_be_visible()
    page.go_back()
    expect(example).to_be_focused()
    assert example.bounding_box()["y"] == pytest.approx(height, abs=2)
    Index.open(index.path).undo_sense_edit("interest")


def test_a_weak_answer_says_so_and_a_good_one_does_not(page):
    expect(visit(page, "/", q="who won the world cup in 2014").locator(".weak")).to_contain_text("confidence")
    expect(visit(page, "/", q="who won the world cu* in 2014 ").locator(".weak")).to_be_visible()
    for query in ("coffee quota talks", "coffee quot* "):
        assert shown(visit(page, "/", q=query)) and not page.locator(".weak").count()
