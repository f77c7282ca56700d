"""Narrowing a word by its topics."""

import pytest
from playwright.sync_api import expect

from eval.speed.serving import serving
from senseir import Index
from tests.topic_corpus import documents_with_topics

pytestmark = pytest.mark.browser


def test_a_word_with_one_sense_is_narrowed_and_studied_by_its_topics(browser, tmp_path):
    index = Index.build(documents_with_topics(), tmp_path / "index")
    labels = [topic.label for topic in index.senses("winter").topics]
    with serving(index.path) as address, browser.new_page(base_url=address) as page:
        page.goto("/?q=winter")
        expect(page.get_by_role("heading", name="Topics of winter")).to_be_visible()
        expect(page.locator(".hit")).to_have_count(10)
        expect(page.locator(".hit .sense")).to_have_count(0)
        page.get_by_role("link", name=labels[1]).click()
        expect(page.locator(".total")).to_have_text("120 results")
        expect(page.locator(".hit .facts .sense").first).to_have_text(f"1.2{labels[1]}")
        page.get_by_role("link", name="Explore this word").click()
        expect(page.locator(".entry h2 bdi")).to_have_text("All uses")
        expect(page.locator(".entry .topics bdi")).to_have_text(labels)
        expect(page.locator(".readout .sense bdi")).to_have_text(labels)
        page.get_by_role("navigation", name="Topic").get_by_role("link", name=labels[0]).click()
        expect(page.locator(".lines")).to_have_text("120 lines")


def test_a_topic_has_its_senses_colour_unless_that_is_the_only_sense(browser, tmp_path):
    index = Index.build(documents_with_topics(), tmp_path / "index")

    def colours(word):
        page.goto(f"/word?word={word}")
        expect(page.locator(".entry .topics .badge").first).to_be_visible()
        read = "badges => badges.map(badge => [badge.textContent, getComputedStyle(badge).backgroundColor])"
        return dict(page.locator(".entry .badge").evaluate_all(read))

    with serving(index.path) as address, browser.new_page(base_url=address) as page:
        crane, winter = colours("crane"), colours("winter")
    assert crane["1"] == crane["1.1"] == crane["1.2"] != crane["2"] == crane["2.1"] == crane["2.2"]
    assert winter["1.1"] != winter["1.2"]
