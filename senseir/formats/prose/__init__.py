"""Readers of files that are one piece of writing. Each gives the text that a person sees, and its outline."""
