"""From tokens in reading order to postings by term.

The tokens first become *uses*: one for each term that a token is indexed under. A counting sort then groups
them by term, three times: by document, by document within each named field, and by passage in long texts.
"""

from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Arrays, Bytes, Floats, Ints, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.indexing.segments.tokens import Tokenized
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment import tokens as stored
from senseir.storage.segment.forms import EXTRA_FORM, EXTRA_KIND, EXTRA_TERM
from senseir.storage.segment.postings import (
    BOUND,
    EARLIEST,
    ENTRY_SIZE,
    FIRST_POSTING,
    HALF_EARLY,
    SHORTEST_TITLE,
    SPLIT,
    TITLE_SHIFT,
    addresses,
    pack_bound,
)
from senseir.storage.segment.tokens import (
    COUNT_BITS,
    MAX_PASSAGE_TOKENS,
    TEXT_FIELD,
    TITLE_FIELD,
    TOKENS,
    passage_field,
    passage_length,
    passage_tokens,
    read_forms,
    tokens_of,
    unchecked_tokens,
)
from senseir.text.forms import HAS_EXTRAS, IN_CAPITALS, IS_STOP
from senseir.text.strings import StringTable, frozen, pack, unpack
from senseir.text.terms import TITLE, field_prefix

_SAMPLED_POSTINGS = 500_000  # the sample from which the commonest (count, cluster) pairs are chosen
_MIXED = 256  # the cluster of a posting that has several, or more than 255 uses
_EXTRA = -1
_EARLINESS = np.round(EARLIEST / (1 + np.arange(2 * EARLIEST * HALF_EARLY) / HALF_EARLY)).astype(np.uint8)


class _Uses(NamedTuple):
    terms: Ints
    clusters: Bytes
    positions: Ints  # of the token, or _EXTRA if the term is not the token's own
    prominences: Bytes
    starts: Longs  # each passage's first use, and the total


class _Lists(NamedTuple):
    firsts: Longs  # each term's first posting, and the total
    groups: UInts  # by posting: its document or passage
    counts: UInts
    clusters: UInt16s  # or _MIXED
    prominences: Bytes
    postings: Ints  # each use's posting, or -1


@inner_kernel
def _prominence(field: int, words: int, place: int) -> int:
    """Rate a use by its field, the number of words in its passage, and its place among the field's tokens."""
    if field == TITLE_FIELD:
        return (SHORTEST_TITLE - (words > 1) - (words > 3)) << TITLE_SHIFT
    return signed(_EARLINESS[unsigned(place)]) if field == TEXT_FIELD and place < len(_EARLINESS) else 0


@kernel
def _find_uses(
    table: Longs, token_clusters: Bytes, extras: UInts, extra_starts: Longs, chains: Longs, uses: _Uses
) -> None:
    """Fill in the uses.

    `token_clusters` covers titles and texts, or is empty. Only a token's own word has its cluster.
    """
    tokens, forms = tokens_of(table, 0), np.empty(MAX_PASSAGE_TOKENS, np.int32)
    terms, clusters, positions, prominences, starts = uses
    count, tagged, chain, document, opening = unsigned(0), 0, 0, 0, 0
    for passage in range(len(starts) - 1):
        first, end = passage_tokens(tokens, passage)
        field, words = passage_field(tokens, passage), passage_length(tokens, passage)
        is_tagged = len(token_clusters) > 0 and field <= TEXT_FIELD
        while tokens.first_passages[document] < passage:
            document += 1
        if tokens.first_passages[document] == passage or passage_field(tokens, passage - 1) != field:
            opening = first
        for token in range(read_forms(tokens, passage, forms)):
            form = np.uint32(forms[unsigned(token)])
            cluster = token_clusters[unsigned(tagged + token)] if is_tagged else np.uint8(NO_CLUSTER)
            terms[count], clusters[count], positions[count] = tokens.form_terms[form], cluster, first + token
            prominences[count] = prominence = _prominence(field, words, first + token - opening)
            count += unsigned(tokens.form_flags[form] & IS_STOP == 0)
            if tokens.form_flags[form] & HAS_EXTRAS:
                for extra in range(extra_starts[form], extra_starts[form + 1]):
                    terms[count], positions[count] = extras[EXTRA_TERM, extra], _EXTRA
                    prominences[count] = prominence
                    clusters[count] = cluster if extras[EXTRA_KIND, extra] == IN_CAPITALS else NO_CLUSTER
                    count += unsigned(1)
        while chain < chains.shape[1] and chains[0, chain] < end:
            terms[count], clusters[count], positions[count] = chains[1, chain], NO_CLUSTER, _EXTRA
            prominences[count] = _prominence(field, words, max(chains[0, chain] - opening, 0))
            count += unsigned(chains[1, chain] >= 0)
            chain += 1
        tagged += (end - first) * is_tagged
        starts[passage + 1] = count


