from senseir.senses.labelled.edits import Edit, EditedSenses

__all__ = ["Edit", "EditedSenses"]
