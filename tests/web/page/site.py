"""The collection behind the page's tests, and what a visitor does and sees."""

from urllib.parse import parse_qs, urlencode, urlsplit

from tests.corpora import TOPICS, ambiguous_documents

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script><u>under</u>"
LONG_TEXT = "The marsh reed. " * 2000 + "😀 A crane will nest in the wetland marsh."
PLACES = ["usa", "japan", "uk", *(f"land {letter}" for letter in "abcdefghi")]
MONTHS = ["FEB", "MAR", "JUN", "OCT"]  # of 1987, with gaps between them


def _about(topic, word, sentences):
    words = TOPICS[topic].split()
    return "\n\n".join([f"The {' '.join(words[:6])} {word} {' '.join(words[6:])}."] * sentences)


MANUAL = "\n\n".join(
    f"{heading}\n\n{_about('river', 'current', 25)}\n\n{last}"
    for heading, last in [
        ("# Care", ""),
        ("## Feeding", "A wombat eats."),
        ("## Housing", "A wombat burrows."),
    ]
)


PROSE = """Showers went on all week
in the cocoa zone, and ended a drought that began in
January, although the soil is still far drier than it
should be."""
TABLE = """Crop      Price    Loan    Release    Call    Stocks
Wheat      2.55    2.40       4.65    4.65      1,200
"""
PROGRAM = """def depth(tree):
    total = count(tree)  # the branches, without their leaves
    return the_longest_of_all_the_branches_in_it or total
"""
WRAPPED = f"{PROSE}\n    The prices follow.\n{TABLE} Reuter"


def documents():
    for number, document in enumerate(ambiguous_documents()):
        date = f"{number % 27 + 1}-{MONTHS[number // 4 % 4]}-1987 07:16:49.94"
        yield document | {"date": date, "places": [PLACES[number % 3], PLACES[number // 4 % len(PLACES)]]}
    yield {
        "id": f"{MARKUP}/..",
        "title": MARKUP,
        "text": f"😀😀 𝒜 quagga {MARKUP} crane nest",
        "topic": MARKUP,
    }
    yield {"id": "empty", "title": "Blank", "text": ""}
    yield {"id": "wrapped", "text": WRAPPED}
    yield {"id": "program", "text": PROGRAM}
    yield {"id": "long", "text": LONG_TEXT}
    yield {
        "id": "both",
        "text": f"Gazette. {_about('bird', 'crane', 60)}\n\n{_about('machine', 'crane', 25)}",
    }
    yield {"id": "manual", "title": "Manual", "text": MANUAL}
    yield {"id": "wide", "title": "W" * 300, "text": "okapi " + "w" * 300, "topic": "w" * 300}
    yield {"id": "wire", "text": "Tapir\x7f\x7f prices rose. Reuter\x03", "date": "27-MAR-1987 07:16:49.94"}


def settled(page):
    page.locator("main > :not(noscript)").first.wait_for(state="attached")
    page.wait_for_selector("[aria-busy]", state="detached")
    return page


def visit(page, path, /, **parameters):
    page.goto(f"{path}?{urlencode(parameters, doseq=True)}")
    return settled(page)


def follow(page, name, exact=False):
    settled(page).get_by_role("link", name=name, exact=exact).first.click()
    return settled(page)


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def tap(element):
    """Playwright cannot touch in a stock Firefox."""
    (element.tap if element.page.context.browser.browser_type.name == "chromium" else element.click)()


def search_box(page):
    return page.get_by_role("combobox", name="Search")


def asked(page):
    """Return the parameters in the page's address."""
    return parse_qs(urlsplit(settled(page).url).query)


def shown(page, within="main"):
    return settled(page).locator(f"{within} .hit").evaluate_all("hits => hits.map(hit => hit.dataset.id)")


def total(page):
    return int(settled(page).locator(".total").inner_text().split()[0].replace(",", ""))


def typed(page, text):
    """Type a query, and wait for the results that come without Enter."""
    search_box(page).fill(text)
    page.wait_for_url(lambda url: parse_qs(urlsplit(url).query).get("typed") == [text])
    return settled(page)


def topics(page):
    return {name.partition("-")[0] for name in shown(page)} & {"bird", "machine"}
