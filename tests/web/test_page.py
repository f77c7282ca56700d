"""The page in headless Chromium, against a server on loopback."""

import csv
import re
from urllib.parse import urlencode

import pytest

from eval.speed.serving import serving
from senseir import Index
from tests.corpora import ambiguous_documents

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script><u>under</u>"
LONG_TEXT = "The marsh reed. " * 2000 + "😀 A crane will nest in the wetland marsh."


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    odd = [
        {
            "id": f"{MARKUP}/..",
            "title": MARKUP,
            "text": f"😀😀 𝒜 quagga {MARKUP} crane nest",
            "topic": MARKUP,
        },
        {"id": "long", "text": LONG_TEXT},
        {
            "id": "wide",
            "title": "W" * 300,
            "text": "okapi " + "w" * 300,
            "topic": "w" * 300,
            "date": "2019-03-04",
        },
    ]
    return Index.build([*ambiguous_documents(), *odd], tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="module")
def site(index):
    from eval.browser import chromium

    with serving(index.path) as address, chromium() as browser:
        yield browser.new_page(base_url=address), address


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def page(site):
    """Any script error, breach of the content security policy or outside request fails the test."""
    (page, address), faults = site, []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda said: "Failed to load resource" in said.text or faults.append(said.text),
        "request": lambda request: request.url.startswith(address) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.set_viewport_size({"width": 1280, "height": 900})
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []


def settled(page):
    page.locator("main > :not(noscript)").first.wait_for(state="attached")
    page.locator("[aria-busy]").first.wait_for(state="detached")
    return page


def visit(page, path, **parameters):
    page.goto(f"{path}?{urlencode(parameters)}")
    return settled(page)


def shown(page, within="main"):
    return settled(page).locator(f"{within} .hit").evaluate_all("hits => hits.map(hit => hit.dataset.id)")


def topics(page):
    return {name.partition("-")[0] for name in shown(page)} & {"bird", "machine"}


def machine_sense(index):
    return index.search("crane steel hoist").senses[0].sense


def test_choosing_a_sense_changes_the_results_and_going_back_restores_them(page, expect, index):
    visit(page, "/").get_by_role("combobox").fill("crane")
    page.keyboard.press("Enter")
    expect(page.locator(".choice strong")).to_have_text([sense.label for sense in index.senses("crane")])
    assert topics(page) == {"bird", "machine"}
    assert shown(page) == index.search("crane", diversify=True).ids

    number = machine_sense(index)
    page.locator(f"[data-key=sense-{number}]").click()
    assert topics(page) == {"machine"}
    expect(page).to_have_url(re.compile(rf"/\?q=crane%23{number}"))
    expect(page.locator(".choice[aria-current] .count")).to_contain_text(
        page.locator(".total").inner_text().split()[0]
    )
    page.reload()
    assert topics(page) == {"machine"}
    page.go_back()
    expect(page.get_by_role("combobox")).to_have_value("crane")
    assert topics(page) == {"bird", "machine"}


def test_the_inferred_sense_is_marked(page, expect, index):
    visit(page, "/", q="crane steel hoist")
    expect(page.locator(".choice.likely .badge")).to_have_text(str(machine_sense(index)))


def test_the_keyboard_alone_completes_searches_and_chooses(page, expect, index):
    visit(page, "/", q="bank").keyboard.press("/")
    page.keyboard.type("cra")
    expect(page.get_by_role("option")).to_have_text(["crane"])
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".choices h2")).to_have_text("Which crane?")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".choice[aria-current]")).to_be_focused()
    assert shown(page) == index.search("crane#1").ids
    page.keyboard.press("Enter")
    assert topics(page) == {"bird", "machine"}


def test_modes_filters_pages_and_the_export_follow_the_address(page, index):
    visit(page, "/", q="crane nest").get_by_role("link", name="Words", exact=True).click()
    assert shown(page) == index.search("crane nest", mode="word").ids
    page.locator(".facet a", has_text="machine").first.click()
    settled(page).get_by_label("Add a filter").fill("year=1990..1995")
    page.keyboard.press("Enter")
    settled(page).get_by_role("link", name="Next").click()
    conditions = {"topic": "machine", "year": {"lte": 1995}}
    expected = index.search("crane nest", 1000, mode="word", filter=conditions).ids
    assert shown(page) == expected[10:20] != []
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert [
        row["id"] for row in csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    ] == expected


