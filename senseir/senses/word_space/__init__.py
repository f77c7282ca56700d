"""The word space: a vector for each word, from the words that stand near it."""

from senseir.senses.word_space.learning import learn_word_space

__all__ = ["learn_word_space"]
