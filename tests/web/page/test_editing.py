"""Correcting senses on the page. Each test undoes its edit, since the index is shared."""

import pytest
from playwright.sync_api import expect

from senseir import Index
from tests.web.page.site import settled, visit

pytestmark = pytest.mark.browser


def stored(index):
    return [(sense.number, sense.name, sense.uses) for sense in Index.open(index.path).senses("bank")]


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def rename(page):
    press(page.locator(".entry"), "Rename")
    page.keyboard.type("shore")
    page.keyboard.press("Enter")
    expect(page.locator(".entry h2").first).to_contain_text("shore")


def merge(page):
    count = page.locator(".entry").count()
    press(page.locator(".entry"), "Merge into")
    page.locator(".chooser .chip:visible").first.click()
    expect(page.locator(".entry")).to_have_count(count - 1)


def split(page):
    count = page.locator(".entry").count()
    page.get_by_role("button", name="Split").first.dblclick()
    expect(page.locator(".entry")).to_have_count(count + 1)


def move_a_line(page):
    press(page.locator(".concordance"), "Move to")
    page.locator(".chooser .chip:visible").first.click()


def move_a_use_in_its_document(page):
    page.locator(".source a").first.click()
    before = page.locator(".meaning [aria-current] .badge").inner_text()
    press(page.locator(".meaning"), "Move to")
    page.locator(".chooser .chip:visible").first.click()
    expect(page.locator(".meaning [aria-current] .badge")).not_to_have_text(before)


@pytest.mark.parametrize("edit", [rename, merge, split, move_a_line, move_a_use_in_its_document])
def test_an_edit_is_stored_and_can_be_undone(page, index, edit):
    before = stored(index)
    edit(visit(page, "/word", word="bank"))
    undo = page.locator("#notice").get_by_role("button", name="Undo")
    expect(undo).to_be_visible()
    assert stored(index) != before
    settled(page) and undo.click()
    expect(page.locator("#notice")).to_contain_text("Undid")
    assert stored(index) == before
