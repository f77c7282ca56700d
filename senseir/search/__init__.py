"""Which documents answer this query, and why?"""
