"""The evidence of docs/reference/ranking.md, written out plainly from the documents' text."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import SIZES, TEXT_FIELD, TITLE_FIELD


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def bm25(count, length):
    return count / (count + 0.6 * (0.6 + 0.4 * length / 80))


def content(tokens):
    return [token.term for token in tokens if not token.is_stop]


def grams(tokens):
    letters = re.sub(r"[\W_]", "", "".join(token.term for token in tokens).lower())
    return {letters[start : start + 4] for start in range(len(letters) - 3)}


@dataclass
class Passage:
    tokens: list
    heading: int = 0


class Oracle:
    """One query. `shares` gives each of its terms that has a weight."""

    def __init__(self, index, query, shares):
        self.snapshot, self.shares = index.snapshot, shares
        self.typed = self.snapshot.analyzer.tokens(query)
        self.sequence = [token.term for token in self.typed]
        self.model = self.snapshot.model.senses if self.snapshot.model else None
        self.ids = {term: n for n, term in enumerate(self.model.vocabulary.terms)} if self.model else {}
        terms, size = [*dict.fromkeys(content(self.typed))], len(index)
        holding = self.snapshot.locate(terms)[1]
        self.idfs = dict(zip(terms, np.log(1 + (size - holding + 0.5) / (holding + 0.5)), strict=True))

    def vector(self, *terms):
        known = [self.ids[term] for term in terms if self.ids.get(term, np.inf) < self._vectors]
        return self.model.word_vectors[known].sum(axis=0, dtype=float) if known else np.zeros(64)

    @property
    def _vectors(self):
        return len(self.model.word_vectors) if self.model else 0

    def rarity(self, term):
        if self.model:
            documents = self.model.vocabulary.document_count
            unknown = min(20, documents // 100 + 2)
            holding = (
                self.model.vocabulary.document_frequencies[self.ids[term]] if term in self.ids else unknown
            )
        else:
            documents, holding = self.snapshot.document_count, self.snapshot.locate([term])[1][0]
        return (np.log((documents + 1) / holding) / np.log(documents + 2)) ** 3.5 * (holding > 1)

    def excerpt(self, address, given=None):
        """Return the title, and the passages that are read, by their numbers."""
        segment, title, text = self.snapshot.segments[segment_of(address)].segment, Passage([]), []
        for number in range(*segment.tokens.first_passages[document_of(address) :][:2]):
            stored = segment.passage(number)
            passage = Passage(
                self.snapshot.analyzer.tokens(stored.text), segment.passages[number, SIZES] & 0xFFFF
            )
            title = passage if stored.field == TITLE_FIELD else title
            text += [passage] * (stored.field == TEXT_FIELD)
        if given is not None or len(text) <= 4:
            return title, dict(enumerate(text)) if given is None else {given: text[given]}
        scores = [self._score(content(passage.tokens), most=15) for passage in text]
        best = sorted((n for n in range(1, len(text)) if scores[n]), key=lambda n: -np.float32(scores[n]))
        return title, {number: text[number] for number in [0, *best[:3]]}

    def _score(self, terms, title=(), most=np.inf):
        counts = Counter(terms)
        return sum(
            share * bm25(min(counts[term], most) + (term in title), len(terms))
            for term, share in self.shares.items()
        )

    def _share(self, terms):
        return sum(self.shares.get(term, 0) for term in terms)

    def _runs(self, terms):
        """Yield each stretch of these terms that is also one of the query."""
        for start in range(len(terms)):
            for end in range(start + 1, min(len(terms), start + len(self.sequence)) + 1):
                size = end - start
                if any(
                    self.sequence[first : first + size] == terms[start:end]
                    for first in range(len(self.sequence))
                ):
                    yield terms[start:end]

    def opening(self, tokens, rounded=float):
        terms = [token.term for token in tokens]
        return sum(s * rounded(1 / (1 + terms.index(t) / 15)) for t, s in self.shares.items() if t in terms)

    def whole_document(self, address):
        """Return the evidence that the postings give, and the share of the query's idf that it has."""
        document, snapshot = self.snapshot.document(address), self.snapshot
        title, text = map(snapshot.analyzer.tokens, (document.title, document.text))
        counts = Counter(content(title + text))
        base = 1.2 * (0.25 + 0.75 * counts.total() * snapshot.document_count / snapshot.word_count)
        total = sum(self.idfs.values())
        return {
            "words": sum(idf * counts[term] / (counts[term] + base) for term, idf in self.idfs.items())
            / total,
            "opening": self.opening(text, lambda value: np.round(63 * value) / 63),
        }, sum(idf for term, idf in self.idfs.items() if term in counts) / total

    def wording(self, title, passages):
        parts = [[token.term for token in part.tokens] for part in (title, *passages)]
        windows = [[*parts[0], None, *(parts[1] if passages else [])], *parts[2:]]
        pairs = {pair for terms in parts for pair in pairwise(terms)}
        written = {token.word for part in (title, *passages) for token in part.tokens}
        in_title = content(title.tokens)
        precision = sum(term in self.shares for term in in_title) / max(len(in_title), 1)
        headings = [terms[: passage.heading] for terms, passage in zip(parts[1:], passages, strict=True)]
        in_heading = (min(self._share(run), 1) for terms in headings for run in self._runs(terms))
        return {
            "window": max(
                self._share({*terms[max(end - 40, 0) : end]})
                for terms in windows
                for end in range(len(terms) + 1)
            ),
            "phrase": sum(self._share(pair) / 2 for pair in pairwise(self.sequence) if pair in pairs),
            "form": self._share({token.term for token in self.typed if token.word in written}),
            "title": (self._share({*in_title}) * precision) ** 2,
            "heading": 0.4 * max(in_heading, default=0) ** 2,
        }

    def related(self, title, passages):
        terms = [term for part in (title, *passages) for term in content(part.tokens)]
        return sum(
            share * max([0, *(unit(self.vector(term)) @ unit(self.vector(one)) for one in terms)]) ** 2
            for term, share in self.shares.items()
            if term not in terms
        )

    def letters(self, texts):
        """Return the evidence for each leader, given the tokens of its title and best passage."""
        found = [grams(self.typed) & grams(tokens) for tokens in texts]
        weights = {
            gram: np.log((len(found) + 1) / (count + 0.5)) ** 2 * (4 if re.search(r"\d", gram) else 1)
            for gram, count in Counter(gram for own in found for gram in own).items()
        }
        return [sum(map(weights.get, own)) / (1 + sum(weights.values())) for own in found]

    def direction(self, title, passages):
        return unit(self.vector(*(term for part in (title, *passages) for term in content(part.tokens))))

    def feedback(self, excerpts, weights):
        """Return the evidence for each excerpt, given each one's weight as feedback."""
        asked = {*self.sequence}
        bags = [
            {term for part in (title, *rest) for term in content(part.tokens)} - asked
            for title, rest in excerpts
        ]
        directions = np.array([self.direction(*excerpt) for excerpt in excerpts])
        rarities = {term: self.rarity(term) for term in set().union(*bags)}

        def overlaps(terms):
            return np.array([sum(map(rarities.get, terms & bag)) for bag in bags])

        masses = overlaps({*rarities})
        usual, trust = 0.25 + weights @ masses, min((len(bags) - 1) / 16, 1)
        for own, (bag, (title, _)) in enumerate(zip(bags, excerpts, strict=True)):
            likeness = overlaps(bag) / np.maximum(masses, max(masses[own], 1e-9))
            heard = weights * ((0.65 - likeness) / 0.3).clip(0, 1)
            votes, others = heard @ overlaps(bag), heard.sum() + 1e-4
            for_title = (weights * (heard > 0)) @ overlaps({*content(title.tokens)} - asked)
            shared = (votes / others / usual) ** 0.5 + 0.3 * (
                (votes + weights[own] * masses[own]) / usual
            ) ** 0.5
            yield {
                "topic": trust * max(heard @ directions @ directions[own], 0) / others,
                "shared": trust * (shared + 0.4 * min(for_title / others, 1) ** 0.5),
            }
