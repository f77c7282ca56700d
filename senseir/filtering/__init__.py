"""Which documents have this value in a field?"""
