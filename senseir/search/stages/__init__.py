"""The steps after retrieval. Each takes candidates and returns candidates."""
