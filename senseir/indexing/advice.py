"""Notes for the user after a build or a change."""

from senseir.storage.snapshot import Snapshot
from senseir.storage.summary import is_retraining_due, summarise

RETRAIN_DUE = "Retraining is due: much has been added since the senses were learned. Run: senseir retrain"


def after_training(snapshot: Snapshot) -> list[str]:
    facts, notes = summarise(snapshot), []
    if empty := facts["empty_documents"]:
        notes.append(
            f"{empty:,} empty document{'s' * (empty != 1)}: stored, but with no word to be found by."
        )
    if facts["sense_settings"] and not facts["clusters"]:
        notes.append("The collection is too small for senses, so searches will rank by words.")
    return notes


def after_adding(snapshot: Snapshot) -> list[str]:
    return [f"{RETRAIN_DUE} (in Python, index.retrain())"] if is_retraining_due(snapshot) else []
