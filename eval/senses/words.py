"""Model-labelled words with one meaning or with several. No test word had a part in fitting any constant."""

import csv
from pathlib import Path

_ANYWHERE = """
    quickly winter bicycle said 39 piano volcano oxygen hospital tennis museum poet bishop malaria wheat
    airport telescope election painter uranium railway daughter tuesday approximately rarely century
    usually expensive village kilometre father abandon improve suggest cousin island beer insect soldier
    january famine ancient lawyer purchase dangerous rainfall chess kidney tiny afternoon mountain murder
    vegetable decade slowly summer automobile teacher wife hundred 1987 believe frequently physician poem
    cathedral sugar tomato elephant festival prisoner weapon guitar telephone protein planet lake emperor
    journalist mathematics tourism salary ocean forest rain sister nephew suddenly announce explain build
    destroy larger oldest useful modern northern eastern tomorrow yesterday sunday temperature population
    hotel restaurant furniture clothing nitrogen tuberculosis photograph lecture treaty pregnancy poverty
    smaller difficulty allow accept prevent entire huge rural coffee horse sheep copper
"""
_WIKIPEDIA_SEVERAL = """
    java crane bass python jaguar mole bow pound palm virus tablet boxer cobra eagle mustang apache shell
    hard pool club chair deck trunk pitcher yard square tie file article cabinet fan mine nail coach sheet
    bolt jam pupil temple bug plot subject georgia jordan titan atlas oracle
"""
_SPEECHES_ONE = """
    army navy treaty farmer children citizen money war peace tax congress expenditure law people year
    necessary recommend territory revenue railroad school woman hope believe difficult freedom danger
    country increase provide already soon dollar family health economy legislation agriculture prosperity
    commerce attention purpose problem opportunity
"""
_SPEECHES_SEVERAL = """
    right state present subject order capital article mean class post line arm term current head plant
"""
_NEWS_ONE = """
    company million billion percent analyst investor quarter loan price year month week sales profit
    customer executive chairman dollar debt acquisition loss expect reported business employee official
    spokesman agreement increase food salad dinner people child woman know think really
"""
_NEWS_SEVERAL = """
    line hard share plant point
"""
_ABSTRACTS_ONE = """
    amplifier transistor ionosphere frequency voltage circuit electron measurement calculate describe
    discuss obtain method result theory equation temperature experiment velocity pressure nozzle
    supersonic turbulent aircraft analysis investigate patient disease cancer diet women risk blood mice
    vitamin clinical significantly treatment
"""

TUNING_ONE_MEANING = {
    "passages": _ANYWHERE,
    "homonyms": _ANYWHERE,
    "speeches": _ANYWHERE + _SPEECHES_ONE,
    "news": _ANYWHERE + _NEWS_ONE,
    "npl": _ABSTRACTS_ONE,
    "cranfield": _ABSTRACTS_ONE,
    "nfcorpus": _ABSTRACTS_ONE,
}
TUNING_SEVERAL_MEANINGS = {
    "passages": _WIKIPEDIA_SEVERAL,
    "speeches": _SPEECHES_SEVERAL,
    "news": _NEWS_SEVERAL,
}

TEST_ONE_SUBJECT = """
    glacier violin chemist diabetes basketball algebra asteroid monastery vaccine locomotive enzyme sonnet
    inflation dinosaur referendum helicopter potassium earthquake sculptor grammar antibiotic senator
    symphony electron cavalry rugby buddhism compiler peninsula filmmaker
"""
TEST_ANY_SUBJECT = """
    husband october previous difficult eventually nineteenth famous percent similar student newspaper
    thousand brother annual unable recently friend researcher biography decline
"""
TEST_SEVERAL_MEANINGS = """
    amazon phoenix delta tank pitch mint cricket nucleus conductor lincoln pole horn cardinal queen ruby
    bond chip drill matrix saturn
"""

Phrases = dict[str, list[list[str]]]
"""By word, and then for each of its meanings: set phrases that fix that meaning."""


def read_phrases(path: Path) -> Phrases:
    phrases: Phrases = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            phrases.setdefault(row["word"], []).append(row["phrases"].split(", "))
    return phrases


TUNING_PHRASES, TEST_PHRASES = (
    read_phrases(Path(__file__).with_name(f"{name}_phrases.tsv")) for name in ("tuning", "test")
)
