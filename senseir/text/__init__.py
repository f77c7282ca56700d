"""Which terms are in this text, and where?"""