@kernel
def _fill_lists(uses: _Uses, groups: Longs, lists: _Lists) -> None:
    """Count each term's postings in a first pass over the uses, and write them in a second."""
    terms, use_clusters, _, use_prominences, starts = uses
    firsts, owners, counts, clusters, prominences, postings = lists
    term_count = len(firsts) - 1
    states = np.zeros((term_count, 2), np.int32)  # the term's last posting, and its last group plus one
    for passage, group in enumerate(groups):
        for use in range(unsigned(starts[passage]), unsigned(starts[passage + (group >= 0)])):
            term = np.uint32(terms[use])
            states[term, 0] += states[term, 1] <= group
            states[term, 1] = group + 1
    for number in range(term_count):
        firsts[number + 1] = firsts[number] + states[number, 0]
        states[number, 0], states[number, 1] = firsts[number] - 1, 0
    for passage, group in enumerate(groups):
        for use in range(unsigned(starts[passage]), unsigned(starts[passage + (group >= 0)])):
            term = np.uint32(terms[use])
            is_new = states[term, 1] <= group
            states[term, 0] += is_new
            states[term, 1], posting = group + 1, np.uint32(states[term, 0])
            postings[use] = posting
            if is_new:
                owners[posting], counts[posting], clusters[posting] = group, 1, use_clusters[use]
                prominences[posting] = use_prominences[use]
            else:
                known, new = prominences[posting], use_prominences[use]
                prominences[posting] = (known | new) & ~EARLIEST | max(known & EARLIEST, new & EARLIEST)
                counts[posting] += 1
                if clusters[posting] != use_clusters[use] or counts[posting] > 255:
                    clusters[posting] = _MIXED


def _sort(uses: _Uses, groups: Longs, term_count: int) -> _Lists:
    """Make a posting for each term in each group. Groups rise by passage, and -1 leaves a passage out."""
    capacity = int(np.diff(uses.starts)[groups >= 0].sum())
    firsts, postings = np.zeros(term_count + 1, np.int64), np.full(len(uses.terms), -1, np.int32)
    columns: list[Any] = [np.empty(capacity, dtype) for dtype in (np.uint32, np.uint32, np.uint16, np.uint8)]
    _fill_lists(uses, groups, _Lists._make([firsts, *columns, postings]))
    return _Lists._make([firsts, *(column[: firsts[-1]] for column in columns), postings])


@kernel
def _measure(
    firsts: Longs, documents: UInt16s, counts: UInts, own_counts: UInts, prominences: Bytes, lengths: Floats
) -> tuple[UInts, Floats]:
    """Return each term's posting offset and score bound, and each document's norm without extra terms."""
    entries, squares = np.zeros((len(firsts), ENTRY_SIZE), np.uint32), np.zeros(len(lengths), np.int64)
    for term in range(len(firsts) - 1):
        prominence, largest_count, smallest_ratio = 0, 0, np.float32(np.inf)
        for posting in range(unsigned(firsts[term]), unsigned(firsts[term + 1])):
            count, document = counts[posting], documents[posting]
            prominence, largest_count = max(prominence, prominences[posting]), max(largest_count, count)
            smallest_ratio = min(smallest_ratio, lengths[document] / np.float32(count))
            # Fixed point makes the sum independent of the order of terms, which differs between batches.
            own = own_counts[posting] if posting < len(own_counts) else np.uint32(0)
            squares[document] += signed((own if own < 2 else (1 + np.log(own)) ** 2) * 2.0**24)
        entries[term, BOUND] = pack_bound(prominence, largest_count, float(smallest_ratio))
        entries[term + 1, FIRST_POSTING] = firsts[term + 1]
    norms = np.empty(len(lengths), np.float32)
    for number in range(len(lengths)):
        norms[number] = 1 / np.sqrt(max(squares[number] / 2.0**24, 1.0))
    return entries, norms


