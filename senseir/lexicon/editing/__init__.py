"""Naming, merging, splitting and correcting senses."""