def test_a_result_explains_itself_and_leads_to_more_like_it(page, expect, index):
    best = index.search("crane hoist", diversify=True)[0]
    visit(page, "/", q="crane hoist").get_by_role("button", name="Why this result").first.click()
    expect(page.locator(".why:visible tfoot")).to_contain_text(f"{best.score:.2f}")
    page.get_by_role("link", name="More like this").first.click()
    assert shown(page) == index.search("", relevant=[best.id]).ids


def test_rankings_stand_side_by_side(page, index):
    visit(page, "/", q="crane hoist").get_by_role("link", name="Compare rankings").click()
    assert shown(page, "[aria-label='Words alone']") == index.search("crane hoist", mode="word").ids
    assert shown(page, "[aria-label='Words and senses']") == index.search("crane hoist").ids


def test_a_words_page_has_a_map_whose_points_show_their_sentences(page, expect, index):
    senses = index.senses("crane")
    visit(page, "/", q="crane").get_by_role("link", name="Explore this word").click()
    expect(page.locator(".entry")).to_have_count(len(senses))
    page.get_by_role("button", name="Fine clusters").first.click()
    expect(page.locator(".clusters b")).to_have_text([cluster.label for cluster in senses[0].clusters])
    expect(page.locator(".shares .value")).to_have_text([str(year) for year in range(1990, 2000)])
    points = senses.map()
    leftmost = min(range(len(points)), key=lambda place: points[place].x)
    page.locator(".dot").nth(leftmost).hover(force=True)
    expect(page.locator("figcaption .example")).to_have_text(str(points[leftmost].line))
    ring = page.locator(".ring")
    before = ring.get_attribute("transform")
    page.locator(".map svg").press("ArrowRight")
    assert ring.get_attribute("transform") != before
    page.locator("[data-key=Sense-2]").click()
    expect(page.locator(".concordance .line")).to_have_text(list(map(str, senses.concordance(2))))


def test_a_document_tells_the_sense_of_a_marked_word(page, expect, index):
    visit(page, "/document", id=index.search("+crane +hoist -title:crane").ids[0])
    page.locator(".word", has_text="crane").first.click()
    expect(page.locator(".meaning [aria-current] .badge")).to_have_text(str(machine_sense(index)))


def test_a_link_to_a_use_deep_in_a_long_text_lands_on_it(page, expect):
    word = visit(page, "/document", id="long", at=LONG_TEXT.index("crane")).locator(".word[aria-current]")
    expect(word).to_have_text("crane")
    expect(word).to_be_in_viewport()


def test_markup_in_documents_and_queries_stays_text(page, expect):
    def no_elements():
        return settled(page).locator("main :is(img, script, u)").count() == 0

    expect(visit(page, "/", q="quagga").locator(".snippet mark")).to_have_text("quagga")
    expect(page.locator(".hit h3")).to_have_text(MARKUP)
    assert no_elements()
    page.locator(".hit h3 a").click()
    expect(page.locator("article h1")).to_have_text(MARKUP)
    assert no_elements()
    for path, parameters in [
        ("/", {"q": MARKUP, "filter": f"topic={MARKUP}"}),
        ("/word", {"word": MARKUP}),
        ("/word", {"word": "crane", "by": "topic"}),
        ("/document", {"id": MARKUP}),
    ]:
        expect(visit(page, path, **parameters).locator("main")).to_contain_text(MARKUP)
        assert no_elements()


def test_every_page_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    pages = (
        "/",
        "/?q=crane+bank",
        "/?q=okapi",
        "/word?word=crane",
        "/document?id=wide",
        "/compare?q=okapi",
        "/docs",
    )
    for address in pages:
        page.goto(address)
        assert settled(page).locator(".problem").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address


def test_a_bad_filter_can_be_removed_and_a_value_replaces_its_fields_range(page, index):
    visit(page, "/", q="nest", mode="word", filter="year").get_by_label("Remove the filter year").click()
    assert shown(page) == index.search("nest", mode="word").ids
    visit(page, "/", q="nest", mode="word", filter="year>1990")
    page.get_by_label("Add a filter").fill("year=1993")
    page.keyboard.press("Enter")
    assert shown(page) == index.search("nest", mode="word", filter={"year": 1993}).ids != []


def test_dates_are_offered_by_year(page, expect):
    visit(page, "/", q="okapi").locator(".facet a", has_text="2019").click()
    assert shown(page) == ["wide"]
    expect(visit(page, "/word", word="crane").get_by_role("link", name="date.month")).to_be_visible()


def test_a_refusal_is_shown_in_words(page, expect):
    expect(visit(page, "/", q="crane", filter="year").get_by_role("alert")).to_contain_text(
        "Write FIELD=VALUE"
    )
