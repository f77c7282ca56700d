"""Fitting the ranking to judgments. The shipped weights come from the same code."""
