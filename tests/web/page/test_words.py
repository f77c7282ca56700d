"""A word's page, and the way from it into documents."""

import pytest
from playwright.sync_api import expect

from tests.web.page.site import LONG_TEXT, PROGRAM, PROSE, TABLE, asked, follow, settled, tap, visit

pytestmark = pytest.mark.browser


def test_a_words_page_lists_its_senses_and_their_clusters(page, index):
    senses = index.senses("crane")
    follow(visit(page, "/", q="crane"), "Explore this word")
    expect(page.locator(".entry")).to_have_count(len(senses))
    page.get_by_role("button", name="Fine clusters").first.click()
    expect(page.locator(".clusters b")).to_have_text([cluster.label for cluster in senses[0].clusters])


def test_a_click_holds_a_point_of_the_map_while_the_mouse_crosses_others(page, index):
    points = index.senses("crane").map()
    leftmost = min(range(len(points)), key=lambda place: points[place].x)
    dots, sentence = visit(page, "/word", word="crane").locator(".dot"), page.locator("figcaption .example")
    dots.nth(leftmost).hover(force=True)
    expect(sentence).to_have_text(str(points[leftmost].line))
    dots.nth(leftmost).click(force=True)
    dots.nth(max(range(len(points)), key=lambda place: points[place].x)).hover(force=True)
    expect(sentence).to_have_text(str(points[leftmost].line))
    before = page.locator(".ring").get_attribute("transform")
    page.locator(".map svg").press("ArrowRight")
    assert page.locator(".ring").get_attribute("transform") != before
    for _ in range(2):
        dots.nth(leftmost).click(force=True)
    assert asked(page)["id"] == [points[leftmost].line.id]


def test_shares_stand_on_a_true_time_axis_and_are_read_by_touch_and_keys(phone, index):
    bars, readout = visit(phone, "/word", word="crane").locator(".series button"), phone.locator(".readout")
    expect(bars).to_have_count(9)  # February to October, of which four months have documents
    tap(bars.nth(1))
    march = index.senses("crane").by("date.month")[1]
    expect(readout).to_contain_text("Mar 1987")
    expect(readout.locator("li > b")).to_have_text([f"{share:.0%}" for share in march.shares.values()])
    phone.keyboard.press("ArrowRight")
    expect(readout).to_contain_text("Apr 1987 0 documents")
    follow(phone, "year", exact=True)
    expect(bars).to_have_count(10)


def test_narrowing_and_paging_a_concordance_keep_the_place(page, index):
    sense = index.senses("crane")[1]
    tab = visit(page, "/word", word="crane").locator("[data-key=Sense-2]:not(.also)")
    expect(tab).to_contain_text(sense.label)
    for control in (tab, page.get_by_role("link", name="Next")):
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        box = control.bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)  # the control's own click() may scroll first
        expect(settled(page) and control).to_be_focused()
        assert control.bounding_box()["y"] == pytest.approx(box["y"], abs=2)
    expect(page.locator(".concordance li > .badge")).to_have_text([str(sense.number)] * 20)


