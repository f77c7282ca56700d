"""The steps after retrieval. Each is a module that takes candidates and returns candidates."""
