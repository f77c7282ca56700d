"""The word space: a vector for each word, from the words that stand near it."""
