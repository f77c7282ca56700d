"""Applying a user's labels and thesaurus to a build."""
