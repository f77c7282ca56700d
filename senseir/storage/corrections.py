from senseir.storage.sense_edits import EDITS

CORRECTIONS = EDITS
