"""Describing a sense to people: its label, collocates, set phrases and examples."""
