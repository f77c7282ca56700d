"""The steps that index the stored documents again with the old senses."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from senseir.indexing.draft import Draft
from senseir.indexing.migration.format_1 import is_default_stop_list, live_documents
from senseir.indexing.migration.vocabulary import is_reachable, new_terms
from senseir.indexing.resources import Resources
from senseir.indexing.segments.writing import stage, write_segments
from senseir.storage.array_file import ArrayFile, damaged, json_arrays
from senseir.storage.drift import stemmer_fingerprint
from senseir.storage.manifest import MANIFEST, Manifest
from senseir.storage.sense_edits import EDITS, HIGHEST_NUMBERS, term_key
from senseir.storage.snapshot import Snapshot
from senseir.storage.stored_model import StoredModel, model_arrays
from senseir.storage.transaction import Transaction
from senseir.text.analyzer import Analyzer
from senseir.text.languages import stop_words
from senseir.text.strings import pack


def _resources() -> Resources:
    return Resources(progress=sys.stderr is not None and sys.stderr.isatty())


def _metadata(folder: Path, manifest: Manifest, purpose: str) -> Any:
    return ArrayFile(folder / manifest.metadata[purpose]).json() if purpose in manifest.metadata else None


def _analyzer(folder: Path, manifest: Manifest, kept_words: set[str]) -> Analyzer:
    """Replace a default stop list with today's, less the `kept_words`, whose senses were edited."""
    try:
        old = Analyzer(**manifest.analyzer)
        is_default = is_default_stop_list(old.language, manifest.analyzer["stop_words"])
    except (TypeError, ValueError, AttributeError) as error:
        raise damaged(folder / MANIFEST, f"its analyzer is unknown ({error})") from error
    return Analyzer(old.language, old.stem, set(stop_words(old.language)) - kept_words) if is_default else old


def _with_new_terms(change: Transaction, manifest: Manifest, notes: list[str]) -> tuple[Manifest, Analyzer]:
    """Return the manifest with a model and metadata that use today's terms."""
    folder = change.folder
    if manifest.model is None:
        return manifest, _analyzer(folder, manifest, set())
    model = StoredModel(ArrayFile(folder / manifest.model)).plain
    vocabulary = model.vocabulary
    edits, highest = (
        _metadata(folder, manifest, EDITS) or [],
        _metadata(folder, manifest, HIGHEST_NUMBERS) or {},
    )
    spellings = dict(zip(vocabulary.terms, vocabulary.words, strict=True))
    edited = {term for term, *_ in edits} | {vocabulary.terms[word] for word in model.labelled.discriminators}
    analyzer = _analyzer(folder, manifest, {spellings[term] for term in edited & spellings.keys()})
    renamed = dict(zip(vocabulary.terms, new_terms(vocabulary, analyzer, edited), strict=True))
    notes += [
        f"{spellings[term]!r} now has the stem of another word whose senses were edited, and shares those."
        for term in sorted(edited & renamed.keys())
        if not is_reachable(renamed[term])
    ]
    keys = {term_key(old): term_key(new) for old, new in renamed.items()}
    numbers: dict[str, int] = {}
    for key, number in highest.items():
        numbers[keys.get(key, key)] = max(number, numbers.get(keys.get(key, key), 0))
    rewritten = {EDITS: [[renamed.get(term, term), *rest] for term, *rest in edits], HIGHEST_NUMBERS: numbers}
    written = {name: change.write("notes", json_arrays(value)) for name, value in rewritten.items() if value}
    model = replace(model, tables=model.tables | {"terms": pack(renamed.values())})
    name = change.write("model", model_arrays(model, analyzer))
    return replace(manifest, model=name, metadata=manifest.metadata | written), analyzer


def reindex(change: Transaction, old: Manifest, notes: list[str]) -> Manifest:
    """Return the manifest of the same index in format 2."""
    resources = _resources()
    manifest, analyzer = _with_new_terms(change, old, notes)
    model = StoredModel(ArrayFile(change.folder / manifest.model)) if manifest.model else None
    documents = (document for entry in old.segments for document in live_documents(change.folder, entry))
    staged = stage(change, analyzer, documents, resources, words_only=model is None)
    segments = write_segments(change, model, staged, resources)
    stemmer = stemmer_fingerprint(analyzer)
    return replace(manifest, format=2, segments=segments, analyzer=analyzer.settings(), stemmer=stemmer)


def add_prominences(change: Transaction, manifest: Manifest) -> Manifest:
    """Reindex each segment of format 2, whose postings lack prominences and the parts of product codes."""
    draft = Draft(change, Snapshot(change.folder, manifest), _resources())
    draft.merge([live.entry for live in draft.snapshot.segments if "prominences" not in live.segment.file])
    return draft.snapshot.manifest
