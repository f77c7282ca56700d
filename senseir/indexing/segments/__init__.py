"""The steps from a batch of documents to a segment file."""
