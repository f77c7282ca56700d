"""Sense-labelled text for the experiments of Gale, Church and Yarowsky 1992."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from eval.datasets import folder, read_records
from senseir.indexing.translations import labels_from_translations
from senseir.text.analyzer import Analyzer

FOLDS = 5
ALWAYS_TRAINING = -1

# Model-chosen from the corpus's word alignments. Of the paper's six nouns, none is common here in two senses.
TRANSLATIONS = {
    "application": {"use": ["application"], "request": ["demande", "candidature"]},
    "area": {"subject": ["domaine"], "region": ["zone", "région"]},
    "house": {"parliament": ["assemblée", "hémicycle"], "dwelling": ["maison", "logement"]},
    "mean": {"signify": ["signifie", "veut dire"], "way": ["moyen"]},
    "paper": {"report": ["livre"], "material": ["papier"]},
    "plant": {"works": ["installation", "centrale", "usine"], "organism": ["plante", "végétal"]},
    "power": {"authority": ["pouvoir", "compétence"], "might": ["puissance"], "energy": ["énergie"]},
    "right": {"entitlement": ["droit"], "correct": ["raison"]},
    "time": {"duration": ["temps"], "occasion": ["fois"]},
}

_FEWEST_USES, _FEWEST_DOCUMENTS = 15, 8  # of a SemCor noun's sense


class Use(NamedTuple):
    word: str
    sense: str
    text: int  # a place in Corpus.texts
    start: int


class Corpus(NamedTuple):
    """Texts, all different. A text is tested in its fold and trains the other folds."""

    texts: list[str]
    folds: list[int]
    uses: list[Use]


def _sentences(records: Iterable[dict[str, Any]]) -> tuple[list[str], list[Use]]:
    numbers: dict[str, int] = {}
    uses = [
        Use(
            record["word"], record["sense"], numbers.setdefault(record["text"], len(numbers)), record["start"]
        )
        for record in records
    ]
    return list(numbers), uses


def _random_folds(count: int) -> list[int]:
    return [int(number) % FOLDS for number in np.random.default_rng(0).permutation(count)]


@cache
def coarse_wsd() -> Corpus:
    """The official split, without the training sentences that the test split repeats."""
    records = list(read_records(folder("coarsewsd20") / "instances.jsonl.gz"))
    tested = {record["text"] for record in records if record["split"] == "test"}
    texts, uses = _sentences(r for r in records if r["split"] == "test" or r["text"] not in tested)
    uses = [use._replace(sense=use.sense.removeprefix(f"{use.word}_")) for use in uses]
    return Corpus(texts, [0 if text in tested else ALWAYS_TRAINING for text in texts], uses)


@cache
def line_hard_serve_interest() -> Corpus:
    texts, uses = _sentences(read_records(folder("senseval") / "instances.jsonl.gz"))
    return Corpus(texts, _random_folds(len(texts)), uses)


@cache
def europarl() -> Corpus:
    """English sentences labelled by their French translations. A fold is a run of the proceedings."""
    pairs = {record["en"]: record["fr"] for record in read_records(folder("comtrans") / "en-fr.jsonl.gz")}
    numbers, analyzer = {text: number for number, text in enumerate(pairs)}, Analyzer()
    uses = [
        Use(label.word, label.sense, numbers[label.text], token.start)
        for label in labels_from_translations(pairs.items(), TRANSLATIONS, "en", "fr")
        for token in analyzer.tokens(label.text)
        if [token.term] == analyzer.terms(label.word)
    ]
    return Corpus(list(pairs), [number * FOLDS // len(pairs) for number in range(len(pairs))], uses)


@cache
def semcor_instances() -> list[dict[str, Any]]:
    """The tagged words of the 186 documents in which every content word is tagged."""
    records = read_records(folder("semcor") / "instances.jsonl.gz")
    kept = ("word", "sense", "doc", "doc_start", "pos")
    return [{key: record[key] for key in kept} for record in records if record["split"] != "brownv"]


def broad_class(sense_key: str) -> str:
    """Return WordNet's lexicographer file, such as animals or artifacts: a coarse sense."""
    return sense_key.partition("%")[2].split(":")[1]


@cache
def semcor_nouns() -> Corpus:
    """Whole documents, and the nouns that are common in two or more broad classes."""
    documents = {
        record["_id"]: record["text"] for record in read_records(folder("semcor") / "corpus.jsonl.gz")
    }
    numbers = {name: number for number, name in enumerate(documents)}
    by_sense = defaultdict(list)
    for record in semcor_instances():
        if record["pos"] == "n" and record["word"].isalpha():
            use = Use(
                record["word"], broad_class(record["sense"]), numbers[record["doc"]], record["doc_start"]
            )
            by_sense[use.word, use.sense].append(use)
    common = [
        uses
        for uses in by_sense.values()
        if len(uses) >= _FEWEST_USES and len({use.text for use in uses}) >= _FEWEST_DOCUMENTS
    ]
    senses, analyzer = Counter(uses[0].word for uses in common), Analyzer()
    kept = [use for uses in common for use in uses if senses[use.word] > 1 and analyzer.terms(use.word)]
    kept.sort(key=lambda use: (use.text, use.start))
    return Corpus(list(documents.values()), _random_folds(len(documents)), kept)
