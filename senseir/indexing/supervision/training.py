"""A user's labels and thesaurus: checked before a build, kept with the index, and applied to its model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from senseir.formats.io.files import FilePath, display_name
from senseir.formats.labels.examples import Label, read_labels
from senseir.formats.labels.thesaurus import read_thesaurus
from senseir.indexing.segments.staging import Staged
from senseir.indexing.supervision.labelled_words import group_labels, training_examples
from senseir.indexing.supervision.offsets import find_token_offsets
from senseir.senses.bayes_windows import sample_windows
from senseir.senses.corpus import Batches, Vocabulary
from senseir.senses.labelled.names import Names, name_arrays
from senseir.senses.labelled.training import model_without_senses, with_labelled_words
from senseir.senses.model import SenseModel
from senseir.senses.settings import SenseSettings
from senseir.senses.thesaurus import name_by_category
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import Analyzer
from senseir.text.terms import STOP

_USES_PER_WORD = 2_000


@dataclass(frozen=True)
class Supervision:
    labels: list[Label] = field(default_factory=list)
    categories: dict[str, list[str]] = field(default_factory=dict)
    labels_source: str = "the labels"  # for messages

    def to_json(self) -> dict[str, Any]:
        """Return the labels and categories. The file's name is left out, since the index may be shared."""
        return {"labels": [list(label) for label in self.labels], "categories": self.categories}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Supervision":
        return cls([Label(*label) for label in data["labels"]], data["categories"])


def read_supervision(
    labelled: FilePath | None, thesaurus: FilePath | None, analyzer: Analyzer
) -> Supervision | None:
    """Read the files, and raise DataError for every fault that can be found without the collection."""
    if labelled is None and thesaurus is None:
        return None
    supervision = Supervision(categories={} if thesaurus is None else read_thesaurus(thesaurus))
    if labelled is not None:
        supervision = replace(supervision, labels=read_labels(labelled), labels_source=display_name(labelled))
        group_labels(supervision.labels, analyzer, supervision.labels_source)
    return supervision


def extend_vocabulary(vocabulary: Vocabulary, supervision: Supervision, analyzer: Analyzer) -> Vocabulary:
    """Append the labelled words and the words of their examples, where the vocabulary lacks them.

    They may be too rare for it, or come only in a query or a later document. Each is counted as seen once.
    """
    known = set(vocabulary.terms)
    spellings: dict[str, str] = {}
    for text in sorted(
        {text for label in supervision.labels for text in (label.word, label.sense, label.text)}
    ):
        if not known.issuperset(analyzer.sequences([text])[0]):
            for token in analyzer.tokens(text):
                if token.term not in known:
                    spellings.setdefault(token.term, token.word)
    terms = sorted(spellings)
    once = np.ones(len(terms), np.int64)
    return replace(
        vocabulary,
        terms=vocabulary.terms + terms,
        words=vocabulary.words + [spellings[term] for term in terms],
        frequencies=np.concatenate([vocabulary.frequencies, once]),
        document_frequencies=np.concatenate([vocabulary.document_frequencies, once]),
        is_stop=np.concatenate([vocabulary.is_stop, np.array([term[0] == STOP for term in terms], np.bool_)]),
        token_count=vocabulary.token_count + len(terms),
    )


def edited_words(snapshot: Snapshot) -> Supervision:
    """Return the edited words that documents still hold, so that a new vocabulary can keep them."""
    if snapshot.model is None:
        return Supervision()
    vocabulary = snapshot.model.plain.vocabulary
    held = (word for word in snapshot.model.edited if snapshot.locate([vocabulary.terms[word]])[1][0])
    return Supervision([Label(vocabulary.words[word], "") for word in held])


def supervise(
    model: SenseModel | None,
    vocabulary: Vocabulary,
    batches: Batches,
    analyzer: Analyzer,
    supervision: Supervision,
    settings: SenseSettings,
    seed: int = 0,
    *,
    retraining: bool = False,
    staged: Sequence[Staged] = (),
) -> tuple[SenseModel | None, list[str]]:
    """Return the model with labelled senses in place of induced ones and with names, and notes for the user.

    The vocabulary comes from `extend_vocabulary`. A labelled document that the collection lacks is an error,
    except when retraining, since it may have been deleted. There is no model only if there was none and
    no word is labelled. `staged` has the text into which labels' starts point.
    """
    names: Names = {}
    notes: list[str] = []
    word_ids = {term: word for word, term in enumerate(vocabulary.terms)}
    if supervision.labels:
        words = group_labels(supervision.labels, analyzer, supervision.labels_source)
        places = ((label.document, label.start) for label in supervision.labels if label.document)
        offsets = find_token_offsets(staged, ((name, start) for name, start in places if start is not None))
        found = training_examples(
            words, word_ids, batches, supervision.labels_source, offsets, strict=not retraining
        )
        notes += found.notes
        uses = sample_windows(vocabulary, batches, np.array(sorted(found.examples)), _USES_PER_WORD, seed)
        if absent := [word.spelling for term, word in words.items() if not len(uses[word_ids[term]])]:
            notes.append(f"No document holds these labelled words: {', '.join(absent)}.")
        model = model or model_without_senses(vocabulary, settings)
        model = with_labelled_words(model, found.examples, found.judgments, uses)
        names = {word_ids[term]: dict(enumerate(word.senses, 1)) for term, word in words.items()}
    if supervision.categories:
        members = category_members(supervision.categories, word_ids, analyzer)
        named = name_by_category(model, members) if model else {}
        notes.append(_thesaurus_note(named))
        names |= named
    return model and replace(model, tables=model.tables | name_arrays(names)), notes


def category_members(
    categories: dict[str, list[str]], word_ids: dict[str, int], analyzer: Analyzer
) -> dict[str, set[int]]:
    """Return the word ids of each category's entries and name. Phrases and stop words are not used."""
    members = {}
    for name, entries in categories.items():
        terms, firsts = analyzer.sequences([name, *entries])
        single = (terms[first] for first in firsts[:-1][np.diff(firsts) == 1])
        members[name] = {word_ids[term] for term in single if term[0] != STOP and term in word_ids}
    return members


def _thesaurus_note(named: Names) -> str:
    if named:
        return f"The thesaurus named {sum(map(len, named.values())):,} senses of {len(named):,} words."
    return (
        "The thesaurus named no sense. It needs a word that is frequent enough to have senses, and other "
        "words of its category in the collection. Labelled examples work in a collection of any size."
    )
