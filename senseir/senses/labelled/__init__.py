"""Senses that a user teaches, by a file of labels, a thesaurus or edits."""
