"""One immutable file of documents, and each structure in it."""
