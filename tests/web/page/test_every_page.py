"""What holds for all views."""

import pytest
from playwright.sync_api import expect

from tests.web.page.site import MARKUP, follow, settled, visit

pytestmark = pytest.mark.browser

PAGES = [
    "/",
    "/?q=crane+bank",
    "/?q=okapi",
    "/word?word=crane",
    "/document?id=wide",
    "/compare?q=okapi",
    "/docs",
    "/words?by=date",
    "/concordance?q=okapi",
]

# The lowest contrast, as WCAG defines it, of any colour of text against any plain background.
LOWEST_CONTRAST = """() => {
  const luminance = (name) => {
    const hex = getComputedStyle(document.body).getPropertyValue(`--${name}`)
      .slice(1).replace(/^(.)(.)(.)$/, "$1$1$2$2$3$3");
    const linear = hex.match(/../g).map((pair) => parseInt(pair, 16) / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
  };
  const senses = Array.from({ length: 10 }, (_, place) => `sense-${place + 1}`);
  const inks = ["ink", "soft", "quiet", "link", "wrong", ...senses];
  return Math.min(...inks.map(luminance).flatMap((ink) =>
    ["paper", "card", "tint"].map(luminance).map((ground) => Math.max(ink / ground, ground / ink))));
}"""


def test_markup_in_documents_and_queries_stays_text(page):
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
    ]:
        expect(visit(page, path, **parameters).locator("main")).to_contain_text(MARKUP)
        assert no_elements()


@pytest.mark.parametrize(("adopted", "state"), [(True, "ranking fitted"), (False, "confidence calibrated")])
def test_the_foot_of_the_page_tells_of_a_fit(page, adopted, state):
    info = page.request.get("/api/info").json() | {"fit": {"queries": 1200, "adopted": adopted}}
    with page.route("**/api/info", lambda route: route.fulfill(json=info)):
        expect(visit(page, "/").locator("footer")).to_contain_text(f"{state} on 1,200 judged queries")


def test_dates_are_written_out_and_control_characters_are_not_drawn(page):
    for text in (
        visit(page, "/", q="tapir").locator(".hit").text_content(),
        follow(page, "wire").locator("article").text_content(),
    ):
        assert "27 Mar 1987" in text and "07:16" not in text
        assert text.isprintable()


def test_every_page_fits_a_phone(phone):
    for address in PAGES:
        phone.goto(address)
        assert settled(phone).locator(".problem").count() == 0, address
        assert phone.evaluate("document.documentElement.scrollWidth") <= 340, address


def test_text_has_enough_contrast_by_day_and_by_night(page):
    visit(page, "/")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5


@pytest.mark.parametrize("path", ["/nope", "/no/such/page"])
def test_an_unknown_address_is_a_page_from_which_one_can_search(page, path):
    assert page.goto(path).status == 404
    page.get_by_label("Search").fill("okapi")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(1)


def test_the_reference_has_a_call_and_its_answer_for_each_operation(page):
    operations = visit(page, "/docs").locator(".operation")
    expect(operations).to_have_count(
        sum(map(len, page.request.get("/openapi.json").json()["paths"].values()))
    )
    for operation in operations.all():
        assert "#" not in operation.locator(".call").inner_text()
        answer = operation.locator(".answer").inner_text()
        assert answer and "detail" not in answer
    expect(operations.first.locator(".call")).to_contain_text("%231")
