"""How well induced senses match meanings: python -m eval.senses"""
