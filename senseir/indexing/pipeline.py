"""What building and retraining share: learning the senses of staged documents, and writing their segments."""

from dataclasses import replace
from typing import Any

from senseir.indexing.draft import Draft
from senseir.indexing.recipe import Recipe
from senseir.indexing.renumbering import renumber
from senseir.indexing.resources import Resources
from senseir.indexing.segments.staging import Staged
from senseir.indexing.segments.vocabulary import collect_vocabulary
from senseir.indexing.segments.writing import StagedBatches, write_segments
from senseir.indexing.supervision.retraining import carry_edits
from senseir.indexing.supervision.training import edited_words, extend_vocabulary, supervise
from senseir.senses.model import SenseModel
from senseir.senses.settings import SenseSettings
from senseir.storage.array_file import ArrayFile, json_arrays
from senseir.storage.drift import stemmer_fingerprint
from senseir.storage.manifest import Manifest
from senseir.storage.sense_edits import EDITS, HIGHEST_NUMBERS
from senseir.storage.snapshot import Snapshot
from senseir.storage.stored_model import model_arrays
from senseir.storage.transaction import Transaction
from senseir.text.strings import StringTable, pack

_SAMPLES = ("space_sample", "refinement_sample", "context_sample")
_SETTLED_WORDS = 5_000_000  # senses learned from this much text are no longer provisional


def _within_memory(settings: SenseSettings, share: float, tokens: int, notes: list[str]) -> SenseSettings:
    """Shrink the training samples and the cluster budget to the share that fits in memory."""
    sizes: dict[str, Any] = {name: max(int(getattr(settings, name) * share), 1) for name in _SAMPLES}
    if share == 1 or tokens <= min(sizes.values()):
        return settings
    notes.append(
        f"To fit the memory allowed, senses were learned from at most {share:.0%} of the usual sample. "
        "With --memory 1.5GB or more, they use all of it."
    )
    return replace(settings, cluster_budget=max(int(settings.cluster_budget * share), 1), **sizes)


def _learn(
    staged: list[Staged], recipe: Recipe, resources: Resources, earlier: Snapshot | None, notes: list[str]
) -> SenseModel | None:
    if recipe.senses is None or not staged:
        return None
    from senseir.senses.induction.training import train  # imports scipy, which --no-senses avoids

    vocabulary = collect_vocabulary(
        lambda: (ArrayFile(batch.path) for batch in staged), recipe.senses.vocabulary_size
    )
    if recipe.supervision:
        vocabulary = extend_vocabulary(vocabulary, recipe.supervision, recipe.analyzer)
    if earlier:
        vocabulary = extend_vocabulary(vocabulary, edited_words(earlier), recipe.analyzer)
    batches = StagedBatches(staged, StringTable.of(pack(vocabulary.terms)), resources)
    settings = _within_memory(recipe.senses, resources.sample_share, vocabulary.token_count, notes)
    model = train(vocabulary, batches, settings, recipe.seed, resources.workers)
    if recipe.supervision:
        model, remarks = supervise(
            model, vocabulary, batches, recipe.analyzer, recipe.supervision, recipe.senses, recipe.seed,
            retraining=earlier is not None, staged=staged,
        )  # fmt: skip
        notes += remarks
    return model


def index_staged(
    change: Transaction, manifest: Manifest, staged: list[Staged], recipe: Recipe,
    resources: Resources, earlier: Snapshot | None, notes: list[str],
) -> Manifest:  # fmt: skip
    """Return the manifest with new senses and segments. `earlier` is the index that is being retrained."""
    model = _learn(staged, recipe, resources, earlier, notes)
    if earlier:
        model, is_novel, retired = renumber(model, earlier, staged, resources)
        metadata = {purpose: name for purpose, name in manifest.metadata.items() if purpose != EDITS}
        manifest = replace(
            manifest, metadata=metadata | {HIGHEST_NUMBERS: change.write("notes", json_arrays(retired))}
        )
    name = change.write("model", model_arrays(model, recipe.analyzer)) if model else None
    del model
    stored = Snapshot(change.folder, replace(manifest, segments=(), model=name)).model
    manifest = replace(manifest, segments=write_segments(change, stored, staged, resources), model=name)
    draft = Draft(change, Snapshot(change.folder, manifest), resources)
    if earlier:
        notes += carry_edits(draft, earlier, is_novel)
    manifest, words = draft.snapshot.manifest, draft.snapshot.word_count
    provisional = name is None or (recipe.provisional and words < _SETTLED_WORDS)
    stemmer = stemmer_fingerprint(recipe.analyzer)
    return replace(manifest, trained_words=words, added_words=0, provisional=provisional, stemmer=stemmer)
