"""A batch of documents as token arrays: all of a segment that does not depend on the sense model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Bools, Bytes, Ints, Longs
from senseir.compiled import kernel, signed, unsigned
from senseir.formats.document import Document, Outline
from senseir.senses.corpus import TokenBatch
from senseir.storage.segment import tokens as stored
from senseir.storage.segment.batches import read_batch
from senseir.storage.segment.columns import leaves
from senseir.storage.segment.text import encode_gaps
from senseir.storage.segment.tokens import COMMON_FORMS, RARE_BITS, TEXT_FIELD, TOKENS, unchecked_tokens
from senseir.text.analyzer import Analyzer, encode
from senseir.text.batch import CutTexts, cut_texts
from senseir.text.forms import IS_STOP, KnownForms, describe_forms
from senseir.text.outline import find_outline
from senseir.text.strings import StringList, StringTable, frozen, number_packed, pack, unpack
from senseir.text.terms import STOP

Tokenized = Mapping[str, NDArray[Any]]


@dataclass
class DocumentTexts:
    """The texts to tokenise for some documents: each one's title, its text, and its string fields."""

    ids: list[str] = field(default_factory=list)
    texts: list[bytes] = field(default_factory=list)
    first_texts: list[int] = field(default_factory=list)  # by document
    named: dict[int, int] = field(default_factory=dict)  # by text: 2 * field number + is_unsearched
    field_numbers: dict[str, int] = field(default_factory=dict)
    outlines: dict[int, Outline] = field(default_factory=dict)  # by text

    def add(self, document: Document) -> int:
        """Append a document's texts, and return the size of its title and text in bytes."""
        title, text, first = encode(document.title), encode(document.text), len(self.texts)
        self.ids.append(document.id)
        self.first_texts.append(first)
        self.texts += (title, text)
        if outline := document.outline or find_outline(document.text):
            self.outlines[first + TEXT_FIELD] = outline
        if document.fields:
            self._add_fields(document.fields, document.searched)
        return len(title) + len(text)

    def _add_fields(self, fields: dict[str, Any], searched: tuple[str, ...]) -> None:
        strings: dict[str, list[str]] = {}
        for name, value in leaves("", fields):
            if isinstance(value, str):
                strings.setdefault(name, []).append(value)
        for name, values in strings.items():
            number = self.field_numbers.setdefault(name, TEXT_FIELD + 1 + len(self.field_numbers))
            self.named[len(self.texts)] = 2 * number + (name not in searched)
            self.texts.append(encode("\n".join(values)))

    def field_cells(self) -> Longs:
        """Return each text's value for the FIELD column of the passages' rows."""
        cells = np.zeros(len(self.texts), np.int64)
        cells[np.array(self.first_texts, np.int64) + TEXT_FIELD] = 2 * TEXT_FIELD
        cells[list(self.named)] = list(self.named.values())
        return cells


@kernel
def _encode(
    numbers: Ints,
    places: Ints,
    terms: Ints,
    flags: Bytes,
    rows: Longs,
    opens_document: Bools,
    term_count: int,
) -> tuple[NDArray[np.uint16], NDArray[np.uint16], Ints]:
    """Encode each token as a 16-bit code, with the high bits of rare forms in a second array.

    Fill in each passage's length and its offset into that array. Return both arrays, and each term's
    frequency and document frequency in titles and texts.
    """
    codes, rare = np.empty(len(numbers), np.uint16), np.empty(len(numbers) + 1, np.uint16)
    counts = np.zeros((term_count, 3), np.int32)  # the last column is the last document that was seen
    rare_count = document = 0
    for passage in range(len(rows) - 1):
        document += opens_document[passage]
        is_counted, length = rows[passage, stored.FIELD] >> 1 <= TEXT_FIELD, 0
        first, end = rows[passage, stored.FIRST_TOKEN], rows[passage + 1, stored.FIRST_TOKEN]
        for at in range(unsigned(first), unsigned(end)):
            number = np.uint32(numbers[at])
            form, term = signed(places[number]), np.uint32(terms[number])
            high = max(form - COMMON_FORMS, 0) >> RARE_BITS
            codes[at], rare[unsigned(rare_count)] = form - (high << RARE_BITS), high
            rare_count += form >= COMMON_FORMS
            length += flags[number] & IS_STOP == 0
            if is_counted:
                counts[term, 0] += 1
                counts[term, 1] += counts[term, 2] < document
                counts[term, 2] = document
        rows[passage, stored.SIZES] |= length << 16
        rows[passage + 1, stored.FIRST_RARE] = rare_count
    return codes, rare[:rare_count], counts


def _offsets(counts: Longs) -> Longs:
    return np.append(0, counts.cumsum())


