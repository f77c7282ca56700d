import lxml.html
import pytest

from eval.browser import chromium
from senseir.evaluation import compare, compare_modes, evaluate, write_report
from senseir.evaluation.modes import COMPARED_MODES

TOPICS = {"1": "crane wetland", "2": "bank loan"}
QRELS = {topic: {f"{kind}-{n}": 1 for n in range(100)} for topic, kind in (("1", "bird"), ("2", "money"))}


@pytest.fixture
def page(tmp_path):
    def page(comparison):
        write_report(comparison, tmp_path / "report.html")
        return lxml.html.parse(tmp_path / "report.html").getroot()

    return page


def test_the_page_has_the_table_a_curve_for_each_mode_and_each_topics_senses(crane_index, page):
    comparison = compare_modes(crane_index, TOPICS, QRELS)
    report = page(comparison)
    assert f"{comparison.runs[2].measures['AP']:.4f}" in report.xpath("//tr[th='combined']/td[1]//text()")
    assert report.xpath("//polyline/title/text()") == list(COMPARED_MODES)
    chosen = crane_index.search("crane wetland").senses[0]
    assert f"crane#{chosen.sense}" in report.xpath("//tr[th='1']//li/b/text()")


def test_a_bar_shows_each_gain_and_loss_and_links_to_its_topic(page):
    qrels = {topic: {"a": 1} for topic in "123"}
    runs = {"old": {"1": ["x", "a"], "2": ["a"], "3": ["a"]}, "new": {"1": ["a"], "2": ["x"], "3": ["a"]}}
    report = page(compare([evaluate(run, qrels, name=name) for name, run in runs.items()]))
    gain, loss = report.xpath("//rect")
    assert (gain.get("class"), loss.get("class")) == ("gain", "loss")
    assert float(loss.get("height")) == 2 * float(gain.get("height"))
    assert report.get_element_by_id(loss.getparent().get("href")[1:])[0].text == "2"


def test_names_and_queries_stay_text_and_nothing_is_fetched(crane_index, page):
    markup = '"></title><script>alert(1)</script><img src=x>'
    comparison = compare_modes(crane_index, {markup: f"crane wetland {markup}"}, {markup: QRELS["1"]})
    comparison.runs[2].name = markup
    report = page(compare(comparison.runs))
    assert not report.xpath("//script | //link | //*[@src] | //*[@href and not(starts-with(@href, '#'))]")
    assert f"crane wetland {markup}" in report.text_content()


@pytest.mark.parametrize("measures", ["AP", "NumRet", "IPrec"])
def test_one_run_that_found_nothing_relevant_still_gets_a_page(page, measures):
    report = page(compare([evaluate({"1": ["x"]}, {"1": {"a": 1}}, measures)]))
    assert report.xpath("//tr[@id]/th/text()") == ["1"]


def runs_with_ranks(**ranks):
    """Each topic has one relevant document, which a run puts at the rank given."""
    qrels = {str(topic): {"a": 1} for topic in range(12)}
    return [
        evaluate({str(topic): [*"wxyz"[: rank - 1], "a"] for topic, rank in enumerate(own)}, qrels, name=name)
        for name, own in ranks.items()
    ]


@pytest.mark.parametrize(
    ("runner_up", "sentence"),
    [
        ([2, 3] * 6, "top won with AP 0.9583, and its lead over next (0.4167) is significant (p < 0.001"),
        ([1] * 10 + [2, 2], "top won with AP 0.9583, and its lead over next (0.9167) is not significant"),
        ([2] + [1] * 11, "No run won: top and next tie with AP 0.9583."),
    ],
)
def test_the_verdict_tests_the_winner_against_the_runner_up(page, runner_up, sentence):
    report = page(compare(runs_with_ranks(base=[5] * 12, top=[1] * 11 + [2], next=runner_up)))
    assert report.find_class("verdict")[0].text.startswith(sentence)


def linked_topics(report):
    def topic(link):
        return report.get_element_by_id(link.get("href")[1:])[0].text

    return [list(map(topic, listed.xpath("li//a"))) for listed in report.xpath("//section/ol")]


def test_each_runs_largest_losses_and_gains_link_to_their_rows(page):
    rest = [5] * 8  # these are the worst topics of every run, and tell nothing
    runs = runs_with_ranks(base=[1, 1, 2, 4, *rest], mixed=[2, 4, 1, 1, *rest], better=[1, 1, 1, 4, *rest])
    assert linked_topics(page(compare(runs))) == [["1", "0"], ["3", "2"], [], ["2"]]


def test_a_run_that_is_alone_lists_its_worst_and_best_topics(page):
    worst, best = linked_topics(page(compare(runs_with_ranks(one=[5, 4, 3, *[2] * 8, 1]))))
    assert (worst[:3], best[0]) == (["0", "1", "2"], "11")


@pytest.mark.browser
def test_a_phone_shows_every_runs_first_measure_without_scrolling_sideways(crane_index, tmp_path):
    write_report(compare_modes(crane_index, TOPICS, QRELS, sweep={"k1": [0.9, 1.2]}), tmp_path / "page.html")
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 390, "height": 800})
        tab.goto((tmp_path / "page.html").as_uri())
        cells = tab.locator(".means >> nth=0").locator("td:nth-child(2)").all()
        for cell in [*cells, *tab.locator(".topics td").all()]:
            assert cell.bounding_box()["x"] + cell.bounding_box()["width"] <= 390
        assert cells and tab.evaluate("document.documentElement.scrollWidth") <= 390
