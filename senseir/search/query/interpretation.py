"""From a parsed query to its weighted terms, and the documents that its constraints allow."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import compress

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.limits import MAX_QUERY_CONSTRAINTS
from senseir.search.options import SearchOptions
from senseir.search.query.constraints import Condition, Constraints, needs_tokens
from senseir.search.query.leaves import Leaf, LeafReader, Row, quoted_terms
from senseir.search.query.rewriting import rewritten
from senseir.search.query.tree import Group, Occur
from senseir.search.query.variants import Variant
from senseir.search.query.weighting import (
    find_variants,
    overlay_of,
    restrict_to_field,
    weigh_terms,
    with_field_weights,
    with_variants,
)
from senseir.search.reader import Reader
from senseir.search.scoring.phrases import find_phrase
from senseir.search.scoring.slots import EVERY_DOCUMENT, Phrase
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.visible import count_allowed, scoped

_WEIGHTS = (1e-9, 1e9)  # brackets multiply weights, and a score must stay finite and above zero


class Interpretation:
    """A parsed query's weighted terms and constraints. Without `counting`, it uses only stored postings."""

    def __init__(self, reader: Reader, tree: Group, options: SearchOptions, counting: bool = True) -> None:
        self._reader, self._snapshot, self._counting = reader, reader.snapshot, counting
        self._overlay = overlay_of(reader.snapshot)
        self.notes: list[str] = []
        self._read = cache(LeafReader(reader, counting, self.notes).read)
        self._wanted: list[tuple[Leaf, float]] = []
        self._costly: set[Leaf] = set()  # the leaves that count towards MAX_QUERY_CONSTRAINTS
        tree = rewritten(reader.visible.snapshot, tree) if counting else tree
        self._conditions = tuple(self._resolve(tree, None, 1.0, is_strict=False, is_wanted=True))
        self.terms = with_field_weights(self._snapshot, self._weigh_leaves(options), options)
        if counting:
            self.terms.quoted = quoted_terms(self._snapshot, [leaf for leaf, _ in self._wanted])
            self._note_absent()

    @property
    def text(self) -> str:
        """The words that are not excluded, in order and with no syntax."""
        return " ".join(leaf.text for leaf, _ in self._wanted)

    @property
    def phrases(self) -> list[Phrase]:
        """The Phrase of each word and phrase that is not excluded."""
        return [leaf.phrase for leaf, _ in self._wanted]

    @property
    def binding(self) -> tuple[Phrase, ...]:
        """The phrases and pinned words, which the passage chosen for a hit should contain."""
        leaves = (leaf for leaf, _ in self._wanted if leaf in self._costly)
        return tuple({leaf.phrase: None for leaf in leaves if len(leaf.phrase.slots) > 1 or _is_pinned(leaf)})

    @property
    def has_pins(self) -> bool:
        return any(map(_is_pinned, self._costly))

    @property
    def only_excludes(self) -> bool:
        return bool(self._conditions) and not self._wanted

    def constrain(self, allowed: list[Bools] | None) -> list[Bools] | None:
        """Narrow each segment's allowed documents. None stands for all the live ones."""
        constraints = Constraints(self._reader.visible.snapshot, self._overlay, self.notes)
        return constraints.narrow(self._conditions, self.terms, allowed)

    def _resolve(
        self, group: Group, field: str | None, weight: float, is_strict: bool, is_wanted: bool
    ) -> Iterator[Condition]:
        """Yield each clause's condition, and collect the leaves that score. One with no tokens is skipped.

        `is_strict` says that the group is within a required or excluded clause.
        """
        for clause in group.clauses:
            own_field = clause.field or field
            own_weight = min(max(weight * clause.weight, _WEIGHTS[0]), _WEIGHTS[1])
            strict = is_strict or clause.occur is not Occur.OPTIONAL
            wanted = is_wanted and clause.occur is not Occur.EXCLUDED
            if isinstance(clause.node, Group):
                if inner := tuple(self._resolve(clause.node, own_field, own_weight, strict, wanted)):
                    yield Condition(clause.occur, inner)
                continue
            leaf = self._read(clause.node, own_field, strict)
            if not leaf.phrase.slots:
                continue
            if (
                clause.occur is not Occur.OPTIONAL
                or leaf.variants
                or _is_pinned(leaf)
                or (strict and needs_tokens(leaf))
            ):
                self._count(leaf)
            if wanted:
                self._wanted.append((leaf, own_weight))
            # A stop word is ignored unless it is strict or has capitals.
            if leaf.rows or leaf.variants or strict or leaf.text != leaf.text.lower():
                yield Condition(clause.occur, leaf)

    def _count(self, leaf: Leaf) -> None:
        self._costly.add(leaf)
        if len(self._costly) > MAX_QUERY_CONSTRAINTS:
            raise UsageError(
                f"The query has more than {MAX_QUERY_CONSTRAINTS} phrases, prefixes, exact, pinned, "
                "required or excluded words. Use fewer, or search for it as plain words."
            )

    def _note_absent(self) -> None:
        """Note the wildcards, exact forms and fields that match nothing. Plain words are noted later."""
        terms, visible = self.terms, self._reader.visible.snapshot
        held = set(compress(terms.terms, count_allowed(terms.table, terms.spans, visible.live.table, 1)))
        for leaf in dict.fromkeys(leaf for leaf, _ in self._wanted if leaf.variants):
            [slot, *others] = leaf.phrase.slots
            if leaf.variants[0].term in held or others or slot.terms or leaf.phrase == EVERY_DOCUMENT:
                continue
            if not slot.pattern:
                self.notes.append(scoped(visible, f"No document has exactly {leaf.text!r}."))
            elif any(len(found.starts) for found in find_phrase(visible, leaf.phrase)):
                continue  # it matches only stop words, which do not score but which a concordance lists
            elif (prefix := slot.pattern.removesuffix("*")).isalnum():
                self.notes.append(scoped(visible, f"No indexed word starts with {prefix!r}."))
            else:
                self.notes.append(scoped(visible, f"No indexed word matches {slot.pattern!r}."))
        fields = {leaf.phrase.field for leaf, _ in self._wanted} - {None}
        is_optional = all(condition.occur is Occur.OPTIONAL for condition in self._conditions)
        if fields and is_optional and not (self.notes or held):
            self.notes.append(scoped(visible, f"No {' or '.join(sorted(map(str, fields)))} has those words."))
        named = {name for name, _, value in (leaf.text.partition(":") for leaf, _ in self._wanted) if value}
        self.notes += [
            f"{name}: is an ordinary word here. To choose by that field, use the filter {name}=VALUE."
            for name in sorted(named.intersection(self._reader.visible.fields.names if named else ()))
        ]

    def _weigh_leaves(self, options: SearchOptions) -> WeightedTerms:
        variants: list[Variant] = []
        texts: dict[str | None, list[str]] = {}
        for leaf, weight in self._wanted:
            variants += [variant._replace(share=variant.share * weight) for variant in leaf.variants]
            variants += [variant for stand_in in leaf.stand_ins for variant in stand_in.variants]
            texts.setdefault(leaf.phrase.field, []).append("," if leaf.variants else leaf.text)
        for field, written in texts.items():
            variants += find_variants(self._reader.visible.snapshot, " ".join(written), field, self._counting)
        return with_variants(self._snapshot, self._weigh_rows(options), {0: variants}, self._overlay)

    def _weigh_rows(self, options: SearchOptions) -> WeightedTerms:
        """Weigh the query's own words, without their variants. Each is disambiguated by the others."""
        repeats, weights = Counter[str](), dict[Row, float]()
        for leaf, weight in self._wanted:
            for row in leaf.rows:
                repeats[row.term] += 1
                weights[row] = weights.get(row, 0) + weight
        starts = np.array([0, len(repeats)])
        words = weigh_terms(self._snapshot, [*repeats], [*repeats.values()], starts, options)
        places = {term: place for place, term in enumerate(words.terms)}
        weighted = words.select(np.array([places[row.term] for row in weights], np.int64))
        for place, (row, weight) in enumerate(weights.items()):
            weighted.weights[place] *= weight / repeats[row.term]
            if row.clusters is not None:
                weighted.tables[place] = weighted.beliefs[place] = 0
                weighted.tables[place, list(row.clusters)] = 1
                weighted.beliefs[place, list(row.clusters)] = 1 / max(len(row.clusters), 1)
        for field in {row.field for row in weights if row.field not in (None, "text")}:
            restrict_to_field(
                self._snapshot, weighted, np.flatnonzero([row.field == field for row in weights]), str(field)
            )
        return weighted


def _is_pinned(leaf: Leaf) -> bool:
    return any(slot.clusters is not None for slot in leaf.phrase.slots)