def test_a_sense_in_the_address_may_be_a_name_and_a_page_past_the_end(page, index):
    index.rename_sense("bank", 2, "second")
    visit(page, "/word", word="bank", sense="second", page=999)
    assert set(page.locator(".concordance li > .badge").all_inner_texts()) == {"2"}
    assert asked(page)["page"] == [str(-(-index.senses("bank")[1].uses // 20))]
    expect(visit(page, "/word", word="bank", sense="third").get_by_role("alert")).to_contain_text("no sense")


def test_a_pinned_hit_opens_at_a_use_in_that_sense(page, index, machine):
    assert next(tag for tag in index.tag_document("both") if tag.word == "crane").sense != machine
    visit(page, "/", q=f"+gazette +crane#{machine}").locator(".hit a").first.click()
    expect(page.locator(".meaning [aria-current] .badge")).to_have_text(str(machine))
    expect(page.locator(".word[aria-current]")).to_be_in_viewport()


@pytest.mark.parametrize("in_title", [True, False])
def test_a_line_opens_at_its_use_in_a_title_or_of_a_word_with_one_sense(page, index, in_title):
    word = "crane" if in_title else next(w for w in ("heron", "vault", "winch") if len(index.senses(w)) == 1)
    visit(page, "/word", word=word)
    links = page.locator(f".concordance a{'[href*=in_title]' if in_title else ':not([href*=in_title])'}")
    while not links.count():
        follow(page, "Next")
    links.first.click()
    expect(page.locator(f"{'h1' if in_title else '.text'} .word[aria-current]")).to_have_text(
        word, ignore_case=True
    )


def test_a_link_to_a_use_deep_in_a_long_text_lands_on_it(page):
    word = visit(page, "/document", id="long", at=LONG_TEXT.index("crane")).locator(".word[aria-current]")
    expect(word).to_have_text("crane")
    expect(word).to_be_in_viewport()


def test_few_words_are_underlined_and_on_a_phone_their_panel_closes(phone):
    words = visit(phone, "/document", id="both").locator(".word")
    underlined = words.evaluate_all(
        "all => all.filter(w => getComputedStyle(w).textDecorationLine != 'none').length"
    )
    assert 0 < underlined < words.count() / 20
    tap(phone.locator(".notable", has_text="crane"))
    expect(phone.locator(".meaning [aria-current]")).to_be_in_viewport()
    tap(phone.get_by_role("button", name="Close"))
    expect(phone.locator(".meaning")).not_to_be_in_viewport()


def test_any_query_has_a_concordance_that_is_aligned_and_can_be_sorted(page, index):
    query = '"crane nest" OR hero*'
    follow(visit(page, "/", q=query, filter="year>1991"), "Concordance")
    for label, sort in [("Word to the right", "right"), ("year, highest first", "-year")]:
        settled(page).get_by_label("Sort").select_option(label=label)
        lines = index.concordance(query, filter={"year": {"gt": 1991}}, sort=sort).page(0, 20)
        expect(page.locator(".concordance .line")).to_have_text(list(map(str, lines)))
    starts = page.locator(".line mark").evaluate_all("all => all.map(mark => mark.offsetLeft)")
    assert len(starts) == len(lines) > 1 and len(set(starts)) == 1
    page.locator(".source a").first.click()
    expect(page.locator("article")).to_contain_text(lines[0].word)


def test_the_most_ambiguous_words_feed_the_first_page_and_have_their_own(page, index):
    words = [found.word for found in index.ambiguous_words(8)]
    expect(visit(page, "/").locator(".tries .chip")).to_have_text(words)
    expect(follow(page, "More words").locator(".word-card h3").first).to_have_text(words[0])
    follow(page, "Changed by topic").locator(".word-card").first.click()
    assert asked(page) == {"word": [index.shifting_words("topic")[0].word], "by": ["topic"]}


def test_a_chosen_bar_holds_in_view_and_leads_to_its_lines(page, index):
    page.set_viewport_size({"width": 1280, "height": 400})
    bars = visit(page, "/word", word="crane", by="places", sort="right").locator(".shares button")
    bars.first.focus()
    page.keyboard.press("ArrowDown")
    place = bars.nth(1).locator(".value").inner_text()
    bars.nth(2).hover()
    expect(page.locator(".readout p b")).to_have_text(place)
    expect(page.locator(".readout")).to_be_in_viewport(ratio=0.99)
    parameters = asked(follow(page, "Show its lines"))
    assert (parameters["filter"], parameters["sort"]) == ([f"places={place}"], ["right"])
    expect(page.locator(".lines")).to_have_text(
        f"{len(index.concordance('crane', filter={'places': place}))} lines"
    )
    expect(page.locator(".lines")).to_be_in_viewport()
    expect(page.locator(".readout p b")).to_have_text(place)


def test_a_concordance_has_filters_of_its_own_which_keep_its_order(page, index):
    visit(page, "/concordance", q="crane", sort="doubt").get_by_text("Filters", exact=True).click()
    page.locator(".facet .value", has_text="Mar 1987").click()
    lines = index.concordance("crane", filter={"date.month": "1987-03"}, sort="doubt").page(0, 20)
    expect(page.locator(".concordance .line")).to_have_text(list(map(str, lines)))


def test_a_dimmed_point_of_the_map_can_be_held_too(page, index):
    dot = visit(page, "/word", word="crane", sense=1).locator(".dot.dim").first
    dot.click(force=True)
    expect(page.locator(".ring.held")).to_have_count(1)
    expect(page.locator("figcaption .badge")).to_have_text("2")


def test_wrapped_prose_flows_and_tables_and_code_keep_their_lines(phone):
    text = visit(phone, "/document", id="wrapped").locator(".text")
    assert text.inner_text().startswith(PROSE.replace("\n", " ") + "\n    The prices")
    assert text.locator(".block").text_content() == TABLE
    assert phone.evaluate("document.documentElement.scrollWidth") <= 340
    assert visit(phone, "/document", id="program").locator(".text").inner_text() == PROGRAM


def test_an_empty_document_and_a_stop_word_say_what_they_are(page):
    expect(visit(page, "/document", id="empty").locator("article")).to_contain_text("has no text")
    expect(visit(page, "/word", word="the").locator("main > .note")).to_contain_text("has no senses")
    expect(page.locator(".line")).to_have_count(20)
