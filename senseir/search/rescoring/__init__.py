"""Measuring how well each candidate answers a query, and what that evidence is worth."""
