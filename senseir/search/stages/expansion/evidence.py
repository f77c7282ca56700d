"""Everything that counts for a document in expanded mode, as parts that add up to its score."""

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.options import SearchOptions
from senseir.search.reader import Reader
from senseir.search.results.explanation import Part
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.stages.expansion.coverage import meet
from senseir.search.stages.expansion.descriptions import Described, descriptions_of
from senseir.search.stages.expansion.feedback import agreement, says_of, votes_from_lists
from senseir.search.stages.expansion.neighbours import support
from senseir.search.stages.expansion.settings import Expansion
from senseir.senses.model import SenseModel

# The columns. The first four compare a document with the query, and the others with the first results.
_WORDS, _COVERAGE, _OPENING, _LENGTH, _TOPIC, _LEAD, _ADDED, _NEIGHBOURS = range(8)
_NAMES = {
    _COVERAGE: ("coverage", "covers the query"),
    _OPENING: ("opening", "query words near the start"),
    _LENGTH: ("length", "length"),
    _TOPIC: ("topic", "close to the topic"),
    _LEAD: ("lead", "among the first results"),
    _NEIGHBOURS: ("neighbours", "like other good results"),
}


class Evidence:
    """For one query. `first` are its best documents by words, and `unit` is the best score among them."""

    def __init__(
        self, reader: Reader, model: SenseModel, terms: WeightedTerms, options: SearchOptions,
        settings: Expansion, first: Longs, unit: float, marked: Longs,
    ) -> None:  # fmt: skip
        snapshot = reader.snapshot
        self._snapshot, self._model, self._terms = snapshot, model, terms
        self._similarity, self._unit = reader.similarity(options), unit
        self._descriptions = descriptions_of(snapshot, model)

        self._row_weights = terms.weights * (terms.frequencies > 0)  # a misspelt word is not missed
        self._weights = np.array(
            [1 / unit, settings.coverage, settings.opening, settings.length, settings.topic,
             settings.lead, settings.added, settings.neighbours],
            np.float32,
        )  # fmt: skip

        self._first = teachers = self._descriptions.read(first)
        columns = self._against_query(self._first)
        scores = columns @ self._weights
        columns[:, _LEAD] = says = says_of(scores, settings)
        if len(marked):
            teachers, says = (
                self._descriptions.read(marked),
                np.full(len(marked), 1 / len(marked), np.float32),
            )
        # The topic is shorter the more the documents disagree, so a scattered first page counts for little.
        self._topic = says @ teachers.vectors
        self.voted, self.votes = votes_from_lists(
            teachers.words, teachers.strengths, says, terms.word_ids, settings.added_words
        )
        scores += settings.topic * (self._first.vectors @ self._topic).clip(0)
        self._merits = scores - scores.min()
        self._against_results(self._first, columns)
        self._first_columns = columns

    def first_scores(self) -> Floats:
        return self._first_columns @ self._weights * self._unit

    def scores(self, others: Longs) -> Floats:
        """Score documents that are not among the first."""
        return self._columns(self._descriptions.read(others)) @ self._weights * self._unit

    def parts(self, address: int) -> list[Part]:
        """Return all of a document's score but that for the query's rows."""
        document = self._descriptions.read(np.array([address]))
        among_first = self._first_columns[self._first.addresses == address]
        weights = self._weights * self._unit
        scores = ((among_first if len(among_first) else self._columns(document))[0] * weights).tolist()
        parts = []
        for word, vote in zip(self.voted.tolist(), self.votes.tolist(), strict=True):
            score = float(weights[_ADDED] * vote * document.strengths[document.words == word].sum())
            parts.append(Part(self._model.vocabulary.words[word], score, kind="added"))
        parts += [Part(name, scores[column], kind=kind) for column, (kind, name) in _NAMES.items()]
        return [part for part in parts if part.score]

    def _columns(self, documents: Described) -> Floats:
        columns = self._against_query(documents)
        self._against_results(documents, columns)
        return columns

    def _against_query(self, documents: Described) -> Floats:
        snapshot, terms = self._snapshot, self._terms
        columns = np.zeros((len(documents.addresses), len(self._weights)), np.float32)
        meet(
            terms.table, terms.spans, self._row_weights, terms.tables, terms.word_ids, self._similarity,
            documents.addresses, documents.words, columns,
        )  # fmt: skip
        mean_length = max(snapshot.word_count / snapshot.document_count, 1.0)
        columns[:, _LENGTH] = documents.lengths / (documents.lengths + mean_length)
        return columns

    def _against_results(self, documents: Described, columns: Floats) -> None:
        columns[:, _TOPIC] = np.maximum(documents.vectors @ self._topic, 0)
        columns[:, _ADDED] = agreement(documents.words, documents.strengths, self.voted, self.votes)
        columns[:, _NEIGHBOURS] = support(*documents[:2], *self._first[:2], self._merits)
