"""Files that name senses: labelled examples and thesauri."""

from senseir.formats.labels.examples import Label, read_labels, write_labels

__all__ = ["Label", "read_labels", "write_labels"]
