"""From plain words to weighted terms."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from senseir.arrays import Longs
from senseir.limits import MAX_PREFIX_TERMS
from senseir.search.options import SearchOptions
from senseir.search.query.compounds import compound_variants
from senseir.search.query.disambiguation import disambiguate
from senseir.search.query.variants import Variant, may_have_variants, variants_of
from senseir.search.scoring.overlay import FieldWeights, Overlay
from senseir.search.scoring.slots import Slot, accepted_forms
from senseir.search.scoring.terms import WeightedTerms, term_weights
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN
from senseir.storage.segment.postings import TABLE_SIZE
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import SplitTexts
from senseir.text.languages import COMPOUNDING
from senseir.text.strings import pack
from senseir.text.terms import STOP, field_prefix


def weigh_terms(
    snapshot: Snapshot, terms: list[str], repeats: Sequence[float], starts: Longs, options: SearchOptions
) -> WeightedTerms:
    """Weigh a batch of queries whose terms are distinct, and disambiguate each word from the others.

    A term that only deleted documents have counts as unknown, or the inferred senses would reveal it.
    """
    model = snapshot.model
    spans, frequencies = snapshot.locate(terms)
    weights = term_weights(
        frequencies,
        np.array(repeats, np.float64),
        starts,
        snapshot.document_count,
        options.similarity == "cosine",
    )
    cues = model.lookup.find(pack(terms)) if model else np.full(len(terms), UNKNOWN, np.int32)
    word_ids = np.where(frequencies > 0, cues, np.int32(UNKNOWN))
    tables, beliefs = np.zeros((2, len(terms), TABLE_SIZE), np.float32)
    tables.fill(1)
    weighted = WeightedTerms(
        terms, starts, spans, frequencies, word_ids, weights, tables, beliefs, snapshot.table
    )
    if model and options.mode != "word" and options.sense_weight:
        disambiguate(model.senses, weighted, cues, options)
    return weighted


def weigh_texts(
    snapshot: Snapshot,
    texts: Sequence[str],
    options: SearchOptions,
    counting: bool = True,
    visible: Snapshot | None = None,
    tokens: SplitTexts | None = None,
) -> WeightedTerms:
    """Weigh queries that have no syntax. Without `counting`, every row has stored postings.

    Under a filter, compounds are split by the words of `visible`.
    """
    analyzer = snapshot.analyzer
    typed, firsts = tokens or analyzer.split(texts)
    sequence = analyzer.terms_of(typed)
    terms: list[str] = []
    repeats: list[int] = []
    starts, variants = [0], {}
    for query, (first, last) in enumerate(pairwise(firsts.tolist())):
        counts: dict[str, int] = {}
        for term in sequence[first:last]:
            if term[0] != STOP:
                counts[term] = counts.get(term, 0) + 1
        terms += counts
        repeats += counts.values()
        starts.append(len(terms))
        if not counts or analyzer.language in COMPOUNDING or may_have_variants(analyzer, texts[query]):
            variants[query] = find_variants(visible or snapshot, texts[query], counting=counting)
    weighted = weigh_terms(snapshot, terms, repeats, np.array(starts), options)
    return with_field_weights(snapshot, with_variants(snapshot, weighted, variants), options)


def find_variants(
    snapshot: Snapshot, text: str, field: str | None = None, counting: bool = True
) -> list[Variant]:
    """Return the variants of some words that are searched in one field, or with None in all."""
    variants = variants_of(snapshot.analyzer, text, field, counting)
    variants += compound_variants(snapshot, text, field) if counting else []
    if field is None:
        return variants
    prefix = field_prefix(field)
    return [
        v._replace(term=v.term if v.phrase else prefix + v.term, parents=tuple(prefix + p for p in v.parents))
        for v in variants
    ]


def _idf(snapshot: Snapshot, frequency: int) -> float:
    return math.log(1 + (snapshot.document_count - frequency + 0.5) / (frequency + 0.5))


def wildcard_terms(snapshot: Snapshot, slot: Slot, field: str | None) -> list[Variant]:
    """Expand a wildcard to stored terms. All have one weight, or a rare misspelling would rank first.

    The terms that the most live documents have are kept, so deleted documents use none of the limit.
    """
    marks, found = "" if field in (None, "text") else field_prefix(str(field)), set[str]()
    for segment in (live.segment for live in snapshot.segments):
        numbers = segment.tokens.form_terms[accepted_forms(segment.forms, snapshot.analyzer, slot)]
        found.update(segment.terms.strings(np.unique(numbers).astype(np.int64)))
    terms = sorted(marks + term for term in found if term[0] != STOP)
    frequencies = snapshot.locate(terms)[1]
    kept = np.argsort(-frequencies, kind="stable")[: min(MAX_PREFIX_TERMS, np.count_nonzero(frequencies))]
    terms, idfs = [terms[place] for place in kept], [_idf(snapshot, n) for n in frequencies[kept].tolist()]
    lowest = min(idfs, default=0)
    return [
        Variant(term, (), lowest / idf, 1, is_related=True) for term, idf in zip(terms, idfs, strict=True)
    ]


def overlay_of(snapshot: Snapshot, weighted: WeightedTerms | None = None) -> Overlay:
    """Return the overlay that some terms already have, or a new one."""
    if weighted is not None and weighted.overlay is not None:
        return weighted.overlay
    return Overlay([(live.segment, live.live) for live in snapshot.segments], snapshot.analyzer)


def with_variants(
    snapshot: Snapshot,
    weighted: WeightedTerms,
    variants: dict[int, list[Variant]],
    overlay: Overlay | None = None,
) -> WeightedTerms:
    """Add, after the rows of each of these queries, its variants that some document has."""
    listed = [(query, v) for query, found in variants.items() for v in {v.term: v for v in found}.values()]
    if not listed:
        return weighted
    spans, frequencies = snapshot.locate([variant.term for _, variant in listed])
    if phrases := {variant.term: variant.phrase for _, variant in listed if variant.phrase}:
        overlay = (overlay or overlay_of(snapshot, weighted)).with_phrases(phrases)
        counts = dict(zip(phrases, overlay.counts(list(phrases.values())), strict=True))
        for place, (_, variant) in enumerate(listed):
            frequencies[place] += sum(len(found.documents) for found in counts.get(variant.term, ()))
    starts, own, known = weighted.starts.tolist(), weighted.weights.tolist(), weighted.frequencies.tolist()
    rows_of = {q: {weighted.terms[row]: row for row in range(starts[q], starts[q + 1])} for q in variants}
    kept, chosen, weights, twins = [1.0] * len(own), [], [], []
    for place, ((query, variant), frequency) in enumerate(zip(listed, frequencies.tolist(), strict=True)):
        parents = [rows_of[query][term] for term in variant.parents if term in rows_of[query]]
        twin = parents[0] if variant.same_word and parents else -1
        is_pinned = any(weighted.tables[row, NO_CLUSTER] == 0 for row in parents)
        may_be_same = parents and (variant.same_word or (variant.is_related and variant.parents_keep < 1))
        adds_nothing = variant.term in rows_of[query] or (may_be_same and frequency == known[parents[0]])
        if not frequency or adds_nothing or (is_pinned and twin < 0):
            continue
        # A weight is an idf, times the word's repeats and whatever else the query has scaled it by.
        found = [row for row in parents if known[row]]
        scale = min((own[row] / _idf(snapshot, known[row]) for row in found), default=1.0)
        weight, together = scale * _idf(snapshot, frequency), sum(own[row] for row in found)
        if variant.is_related:
            weights.append(variant.share * min(weight, together or weight))
        else:
            weights.append(variant.share * max(weight, together) if found or not variant.parents else weight)
        for row in parents:
            kept[row] = min(kept[row], variant.parents_keep)
        chosen.append(place)
        twins.append(twin)
    if not chosen:
        return weighted
    weighted.weights *= np.array(kept, np.float32)
    tables, beliefs = np.zeros((2, len(chosen), TABLE_SIZE), np.float32)
    tables[:] = [weighted.tables[twin] if twin >= 0 else np.ones(TABLE_SIZE, np.float32) for twin in twins]
    word_ids = np.array([weighted.word_ids[twin] if twin >= 0 else UNKNOWN for twin in twins], np.int32)
    sizes = np.bincount([listed[place][0] for place in chosen], minlength=len(starts) - 1)
    added = WeightedTerms(
        [listed[place][1].term for place in chosen], np.append(0, sizes.cumsum()), spans[chosen],
        frequencies[chosen], word_ids, np.array(weights, np.float32), tables, beliefs, snapshot.table,
        overlay if any(listed[place][1].phrase for place in chosen) else None, np.ones(len(chosen), np.bool_),
    )  # fmt: skip
    return weighted.followed_by(added)


def restrict_to_field(snapshot: Snapshot, weighted: WeightedTerms, rows: Longs, field: str) -> None:
    """Make these rows match in one field only. In the title, a word keeps the weight that it has anywhere."""
    for row in rows.tolist():
        weighted.terms[row] = field_prefix(field) + weighted.terms[row]
    weighted.spans[rows], frequencies = snapshot.locate([weighted.terms[row] for row in rows.tolist()])
    if field != "title":
        _reweigh(snapshot, weighted, rows, frequencies)
    weighted.frequencies[rows] = frequencies


def _reweigh(snapshot: Snapshot, weighted: WeightedTerms, rows: Longs, frequencies: Longs) -> None:
    for row, frequency in zip(rows.tolist(), frequencies.tolist(), strict=True):
        ratio = _idf(snapshot, frequency) / _idf(snapshot, int(weighted.frequencies[row]))
        weighted.weights[row] = weighted.weights[row] * ratio or _idf(snapshot, frequency)  # cosine gave it 0


def field_weights(snapshot: Snapshot, options: SearchOptions) -> FieldWeights:
    weights = dict(options.all_field_weights)
    if not weights:
        return FieldWeights()
    text, lengths = weights.get("text", 1.0), snapshot.field_lengths
    if text != 1:  # a word's own postings cover the title too, which must not take the text's weight
        weights.setdefault("title", 1.0)
    total = text * snapshot.word_count
    for name in weights.keys() - {"text"}:
        whole, searched = lengths(name)
        total += weights[name] * whole - text * searched
    return FieldWeights(tuple(weights.items()), snapshot.word_count / total if total > 0 else 1.0)


def with_field_weights(snapshot: Snapshot, weighted: WeightedTerms, options: SearchOptions) -> WeightedTerms:
    """Score as if each field were repeated by its weight. Call this after all rows have been added."""
    if not options.all_field_weights:
        return weighted
    overlay = overlay_of(snapshot, weighted).with_fields(field_weights(snapshot, options))
    weighted.table, weighted.spans, frequencies = overlay.locate(weighted.terms)
    weighted.overlay = overlay
    if snapshot.segments:  # a saved encoder has frequencies, but no postings to count them from
        changed = np.flatnonzero(frequencies != weighted.frequencies)
        _reweigh(snapshot, weighted, changed, frequencies[changed])
        weighted.frequencies = frequencies
    return weighted
