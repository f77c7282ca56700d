"""Senses that come from a user's labels or thesaurus."""
