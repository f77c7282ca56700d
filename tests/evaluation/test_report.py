import lxml.html
import pytest

from senseir.evaluation import compare, compare_modes, evaluate, write_report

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
    assert f"{comparison.runs[2].measures['AP']:.4f}" in report.xpath("//tr[th='AP']/td/text()")
    assert report.xpath("//polyline/title/text()") == ["word", "sense", "combined"]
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
