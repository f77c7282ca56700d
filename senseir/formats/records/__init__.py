"""From a record's columns to a document's id, title, text and fields."""