def _passage_rows(cut: CutTexts, field_cells: Longs, gap_starts: Longs) -> Longs:
    rows = np.zeros((len(cut.token_counts) + 1, stored.PASSAGE_SIZE), np.int64)
    rows[:, stored.FIRST_TOKEN] = _offsets(cut.token_counts)
    rows[:, stored.FIRST_GAP] = gap_starts[_offsets(cut.gap_counts)]
    rows[:-1, stored.START], rows[:-1, stored.SIZES] = cut.starts, cut.heading_sizes
    rows[:-1, stored.FIELD] = np.repeat(field_cells, cut.passage_counts)
    return rows


def tokenize_texts(analyzer: Analyzer, batch: DocumentTexts, known: KnownForms | None = None) -> Arrays:
    """Return a batch's token arrays. `known` caches the forms' terms from one batch to the next."""
    cut = cut_texts(analyzer, batch.texts, batch.outlines)
    table = known.describe(cut.tokens.packed) if known else describe_forms(analyzer, cut.tokens.packed)
    joined = StringList.of(pack(analyzer.joined_terms(unpack(cut.chains.packed))))
    numbers, terms = number_packed(
        np.concatenate([table.terms.packed(), table.extra_terms.packed(), joined.data])
    )
    own_terms, extra_terms, joined_terms = np.split(
        numbers, np.cumsum([len(table.flags), len(table.extra_forms)])
    )
    joined_terms[joined.data[joined.spans[:, 0]] == ord(STOP)] = -1
    term_table, ids = StringTable.of(terms), StringTable.of(pack(batch.ids))

    counts = cut.tokens.counts
    is_rare = np.ones(len(counts), np.bool_)
    is_rare[np.argsort(-counts, kind="stable")[:COMMON_FORMS]] = False
    order = np.argsort(is_rare.astype(np.int64) << 32 | own_terms, kind="stable")
    places, forms, form_offsets = cut.tokens.distinct_in(order)
    extras = np.stack([places[table.extra_forms], table.extra_kinds, extra_terms])

    gap_places, gaps, gap_offsets = cut.gaps.distinct_in(np.argsort(-cut.gaps.counts, kind="stable"))
    gap_codes, gap_starts = encode_gaps(cut.gap_runs, gap_places.take(cut.gaps.numbers))
    rows = _passage_rows(cut, batch.field_cells(), gap_starts)
    first_passages = _offsets(cut.passage_counts)[[*batch.first_texts, len(batch.texts)]]
    opens_document = np.zeros(len(rows), np.bool_)
    opens_document[first_passages] = True
    codes, rare, term_counts = _encode(
        cut.tokens.numbers, places, own_terms, table.flags, rows, opens_document, term_table.size
    )
    tokens = {
        "codes": codes,
        "rare": rare,
        "passages": rows.astype(np.uint32).reshape(-1),
        "first_passages": first_passages.astype(np.uint32),
        "form_terms": own_terms[order].astype(np.uint32),
        "form_flags": table.flags[order],
        "form_inflections": table.inflections[order],
        "forms": forms,
        "form_offsets": form_offsets,
        "gap_codes": gap_codes,
        "gaps": gaps,
        "gap_offsets": gap_offsets,
    }
    arrays = {
        **ids.to_arrays("ids"),
        **term_table.to_arrays("terms"),
        **{TOKENS + name: array for name, array in tokens.items()},
        "keys": ids.hashes(),
        "text_fields": pack(name.replace("\0", " ") for name in batch.field_numbers),
        "extras": extras[:, extras[0].argsort(kind="stable")].astype(np.uint32),
        "chains": np.stack([np.flatnonzero(cut.starts_chain), joined_terms[cut.chains.numbers]]),
        "counts_by_form": counts[order],
        "words": table.words.packed(),  # these three are in the order in which the forms were first seen
        "word_terms": own_terms,
        "word_counts": counts,
        "term_counts": term_counts[:, :2],
    }
    return {name: frozen(np.ascontiguousarray(array)) for name, array in arrays.items()}


def tokenize_documents(analyzer: Analyzer, documents: Iterable[Document]) -> Arrays:
    batch = DocumentTexts()
    for document in documents:
        batch.add(document)
    return tokenize_texts(analyzer, batch)


def form_words(tokenized: Tokenized, vocabulary: StringTable) -> Ints:
    """Return the word id of each of the batch's forms."""
    word_ids: Ints = vocabulary.find(tokenized["terms.packed"]).take(tokenized[TOKENS + "form_terms"])
    return frozen(word_ids)


def token_batch(
    tokenized: Tokenized, vocabulary: StringTable | Ints, documents: range | None = None
) -> TokenBatch:
    """Return these documents' titles and texts, or all, in the word ids of a vocabulary or form_words()."""
    words = form_words(tokenized, vocabulary) if isinstance(vocabulary, StringTable) else vocabulary
    keys = tokenized["keys"]
    numbers = np.arange(len(keys)) if documents is None else np.arange(documents.start, documents.stop)
    return read_batch(unchecked_tokens(tokenized), keys, numbers, words)