def _uses_of(tokenized: Tokenized, token_clusters: Bytes) -> _Uses:
    tokens, extras, chains = unchecked_tokens(tokenized), tokenized["extras"], tokenized["chains"]
    extra_starts = np.append(0, np.bincount(extras[EXTRA_FORM], minlength=len(tokens.form_terms)).cumsum())
    extra_uses = int(tokenized["counts_by_form"][extras[EXTRA_FORM]].sum(dtype=np.int64))
    capacity = len(tokens.codes) + extra_uses + chains.shape[1] + 1
    # numpy asks the system for huge pages and numba does not, so large arrays are made outside the kernels.
    columns: list[Any] = [np.empty(capacity, dtype) for dtype in (np.int32, np.uint8, np.int32, np.uint8)]
    starts = np.zeros(len(tokens.passages) // stored.PASSAGE_SIZE, np.int64)
    table, uses = np.array([addresses(tokens)], np.int64), _Uses._make([*columns, starts])
    _find_uses(table, frozen(token_clusters.view()), extras, extra_starts, chains, uses)
    return _Uses._make([*(column[: starts[-1]] for column in columns), starts])


def _in_fields(uses: _Uses, fields: Longs, terms: StringTable, names: list[str]) -> tuple[_Uses, Bytes]:
    """Return the uses outside the text under terms that name their field, and those terms."""
    sizes = np.diff(uses.starts) * (fields != TEXT_FIELD)
    starts = np.append(0, sizes.cumsum())
    chosen = np.repeat(uses.starts[:-1] - starts[:-1], sizes) + np.arange(starts[-1])
    pairs, numbers = np.unique(np.repeat(fields << 32, sizes) | uses.terms[chosen], return_inverse=True)
    prefixes = [TITLE, "", *map(field_prefix, names)]
    named = zip((pairs >> 32).tolist(), terms.strings(pairs & 0xFFFFFFFF), strict=True)
    packed = pack([prefixes[field] + term for field, term in named])
    return _Uses(
        numbers.astype(np.int32), uses.clusters[chosen], uses.positions[:0], uses.prominences[chosen], starts
    ), packed


def _mixed_parts(uses: _Uses, lists: _Lists) -> tuple[Longs, Longs]:
    """Return the uses of the _MIXED postings, and posting * 256 + cluster for each."""
    is_mixed = np.append(lists.clusters == _MIXED, False)
    mixed = np.flatnonzero(is_mixed[lists.postings]) if is_mixed.any() else np.zeros(0, np.int64)
    return mixed, lists.postings[mixed].astype(np.int64) << 8 | uses.clusters[mixed]


def encode_postings(counts: UInts, clusters: UInt16s, mixed_parts: Longs) -> Arrays:
    """Give the 255 commonest (count, cluster) pairs a one-byte code. Other postings go in the split table."""
    pairs = counts.astype(np.uint16) << 8 | clusters
    is_whole = clusters != _MIXED
    pairs *= is_whole
    sample = pairs[:: 1 + len(pairs) // _SAMPLED_POSTINGS]
    frequencies = np.bincount(sample, minlength=1 << 16)[256:]  # counts start at 1
    coded = np.append(256, 256 + np.argsort(-frequencies, kind="stable")[:255])
    code_of_pair = np.full(1 << 16, SPLIT, np.uint8)
    code_of_pair[coded[1:]] = np.arange(1, 256)
    codes = code_of_pair[pairs]
    rare = np.flatnonzero((codes == SPLIT) & is_whole)
    mixed_parts, mixed_counts = np.unique(mixed_parts, return_counts=True)
    parts, sizes = np.append(mixed_parts, rare << 8 | clusters[rare]), np.append(mixed_counts, counts[rare])
    order = parts.argsort(kind="stable")
    return {
        "codes": codes,
        "code_counts": (coded >> 8).astype(np.uint8),
        "code_clusters": coded.astype(np.uint8),
        "split_postings": (parts[order] >> 8).astype(np.uint32),
        "split_clusters": parts[order].astype(np.uint8),
        "split_counts": sizes[order].astype(np.uint32),
    }


def _minorities(uses: _Uses, mixed: Longs, parts: Longs, encoded: Arrays) -> Arrays:
    """List the tokens whose cluster is not the one that main_cluster() gives for their posting."""
    postings, sizes = encoded["split_postings"], encoded["split_counts"].astype(np.int64)
    firsts = np.flatnonzero(np.diff(postings, prepend=-1))
    main = np.zeros(len(encoded["codes"]), np.uint8)
    ranks = sizes << 8 | ~encoded["split_clusters"]
    main[postings[firsts]] = ~np.maximum.reduceat(ranks, firsts).astype(np.uint8)
    listed = mixed[(main[parts >> 8] != uses.clusters[mixed]) & (uses.positions[mixed] != _EXTRA)]
    return {
        TOKENS + "minority_positions": uses.positions[listed].astype(np.uint32),
        TOKENS + "minority_clusters": uses.clusters[listed],
    }


def _passage_postings(uses: _Uses, documents: Longs, fields: Longs, term_count: int) -> Arrays:
    """Return postings by passage, for the texts that have more than one."""
    is_text = fields == TEXT_FIELD
    is_listed = is_text & (np.bincount(documents, is_text)[documents] > 1)
    entries = postings = np.zeros(0, np.uint32)
    if is_listed.any():
        groups = np.where(is_listed, np.arange(len(fields)), -1)
        lists = _sort(uses, groups, term_count)
        entries = lists.firsts.astype(np.uint32)
        postings = lists.groups << COUNT_BITS | lists.counts.clip(0, (1 << COUNT_BITS) - 1)
    return {TOKENS + "passage_entries": entries, TOKENS + "passage_postings": postings}


def invert(tokenized: Tokenized, token_clusters: Bytes) -> Arrays:
    """Return a segment's postings. `token_clusters` is the model's tag() of the batch, or empty."""
    terms, first_passages = StringTable.from_arrays(tokenized, "terms"), tokenized[TOKENS + "first_passages"]
    rows = tokenized[TOKENS + "passages"].reshape(-1, stored.PASSAGE_SIZE)[:-1].astype(np.int64)
    documents = np.repeat(np.arange(len(first_passages) - 1), np.diff(first_passages))
    fields, is_searched = rows[:, stored.FIELD] >> 1, rows[:, stored.FIELD] & 1 == 0
    lengths = np.bincount(documents, (rows[:, stored.SIZES] >> 16) * is_searched, len(first_passages) - 1)

    uses = _uses_of(tokenized, token_clusters)
    by_passage = _passage_postings(uses, documents, fields, terms.size)
    plain = _sort(uses, np.where(is_searched, documents, -1), terms.size)
    field_uses, field_terms = _in_fields(uses, fields, terms, unpack(tokenized["text_fields"]))
    all_terms = StringTable.of(np.concatenate([terms.packed, field_terms]))
    named = _sort(field_uses, documents, all_terms.size - terms.size)

    mixed, parts = _mixed_parts(uses, plain)
    named_parts = _mixed_parts(field_uses, named)[1] + (len(plain.counts) << 8)
    counts, clusters = np.append(plain.counts, named.counts), np.append(plain.clusters, named.clusters)
    owners = np.concatenate([plain.groups, named.groups], dtype=np.uint16)
    encoded = encode_postings(counts, clusters, np.append(parts, named_parts))
    own_counts, extra = plain.counts.copy(), plain.postings[uses.positions == _EXTRA]
    np.subtract.at(own_counts, extra[extra >= 0], np.uint32(1))
    firsts = np.append(plain.firsts[:-1], named.firsts + len(plain.counts))
    prominences = np.append(plain.prominences, named.prominences)
    entries, norms = _measure(firsts, owners, counts, own_counts, prominences, lengths.astype(np.float32))
    return {
        **all_terms.to_arrays("terms"),
        "entries": entries.reshape(-1),
        "documents": owners,
        "prominences": prominences,
        **encoded,
        "lengths": lengths.astype(np.float32),
        "norms": norms,
        **by_passage,
        **_minorities(uses, mixed, parts, encoded),
    }
