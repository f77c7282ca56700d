"""A real collection that needs no download: the docstrings of numpy, scipy and scikit-learn."""
