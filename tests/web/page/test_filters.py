"""The filter panel."""

import pytest
from playwright.sync_api import expect

from tests.web.page.site import PLACES, asked, follow, settled, shown, tap, total, visit

pytestmark = pytest.mark.browser


def add_filter(page, text):
    settled(page).get_by_label("Add a filter").fill(text)
    page.keyboard.press("Enter")
    return page


def value(page, text):
    return settled(page).locator(".facet .value", has_text=text)


@pytest.mark.parametrize("mode", ["sense", "expanded"])
def test_a_count_is_what_its_click_gives(page, mode):
    visit(page, "/", q="crane hoist", mode=mode)
    for text in ("usa", "japan", "1993"):
        promised = int(value(page, text).locator(".count").inner_text())
        value(page, text).click()
        assert total(page) == promised


def test_a_second_value_can_be_added_to_the_first(page, index):
    value(visit(page, "/", q="nest", mode="word"), "usa").click()
    follow(page, "Also show japan")
    assert total(page) == index.search("nest", filter={"places": ["usa", "japan"]}).total
    value(page, "usa").click()
    assert asked(page)["filter"] == ["places=japan"]


def test_typing_a_filter_that_is_on_leaves_it_on(page):
    add_filter(visit(page, "/", q="nest", filter=["places=usa", "year>1990"]), "places=usa")
    expect(page.get_by_label("Add a filter")).to_have_value("")
    assert asked(page)["filter"] == ["places=usa", "year>1990"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("japan", {"places": "japan"}),
        ("places=Japan", {"places": "japan"}),
        ("date=March 1987", {"date": "1987-03"}),
    ],
)
def test_a_filter_is_read_as_it_was_meant(page, index, typed, meant):
    expect(add_filter(visit(page, "/", q="nest", mode="word"), typed).locator(".removable")).to_have_count(1)
    assert shown(page) == index.search("nest", mode="word", filter=meant).ids != []
    expect(page.get_by_label("Add a filter")).to_be_focused()


def test_fields_and_values_are_completed(page):
    visit(page, "/", q="nest").get_by_label("Add a filter").fill("pla")
    page.get_by_role("option", name="places=").first.click()
    page.get_by_role("option", name="places=japan").click()
    expect(page.locator(".removable")).to_have_text("places=japan")


@pytest.mark.parametrize("typed", ["year=1995..1991", "colour=red", "places=mars", "zzz"])
def test_a_filter_that_cannot_work_is_explained_beside_the_box(page, typed):
    before = shown(visit(page, "/", q="nest"))
    expect(add_filter(page, typed).locator(".filter-box [role=alert]")).to_be_visible()
    expect(page.get_by_label("Add a filter")).to_have_value(typed)
    assert shown(page) == before


@pytest.mark.parametrize(
    ("path", "bad"),
    [
        ("/", {"filter": "year"}),
        ("/", {"mode": "best", "unit": "line"}),
        ("/compare", {"mode": "best"}),
        ("/concordance", {"filter": "year=1995..1991"}),
    ],
)
def test_a_bad_setting_leaves_the_address_and_the_good_ones_stay(page, path, bad):
    filters = ["places=usa", *([bad["filter"]] if "filter" in bad else [])]
    visit(page, path, q="nest", **bad | {"filter": filters})
    assert asked(page) == {"q": ["nest"], "filter": ["places=usa"]}
    expect(page.locator("main > .problem")).to_have_count(len(bad))
    assert page.locator(".hit, .line").count() > 0


def test_an_unknown_sort_leaves_the_address(page):
    assert asked(visit(page, "/", q="nest", sort="colour")) == {"q": ["nest"]}
    expect(page.get_by_role("alert")).to_contain_text("No document has the field 'colour'")


def test_dates_are_chosen_by_month_or_between_two_days(page, index):
    value(visit(page, "/", q="tapir"), "Mar 1987").click()
    assert shown(page) == ["wire"]
    visit(page, "/", q="nest").get_by_label("From").fill("1987-06-05")
    page.get_by_label("To", exact=True).fill("1987-06-01")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".dates [role=alert]")).to_be_visible()
    page.get_by_label("To", exact=True).fill("1987-06-20")
    page.get_by_role("button", name="Apply").click()
    assert (
        total(page) == index.search("nest", filter={"date": {"gte": "1987-06-05", "lte": "1987-06-20"}}).total
    )


def test_the_remaining_values_are_behind_a_link(page):
    places = visit(page, "/", q="crane").locator("[data-key=facet-places]")
    places.get_by_role("link", name="and 4 more").click()
    expect(places.locator(".value")).to_have_count(len(PLACES))


def test_on_a_phone_the_panel_stays_open_and_in_place(phone):
    visit(phone, "/", q="crane").get_by_text("Filters", exact=True).click()
    for text in ("usa", "1993"):
        value(phone, text).scroll_into_view_if_needed()
        height = value(phone, text).bounding_box()["y"]
        tap(value(phone, text))
        expect(value(phone, text)).to_be_focused()
        assert value(phone, text).bounding_box()["y"] == pytest.approx(height, abs=2)
        expect(phone.locator("summary b", has_text=f"{total(phone)} results")).to_be_in_viewport()
    assert asked(phone)["filter"] == ["places=usa", "year=1993"]
