"""The evidence of docs/reference/ranking.md, written out plainly from the documents' text."""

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

    def wording(self, title, passages):
        parts = [[token.term for token in part.tokens] for part in (title, *passages)]
        first = parts[1] if passages else []
        windows = [[*parts[0], None, *first], *parts[2:]]
        pairs = {pair for terms in parts for pair in pairwise(terms)}
        found = [pair for pair in pairwise(self.sequence) if pair in pairs]
        written = {token.word for part in (title, *passages) for token in part.tokens}
        opening, in_title = (
            content(title.tokens + (passages[0].tokens if passages else [])),
            content(title.tokens),
        )
        precision = sum(term in self.shares for term in in_title) / max(len(in_title), 1)
        headings = [terms[: passage.heading] for terms, passage in zip(parts[1:], passages, strict=True)]
        return {
            "passage": max((self._score(content(one.tokens), parts[0]) for one in passages), default=0),
            "window": max(
                self._share({*terms[max(end - 40, 0) : end]})
                for terms in windows
                for end in range(len(terms) + 1)
            ),
            "phrase": sum(self._share(pair) / 2 for pair in found if {*pair} <= self.shares.keys()),
            "collocation": sum(self._share(pair) / 2 for pair in found if not {*pair} <= self.shares.keys()),
            "form": self._share({token.term for token in self.typed if token.word in written}),
            "opening": sum(
                s / (1 + opening.index(term) / 8) for term, s in self.shares.items() if term in opening
            ),
            "introduction": sum(
                s / (1 + first.index(term) / 15) for term, s in self.shares.items() if term in first
            ),
            "title": (self._share({*in_title}) * precision) ** 2,
            "named": self._share({*in_title}) * (parts[0] in self._runs(parts[0])),
            "heading": max(
                (min(self._share(run), 1) ** 2 for terms in headings for run in self._runs(terms)), default=0
            ),
        }

    def word_space(self, title, passages):
        terms = [term for part in (title, *passages) for term in content(part.tokens)]
        agreement = related = 0
        for term, share in self.shares.items():
            others = unit(self.vector(*self.shares.keys() - {term}))
            around = [
                terms[max(n - 7, 0) : n] + terms[n + 1 : n + 8] for n, one in enumerate(terms) if one == term
            ]
            agreement += share * max([0, *(unit(self.vector(*near)) @ others for near in around)])
            if not around:
                related += (
                    share
                    * max([0, *(unit(self.vector(term)) @ unit(self.vector(one)) for one in terms)]) ** 2
                )
        lead = unit(self.vector(*terms[: len(content(title.tokens)) + 22]))
        return {
            "context": agreement,
            "related": related,
            "subject": max(lead @ unit(self.vector(*self.shares)), 0),
        }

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

        def votes(terms, by):
            return sum(w * sum(map(rarities.get, terms & bag)) for w, bag in zip(by, bags, strict=True) if w)

        usual, trust = 0.25 + votes({*rarities}, weights), min((len(bags) - 1) / 16, 1)
        for own, (bag, (title, _)) in enumerate(zip(bags, excerpts, strict=True)):
            others = np.where(np.arange(len(bags)) == own, 0, weights) / max(1 - weights[own], 1e-4)
            yield {
                "topic": trust * max(others @ directions @ directions[own], 0),
                "shared": trust * (votes(bag, others) / usual) ** 0.5,
                "typical": trust * (votes(bag, weights) / usual) ** 0.5,
                "mentioned": trust * votes({*content(title.tokens)} - asked, others) ** 0.5,
            }
