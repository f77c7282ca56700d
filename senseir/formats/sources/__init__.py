"""Reading documents from the files, folders and libraries that a user names."""

from senseir.formats.records.options import ReadOptions, ReadReport
from senseir.formats.sources.reading import read_documents

__all__ = ["ReadOptions", "ReadReport", "read_documents"]
