"""Editing senses: naming, merging and splitting them, and moving uses between them."""
