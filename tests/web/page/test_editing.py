"""Correcting senses on the page. Each test's edits are undone after it, since the index is shared."""

import pytest
from playwright.sync_api import expect

from senseir import Index
from tests.web.page.site import follow, press, settled, total, visit

pytestmark = pytest.mark.browser
IN_FIREFOX = True


@pytest.fixture(autouse=True)
def _undone_afterwards(index):
    earlier = len(edits(index))
    yield
    for _ in edits(index)[earlier:]:
        Index.open(index.path).undo_sense_edit("bank")


def edits(index):
    return Index.open(index.path).senses("bank").edits


def stored(index):
    return [(sense.number, sense.name, sense.uses) for sense in Index.open(index.path).senses("bank")]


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


def test_a_renamed_sense_shows_a_pin_that_finds_it(page):
    press(visit(page, "/word", word="bank").locator(".entry"), "Rename")
    page.keyboard.type('the "wet" side, #1')
    page.keyboard.press("Enter")
    pin = page.locator(".entry").first.locator("code").nth(1).inner_text()
    expect(page.locator("#notice")).to_contain_text(pin)
    expected = total(follow(page, "Search its"))
    assert total(visit(page, "/", q=pin)) == expected > 0


@pytest.mark.parametrize("action", ["Undo", "Split"])
def test_an_edit_from_an_older_tab_is_refused_and_the_page_refreshes(page, index, action):
    Index.open(index.path).rename_sense("bank", 1, "first")
    visit(page, "/word", word="bank")
    Index.open(index.path).rename_sense("bank", 1, "later")
    before = edits(index)
    press(page, action)
    expect(page.locator("#notice [role=alert]")).to_contain_text("Nothing was changed")
    expect(page.locator(".entry h2").first).to_contain_text("later")
    assert edits(index) == before


def test_an_edit_of_another_word_does_not_make_the_page_stale(page, index):
    visit(page, "/word", word="bank")
    other = Index.open(index.path)
    other.rename_sense("crane", 1, "elsewhere")
    other.undo_sense_edit("crane")
    rename(page)


def test_edits_made_while_one_is_saved_are_each_made_once_and_can_be_told_apart(page, index):
    earlier = len(edits(index))
    buttons = visit(page, "/word", word="bank").get_by_role("button", name="Split")
    buttons.evaluate_all("([first, second]) => [first, first, second].forEach((own) => own.click())")
    expect(page.locator("#notice .undo")).to_have_count(2)
    made = edits(index)[earlier:]
    assert len(made) == 2
    expect(page.locator(".history li").first).to_contain_text(f"Edit {made[1].number}: {made[1].description}")
    settled(page).locator(".history .undo").first.dblclick()
    expect(page.locator("#notice")).to_contain_text("Undid")
    assert settled(page) and edits(index)[earlier:] == made[:1]


def test_a_phrase_is_previewed_and_then_given_to_a_sense(page, index):
    phrase = next(f"bank {word}" for word in ("loan", "rate", "cash") if index.concordance(f'"bank {word}"'))
    uses, before = len(index.concordance(f'"{phrase}"')), stored(index)
    press(visit(page, "/word", word="bank"), "Give a phrase")
    page.get_by_label("Phrases").fill(phrase)
    press(page.locator(".teaching"), "A new sense")
    expect(page.locator(".preview mark")).to_have_count(uses)
    assert stored(index) == before
    press(page.locator(".preview:visible"), f"Move {uses} use")
    expect(page.locator(".entry")).to_have_count(len(before) + 1)
    assert stored(index)[-1][2] == uses


def test_the_uses_that_would_follow_a_move_are_shown_first(page, index):
    press(visit(page, "/word", word="bank").locator(".concordance"), "Move to")
    page.locator(".chooser:visible").get_by_label("Let similar uses follow").check()
    press(page.locator(".chooser:visible"), "A new sense")
    expect(page.locator(".preview:visible")).to_contain_text("would follow")
    confirm = page.locator(".preview .button")
    promised = int(confirm.inner_text().split()[1])
    confirm.click()
    expect(page.locator("#notice .undo")).to_be_visible()
    assert stored(index)[-1][2] == promised


def test_after_a_move_the_next_line_has_the_focus_in_the_same_place(page):
    buttons = visit(page, "/word", word="bank", sense=1).locator(".source button")
    following = buttons.nth(11).get_attribute("data-key")
    buttons.nth(10).click()
    chip = page.locator(".chooser .chip:visible").first
    chip.focus()
    height = buttons.nth(10).bounding_box()["y"]
    page.keyboard.press("Enter")
    expect(page.locator(f"[data-key='{following}']")).to_be_focused()
    assert buttons.nth(10).bounding_box()["y"] == pytest.approx(height, abs=2)


def test_a_named_sense_without_uses_is_only_offered_as_a_destination(page, index):
    writer = Index.open(index.path)
    writer.rename_sense("bank", 1, "vacant")
    writer.move_uses("bank", list(writer.senses("bank").lines(1)), 2)
    press(visit(page, "/word", word="bank").locator(".concordance"), "Move to")
    expect(page.locator(".entry h2", has_text="vacant")).to_have_count(0)
    expect(page.locator(".chip:visible", has_text="vacant")).to_have_count(1)


def test_a_name_that_is_being_typed_outlasts_another_edit(page):
    last = visit(page, "/word", word="bank").locator(".entry").last
    press(last, "Rename")
    page.keyboard.type("len")
    page.get_by_role("button", name="Split").first.evaluate("button => button.click()")
    expect(page.locator("#notice .undo")).to_be_visible()
    settled(page).keyboard.type("der")
    expect(page.get_by_label("Name of sense 2")).to_have_value("lender")
